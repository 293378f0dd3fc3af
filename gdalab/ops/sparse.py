"""Products of a constant sparse matrix with dense, trainable ones."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

import scipy.sparse
import torch
from torch import Tensor

# A dense operand larger than the CPU cache, whose rows are read often, is multiplied a panel at a time.
CACHE_BYTES = 2**20
PANEL_WIDTH = 64
# A matrix of at most this many entries may be stored twice more, for speed.
DOUBLED_ENTRIES = 2**20


@dataclass(eq=False)
class SparseMatrix:
    """An [R, C] matrix in CSR form: row r holds `values[ptr[r]:ptr[r + 1]]` at those `columns`.

    `symmetric` promises that the matrix is its own transpose. `pattern_of` has the same `ptr` and `columns`, and
    keeps what follows from them.
    """

    ptr: Tensor
    columns: Tensor
    values: Tensor
    shape: tuple[int, int]
    symmetric: bool = False
    pattern_of: SparseMatrix | None = None

    @classmethod
    def from_entries(cls, rows: Tensor, columns: Tensor, values: Tensor, shape: tuple[int, int]) -> SparseMatrix:
        """Build from [E] coordinates in any order. Repeated coordinates add up in every product."""
        order = torch.argsort(rows * shape[1] + columns)
        return cls(offsets(torch.bincount(rows, minlength=shape[0])), columns[order], values[order], shape)

    @classmethod
    def from_scipy(cls, matrix: scipy.sparse.sparray, symmetric: bool = False) -> SparseMatrix:
        matrix = scipy.sparse.csr_array(matrix, dtype="float32")
        ptr, columns = (torch.from_numpy(index).long() for index in (matrix.indptr, matrix.indices))
        return cls(ptr, columns, torch.from_numpy(matrix.data), matrix.shape, symmetric)

    @cached_property
    def rows(self) -> Tensor:
        """The row of each stored value, [E]."""
        if self.pattern_of:
            return self.pattern_of.rows
        return torch.repeat_interleave(self.ptr.diff(), output_size=len(self.columns))

    @property
    def T(self) -> SparseMatrix:
        return self if self.symmetric else self._transposed

    @cached_property
    def _transposed(self) -> SparseMatrix:
        ptr, columns, order = (self.pattern_of or self)._transposition
        return SparseMatrix(ptr, columns, self.values[order], self.shape[::-1])

    @cached_property
    def _transposition(self) -> tuple[Tensor, Tensor, Tensor]:
        """The transpose's `ptr` and `columns`, and where its values come from."""
        order = self.columns.argsort(stable=True)
        counts = self.ptr.new_zeros(self.shape[1]).index_add_(0, self.columns, torch.ones_like(self.columns))
        return offsets(counts), self.rows[order], order

    @cached_property
    def doubled(self) -> SparseMatrix:
        """The [2R, 2C] block diagonal of two copies."""
        rows, width = self.shape
        ptr = torch.cat([self.ptr, self.ptr[1:] + self.ptr[-1]])
        columns = torch.cat([self.columns, self.columns + width])
        return SparseMatrix(ptr, columns, self.values.repeat(2), (2 * rows, 2 * width), self.symmetric)

    def with_values(self, values: Tensor, symmetric: bool = False) -> SparseMatrix:
        """The same pattern with other [E] values."""
        return SparseMatrix(self.ptr, self.columns, values, self.shape, symmetric, self.pattern_of or self)

    def row_sums(self) -> Tensor:
        return self.values.new_zeros(self.shape[0]).index_add_(0, self.rows, self.values)

    def to_scipy(self) -> scipy.sparse.csr_array:
        return scipy.sparse.csr_array(
            tuple(part.cpu().numpy() for part in (self.values, self.columns, self.ptr)), self.shape
        )

    def to(self, device: torch.device) -> SparseMatrix:
        return SparseMatrix(
            self.ptr.to(device), self.columns.to(device), self.values.to(device), self.shape, self.symmetric
        )

    def take_rows(self, index: Tensor) -> SparseMatrix:
        """The [K, C] matrix of these rows."""
        ptr, entries = take_segments(self.ptr, index)
        return SparseMatrix(ptr, self.columns[entries], self.values[entries], (len(index), self.shape[1]))

    def take_blocks(self, index: Tensor) -> SparseMatrix:
        """The [K, K] matrix of these rows and columns, which list whole diagonal blocks, each in order."""
        taken = self.take_rows(index)
        shift = torch.arange(len(index), device=index.device) - index
        columns = taken.columns + shift[taken.rows]
        return SparseMatrix(taken.ptr, columns, taken.values, (len(index), len(index)), self.symmetric)

    def split(self, bounds: list[int], blocks: bool = False) -> list[SparseMatrix]:
        """The rows from each bound to the next or, with `blocks`, those diagonal blocks."""
        pieces = []
        for (start, stop), (first, last) in zip(pairwise(bounds), pairwise(self.ptr[bounds].tolist()), strict=True):
            columns = self.columns[first:last] - start if blocks else self.columns[first:last]
            shape = (stop - start, stop - start if blocks else self.shape[1])
            ptr = self.ptr[start : stop + 1] - first
            pieces.append(SparseMatrix(ptr, columns, self.values[first:last], shape, blocks and self.symmetric))
        return pieces

    def to_dense(self) -> Tensor:
        dense = self.values.new_zeros(self.shape)
        return dense.index_put_((self.rows, self.columns), self.values, accumulate=True)

    def __matmul__(self, dense: Tensor) -> Tensor:
        return self.propagate(dense, 1)

    def propagate(self, dense: Tensor, hops: int) -> Tensor:
        """A^hops H for H of shape [C, D], as one autograd node that saves no activation."""
        return _Propagate.apply(dense.to(self.values.dtype), self, hops) if hops else dense

    def weighted_product(self, values: Tensor, dense: Tensor) -> Tensor:
        """A H with A's stored values replaced by `values` [E]; differentiable in both arguments."""
        # A weighted bag of embeddings is a CSR product, and its kernel is twice as fast as torch.sparse's.
        dense, values = dense.to(self.values.dtype), values.to(self.values.dtype)  # Never in half precision.
        bags = torch.embedding_bag(dense, self.columns, self.ptr, per_sample_weights=values, include_last_offset=True)
        return bags[0]


def offsets(counts: Tensor) -> Tensor:
    """[K] segment lengths to their [K + 1] boundaries."""
    return torch.nn.functional.pad(counts.cumsum(0), (1, 0))


def take_segments(ptr: Tensor, index: Tensor) -> tuple[Tensor, Tensor]:
    """For [K] chosen segments: their [K + 1] boundaries when packed together, and their elements' positions."""
    starts = ptr[index]
    lengths = ptr[index + 1] - starts
    packed = offsets(lengths)
    shifts = (starts - packed[:-1]).repeat_interleave(lengths)
    return packed, shifts + torch.arange(len(shifts), device=ptr.device)


def _power(matrix: SparseMatrix, dense: Tensor, hops: int) -> Tensor:
    many_hops, threaded = hops > 4, dense.is_cpu and torch.get_num_threads() > 1
    if many_hops and threaded and dense.shape[1] % (2 * PANEL_WIDTH) == 0 and len(matrix.columns) <= DOUBLED_ENTRIES:
        # Threads divide the rows. With one panel below another, none reads what another core has just written.
        stacks = (torch.cat(two.chunk(2, dim=1)) for two in dense.split(2 * PANEL_WIDTH, dim=1))
        return torch.cat([panel for stack in stacks for panel in _power(matrix.doubled, stack, hops).chunk(2)], dim=1)
    read_often = many_hops or len(matrix.columns) > 100 * sum(matrix.shape)
    if read_often and dense.is_cpu and dense.shape[1] > PANEL_WIDTH and dense.nbytes > CACHE_BYTES:
        return torch.cat([_power(matrix, panel, hops) for panel in dense.split(PANEL_WIDTH, dim=1)], dim=1)
    dense = dense.detach().contiguous()
    for _ in range(hops):
        dense = matrix.weighted_product(matrix.values, dense)
    return dense


class _Propagate(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, dense: Tensor, matrix: SparseMatrix, hops: int) -> Tensor:
        ctx.matrix, ctx.hops = matrix, hops
        return _power(matrix, dense, hops)

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor, None, None]:
        return ctx.matrix.T.propagate(grad, ctx.hops), None, None
