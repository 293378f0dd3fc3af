"""The graph-level loop written the usual PyG way: DataLoader, one-hot features, GCNConv, plain Adam.

The head and the losses are gdalab's own. tests/test_references.py checks that the two encoders agree.
"""

from dataclasses import dataclass
from itertools import count

import torch
from torch import nn
from torch_geometric.data import Batch, Data
from torch_geometric.loader import DataLoader
from torch_geometric.nn import GCNConv, global_add_pool

from gdalab.backbones import Backbone
from gdalab.config.settings import build
from gdalab.ops.shards import WHOLE, Shard


@dataclass
class Graphs:
    """A PyG batch, with what gdalab's losses ask of a graph."""

    batch: Batch
    y: torch.Tensor
    shard: Shard = WHOLE

    @property
    def labels(self):
        return self.y

    def at_items(self, rows):
        return rows


class Encoder(Backbone):
    def __init__(self, in_features, width):
        super().__init__(width, readout="sum")
        self.layers = nn.ModuleList([GCNConv(in_features, width), GCNConv(width, width)])
        self.norms = nn.ModuleList([nn.BatchNorm1d(width), nn.BatchNorm1d(width)])

    def forward(self, graphs):
        batch, x = graphs.batch, graphs.batch.x
        for layer, norm in zip(self.layers, self.norms, strict=True):
            x = norm(layer(x, batch.edge_index).relu())
        return global_add_pool(x, batch.batch, batch.num_graphs)


def as_list(graphs):
    x = graphs.x if isinstance(graphs.x, torch.Tensor) else graphs.x.to_dense()
    edges, edge_ptr = graphs.edge_index, graphs.operator("sum").ptr[graphs.ptr].tolist()
    ptr = graphs.ptr.tolist()
    return [
        Data(x[ptr[g] : ptr[g + 1]], edges[:, edge_ptr[g] : edge_ptr[g + 1]] - ptr[g], y=graphs.y[g : g + 1])
        for g in range(graphs.num_items)
    ]


def batches(loader):
    return (Graphs(batch, batch.y) for batch in loader)


def epochs(pair, settings):
    """Set up, then train one epoch and yield the target accuracy, without end."""
    size, targets = settings["loader"]["batch_size"], as_list(pair.target)
    source = DataLoader(as_list(pair.source), size, shuffle=True)
    target = DataLoader([graph for graph, test in zip(targets, pair.test, strict=True) if not test], size, shuffle=True)
    whole_target = DataLoader(targets, 1024)
    encoder = Encoder(pair.source.num_features, settings["backbone"]["width"])
    method = build(settings, "method", encoder, len(pair.classes))
    optimizer = torch.optim.Adam(method.parameters(), method.lr)
    for epoch in count():
        adapting = method.adapts and epoch >= method.warmup_epochs
        method.train()
        if adapting:
            method.start_adapting([optimizer])
        partners = batches(target)
        for batch in batches(source):
            loss = method.loss(batch, next(partners)) if adapting else method.source_loss(method(batch)[0], batch)
            loss.backward()
            optimizer.step()
            optimizer.zero_grad()
        method.eval()
        with torch.no_grad():
            predicted = torch.cat([method(batch)[0].argmax(1) for batch in batches(whole_target)])
        yield (predicted == pair.target.y)[pair.test].float().mean().item()
