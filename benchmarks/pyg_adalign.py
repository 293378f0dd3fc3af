"""ADAlign written the usual PyG way: dense features, message passing, autograd throughout.

It does the same mathematics and the same three encoder passes an epoch as gdalab, and normalises each graph
once. tests/test_references.py checks that the two agree.
"""

import torch
from torch import nn
from torch.nn import functional as F
from torch_geometric.data import Data
from torch_geometric.nn import MessagePassing
from torch_geometric.nn.conv.gcn_conv import gcn_norm

from gdalab.methods.samplers import Sampler


class PropConv(MessagePassing):
    def __init__(self, in_features, out_features):
        super().__init__(aggr="add")
        self.weight = nn.Parameter(nn.init.xavier_uniform_(torch.empty(in_features, out_features)))
        self.bias = nn.Parameter(torch.zeros(out_features))

    def forward(self, x, data, hops):
        x = x @ self.weight
        for _ in range(hops):
            x = self.propagate(data.edge_index, x=x, norm=data.norm)
        return x + self.bias

    def message(self, x_j, norm):
        return norm[:, None] * x_j


class Model(nn.Module):
    def __init__(self, in_features, width, num_classes, dropout):
        super().__init__()
        self.layers = nn.ModuleList([PropConv(in_features, width), PropConv(width, width)])
        self.head = PropConv(width, num_classes)
        self.dropout = dropout

    def encode(self, data):
        x = data.x
        for layer in self.layers:
            x = F.dropout(layer(x, data, data.hops).relu(), self.dropout, self.training)
        return x

    def losses(self, source, target, frequencies, kappa):
        z_source, z_target = self.encode(source), self.encode(target)
        entropy = F.cross_entropy(self.head(z_source, source, 1), source.y)
        psi_source, psi_target = (characteristic(z, frequencies) for z in (z_source, z_target))
        amplitude = (psi_source.abs() - psi_target.abs()) ** 2
        phase = ((psi_source - psi_target).abs() ** 2 - amplitude).clamp_min(0)
        return entropy, (kappa * amplitude + (1 - kappa) * phase + 1e-12).sqrt().mean()


def characteristic(z, frequencies):
    phases = z @ frequencies.T
    return torch.complex(phases.cos().mean(0), phases.sin().mean(0))


def as_data(graph, hops):
    x = graph.x if isinstance(graph.x, torch.Tensor) else graph.x.to_dense()
    edge_index, norm = gcn_norm(graph.edge_index, None, graph.num_nodes)
    return Data(x=x, edge_index=edge_index, norm=norm, y=graph.y, hops=hops)


def epochs(pair, settings):
    """Set up, then train one epoch and yield the target accuracy, without end."""
    method, backbone = settings["method"], settings["backbone"]
    source = as_data(pair.source, backbone["source_hops"])
    target = as_data(pair.target, backbone["target_hops"])
    model = Model(source.num_features, backbone["width"], len(pair.classes), backbone["dropout"])
    sampler = Sampler(method["sampler"], method["frequencies"], backbone["width"], method["frequency_scale"])
    model, sampler = model.to(source.x.device), sampler.to(source.x.device)
    options = {"lr": method["lr"], "weight_decay": method["weight_decay"]}
    descend = torch.optim.Adam(model.parameters(), **options)
    ascend = torch.optim.Adam(sampler.parameters(), maximize=True, **options)
    while True:
        model.train()
        entropy, align = model.losses(source, target, sampler(source.x.device), method["kappa"])
        (entropy + method["align_weight"] * align).backward()
        for parameter in sampler.parameters():
            parameter.grad /= method["align_weight"] or 1
        for optimizer in (descend, ascend):
            optimizer.step()
            optimizer.zero_grad()
        model.eval()
        with torch.no_grad():
            predicted = model.head(model.encode(target), target, 1).argmax(1)
        yield (predicted == target.y).float().mean().item()
