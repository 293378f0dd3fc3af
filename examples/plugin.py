"""Your own method and backbone. With this folder on PYTHONPATH:

python -m gdalab.run method=custom method._target_=plugin.MeanMatching +method.weight=0.5 \\
    backbone=custom backbone._target_=plugin.Chebyshev
"""

import torch
from torch_geometric.nn import ChebConv

from gdalab.backbones import Backbone
from gdalab.methods import Method


class MeanMatching(Method):
    def __init__(self, backbone, num_classes, weight=1.0, **training):
        super().__init__(backbone, num_classes, **training)
        self.weight = weight

    def loss(self, source, target):
        logits, z = self(source)
        gap = (z.mean(0) - self.backbone(target).mean(0)).square().sum()
        return self.source_loss(logits, source) + self.weight * self.track("loss/gap", gap)


class Chebyshev(Backbone):
    def __init__(self, in_features, width, readout):
        super().__init__(width, readout=readout)
        self.weight = torch.nn.Parameter(torch.randn(in_features, width) / in_features**0.5)
        self.conv = ChebConv(width, width, K=2)

    def embed_nodes(self, graph):
        return self.conv(graph.x @ self.weight, graph.edge_index).relu()  # graph.x may be sparse.
