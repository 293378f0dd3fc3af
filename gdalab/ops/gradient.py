from typing import Any

import torch
from torch import Tensor


def scale_gradient(h: Tensor, factor: float) -> Tensor:
    """The identity going forward; multiplies the gradient by `factor` going back."""
    if factor == 1:
        return h
    return _ScaleGradient.apply(h, factor) if factor else h.detach()


class _ScaleGradient(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, h: Tensor, factor: float) -> Tensor:
        ctx.factor = factor
        return h.view_as(h)

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor, None]:
        return grad * ctx.factor, None
