"""Class-adaptive pseudo-labels (SLOGAN Eq. 10-13)."""

from torch import Tensor

from gdalab.data.graph import UNLABELLED


def confident_labels(probabilities: Tensor, tau: float) -> Tensor:
    """[B, C] to [B]: the likeliest class c where its probability exceeds tau M_c, else UNLABELLED.

    M_c is the highest confidence among the items assigned to c. A class with no item needs no threshold.
    """
    confidence, labels = probabilities.detach().max(1)
    peaks = confidence.new_zeros(probabilities.shape[1]).scatter_reduce_(0, labels, confidence, "amax")
    return labels.masked_fill(confidence <= tau * peaks[labels], UNLABELLED)
