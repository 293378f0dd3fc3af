"""Node features [N, F] in either of their two layouts."""

from collections.abc import Callable
from typing import Literal

import numpy as np
import scipy.sparse
import torch
from torch import Tensor

from gdalab.ops.sparse import SparseMatrix

# Below this share of non-zeros, a sparse product with the features beats the dense one.
SPARSE_BELOW = 1 / 3

Features = Tensor | SparseMatrix


def as_features(x: np.ndarray | scipy.sparse.sparray) -> Features:
    """[N, F] values as float32, in the faster layout for their density."""
    if isinstance(x, np.ndarray):
        present = x != 0
        if np.count_nonzero(present) >= SPARSE_BELOW * x.size:
            return torch.from_numpy(np.ascontiguousarray(x, dtype=np.float32))
        # Scanning a mask in memory order is several times faster than SciPy's conversion.
        order: Literal["C", "F"] = "F" if x.flags.f_contiguous else "C"
        where = np.unravel_index(np.flatnonzero(present.ravel(order)), x.shape, order)
        x = scipy.sparse.coo_array((x[where], where), shape=x.shape)
    matrix = scipy.sparse.csr_array(x, dtype=np.float32)
    if matrix.nnz >= SPARSE_BELOW * matrix.shape[0] * matrix.shape[1]:
        return torch.from_numpy(matrix.toarray())
    return SparseMatrix.from_scipy(matrix)


def map_values(x: Features, change: Callable[[Tensor], Tensor]) -> Features:
    """Apply an elementwise function that keeps zeros to either layout."""
    return x.with_values(change(x.values)) if isinstance(x, SparseMatrix) else change(x)


def scale_rows(x: Features, factors: Tensor) -> Features:
    """diag(factors) X."""
    return x.with_values(x.values * factors[x.rows]) if isinstance(x, SparseMatrix) else x * factors[:, None]


def take_rows(x: Features, index: Tensor) -> Features:
    return x.take_rows(index) if isinstance(x, SparseMatrix) else x[index]


def column_means(x: Features) -> Tensor:
    """[F]."""
    if isinstance(x, Tensor):
        return x.mean(0)
    total = x.values.new_zeros(x.shape[1], dtype=torch.float64).index_add_(0, x.columns, x.values.double())
    return (total / x.shape[0]).to(x.values.dtype)


def dense_rows(x: Features, index: Tensor) -> Tensor:
    return x.take_rows(index).to_dense() if isinstance(x, SparseMatrix) else x[index]


def squared_norms(x: Features) -> Tensor:
    """Of each row, [N]."""
    return x.with_values(x.values.square()).row_sums() if isinstance(x, SparseMatrix) else x.square().sum(1)
