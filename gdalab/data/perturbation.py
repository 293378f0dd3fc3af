"""Random changes to a graph that keep its nodes and its operators' patterns."""

from dataclasses import replace
from functools import partial

import torch
from torch import Tensor

from gdalab.data.features import scale_rows
from gdalab.data.graph import Graph, Operators
from gdalab.ops.operators import OperatorKind, added_loops, normalised, row_normalised
from gdalab.ops.sparse import SparseMatrix


def perturbed(graph: Graph, rate: float) -> Graph:
    """Each edge is dropped, in both directions, with probability `rate`; loops stay.

    Sparse features lose that share of their rows. Dense ones get noise of `rate` standard deviations.
    """
    x = graph.x
    phases, draws = torch.rand(2, graph.num_nodes, device=graph.device)
    if isinstance(x, SparseMatrix):
        x = scale_rows(x, draws >= rate)
    else:
        x = x + rate * x.std(0, correction=0) * torch.randn_like(x)
    return replace(graph, x=x, operator=Operators(partial(_thinned, graph.operator, phases, rate)))


def _thinned(operator: Operators, phases: Tensor, rate: float, kind: OperatorKind) -> SparseMatrix:
    def thin(matrix: SparseMatrix) -> SparseMatrix:
        # The sum of two uniform phases, modulo 1, is uniform, and the same in both directions.
        kept = ((phases[matrix.rows] + phases[matrix.columns]) % 1 >= rate) | (matrix.rows == matrix.columns)
        return matrix.with_values(matrix.values * kept, matrix.symmetric)

    matrix = thin(operator(kind))
    if kind == "mean":
        return row_normalised(matrix)
    if kind == "gcn":
        edges = operator("sum")
        loops = added_loops(edges)
        return normalised(matrix, (thin(edges).row_sums() + loops) / (edges.row_sums() + loops))
    return matrix
