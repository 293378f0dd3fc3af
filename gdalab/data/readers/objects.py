"""PyG objects in memory."""

import hashlib
from collections.abc import Iterable

import numpy as np
import scipy.sparse
import torch
from torch import Tensor
from torch_geometric.data import Batch, Data

from gdalab.data.readers.arrays import from_arrays
from gdalab.data.records import Matrix, Records
from gdalab.errors import GdalabError

KEYS = ("edge_index", "x", "y", "edge_weight", "batch")


def read_objects(graphs: Data | Iterable[Data], origin: str) -> tuple[Records, str]:
    """One `Data` for nodes, or a data set, list or `Batch` for graphs; and a checksum of what was read."""
    if isinstance(graphs, Data):
        whole = graphs
    else:
        listed = list(graphs) if isinstance(graphs, Iterable) else []
        if not listed or not all(isinstance(graph, Data) for graph in listed):
            raise GdalabError(f"{origin} must be a path, a PyG Data, or a data set or list of them")
        # Node-level data sets, such as Planetoid, hold one graph.
        is_one_graph = len(listed) == 1 and (listed[0].y is None or listed[0].y.numel() > 1)
        whole = listed[0] if is_one_graph else _join(listed)
    if whole.edge_index is None:
        raise GdalabError(f"{origin} has no edge_index")
    if isinstance(whole, Batch) and not whole.ptr.diff().all():
        raise GdalabError(f"{origin}, graph {int(whole.ptr.diff().argmin()) + 1}: the graph is empty")
    arrays = {key: _array(whole[key]) for key in KEYS if key in whole}
    digest = hashlib.sha256(repr(whole.get("num_nodes")).encode())
    for key, array in arrays.items():
        digest.update(f"{key}{array.shape}{array.dtype}".encode())
        for part in [array] if isinstance(array, np.ndarray) else [array.data, *array.coords]:
            digest.update(np.ascontiguousarray(part).data)
    return from_arrays(origin, **arrays, num_nodes=whole.get("num_nodes")), digest.hexdigest()


def _join(graphs: list[Data]) -> Batch:
    """Only the attributes that are read, so that others need not be alike; a missing label is NaN."""
    unlabelled = torch.tensor([torch.nan])
    slim = [
        Data(
            **{key: graph.get(key) for key in ("edge_index", "x", "edge_weight")},
            y=unlabelled if graph.y is None else torch.as_tensor(graph.y).cpu().double().reshape(1, -1).squeeze(1),
            num_nodes=graph.num_nodes,
        )
        for graph in graphs
    ]
    return Batch.from_data_list(slim)


def _array(value: Tensor | np.ndarray | list) -> Matrix:
    if not isinstance(value, Tensor):
        return np.asarray(value)
    if value.layout == torch.strided:
        return value.numpy(force=True)
    entries = value.detach().cpu().to_sparse_coo().coalesce()
    return scipy.sparse.coo_array((entries.values().numpy(), entries.indices().numpy()), entries.shape)
