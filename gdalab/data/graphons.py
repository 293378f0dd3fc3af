"""Graphons of sets of graphs: mean adjacency matrices, with each graph's nodes in order of falling degree."""

from dataclasses import replace

import torch
from torch import Tensor

from gdalab.data.graph import Graph, Operators

GRAPHON_NODES = 100


def graphon(graphs: Graph) -> Tensor:
    """[100, 100]. A smaller graph is padded with zeros, and a larger one cropped."""
    places = _by_degree(graphs)[1][graphs.edge_index]
    senders, receivers = places[:, (places < GRAPHON_NODES).all(0)]
    counts = torch.bincount(senders * GRAPHON_NODES + receivers, minlength=GRAPHON_NODES**2)
    return counts.view(GRAPHON_NODES, -1) / graphs.num_items


def redrawn(graphs: Graph, kept: float, added: Tensor) -> Graph:
    """Each undirected edge drawn as Bernoulli(kept A + added), for `added` [100, 100].

    Loops stay, and so do the edges of nodes beyond the first 100. A new edge has the weight 1.
    """
    (order, places), ptr = _by_degree(graphs), graphs.boundaries
    edges, weight, sizes = graphs.edge_index, graphs.operator("sum").values, ptr.diff()
    size = min(int(sizes.max()), GRAPHON_NODES)
    inside = (places[edges] < size).all(0) & (edges[0] != edges[1])
    old = weight.new_zeros(graphs.num_items, size, size)
    old[graphs.owners[edges[0, inside]], *places[edges[:, inside]].sort(0).values] = weight[inside]

    present = torch.arange(size, device=ptr.device) < sizes[:, None, None]
    drawn = (torch.rand_like(old) < kept * (old > 0) + added[:size, :size]).triu(1) & present
    owner, first, second = drawn.nonzero().T
    new, new_weight = order[ptr[owner] + torch.stack([first, second])], old[drawn]
    new_weight = new_weight.masked_fill(new_weight == 0, 1)
    edges, weight = torch.cat([new, edges[:, ~inside]], 1), torch.cat([new_weight, weight[~inside]])
    return replace(graphs, operator=Operators.of(edges, weight, graphs.num_nodes))


def _by_degree(graphs: Graph) -> tuple[Tensor, Tensor]:
    """The nodes, graph by graph in order of falling degree, and each node's place in its graph's order."""
    owners = graphs.owners
    order = (owners * (graphs.num_nodes + 1) - graphs.operator("sum").ptr.diff()).argsort(stable=True)
    return order, order.argsort() - graphs.boundaries[owners]
