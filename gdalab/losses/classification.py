import torch
from torch import Tensor, nn

from gdalab.data.graph import UNLABELLED


def one_hot(labels: Tensor, num_classes: int) -> Tensor:
    """[B] to [B, C], with a row of zeros for an UNLABELLED item."""
    return (labels[:, None] == torch.arange(num_classes, device=labels.device)).float()


def cross_entropy(logits: Tensor, labels: Tensor, balanced: bool = False) -> Tensor:
    """The mean over the labelled items of [B, C] logits; 0 if there is none.

    If `balanced`, it is the mean over the classes present of each class's mean.
    """
    if balanced:
        counts = one_hot(labels, logits.shape[1]).sum(0)
        weight, terms = 1 / counts.clamp_min(1), counts.count_nonzero()
    else:
        weight, terms = None, (labels != UNLABELLED).sum()
    total = nn.functional.cross_entropy(logits, labels, weight, ignore_index=UNLABELLED, reduction="sum")
    return total / terms.clamp_min(1)


def entropy_terms(logits: Tensor) -> Tensor:
    """-p log p, [B, C]. A row's sum is its entropy."""
    log_p = logits.log_softmax(1)
    return -log_p.exp() * log_p


def mean_entropy(logits: Tensor) -> Tensor:
    return entropy_terms(logits).sum() / len(logits)
