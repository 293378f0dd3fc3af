"""Pair-Align (Liu et al., ICML 2024)."""

from typing import Any

import numpy as np
import scipy.optimize
import torch
from torch import Tensor
from torch.nn import functional as F

from gdalab.backbones import Backbone
from gdalab.checks import Positive, checked
from gdalab.data.graph import UNLABELLED, Graph
from gdalab.errors import GdalabError
from gdalab.losses.classification import one_hot
from gdalab.methods.node.reweighting import Reweighting, pair_sums

MAX_CLASSES = 20


class PairAlign(Reweighting):
    """CE with class weights beta, on a source whose edges weigh gamma_ij.

    gamma estimates the target-to-source ratio of P(neighbour's class j | own class i), and beta that of P(class).
    Both solve a confusion system, pulled towards 1 by `edge_ridge` and `class_ridge`.
    """

    class_weights: Tensor

    @checked
    def __init__(
        self,
        backbone: Backbone,
        num_classes: int,
        *,
        edge_ridge: Positive = 3.0,
        class_ridge: Positive = 0.01,
        smoothing: Positive = 1e-4,
        **schedule: Any,
    ) -> None:
        if num_classes > MAX_CLASSES:
            raise GdalabError(f"pairalign solves for every pair of classes, so it takes at most {MAX_CLASSES} classes")
        super().__init__(backbone, num_classes, **schedule)
        self.edge_ridge, self.class_ridge, self.smoothing = edge_ridge, class_ridge, smoothing
        self.register_buffer("class_weights", torch.ones(num_classes))

    def update(self, source: Graph, target: Graph) -> None:
        self.set_weights(source, target, self(source)[0], self(target)[0])

    def set_weights(self, source: Graph, target: Graph, source_logits: Tensor, target_logits: Tensor) -> None:
        classes = self.num_classes
        members = one_hot(source.labels, classes)
        confusion = source_logits.softmax(1).T @ members / members.sum()
        predicted, shares = target_logits.softmax(1).mean(0), members.sum(0) / members.sum()
        self.class_weights.copy_(solve_ratios(confusion, predicted, shares, self.class_ridge))

        pairs, target_edges = pair_sums(source, members), target.operator("sum").values.sum()
        if not pairs.any() or not target_edges:
            return
        # From the sums over [(i, a), (j, b)] to S[(a, b), (i, j)], for labels i, j and outputs a, b.
        sums = pair_sums(source, (members[:, :, None] * source_logits[:, None]).flatten(1))
        confusion = sums.view([classes] * 4).permute(1, 3, 0, 2).reshape(classes**2, -1) / pairs.sum()
        predicted, shares = pair_sums(target, target_logits) / target_edges, pairs / pairs.sum()
        ratios = solve_ratios(confusion, predicted.flatten(), shares.flatten(), self.edge_ridge).view_as(shares)
        theirs, ours = (F.normalize(joint + self.smoothing, p=1) for joint in (ratios * shares, shares))
        self.edge_weights.copy_(theirs / ours)

    def loss(self, source: Graph, target: Graph) -> Tensor:
        logits, counts = self(self.reweighted(source))[0], one_hot(source.labels, self.num_classes).sum(0)
        sizes = counts.clamp_min(1) * self.num_classes if self.class_balanced else counts.sum()
        weights = self.class_weights / sizes
        total = F.cross_entropy(logits, source.labels, weights, ignore_index=UNLABELLED, reduction="sum")
        return self.track("loss/source", total)


def solve_ratios(confusion: Tensor, predicted: Tensor, shares: Tensor, ridge: float) -> Tensor:
    """argmin_x |S x - nu|^2 + ridge |x - 1|^2 with x >= 0 and shares . x = 1."""
    system, goal, mass = (part.double().cpu().numpy() for part in (confusion, predicted, shares))
    hessian = system.T @ system / ridge + np.eye(len(mass))
    linear = system.T @ goal / ridge + 1
    solution = scipy.optimize.minimize(
        lambda x: (x @ hessian @ x / 2 - linear @ x, hessian @ x - linear),
        np.ones(len(mass)),
        jac=True,
        method="SLSQP",
        bounds=scipy.optimize.Bounds(0, np.inf),
        constraints=scipy.optimize.LinearConstraint(mass, 1, 1),
        tol=1e-10,
    )
    return torch.from_numpy(solution.x).to(shares)
