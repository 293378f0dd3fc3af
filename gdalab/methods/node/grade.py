"""GRADE (Wu et al., AAAI 2023), with its default, Jensen-Shannon discrepancy."""

from typing import Any

import torch
from torch import Tensor

from gdalab.backbones import Backbone, Stack
from gdalab.checks import NonNegative, checked
from gdalab.data.graph import Graph
from gdalab.methods.adversaries import Discriminator, sigmoid_ramp
from gdalab.methods.base import Method


class GRADE(Method):
    """CE + w L_domain, with a linear discriminator on the subtree descriptors [h^1; ...; h^L; logits]."""

    passes = 1.7
    only_backbone = (Stack, "it reads the output of every layer")
    backbone: Stack

    @checked
    def __init__(
        self, backbone: Backbone, num_classes: int, *, align_weight: NonNegative = 0.01, **training: Any
    ) -> None:
        super().__init__(backbone, num_classes, **training)
        self.align_weight = align_weight
        self.discriminator = Discriminator(self.backbone.depth * backbone.width + num_classes)

    def describe(self, graph: Graph) -> tuple[Tensor, Tensor]:
        """Logits [items, C] and descriptors [items, L width + C]."""
        layers = [self.backbone.pool(h, graph) for h in self.backbone.embed_layers(graph)]
        logits = self.head(layers[-1], graph)
        return graph.at_items(logits), torch.cat([*map(graph.at_items, [*layers, logits])], 1)

    def loss(self, source: Graph, target: Graph) -> Tensor:
        (logits, ours), (_, theirs) = self.describe(source), self.describe(target)
        domain = torch.cat(self.discriminator.errors(ours, theirs, sigmoid_ramp(self.progress))).mean()
        return self.source_loss(logits, source) + self.align_weight * self.track("loss/align", domain)
