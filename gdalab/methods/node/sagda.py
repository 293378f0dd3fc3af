"""SA-GDA (Pang et al., ACM MM 2023), reconstructed from PyGDA's variant, which has no cross-domain blend."""

from typing import Any

import torch
from torch import Tensor, nn

from gdalab.backbones import Backbone
from gdalab.backbones.layers import glorot
from gdalab.data.graph import Graph
from gdalab.methods.node.udagcn import UDAGCN

SELF_WEIGHT = 0.1


class SAGDA(UDAGCN):
    """UDAGCN, with the source encoded by signed, frequency-adaptive layers on the same W and b:

    h'_u = (0.1 h_u + sum_v tanh(a_1 . h_u + a_2 . h_v) A_uv h_v) W + b, with A the GCN operator.
    """

    passes = 2

    def __init__(self, backbone: Backbone, num_classes: int, **options: Any) -> None:
        super().__init__(backbone, num_classes, **options)
        layers: Any = self.backbone.layers
        self.gates = nn.ParameterList(glorot(len(layer.weight), 2) for layer in layers)

    def encode(self, graph: Graph) -> Tensor:
        if graph.is_target:
            return super().encode(graph)
        edges = graph.operator("gcn")
        h: Any = graph.x
        layers: Any = self.backbone.layers
        for layer, gate in zip(layers, self.gates, strict=True):
            receiving, sending = (h @ gate).T
            signs = torch.tanh(receiving.index_select(0, edges.rows) + sending.index_select(0, edges.columns))
            projected = h @ layer.weight
            h = edges.weighted_product(signs * edges.values, projected).add(projected, alpha=SELF_WEIGHT) + layer.bias
        return h
