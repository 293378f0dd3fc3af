"""Losses over a batch that several processes share.

Every process computes the same loss of the whole batch. Each sum's backward pass is a sum too, so DDP's
average of the processes' gradients is the gradient that one process would get.
"""

from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, distributed


@dataclass(frozen=True)
class Shard:
    """This process holds the items from `start` on, of `total`. With `total` None it holds them all."""

    start: int = 0
    total: int | None = None

    def joined(self, rows: Tensor) -> Tensor:
        """The rows of all processes, in order."""
        if self.total is None:
            return rows
        before, after = (
            rows.new_zeros(size, *rows.shape[1:]) for size in (self.start, self.total - self.start - len(rows))
        )
        return _Sum.apply(torch.cat([before, rows, after]))

    def mean(self, own_mean: Tensor, count: int) -> Tensor:
        """The mean over all items, given that over this process's `count`."""
        return own_mean if self.total is None else _Sum.apply(own_mean * (count / self.total))


WHOLE = Shard()


def agreed(noise: Tensor) -> Tensor:
    """The first process's random draw, on every process."""
    if distributed.is_initialized():
        distributed.broadcast(noise, 0)
    return noise


class _Sum(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, own: Tensor) -> Tensor:
        distributed.all_reduce(total := own.clone(memory_format=torch.contiguous_format))
        return total

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> Tensor:
        return _Sum.apply(grad)
