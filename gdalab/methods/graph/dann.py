"""DANN (Ganin et al., JMLR 2016)."""

from typing import Any

from torch import Tensor

from gdalab.backbones import Backbone
from gdalab.checks import NonNegative, checked
from gdalab.data.graph import Graph
from gdalab.methods.adversaries import Discriminator, sigmoid_ramp
from gdalab.methods.base import Method


class DANN(Method):
    """CE + w L_domain(z_s, z_t). The discriminator descends it; the encoder ascends it, scaled by the ramp."""

    @checked
    def __init__(
        self, backbone: Backbone, num_classes: int, *, align_weight: NonNegative = 1.0, **training: Any
    ) -> None:
        super().__init__(backbone, num_classes, **training)
        self.align_weight = align_weight
        self.discriminator = Discriminator(self.aligned_width(), 128, 128, dropout=0.5)

    def aligned_width(self) -> int:
        return self.backbone.width

    def loss(self, source: Graph, target: Graph) -> Tensor:
        logits, z_source = self(source)
        domain = self.discriminator.loss(z_source, self.embed(target), sigmoid_ramp(self.progress)) / 2
        return self.source_loss(logits, source) + self.align_weight * self.track("loss/align", domain)
