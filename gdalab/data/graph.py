"""A domain as the methods see it."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import pairwise
from typing import Literal

import numpy as np
import scipy.sparse
import torch
from torch import Tensor
from torch_geometric.utils import coalesce, to_undirected

from gdalab.ops.operators import OperatorKind, build_operator
from gdalab.ops.sparse import SparseMatrix, take_segments

UNLABELLED = -1
# Below this share of non-zeros, a sparse product with the features beats the dense one.
SPARSE_BELOW = 1 / 3
PART_NODES = 8192

Features = Tensor | SparseMatrix


@dataclass(eq=False)
class Operators:
    """Builds each propagation matrix on first use and keeps it."""

    build: Callable[[OperatorKind], SparseMatrix]
    built: dict[OperatorKind, SparseMatrix] = field(default_factory=dict)

    def __call__(self, kind: OperatorKind) -> SparseMatrix:
        if kind not in self.built:
            self.built[kind] = self.build(kind)
        return self.built[kind]

    def derive(self, change: Callable[[SparseMatrix], SparseMatrix]) -> Operators:
        return Operators(partial(self._changed, change))

    def _changed(self, change: Callable[[SparseMatrix], SparseMatrix], kind: OperatorKind) -> SparseMatrix:
        return change(self(kind))


@dataclass(eq=False)
class Graph:
    """One graph, whose items are its nodes, or a disjoint set of graphs, whose items are the graphs.

    x: features [N, F], dense or sparse; `x @ weight` works for both.
    operator: `operator(kind)` is an [N, N] propagation matrix; see `build_operator`.
    y: a class per item, UNLABELLED where unknown. None on the target that a method receives.
    ptr: for a set, [G + 1] boundaries: graph g owns the nodes ptr[g]:ptr[g + 1].
    is_target: lets a backbone treat the domains differently.
    """

    x: Features
    operator: Operators
    y: Tensor | None = None
    ptr: Tensor | None = None
    is_target: bool = False

    @classmethod
    def from_edges(
        cls,
        x: np.ndarray | scipy.sparse.sparray,
        edge_index: Tensor,
        y: Tensor | None = None,
        *,
        ptr: Tensor | None = None,
        weight: Tensor | None = None,
        directed: bool = False,
    ) -> Graph:
        """`edge_index` is [2, E]. A repeated edge counts once, with its largest weight."""
        num_nodes = x.shape[0]
        weight = torch.ones(edge_index.shape[1]) if weight is None else weight
        tidy = coalesce if directed else to_undirected
        edge_index, weight = tidy(edge_index, weight, num_nodes, reduce="max")
        return cls(as_features(x), Operators(partial(build_operator, edge_index, weight, num_nodes)), y, ptr)

    @property
    def num_nodes(self) -> int:
        return self.x.shape[0]

    @property
    def num_features(self) -> int:
        return self.x.shape[1]

    @property
    def num_items(self) -> int:
        return self.num_nodes if self.ptr is None else len(self.ptr) - 1

    @property
    def level(self) -> str:
        return "node" if self.ptr is None else "graph"

    @property
    def edge_index(self) -> Tensor:
        """[2, E] senders and receivers, as PyG's layers take them."""
        adjacency = self.operator("sum")
        return torch.stack([adjacency.columns, adjacency.rows])

    @property
    def labels(self) -> Tensor:
        """`y`, on a graph that must have it."""
        if self.y is None:
            raise AttributeError("this graph has no labels: the target's never reach a method")
        return self.y

    def take(self, index: Tensor) -> Graph:
        """These graphs of a set. Their operators are cut from the set's, so nothing is normalised again."""
        if self.ptr is None:
            raise TypeError("only a set of graphs can be cut into batches")
        ptr, nodes = take_segments(self.ptr, index)
        x = self.x.take_rows(nodes) if isinstance(self.x, SparseMatrix) else self.x[nodes]
        operator = self.operator.derive(partial(SparseMatrix.take_blocks, index=nodes))
        return Graph(x, operator, None if self.y is None else self.y[index], ptr, self.is_target)

    def split(self, count: int) -> Iterator[Graph]:
        """A set as `count` consecutive pieces of nearly equal size. A slice costs far less than a `take`."""
        if self.ptr is None:
            raise TypeError("only a set of graphs can be cut into batches")
        size, longer = divmod(self.num_items, count)
        bounds = [piece * size + min(piece, longer) for piece in range(count + 1)]
        for (first, last), (start, stop) in zip(pairwise(bounds), pairwise(self.ptr[bounds].tolist()), strict=True):
            x = self.x.slice_rows(start, stop) if isinstance(self.x, SparseMatrix) else self.x[start:stop]
            operator = self.operator.derive(partial(SparseMatrix.slice_blocks, start=start, stop=stop))
            y = None if self.y is None else self.y[first:last]
            yield Graph(x, operator, y, self.ptr[first : last + 1] - start, self.is_target)

    @property
    def parts(self) -> list[Graph]:
        """A set in pieces small enough for the cache, for inference. One graph stays whole."""
        return [self] if self.ptr is None else [*self.split(min(self.num_items, -(-self.num_nodes // PART_NODES)))]

    def to(self, device: torch.device) -> Graph:
        if device.type == "cpu":
            return self
        return replace(
            self,
            x=self.x.to(device),
            operator=self.operator.derive(partial(SparseMatrix.to, device=device)),
            y=None if self.y is None else self.y.to(device),
            ptr=None if self.ptr is None else self.ptr.to(device),
        )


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
    ptr, columns = (torch.from_numpy(index).long() for index in (matrix.indptr, matrix.indices))
    return SparseMatrix(ptr, columns, torch.from_numpy(matrix.data), matrix.shape)
