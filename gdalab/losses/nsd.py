"""The neural spectral discrepancy of ADAlign (Eq. 6-9)."""

import torch
from torch import Tensor

from gdalab.ops.characteristic import characteristic_function
from gdalab.ops.shards import WHOLE, Shard


def amplitude_and_phase(source: Tensor, target: Tensor) -> tuple[Tensor, Tensor]:
    """Split |Psi_s - Psi_t|^2 into (|Psi_s| - |Psi_t|)^2 and the rest (Eq. 7). [2, M] twice to [M] twice.

    The rest equals 2 |Psi_s| |Psi_t| (1 - cos(theta_s - theta_t)), a form that cancels in float32.
    """
    amplitude = (torch.linalg.vector_norm(source, dim=0) - torch.linalg.vector_norm(target, dim=0)).square()
    phase = ((source - target).square().sum(0) - amplitude).clamp_min(0)
    return amplitude, phase


def nsd(
    source: Tensor, target: Tensor, frequencies: Tensor, kappa: float, shards: tuple[Shard, Shard] = (WHOLE, WHOLE)
) -> Tensor:
    """mean_m sqrt(kappa amplitude(t_m) + (1 - kappa) phase(t_m)), for [N_s, D], [N_t, D] and t [M, D].

    Each characteristic function is averaged over all processes before anything non-linear is applied to it.
    """
    amplitude, phase = amplitude_and_phase(
        *(
            shard.mean(characteristic_function(z, frequencies), len(z))
            for z, shard in zip((source, target), shards, strict=True)
        )
    )
    squared = torch.lerp(phase, amplitude, kappa)
    # The root's slope is infinite at 0: take the subgradient 0 there.
    return (squared.clamp_min(torch.finfo(squared.dtype).tiny).sqrt() * (squared > 0)).mean()
