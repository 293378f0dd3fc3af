"""StruRW (Liu et al., ICML 2023), in its default form, which adds no alignment loss."""

from typing import Any

from torch import Tensor

from gdalab.backbones import Backbone
from gdalab.checks import Share, checked
from gdalab.data.graph import Graph
from gdalab.losses.classification import one_hot
from gdalab.methods.node.reweighting import Reweighting, pair_sums


class StruRW(Reweighting):
    """CE on a source whose edges weigh (1 - lambda) + lambda B^t_ij / B^s_ij.

    B_ij is the density of edges between classes i and j, by labels on the source and by predictions on the target.
    """

    @checked
    def __init__(self, backbone: Backbone, num_classes: int, *, mix: Share = 0.8, **schedule: Any) -> None:
        super().__init__(backbone, num_classes, **schedule)
        self.mix = mix

    def update(self, source: Graph, target: Graph) -> None:
        self.set_weights(source, target, self(target)[0].argmax(1))

    def set_weights(self, source: Graph, target: Graph, predicted: Tensor) -> None:
        ratio = self.densities(target, predicted) / self.densities(source, source.labels)
        self.edge_weights.copy_(1 - self.mix + self.mix * ratio.nan_to_num(nan=1, posinf=1))

    def densities(self, graph: Graph, labels: Tensor) -> Tensor:
        """B [C, C]; NaN for a class without nodes."""
        members = one_hot(labels, self.num_classes)
        sizes = members.sum(0)
        return pair_sums(graph, members) / sizes.outer(sizes)

    def loss(self, source: Graph, target: Graph) -> Tensor:
        return self.source_loss(self(self.reweighted(source))[0], source)
