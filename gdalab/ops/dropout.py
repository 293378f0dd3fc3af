"""Dropout, alone and as one operation with ReLU. Rates are rounded down to a multiple of 2^-16."""

from typing import Any

import torch
from torch import Tensor

LEVELS = 2**16


def relu_dropout_(h: Tensor, rate: float, training: bool) -> Tensor:
    """Dropout(ReLU(h)) in place, for h of any shape."""
    dropped_levels = int(rate * LEVELS)
    return _ReluDropout.apply(h, dropped_levels) if training and dropped_levels else h.relu_()


def dropout(h: Tensor, rate: float, training: bool) -> Tensor:
    dropped_levels = int(rate * LEVELS)
    return h * _kept(h, dropped_levels).mul_(LEVELS / (LEVELS - dropped_levels)) if training and dropped_levels else h


def _kept(h: Tensor, dropped_levels: int) -> Tensor:
    # Drawing random numbers is most of dropout's cost, so each 64-bit draw decides four elements.
    words = torch.empty(-(-h.numel() // 4), dtype=torch.int64, device=h.device).random_(-(2**63), None)
    levels = words.view(torch.int16)[: h.numel()].view(h.shape).float()
    return levels.ge_(dropped_levels - LEVELS // 2).to(h.dtype)


class _ReluDropout(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, h: Tensor, dropped_levels: int) -> Tensor:
        slope = _kept(h, dropped_levels).mul_(h).gt_(0).mul_(LEVELS / (LEVELS - dropped_levels))
        ctx.save_for_backward(slope)
        ctx.mark_dirty(h)
        return h.mul_(slope)

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor, None]:
        return grad * ctx.saved_tensors[0], None
