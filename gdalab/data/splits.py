"""Cutting a set of graphs into domains, and a domain into training and test graphs."""

from typing import Literal

import numpy as np

from gdalab.data.pair import TEST_SHARE
from gdalab.data.tu import TuSet

SplitName = Literal["density", "mean_degree", "edges", "nodes"]


def quarters(graphs: TuSet, by: SplitName) -> np.ndarray:
    """Each graph's quarter, 0 to 3, in a stable ascending sort. Density is 2|E| / (n (n - 1)), or 0."""
    nodes = graphs.sizes
    first, second = graphs.edges
    edges = np.bincount(graphs.owner[first[first != second]], minlength=len(nodes))
    key = {
        "density": 2 * edges / np.maximum(nodes * (nodes - 1), 1),
        "mean_degree": 2 * edges / nodes,
        "edges": edges,
        "nodes": nodes,
    }[by]
    quarter = np.empty(len(nodes), dtype=np.int64)
    for number, members in enumerate(np.array_split(key.argsort(kind="stable"), 4)):
        quarter[members] = number
    return quarter


def reserved_for_testing(count: int) -> np.ndarray:
    """A fixed mask of 20% of `count` items, rounded up. It is not stratified, as that would use target labels."""
    return np.random.default_rng(0).permutation(count) < TEST_SHARE * count
