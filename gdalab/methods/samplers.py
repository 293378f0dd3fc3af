"""ADAlign's frequency samplers. Calling one draws [M, D] frequencies."""

from typing import Literal

import torch
from torch import Tensor, nn

from gdalab.ops.shards import agreed

SamplerName = Literal["mixture", "direct", "random", "low", "high"]

RADII = {"low": (1.0, 10.0), "high": (10.0, 20.0)}


class Sampler(nn.Module):
    """t = scale * one of the following, with f a network of noise whose outputs lie in (-1, 1).

    mixture: f * N(0, I), the normal scale mixture of Eq. 10. direct: f itself, as in the authors' code.
    random: N(0, I). low, high: a uniform direction times a radius uniform in [1, 10] or [10, 20].
    Unbounded, f would run off to frequencies that see only sampling noise.
    """

    def __init__(self, kind: SamplerName, count: int, width: int, scale: float = 1.0) -> None:
        super().__init__()
        self.kind, self.shape, self.scale = kind, (count, width), scale
        self.network = nn.Sequential()
        if kind in ("mixture", "direct"):
            for activation in (nn.LeakyReLU(0.2), nn.LeakyReLU(0.2), nn.Tanh()):
                # The normalisation would cancel a bias.
                self.network.append(nn.Linear(width, width, bias=False))
                self.network.append(nn.BatchNorm1d(width, track_running_stats=False))
                self.network.append(activation)

    def forward(self, device: torch.device) -> Tensor:
        t = self.network(agreed(torch.randn(self.shape, device=device)))
        if self.kind == "mixture":
            t = t * agreed(torch.randn_like(t))
        elif self.kind in RADII:
            t = nn.functional.normalize(t) * agreed(t.new_empty(len(t), 1).uniform_(*RADII[self.kind]))
        return self.scale * t
