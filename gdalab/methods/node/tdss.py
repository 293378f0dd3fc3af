"""TDSS (Chen et al., AAAI 2025)."""

from typing import Any

from torch import Tensor

from gdalab.backbones import Backbone
from gdalab.checks import Count, NonNegative, checked
from gdalab.data.graph import Graph
from gdalab.methods.node.a2gnn import A2GNN
from gdalab.ops.sparse import SparseMatrix
from gdalab.ops.walks import walk_operator


class TDSS(A2GNN):
    """A2GNN + beta L_smooth, over a graph that links each target node to those that its walks visit."""

    only_level = ("node", "it smooths the embeddings of neighbouring nodes")
    needs_whole_graph = "its random walks cross the whole graph"

    @checked
    def __init__(
        self,
        backbone: Backbone,
        num_classes: int,
        *,
        smooth_weight: NonNegative = 2e-4,
        walks: Count = 4,
        walk_length: Count = 3,
        **options: Any,
    ) -> None:
        super().__init__(backbone, num_classes, **options)
        self.smooth_weight, self.walks, self.walk_length = smooth_weight, walks, walk_length

    def loss(self, source: Graph, target: Graph) -> Tensor:
        (logits, z_source), z_target = self(source), self.embed(target)
        rough = self.track("loss/smooth", roughness(z_target, target.derived(_visited, self.walks, self.walk_length)))
        return self.source_loss(logits, source) + self.alignment(z_source, z_target) + self.smooth_weight * rough


def roughness(z: Tensor, operator: SparseMatrix) -> Tensor:
    """1/2 sum_ij A_ij |z_i / sqrt(d_i) - z_j / sqrt(d_j)|^2, given D^-1/2 A D^-1/2. It grows with the graph."""
    return (z * (z - operator @ z)).sum()


def _visited(graph: Graph, walks: int, steps: int) -> SparseMatrix:
    return walk_operator(graph.operator("sum"), walks, steps)
