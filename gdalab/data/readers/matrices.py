"""Files of arrays: .mat, .npz and PyGDA's raw text. Nothing here unpickles."""

import math
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import scipy.io
import scipy.sparse

from gdalab.data.readers.arrays import from_adjacency, from_arrays
from gdalab.data.records import Records, check_size
from gdalab.data.text import read_rows
from gdalab.errors import GdalabError

NPZ_KEYS = ("edge_index", "x", "y", "edge_weight", "batch", "ids")


def read_mat(path: Path) -> Records:
    """The benchmarks' layout: `network` [N, N], and optionally `attrb` [N, F] and `group` [N, C] or [N]."""
    with _reading(path):
        check_size(path, sum(math.prod(shape) for _, shape, kind in scipy.io.whosmat(path) if kind != "sparse"))
        content = scipy.io.loadmat(path, variable_names=["network", "attrb", "group"])
        y = content.get("group")
        if y is not None:
            y = y.toarray() if scipy.sparse.issparse(y) else y
            y = y.T if len(y) == 1 else y  # MATLAB stores a vector as one row.
        return from_adjacency(str(path), content["network"], content.get("attrb"), y)


def read_npz(path: Path) -> Records:
    """PyG's names, or the CSR layout `adj_*`, `attr_*` and `labels` of the gnn-benchmark files."""
    with _reading(path):
        with zipfile.ZipFile(path) as archive:
            check_size(path, sum(member.file_size for member in archive.infolist()))
        with np.load(path, allow_pickle=False) as arrays:
            x = _csr(arrays, "attr") if "attr_data" in arrays else arrays.get("x")
            if "adj_data" in arrays:
                return from_adjacency(str(path), _csr(arrays, "adj"), x, arrays.get("labels"))
            return from_arrays(str(path), arrays["edge_index"], x, *map(arrays.get, NPZ_KEYS[2:]))


def read_pygda(edge_file: Path) -> Records:
    """NAME_edgelist.txt, and optionally NAME_docs.txt and NAME_labels.txt, all comma-separated."""
    stem = edge_file.name.removesuffix("edgelist.txt")
    docs, labels = (edge_file.with_name(f"{stem}{part}.txt") for part in ("docs", "labels"))
    edges, x, y = (
        read_rows(file.read_bytes(), str(file), kind) if file.exists() else None
        for file, kind in [(edge_file, np.int64), (docs, np.float32), (labels, np.float64)]
    )
    edge_index = edges.T if edges is not None and edges.size else np.empty((2, 0), np.int64)
    return from_arrays(str(edge_file.parent), edge_index, x, y)


def _csr(arrays: np.lib.npyio.NpzFile, prefix: str) -> scipy.sparse.csr_array:
    data, indices, indptr, shape = (arrays[f"{prefix}_{part}"] for part in ("data", "indices", "indptr", "shape"))
    matrix = scipy.sparse.csr_array((data, indices, indptr), tuple(shape))
    matrix.check_format()
    return matrix


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    damaged = (zipfile.BadZipFile, zlib.error, scipy.io.matlab.MatReadError, OSError, EOFError, MemoryError)
    try:
        yield
    except GdalabError:
        raise
    except KeyError as error:
        raise GdalabError(f"{path} lacks an array that it needs: {error}") from error
    except (*damaged, ValueError, IndexError, NotImplementedError) as error:
        raise GdalabError(f"cannot read {path}: {error}") from error
