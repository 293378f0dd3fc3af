"""Checking plain arrays and making records of them."""

from typing import Any

import numpy as np
import scipy.sparse

from gdalab.data.graph import UNLABELLED
from gdalab.data.records import MAX_FEATURES, Coded, Matrix, Records, refuse
from gdalab.errors import GdalabError


def from_arrays(
    origin: str,
    edge_index: np.ndarray,
    x: Matrix | None = None,
    y: np.ndarray | None = None,
    edge_weight: np.ndarray | None = None,
    batch: np.ndarray | None = None,
    ids: np.ndarray | None = None,
    num_nodes: int | None = None,
) -> Records:
    """PyG's layout: edge_index [2, E], x [N, F], edge_weight [E], and for a set the ascending batch [N].

    y and ids have one row an item. If nothing gives the node count, the nodes are those that the edges name.
    """
    edges = _whole(origin, "edge_index", edge_index)
    if edges.ndim != 2 or len(edges) != 2:
        raise GdalabError(f"{origin}: edge_index has the shape {edges.shape}, not (2, E)")
    per_node = [array for array in (x, batch, y, ids) if array is not None]
    if any(not array.ndim for array in per_node):
        raise GdalabError(f"{origin}: x, y, batch and ids must be arrays, not single values")
    if per_node:
        num_nodes = per_node[0].shape[0]
    elif num_nodes is None:
        ids, edges = np.unique(edges, return_inverse=True)
        num_nodes, edges = len(ids), edges.reshape(2, -1)
    if not num_nodes:
        raise GdalabError(f"{origin} has no nodes: the graph is empty")
    unknown = (edges.min(0) < 0) | (edges.max(0) >= num_nodes)
    refuse(unknown, f"{origin}, edges", f"the edge names a node beyond the {num_nodes:,} that exist")

    sizes = None if batch is None else _sizes(origin, _whole(origin, "batch", batch), edges, num_nodes)
    count = num_nodes if sizes is None else len(sizes)
    for name, array, rows in [("y", y, count), ("ids", ids, count), ("edge_weight", edge_weight, edges.shape[1])]:
        if array is not None and array.shape[:1] != (rows,):
            raise GdalabError(f"{origin}: {name} has the shape {array.shape}, but {rows:,} rows are needed")
    if ids is not None:
        refuse(~np.isin(np.arange(count), np.unique(ids, return_index=True)[1]), f"{origin}, ids", "the id is repeated")
    if edge_weight is not None:
        edge_weight = _numeric(origin, "edge_weight", edge_weight).astype(np.float64).reshape(edges.shape[1])
        refuse(~np.isfinite(edge_weight) | (edge_weight < 0), f"{origin}, edge weights", "not a number of 0 or more")
    return Records(
        origin,
        range(count) if ids is None else ids.tolist(),
        edges,
        np.empty((num_nodes, 0)) if x is None else _features(origin, x),
        labels=None if y is None else _labels(origin, y),
        weight=edge_weight,
        sizes=sizes,
    )


def from_adjacency(origin: str, adjacency: Matrix, x: Matrix | None, y: np.ndarray | None) -> Records:
    """Row i of the [N, N] adjacency lists the edges from node i. Values other than 1 are weights."""
    matrix = scipy.sparse.coo_array(_numeric(origin, "the adjacency", adjacency))
    matrix.eliminate_zeros()
    rows = matrix.shape[0] if x is None else x.shape[0]
    if matrix.shape != (rows, rows):
        raise GdalabError(f"{origin}: the adjacency has the shape {matrix.shape}, not {(rows, rows)}")
    weight = None if (matrix.data == 1).all() else matrix.data
    return from_arrays(origin, np.stack(matrix.coords), x, y, weight, num_nodes=rows)


def _numeric(origin: str, name: str, array: Any) -> Any:
    if array.dtype.kind not in "biuf":
        raise GdalabError(f"{origin}: {name} holds {array.dtype}, not real numbers")
    return array.astype(np.float32) if array.dtype == np.float16 else array


def _whole(origin: str, name: str, array: np.ndarray) -> np.ndarray:
    if _numeric(origin, name, array).dtype.kind == "f" and not (array % 1 == 0).all():
        raise GdalabError(f"{origin}: {name} must hold whole numbers")
    return array.astype(np.int64)


def _sizes(origin: str, owner: np.ndarray, edges: np.ndarray, num_nodes: int) -> np.ndarray:
    if owner.shape != (num_nodes,):
        raise GdalabError(f"{origin}: batch has the shape {owner.shape}, not ({num_nodes},)")
    steps = np.diff(owner, prepend=-1)
    refuse((owner < 0) | (steps < 0) | (steps > 1), f"{origin}, graph of each node", "a graph is empty or out of order")
    refuse(owner[edges[0]] != owner[edges[1]], f"{origin}, edges", "the edge joins two graphs")
    return np.bincount(owner)


def _features(origin: str, x: Matrix) -> Matrix:
    x = _numeric(origin, "x", x.reshape(-1, 1) if x.ndim == 1 else x)
    if x.ndim != 2 or x.shape[1] > MAX_FEATURES:
        raise GdalabError(f"{origin}: x has the shape {x.shape}, not (N, F) with F at most {MAX_FEATURES:,}")
    if np.isinf(x if isinstance(x, np.ndarray) else x.data).any():
        entries = scipy.sparse.coo_array(x)
        row, column = (axis[np.isinf(entries.data).argmax()] + 1 for axis in entries.coords)
        raise GdalabError(f"{origin}, features, row {row}, column {column}: the value is not finite")
    return x


def _labels(origin: str, y: np.ndarray) -> Coded:
    """Text, whole numbers or one-hot rows. Unlabelled: '', NaN, a row of zeros, or -1 unless the labels are -1/1."""
    if y.ndim == 2 and y.shape[1] > 1:
        y = np.where(_numeric(origin, "y", y).any(1), y.argmax(1), np.nan)
    y = y.reshape(len(y))
    if y.dtype.kind in "US":
        known = y != y.dtype.type()
        y = np.char.decode(y) if y.dtype.kind == "S" else y
    else:
        known = ~np.isnan(_numeric(origin, "y", y))
        y = y if y.dtype.kind == "b" else _whole(origin, "y", np.where(known, y, 0))
        if set(y[known].tolist()) != {-1, 1}:
            known &= y != UNLABELLED
    labels, codes = Coded.of(y[known]), np.full(len(y), UNLABELLED)
    codes[known] = labels.codes
    return Coded(labels.values, codes)
