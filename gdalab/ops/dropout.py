"""ReLU and dropout as one operation."""

from typing import Any

import torch
from torch import Tensor

LEVELS = 2**16


def relu_dropout(h: Tensor, rate: float, training: bool) -> Tensor:
    """Dropout(ReLU(h)) for h of any shape. The rate is rounded down to a multiple of 2^-16."""
    dropped_levels = int(rate * LEVELS)
    return _ReluDropout.apply(h, dropped_levels) if training and dropped_levels else h.relu()


class _ReluDropout(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, h: Tensor, dropped_levels: int) -> Tensor:
        # Drawing random numbers is most of dropout's cost, so each 64-bit draw decides four elements.
        words = torch.empty(-(-h.numel() // 4), dtype=torch.int64, device=h.device).random_(-(2**63), None)
        levels = words.view(torch.int16)[: h.numel()].view(h.shape).float()
        ctx.scale = LEVELS / (LEVELS - dropped_levels)
        out = levels.ge_(dropped_levels - LEVELS // 2).to(h.dtype).mul_(h).relu_().mul_(ctx.scale)
        ctx.save_for_backward(out)
        return out

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor, None]:
        # The output is positive exactly where a unit was both active and kept, so no mask is saved.
        (out,) = ctx.saved_tensors
        return torch.ops.aten.threshold_backward(grad, out, 0).mul_(ctx.scale), None
