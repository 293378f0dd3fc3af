"""Using an evaluation pass's first layer again in the next training step."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor


class Replay:
    """Remembers f(W) for a linear f, from a pass without gradients until the next one with them.

    Between an epoch's evaluation and the next step neither the weights nor the features change, and no dropout
    precedes the first layer. `key` identifies f. The weights are compared, so a stale value is never used.
    """

    def __init__(self) -> None:
        self._trained_on: object = None
        self._kept: tuple[Tensor, Tensor] | None = None

    def __call__(
        self, key: object, weight: Tensor, forward: Callable[[], Tensor], transposed: Callable[[Tensor], Tensor]
    ) -> Tensor:
        if not torch.is_grad_enabled():
            out = forward()
            if key is self._trained_on:
                self._kept = weight.clone(), out.clone()
            return out
        kept, self._kept = self._kept, None
        if kept and key is self._trained_on and torch.equal(kept[0], weight):
            return _Replayed.apply(weight, [kept[1]], transposed)
        self._trained_on = key
        return forward()


class _Replayed(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, weight: Tensor, out: list[Tensor], transposed: Callable[[Tensor], Tensor]) -> Tensor:
        ctx.transposed = transposed
        return out[0]  # In a list, so that autograd takes it for a new tensor, which may be changed in place.

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor, None, None]:
        return ctx.transposed(grad), None, None
