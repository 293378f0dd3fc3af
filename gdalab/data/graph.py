"""A domain as the methods see it."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cache, partial
from itertools import pairwise
from typing import Any, TypeVar

import numpy as np
import scipy.sparse
import torch
from torch import Tensor

from gdalab.data.features import Features, as_features, take_rows
from gdalab.ops.operators import OperatorKind, adjacency, build_operator
from gdalab.ops.shards import WHOLE, Shard
from gdalab.ops.sparse import SparseMatrix, take_segments

UNLABELLED = -1
PART_NODES = 8192

T = TypeVar("T")


@dataclass(eq=False)
class Operators:
    """Builds each propagation matrix on first use and keeps it."""

    build: Callable[[OperatorKind], SparseMatrix]
    built: dict[OperatorKind, SparseMatrix] = field(default_factory=dict)

    @classmethod
    def of(cls, edge_index: Tensor, weight: Tensor | None, num_nodes: int, directed: bool = False) -> Operators:
        weight = torch.ones(edge_index.shape[1], device=edge_index.device) if weight is None else weight
        return cls(partial(build_operator, adjacency(edge_index, weight, num_nodes, directed)))

    def __call__(self, kind: OperatorKind) -> SparseMatrix:
        if kind not in self.built:
            self.built[kind] = self.build(kind)
        return self.built[kind]

    def derive(self, change: Callable[[SparseMatrix], SparseMatrix]) -> Operators:
        return Operators(partial(self._changed, change))

    def ready_like(self, other: Operators) -> Operators:
        """Build now the kinds that `other` has needed, so that a training step does not have to."""
        for kind in other.built:
            self(kind)
        return self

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
    seeds: in a sampled subgraph, the items are its first `seeds` nodes, and the rest are their surroundings.
    shard: where the items lie in a batch that several processes share.
    in_parts: if the graph is too large for one pass, yields sampled subgraphs that cover it.
    """

    x: Features
    operator: Operators
    y: Tensor | None = None
    ptr: Tensor | None = None
    is_target: bool = False
    seeds: int | None = None
    shard: Shard = WHOLE
    in_parts: Callable[[], Iterator[Graph]] | None = None
    _derived: dict[Hashable, Any] = field(default_factory=dict, init=False, repr=False)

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
        return cls(as_features(x), Operators.of(edge_index, weight, x.shape[0], directed), y, ptr)

    @property
    def num_nodes(self) -> int:
        return self.x.shape[0]

    @property
    def num_features(self) -> int:
        return self.x.shape[1]

    @property
    def num_items(self) -> int:
        return (self.seeds or self.num_nodes) if self.ptr is None else len(self.ptr) - 1

    @property
    def device(self) -> torch.device:
        return (self.x.values if isinstance(self.x, SparseMatrix) else self.x).device

    @property
    def level(self) -> str:
        return "node" if self.ptr is None else "graph"

    @property
    def edge_index(self) -> Tensor:
        """[2, E] senders and receivers, as PyG's layers take them."""
        edges = self.operator("sum")
        return torch.stack([edges.columns, edges.rows])

    @property
    def labels(self) -> Tensor:
        """`y`, on a graph that must have it."""
        if self.y is None:
            raise AttributeError("this graph has no labels: the target's never reach a method")
        return self.y

    @property
    def owners(self) -> Tensor:
        """For a set, the graph of each node, [N]."""
        return torch.repeat_interleave(self.boundaries.diff(), output_size=self.num_nodes)

    @property
    def boundaries(self) -> Tensor:
        """`ptr`, on a graph that must be a set."""
        if self.ptr is None:
            raise TypeError("this is one graph, not a set of graphs")
        return self.ptr

    def at_items(self, rows: Tensor) -> Tensor:
        """A backbone's output without the rows of a sample's surroundings."""
        return rows if self.seeds is None else rows[: self.seeds].clone()  # A view would keep all rows alive.

    def derived(self, build: Callable[..., T], *options: Hashable) -> T:
        """`build(self, *options)`, computed once for this graph."""
        if (key := (build, *options)) not in self._derived:
            self._derived[key] = build(self, *options)
        return self._derived[key]

    def take(self, index: Tensor) -> Graph:
        """These graphs of a set. Their operators are cut from the set's, so nothing is normalised again."""
        ptr, nodes = take_segments(self.boundaries, index)
        operator = self.operator.derive(partial(SparseMatrix.take_blocks, index=nodes)).ready_like(self.operator)
        return Graph(take_rows(self.x, nodes), operator, None if self.y is None else self.y[index], ptr, self.is_target)

    def split(self, bounds: list[int]) -> Iterator[Graph]:
        """A set as consecutive pieces, from each bound to the next. They are views, cut with one wait for a GPU."""
        ptr = self.boundaries
        starts = ptr[bounds].tolist()
        xs = self.x.split(starts) if isinstance(self.x, SparseMatrix) else self.x.tensor_split(starts[1:-1])
        blocks = cache(lambda kind: self.operator(kind).split(starts, blocks=True))

        def block(piece: int, kind: OperatorKind) -> SparseMatrix:
            return blocks(kind)[piece]

        for piece, (first, last) in enumerate(pairwise(bounds)):
            operator = Operators(partial(block, piece)).ready_like(self.operator)
            y = None if self.y is None else self.y[first:last]
            yield Graph(xs[piece], operator, y, ptr[first : last + 1] - starts[piece], self.is_target)

    @property
    def parts(self) -> Iterable[Graph]:
        """The items in order, for inference: a set in pieces small enough for the cache, and one graph whole."""
        if self.ptr is None:
            return self.in_parts() if self.in_parts else [self]
        count = min(self.num_items, -(-self.num_nodes // PART_NODES))
        size, longer = divmod(self.num_items, count)
        return self.split([piece * size + min(piece, longer) for piece in range(count + 1)])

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
