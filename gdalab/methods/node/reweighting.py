"""What StruRW and PairAlign share: a SAGE network whose source edges are weighted by their two classes."""

from dataclasses import replace
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from gdalab.backbones import SAGE, Backbone
from gdalab.checks import Count, Natural, checked
from gdalab.data.graph import Graph
from gdalab.methods.base import Method
from gdalab.ops.sparse import SparseMatrix


class Reweighting(Method):
    """A source edge from class j to class i has the weight edge_weights[i, j], which starts at 1.

    From adaptation epoch `start` on, `update` runs every `every` epochs; its weights stay until the next one.
    """

    only_level = ("node", "it weighs edges by the classes of their two nodes")
    only_backbone = (SAGE, "its weights scale the messages of a mean over neighbours")
    needs_whole_graph = "it counts the class pairs of all edges"
    edge_weights: Tensor

    @checked
    def __init__(self, backbone: Backbone, num_classes: int, *, start: Natural, every: Count, **training: Any) -> None:
        super().__init__(backbone, num_classes, **training)
        self.start, self.every = start, every
        self.head = _HiddenLayerHead(backbone.width, num_classes)
        self.register_buffer("edge_weights", torch.ones(num_classes, num_classes))

    def update(self, source: Graph, target: Graph) -> None:
        raise NotImplementedError

    def on_train_epoch_start(self) -> None:
        since = self.current_epoch - self.warmup_epochs - self.start
        if since >= 0 and since % self.every == 0:
            self.eval()
            with torch.no_grad():
                self.update(self.data.source, self.data.target)
            self.train()
        super().on_train_epoch_start()

    def reweighted(self, source: Graph) -> Graph:
        # UNLABELLED indexes the padding, so an edge with an unknown end keeps the weight 1.
        weights, labels = F.pad(self.edge_weights, (0, 1, 0, 1), value=1), source.labels

        def weigh(edges: SparseMatrix) -> SparseMatrix:
            return edges.with_values(edges.values * weights[labels[edges.rows], labels[edges.columns]])

        self.track("edge_weight_range", torch.stack(self.edge_weights.aminmax()))
        return replace(source, operator=source.operator.derive(weigh))


def pair_sums(graph: Graph, rows: Tensor) -> Tensor:
    """The sum over edges of the receiver's row times the sender's: [N, K] to [K, K]. One-hot rows count pairs."""
    return rows.T @ (graph.operator("sum") @ rows)


class _HiddenLayerHead(nn.Module):
    def __init__(self, width: int, num_classes: int) -> None:
        super().__init__()
        self.layers = nn.Sequential(nn.Linear(width, width), nn.ReLU(inplace=True), nn.Linear(width, num_classes))

    def forward(self, z: Tensor, graph: Graph) -> Tensor:
        return self.layers(z)
