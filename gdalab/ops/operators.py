"""A graph's propagation matrices."""

from typing import Literal

import torch
from torch import Tensor
from torch_geometric.utils import coalesce

from gdalab.ops.sparse import SparseMatrix, offsets

OperatorKind = Literal["sum", "mean", "gcn"]


def adjacency(edge_index: Tensor, weight: Tensor, num_nodes: int, directed: bool) -> SparseMatrix:
    """A [N, N], whose row i lists the senders of node i, from [2, E] (sender, receiver) pairs.

    A repeated edge counts once, with its largest weight. This is the only sort that a graph needs.
    """
    if not directed:
        edge_index, weight = torch.cat([edge_index, edge_index.flip(0)], 1), weight.repeat(2)
    (senders, receivers), weight = coalesce(edge_index, weight, num_nodes, reduce="max", sort_by_row=False)
    ptr = offsets(torch.bincount(receivers, minlength=num_nodes))
    return SparseMatrix(ptr, senders.clone(), weight, (num_nodes, num_nodes), symmetric=not directed)


def build_operator(edges: SparseMatrix, kind: OperatorKind) -> SparseMatrix:
    """sum: A. mean: D^-1 A. gcn: D^-1/2 A' D^-1/2, where A' adds a unit loop to each node without one.

    D holds the weighted in-degrees, of A or A'.
    """
    if kind == "mean":
        return row_normalised(edges)
    return normalised(_with_loops(edges)) if kind == "gcn" else edges


def _with_loops(edges: SparseMatrix) -> SparseMatrix:
    """Each added loop goes at the end of its row, so nothing is sorted."""
    shift = offsets(added_loops(edges).long())
    ptr, places = edges.ptr + shift, shift[edges.rows].add_(torch.arange(len(edges.rows), device=shift.device))
    columns = torch.repeat_interleave(ptr.diff()).index_copy_(0, places, edges.columns)
    values = edges.values.new_ones(len(columns)).index_copy_(0, places, edges.values)
    return SparseMatrix(ptr, columns, values, edges.shape, edges.symmetric)


def row_normalised(matrix: SparseMatrix) -> SparseMatrix:
    """D^-1 A. An empty row stays empty."""
    return matrix.with_values((matrix.values / matrix.row_sums()[matrix.rows]).nan_to_num_())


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
