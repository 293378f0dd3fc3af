"""Maximum mean discrepancy: mean K_ss + mean K_tt - 2 mean K_st, diagonals included."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor
from torch.autograd.function import once_differentiable

from gdalab.ops.sampling import sample_rows

# Kernel values held at once. On a CPU they should fit the cache.
CPU_CHUNK = 2**17
GPU_CHUNK = 2**24


def mmd(source: Tensor, target: Tensor, rows: int | None = None, draws: int = 1) -> Tensor:
    """For [N_s, D] and [N_t, D]: the mean over `draws` samples of `rows` rows from each.

    k(x, y) = sum_{j=-2..2} exp(-|x - y|^2 / (2^j b)), with b the mean squared distance, taken as a constant.
    """
    if rows is None or max(len(source), len(target)) <= rows:
        draws = 1
    samples = (_pooled(sample_rows(source, rows), sample_rows(target, rows)) for _ in range(draws))
    return torch.stack([_AdaptiveMmd.apply(*sample) for sample in samples]).mean()


def fixed_mmd(source: Tensor, target: Tensor, gammas: Sequence[float]) -> Tensor:
    """With k(x, y) = sum_g exp(-g |x - y|^2). It holds the whole kernel matrix, so it is for small samples."""
    x, weights = _pooled(source, target)
    distances = _squared_distances(x, x, x.square().sum(1))
    return torch.stack([weights @ (-gamma * distances).exp() @ weights for gamma in gammas]).sum()


def _pooled(source: Tensor, target: Tensor) -> tuple[Tensor, Tensor]:
    """The centred rows, and the w for which the discrepancy is w^T K w."""
    x = torch.cat([source, target])
    weights = x.new_full([len(x)], -1 / len(target))
    weights[: len(source)] = 1 / len(source)
    return x - x.detach().mean(0), weights


def _squared_distances(rows: Tensor, x: Tensor, norms: Tensor) -> Tensor:
    return torch.addmm(norms, rows, x.T, alpha=-2).add_(rows.square().sum(1, keepdim=True)).clamp_min_(0)


class _AdaptiveMmd(torch.autograd.Function):
    """With u = exp(-|x - y|^2 / 4b) the kernels are u, u^2, ..., u^16. One pass gives value and gradient."""

    @staticmethod
    def forward(ctx: Any, x: Tensor, weights: Tensor) -> Tensor:
        count, norms = len(x), x.square().sum(1)
        bandwidth = (2 * count * norms.sum() + 1e-6) / (count**2 - count)
        step = max(64, (CPU_CHUNK if x.is_cpu else GPU_CHUNK) // count)
        weighted, values, pulls = weights[:, None] * x, [], []
        for rows in x.split(step):
            power = _squared_distances(rows, x, norms).mul_(-0.25 / bandwidth).exp_()
            kernel, slope = power.clone(), power.clone()
            for exponent in (2, 4, 8, 16):
                kernel += power.mul_(power)
                slope.add_(power, alpha=exponent)
            values.append(kernel @ weights)
            pulls.append(slope @ weighted - (slope @ weights)[:, None] * rows)
        ctx.save_for_backward(torch.cat(pulls).mul_(weights[:, None] / bandwidth))
        return torch.cat(values) @ weights

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor, None]:
        return grad * ctx.saved_tensors[0], None
