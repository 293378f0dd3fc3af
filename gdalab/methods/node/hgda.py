"""HGDA (Fang et al., ICML 2025)."""

from typing import Any

import torch
from torch import Tensor, nn

from gdalab.backbones import MLP, Backbone, Stack
from gdalab.backbones.layers import Layer
from gdalab.checks import NonNegative, checked
from gdalab.data.features import Features
from gdalab.data.graph import Graph
from gdalab.losses.classification import cross_entropy, mean_entropy
from gdalab.methods.base import Method


class HGDA(Method):
    """CE + w_H sum_F L_H(Z^F) + w_T CE(target, its own argmax), with Z = sum_F c_F Z^F over three branches.

    The homophilic branch is the backbone. The attribute branch has the operator I, the heterophilic one I - A.
    """

    passes = 4
    only_level = ("node", "it aligns the homophily of nodes")
    only_backbone = (Stack, "its other two branches take the backbone's shape")
    backbone: Stack

    @checked
    def __init__(
        self,
        backbone: Backbone,
        num_classes: int,
        *,
        align_weight: NonNegative = 0.1,
        target_weight: NonNegative = 0.1,
        **training: Any,
    ) -> None:
        super().__init__(backbone, num_classes, **training)
        self.align_weight, self.target_weight = align_weight, target_weight
        shape = {name: getattr(backbone, name) for name in ("in_features", "width", "depth", "dropout")}
        self.attributes, self.heterophilic = MLP(**shape), Stack(HighPass, **shape)
        self.mixture = nn.Parameter(torch.ones(3))

    def branches(self, graph: Graph) -> tuple[Tensor, Tensor, list[Tensor]]:
        """Logits, Z and each Z^F."""
        parts = [branch(graph) for branch in (self.backbone, self.attributes, self.heterophilic)]
        z = (self.mixture[0] * parts[0]).addcmul(self.mixture[1], parts[1]).addcmul(self.mixture[2], parts[2])
        return graph.at_items(self.head(z, graph)), graph.at_items(z), [*map(graph.at_items, parts)]

    def forward(self, graph: Graph) -> tuple[Tensor, Tensor]:
        return self.branches(graph)[:2]

    def loss(self, source: Graph, target: Graph) -> Tensor:
        (logits, _, ours), (target_logits, _, theirs) = self.branches(source), self.branches(target)
        divergence = self.track("loss/align", torch.stack([*map(mean_pairwise_kl, ours, theirs)]).sum())
        confidence = self.track("loss/target", cross_entropy(target_logits, target_logits.argmax(1)))
        return self.source_loss(logits, source) + self.align_weight * divergence + self.target_weight * confidence


class HighPass(Layer):
    """(I - A) H W + b, with A the GCN operator."""

    def forward(self, h: Features, graph: Graph) -> Tensor:
        projected = h @ self.weight
        return (projected - graph.operator("gcn") @ projected).add_(self.bias)


def mean_pairwise_kl(source: Tensor, target: Tensor) -> Tensor:
    """The mean of KL(softmax z_i || softmax z_j) over all source rows i and target rows j, in linear time."""
    return -mean_entropy(source) - source.softmax(1).mean(0) @ target.log_softmax(1).mean(0)
