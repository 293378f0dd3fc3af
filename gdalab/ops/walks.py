"""Graphs made from random walks. All walkers advance together, and the same graph gives the same walks."""

import numpy as np
import scipy.sparse
import torch

from gdalab.ops.operators import normalised
from gdalab.ops.sparse import SparseMatrix


def visit_counts(adjacency: SparseMatrix, walks: int, steps: int, random_lengths: bool) -> scipy.sparse.csr_array:
    """[N, N]: how often `walks` walks from node a reach node b after their start, ignoring direction and weight.

    A walk has `steps` steps or, with `random_lengths`, a number drawn uniformly from 1 to `steps`.
    """
    edges = adjacency.to_scipy()
    edges = (edges + edges.T).tocsr()
    degree, rng = np.diff(edges.indptr), np.random.default_rng(0)
    start = position = np.flatnonzero(degree).repeat(walks)
    counts = scipy.sparse.csr_array(edges.shape, dtype=np.float32)
    for left in range(steps, 0, -1):
        position = edges.indices[edges.indptr[position] + rng.integers(degree[position])]
        counts += scipy.sparse.csr_array((np.ones(len(start), np.float32), (start, position)), edges.shape)
        if random_lengths:
            going_on = rng.integers(left, size=len(start)) > 0
            start, position = start[going_on], position[going_on]
    return counts


def ppmi_operator(adjacency: SparseMatrix, walks: int, steps: int) -> SparseMatrix:
    """Node b receives w_ab / sqrt(d_a d_b) from a, where d_a = sum_b w_ab.

    w_ab = max(0, log(P_ab n / (steps sum_a' P_a'b))), for P the visit counts normalised by row and n the number
    of nodes reached. A node that its own walks never reach gets a loop of weight 1.
    """
    pmi = visit_counts(adjacency, walks, steps, random_lengths=True)
    loops = scipy.sparse.diags_array((pmi.diagonal() == 0).astype(np.float32))
    pmi.data /= pmi.sum(1).repeat(np.diff(pmi.indptr))
    reached = pmi.sum(0)
    pmi.data = np.log(pmi.data * np.count_nonzero(reached) / (steps * reached[pmi.indices])).clip(min=0)
    weights = pmi + loops  # The sum drops the zeros.
    degree = torch.from_numpy(weights.sum(1)).float()
    return normalised(SparseMatrix.from_scipy(weights.T), degree).to(adjacency.ptr.device)


def walk_operator(adjacency: SparseMatrix, walks: int, steps: int) -> SparseMatrix:
    """D^-1/2 A D^-1/2 of the undirected graph that links each node to itself and to all that its walks visit."""
    visits = visit_counts(adjacency, walks, steps, random_lengths=False)
    linked = (visits + visits.T + scipy.sparse.eye_array(visits.shape[0])) > 0
    return normalised(SparseMatrix.from_scipy(linked, symmetric=True)).to(adjacency.ptr.device)
