"""AdaGCN (Dai et al., TKDE 2022)."""

from typing import Any

import torch
from torch import Tensor

from gdalab.backbones import Backbone
from gdalab.checks import NonNegative, checked
from gdalab.data.graph import Graph
from gdalab.methods.adversaries import CriticMethod, Discriminator
from gdalab.ops.dropout import relu_dropout_


class AdaGCN(CriticMethod):
    """CE + lambda W, where W = mean f(z_s) - mean f(z_t) and the critic f minimises -W + gamma GP."""

    @checked
    def __init__(
        self,
        backbone: Backbone,
        num_classes: int,
        *,
        align_weight: NonNegative = 1.0,
        penalty_weight: NonNegative = 10.0,
        **training: Any,
    ) -> None:
        super().__init__(backbone, num_classes, **training)
        self.align_weight, self.penalty_weight = align_weight, penalty_weight
        self.critic = Discriminator(backbone.width, 40, dropout=0.1)

    def distance(self, source: Tensor, target: Tensor) -> Tensor:
        return self.critic(source).mean() - self.critic(target).mean()

    def critic_loss(self, source: Tensor, target: Tensor) -> Tensor:
        return self.penalty_weight * gradient_penalty(self.critic, source, target) - self.distance(source, target)

    def loss(self, source: Graph, target: Graph) -> Tensor:
        (logits, z_source), z_target = self(source), self.embed(target)
        with self.trained_critic(z_source, z_target):
            distance = self.track("loss/align", self.distance(z_source, z_target))
        return self.source_loss(logits, source) + self.align_weight * distance


def gradient_penalty(critic: Discriminator, source: Tensor, target: Tensor) -> Tensor:
    """mean (|grad f(z)| - 1)^2 over both domains' rows and over random points between them.

    With one hidden layer, grad f = (m * w) W for the mask m of active units, so no second-order pass is needed.
    """
    layer: Any = critic.hidden[0]
    with torch.no_grad():
        ends = [layer(z) for z in (source, target)]
        count = min(len(source), len(target))
        first, second = (end[torch.randint(len(end), (count,), device=end.device)] for end in ends)
        between = first.lerp(second, torch.rand_like(first[:, :1]))
        mask = relu_dropout_(torch.cat([*ends, between]).gt_(0), critic.dropout, critic.training)
    scaled = critic.output.weight.T * layer.weight
    squared_norms = ((mask @ (scaled @ scaled.T)) * mask).sum(1)
    return (squared_norms.clamp_min(1e-12).sqrt() - 1).square().mean()
