import torch
from torch import Tensor


def sample_rows(h: Tensor, count: int | None) -> Tensor:
    """`count` rows, drawn with replacement. All rows if there are no more than that, or if `count` is None."""
    if count is None or len(h) <= count:
        return h
    return h.index_select(0, torch.randint(len(h), (count,), device=h.device))
