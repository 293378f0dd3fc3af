"""Weisfeiler-Lehman colours as 64-bit hashes, so that any two graphs share a vocabulary without a table."""

import torch
from torch import Tensor

from gdalab.ops.sparse import SparseMatrix


def mix(values: Tensor) -> Tensor:
    """Scramble int64 values. The products wrap around."""
    for odd in (-7046029254386353131, -4658895280553007687):
        values = (values + 1) * odd
        values = values ^ (values >> 29)
    return values


def colours(x: Tensor | SparseMatrix, adjacency: SparseMatrix, rounds: int) -> list[Tensor]:
    """[N] colours after 0 to `rounds` rounds. Nodes start alike if their features round to the same integers."""
    keys = mix(torch.arange(x.shape[1], device=adjacency.ptr.device))
    if isinstance(x, SparseMatrix):
        start = keys.new_zeros(x.shape[0]).index_add_(0, x.rows, x.values.round().long() * keys[x.columns])
    else:
        start = (x.round().long() * keys).sum(1)
    found = [mix(start)]
    for _ in range(rounds):
        found.append(mix(mix(found[-1]).index_add_(0, adjacency.rows, found[-1][adjacency.columns])))
    return found
