"""Pooling node embeddings into graph embeddings."""

from typing import Any, Literal

import torch
from torch import Tensor

ReadoutName = Literal["sum", "mean", "max"]


def readout(h: Tensor, ptr: Tensor, kind: ReadoutName) -> Tensor:
    """[N, D] to [G, D], where graph g owns the rows ptr[g]:ptr[g + 1] and none is empty."""
    if kind == "max":
        return torch.embedding_bag(h, _nodes(h), ptr, mode=2, include_last_offset=True)[0]
    total = _SegmentSum.apply(h, ptr)
    return total if kind == "sum" else total / ptr.diff()[:, None]


def _nodes(h: Tensor) -> Tensor:
    return torch.arange(len(h), device=h.device)


class _SegmentSum(torch.autograd.Function):
    """The built-in backward pass sorts its indices, where repeating rows is enough."""

    @staticmethod
    def forward(ctx: Any, h: Tensor, ptr: Tensor) -> Tensor:
        ctx.ptr, ctx.num_nodes = ptr, len(h)
        return torch.embedding_bag(h.detach(), _nodes(h), ptr, include_last_offset=True)[0]

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor, None]:
        return grad.repeat_interleave(ctx.ptr.diff(), dim=0, output_size=ctx.num_nodes), None
