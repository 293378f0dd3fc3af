"""ADAlign: adaptive alignment of characteristic functions."""

from typing import Annotated, Any

import torch
from pydantic import Field
from torch import Tensor

from gdalab.backbones import Backbone
from gdalab.checks import Count, NonNegative, Positive, Share, checked
from gdalab.data.graph import Graph
from gdalab.losses.nsd import nsd
from gdalab.methods.base import Method
from gdalab.methods.samplers import Sampler, SamplerName
from gdalab.ops.gradient import scale_gradient


class ADAlign(Method):
    """min over the encoder, max over the sampler, of CE(source) + lambda NSD(Z_s, Z_t) (Eq. 14).

    align_weight is lambda, kappa the amplitude's share, and frequencies the number M of distinct ones.
    """

    scales_out = True

    @checked
    def __init__(
        self,
        backbone: Backbone,
        num_classes: int,
        *,
        align_weight: NonNegative = 1.0,
        kappa: Share = 0.5,
        frequencies: Annotated[Count, Field(ge=2)] = 64,
        sampler: SamplerName = "mixture",
        frequency_scale: Positive = 1.0,
        **training: Any,
    ) -> None:
        super().__init__(backbone, num_classes, **training)
        self.align_weight, self.kappa = align_weight, kappa
        self.sampler = Sampler(sampler, frequencies, backbone.width, frequency_scale)

    def loss(self, source: Graph, target: Graph) -> Tensor:
        logits, z_source = self(source)
        # Lambda scales the encoder's gradient alone, so one backward pass serves both players.
        z_source, z_target = (scale_gradient(z, self.align_weight) for z in (z_source, self.embed(target)))
        discrepancy = nsd(z_source, z_target, self.sampler(self.device), self.kappa, (source.shard, target.shard))
        return self.source_loss(logits, source) + self.track("loss/align", discrepancy)

    def configure_optimizers(self) -> list[torch.optim.Optimizer]:
        encoder = self.adam([*self.backbone.parameters(), *self.head.parameters()])
        adversary = list(self.sampler.parameters())
        return [encoder, self.adam(adversary, maximize=True)] if adversary else [encoder]
