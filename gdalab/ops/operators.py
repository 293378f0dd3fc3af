"""A graph's propagation matrices."""

from typing import Literal

import torch
from torch import Tensor
from torch_geometric.nn.conv.gcn_conv import gcn_norm

from gdalab.ops.sparse import SparseMatrix

OperatorKind = Literal["sum", "mean", "gcn"]


def build_operator(edge_index: Tensor, weight: Tensor, num_nodes: int, kind: OperatorKind) -> SparseMatrix:
    """The [N, N] matrix whose row i gathers from the senders of node i.

    sum: A. mean: D^-1 A. gcn: D^-1/2 A' D^-1/2, where A' adds a unit loop to each node without one.
    D holds the weighted in-degrees, of A or A'. `edge_index` is [2, E] (sender, receiver) without repeats.
    """
    if kind == "gcn":
        edge_index, weight = gcn_norm(edge_index, weight, num_nodes)
    senders, receivers = edge_index
    if kind == "mean":
        degree = weight.new_zeros(num_nodes).index_add_(0, receivers, weight)
        weight = weight / degree.clamp_min(torch.finfo(weight.dtype).tiny)[receivers]
    shape = (num_nodes, num_nodes)
    matrix = SparseMatrix.from_entries(receivers, senders, weight, shape)
    mirror = SparseMatrix.from_entries(senders, receivers, weight, shape)
    # An undirected graph's two directions differ only by the order of rounding.
    matrix.symmetric = (
        torch.equal(matrix.ptr, mirror.ptr)
        and torch.equal(matrix.columns, mirror.columns)
        and torch.allclose(matrix.values, mirror.values, rtol=4 * torch.finfo(weight.dtype).eps, atol=0)
    )
    return matrix


def normalised(matrix: SparseMatrix, degree: Tensor | None = None) -> SparseMatrix:
    """D^-1/2 A D^-1/2, with D the row sums unless given. A zero degree gives a zero factor."""
    factor = (matrix.row_sums() if degree is None else degree).rsqrt().nan_to_num(posinf=0)
    return matrix.with_values(matrix.values * (factor[matrix.rows] * factor[matrix.columns]), matrix.symmetric)


def added_loops(edges: SparseMatrix) -> Tensor:
    """[N]: 1 where the `gcn` operator adds a loop to these `sum` edges, else 0."""
    own = edges.values.new_zeros(edges.shape[0]).index_add_(
        0, edges.rows, (edges.rows == edges.columns).to(edges.values)
    )
    return 1 - own
