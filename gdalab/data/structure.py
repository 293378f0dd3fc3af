"""Features for nodes that have none."""

import numpy as np
import scipy.sparse
import scipy.stats

from gdalab.data.records import Records


def degrees(records: Records) -> tuple[np.ndarray, scipy.sparse.csr_array]:
    """[N] undirected degrees, a loop counting twice and a repeated edge once, and the adjacency."""
    rows, columns = np.hstack([records.edges, records.edges[::-1]])
    shape = (records.num_nodes, records.num_nodes)
    adjacency = scipy.sparse.csr_array((np.ones(len(rows), dtype=bool), (rows, columns)), shape).astype(np.int64)
    return adjacency.sum(1) + adjacency.diagonal(), adjacency


def structural_features(records: Records) -> np.ndarray:
    """log(1 + v) for v the degree and its one- and two-hop sums, [N, 3]. The cost is linear in the edges.

    For one graph their quantiles within it follow, [N, 6]: those carry over between graphs of different size.
    """
    degree, adjacency = degrees(records)
    one_hop = adjacency @ degree
    counts = np.stack([degree, one_hop, adjacency @ one_hop], axis=1)
    quantiles = [(scipy.stats.rankdata(counts, axis=0) - 0.5) / len(counts)] if records.level == "node" else []
    return np.hstack([np.log1p(counts), *quantiles])
