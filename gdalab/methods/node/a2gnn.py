"""A2GNN (Liu et al., AAAI 2024). Its encoder, which propagates on the target alone, is the `prop` backbone."""

from typing import Any

from torch import Tensor

from gdalab.backbones import Backbone
from gdalab.checks import Count, NonNegative, checked
from gdalab.data.graph import Graph
from gdalab.losses.mmd import mmd
from gdalab.methods.base import Method


class A2GNN(Method):
    """CE + w MMD(Z_s, Z_t), the MMD averaged over `mmd_draws` samples of `mmd_rows` embeddings a domain."""

    @checked
    def __init__(
        self,
        backbone: Backbone,
        num_classes: int,
        *,
        align_weight: NonNegative = 10.0,
        mmd_rows: Count = 1000,
        mmd_draws: Count = 1,
        **training: Any,
    ) -> None:
        super().__init__(backbone, num_classes, **training)
        self.align_weight, self.mmd_rows, self.mmd_draws = align_weight, mmd_rows, mmd_draws

    def alignment(self, source: Tensor, target: Tensor) -> Tensor:
        return self.align_weight * self.track("loss/align", mmd(source, target, self.mmd_rows, self.mmd_draws))

    def loss(self, source: Graph, target: Graph) -> Tensor:
        logits, z_source = self(source)
        return self.source_loss(logits, source) + self.alignment(z_source, self.embed(target))
