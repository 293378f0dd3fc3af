"""The two ways to train against a domain classifier: gradient reversal, and alternating steps."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from gdalab.backbones import Backbone
from gdalab.checks import Count, checked
from gdalab.methods.base import Method
from gdalab.ops.dropout import relu_dropout_
from gdalab.ops.gradient import scale_gradient
from gdalab.ops.sampling import sample_rows


def sigmoid_ramp(progress: float) -> float:
    """2 / (1 + exp(-10 progress)) - 1."""
    return math.tanh(5 * progress)


class Discriminator(nn.Module):
    """[N, widths[0]] to [N] scores, through hidden layers of the other widths with ReLU and dropout."""

    def __init__(self, *widths: int, dropout: float = 0.0) -> None:
        super().__init__()
        self.hidden = nn.ModuleList(nn.Linear(*pair) for pair in pairwise(widths))
        self.output, self.dropout = nn.Linear(widths[-1], 1), dropout

    def forward(self, z: Tensor) -> Tensor:
        for layer in self.hidden:
            z = relu_dropout_(layer(z), self.dropout, self.training)
        return z @ self.output.weight[0] + self.output.bias

    def errors(self, source: Tensor, target: Tensor, reversal: float) -> tuple[Tensor, Tensor]:
        """Each row's cross-entropy on its domain, [N_s] and [N_t]. The inputs get -`reversal` times its gradient."""
        return F.softplus(-self(scale_gradient(source, -reversal))), F.softplus(self(scale_gradient(target, -reversal)))

    def loss(self, source: Tensor, target: Tensor, reversal: float) -> Tensor:
        """The sum of the two domains' mean errors: 2 ln 2 at chance."""
        on_source, on_target = self.errors(source, target, reversal)
        return on_source.mean() + on_target.mean()


class CriticMethod(Method):
    """Before each step of the encoder, `critic` takes `critic_steps` of its own on `critic_loss`.

    Each of them reads `critic_rows` random embeddings a domain; None reads all.
    """

    critic: Discriminator

    @checked
    def __init__(
        self, backbone: Backbone, num_classes: int, *, critic_steps: Count, critic_rows: Count | None, **training: Any
    ) -> None:
        super().__init__(backbone, num_classes, **training)
        self.critic_steps, self.critic_rows = critic_steps, critic_rows

    def critic_loss(self, source: Tensor, target: Tensor) -> Tensor:
        raise NotImplementedError

    @contextmanager
    def trained_critic(self, source: Tensor, target: Tensor) -> Iterator[Discriminator]:
        """Train the critic on these embeddings. Inside the block it is a constant."""
        for _ in range(self.critic_steps):
            loss = self.critic_loss(*(sample_rows(z.detach(), self.critic_rows) for z in (source, target)))
            self.track("loss/critic", loss).backward()
            self._critic_optimizer.step()
            self._critic_optimizer.zero_grad()
        yield self.critic.requires_grad_(False)
        self.critic.requires_grad_(True)

    def configure_optimizers(self) -> list[torch.optim.Optimizer]:
        self._critic_optimizer = self.adam(self.critic.parameters())
        return [self.adam(self.parameters_outside(self.critic)), self._critic_optimizer]
