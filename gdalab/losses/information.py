"""Bounds on mutual information, in nats (SLOGAN Eq. 5, 7 and 8)."""

import math

import torch
from torch import Tensor, nn

from gdalab.losses.classification import one_hot


def empirical_joint(labels: Tensor, num_classes: int) -> Tensor:
    """p(i, c) as [B, C]: equal mass on each labelled item's own class, none on an UNLABELLED item."""
    counts = one_hot(labels, num_classes)
    return counts / counts.sum().clamp_min(1)


def _product_of_marginals(joint: Tensor) -> Tensor:
    return joint.sum(1, keepdim=True) * joint.sum(0)


def donsker_varadhan(scores: Tensor, joint: Tensor) -> Tensor:
    """Lower bound on I(z; y): E_joint[s] - log E_product[exp s], for critic scores s(z_i, c), [B, C]."""
    return (joint * scores).sum() - (scores + _product_of_marginals(joint).log()).flatten().logsumexp(0)


def club(log_q: Tensor, joint: Tensor) -> Tensor:
    """E_joint[log q] - E_product[log q], for log q(c | z_i), [B, C]. An upper bound on I(z; y) if q fits."""
    return ((joint - _product_of_marginals(joint)) * log_q).sum()


def info_nce(scores: Tensor) -> Tensor:
    """Lower bound on I(a; b), at most log B, for critic scores s(a_i, b_j), [B, B]."""
    pairs = torch.arange(len(scores), device=scores.device)
    return math.log(len(scores)) - nn.functional.cross_entropy(scores, pairs)


def cross_covariance(a: Tensor, b: Tensor) -> Tensor:
    """The root mean square of Cov(a_j, b_k), for [B, D] and [B, D']."""
    return ((a - a.mean(0)).T @ b).square().mean().sqrt() / len(a)
