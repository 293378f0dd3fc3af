"""The empirical characteristic function, in memory that does not grow as items x frequencies."""

from typing import Any

import torch
from torch import Tensor
from torch.autograd.function import once_differentiable

# Phases held at once. On a CPU they should fit the cache.
CPU_CHUNK = 2**18
GPU_CHUNK = 2**24
# Up to this many phases are kept for the backward pass. More are computed again.
KEPT_PHASES = 2**21


def characteristic_function(z: Tensor, frequencies: Tensor) -> Tensor:
    """Psi(t_m) = mean_n exp(i t_m . z_n) for z [N, D] and t [M, D], as [2, M]: real and imaginary parts."""
    precise = torch.promote_types(z.dtype, torch.float32)  # A phase in bfloat16 is off by up to 0.4%.
    with torch.autocast(z.device.type, enabled=False):
        return _Characteristic.apply(z.to(precise), frequencies.to(precise))


def _chunk_rows(frequencies: Tensor) -> int:
    return max(128, (CPU_CHUNK if frequencies.is_cpu else GPU_CHUNK) // len(frequencies))


class _Characteristic(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, z: Tensor, frequencies: Tensor) -> Tensor:
        ctx.save_for_backward(z, frequencies)
        total = z.new_zeros(2, len(frequencies))
        real, imaginary = total
        ctx.kept = []
        for chunk in z.split(_chunk_rows(frequencies)):
            phases = chunk @ frequencies.T
            real += phases.cos().sum(0)
            imaginary += phases.sin().sum(0)
            if len(z) * len(frequencies) <= KEPT_PHASES:
                ctx.kept.append(phases)
        return total / len(z)

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, Tensor | None]:
        """With p = t . z, dL/dp = (g_im cos p - g_re sin p) / N = r cos(p + phi): one trigonometric call."""
        z, frequencies = ctx.saved_tensors
        radius = (torch.hypot(grad[0], grad[1]) / len(z))[:, None]
        phi = torch.atan2(grad[0], grad[1])
        scaled = radius * frequencies
        grad_z = z.new_empty(z.shape) if ctx.needs_input_grad[0] else None
        grad_t = torch.zeros_like(frequencies) if ctx.needs_input_grad[1] else None
        step = _chunk_rows(frequencies)
        for start in range(0, len(z), step):
            chunk = z[start : start + step]
            waves = (ctx.kept[start // step] + phi if ctx.kept else torch.addmm(phi, chunk, frequencies.T)).cos_()
            if grad_z is not None:
                torch.mm(waves, scaled, out=grad_z[start : start + step])
            if grad_t is not None:
                grad_t.addmm_(waves.T, chunk)
        return grad_z, None if grad_t is None else grad_t * radius
