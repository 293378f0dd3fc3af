"""DARE-GRAM (Nejjar et al., CVPR 2023), with cross-entropy in place of its regression loss."""

from typing import Any

import torch
from torch import Tensor
from torch.nn import functional as F

from gdalab.backbones import Backbone
from gdalab.checks import NonNegative, Share, checked
from gdalab.data.graph import Graph
from gdalab.methods.base import Method


class DareGram(Method):
    """CE + alpha L_angle + gamma L_scale, on the Gram matrices of the two domains' embeddings."""

    @checked
    def __init__(
        self,
        backbone: Backbone,
        num_classes: int,
        *,
        angle_weight: NonNegative = 0.05,
        scale_weight: NonNegative = 1e-3,
        threshold: Share = 0.9,
        **training: Any,
    ) -> None:
        super().__init__(backbone, num_classes, **training)
        self.angle_weight, self.scale_weight, self.threshold = angle_weight, scale_weight, threshold

    def loss(self, source: Graph, target: Graph) -> Tensor:
        logits, z_source = self(source)
        angle, scale = gram_distances(z_source, self.embed(target), self.threshold)
        angle, scale = self.track("loss/angle", angle), self.track("loss/scale", scale)
        return self.source_loss(logits, source) + self.angle_weight * angle + self.scale_weight * scale


def gram_distances(source: Tensor, target: Tensor, threshold: float, batch: int = 128) -> tuple[Tensor, Tensor]:
    """For [B, D] and [B', D]: the mean 1 - cosine between the columns of the two rank-k pseudo-inverses of
    G = [1, Z]^T [1, Z], and the distance between their k largest eigenvalues, over k.

    k keeps a share `threshold` of the spectrum. Eigenvalues grow with B, so each G is scaled to `batch` rows.
    """
    padded = (F.pad(z.double(), (1, 0), value=1) for z in (source, target))
    grams = torch.stack([z.T @ z * (batch / len(z)) for z in padded])
    spectra = torch.linalg.eigvalsh(grams).flip(1)
    with torch.no_grad():
        within = (spectra.cumsum(1) <= threshold * spectra.sum(1, keepdim=True)).sum(1)
        rank = (within.max() - 1).clamp(1, grams.shape[1] - 1)
        # Midway between two eigenvalues, so that rounding does not decide the rank.
        cut = spectra.index_select(1, torch.stack([rank - 1, rank])).mean(1).maximum(1e-10 * spectra[:, 0])
        alive = (grams.diagonal(dim1=1, dim2=2) > 0).all(0)
    inverses = torch.linalg.pinv(grams, atol=cut, hermitian=True) * spectra.detach()[:, :1, None]
    angle = ((1 - F.cosine_similarity(inverses[0], inverses[1], dim=0, eps=1e-12)) * alive).mean()
    leading = torch.arange(grams.shape[1], device=grams.device) < rank
    scale = torch.linalg.vector_norm((spectra[0] - spectra[1]) * leading) / rank
    return angle.to(source.dtype), scale.to(source.dtype)
