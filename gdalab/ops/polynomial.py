"""A polynomial of a sparse matrix with trainable coefficients, in K products and without saved powers."""

from typing import Any

import torch
from torch import Tensor
from torch.autograd.function import once_differentiable

from gdalab.ops.sparse import SparseMatrix


def polynomial(matrix: SparseMatrix, coefficients: Tensor, h: Tensor) -> Tensor:
    """sum_k c_k A^k H, for A [N, N], c [K + 1] and H [N, D]."""
    return _Polynomial.apply(matrix, coefficients, h)


class _Polynomial(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, matrix: SparseMatrix, coefficients: Tensor, h: Tensor) -> Tensor:
        ctx.matrix = matrix
        ctx.save_for_backward(coefficients, h)
        total = coefficients[-1] * h
        for coefficient in coefficients.flip(0)[1:]:  # Horner's rule.
            total = (matrix @ total).addcmul_(h, coefficient)
        return total

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, grad: Tensor) -> tuple[None, Tensor, Tensor]:
        coefficients, h = ctx.saved_tensors
        grad_h, grad_coefficients = torch.zeros_like(h), []
        for power, coefficient in enumerate(coefficients):
            grad = ctx.matrix.T @ grad if power else grad
            grad_h.addcmul_(grad, coefficient)
            grad_coefficients.append(grad.flatten() @ h.flatten())
        return None, torch.stack(grad_coefficients), grad_h
