"""InfoGraph*, the semi-supervised form of InfoGraph (Sun et al., ICLR 2020)."""

import math
from copy import deepcopy
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from gdalab.backbones import Backbone
from gdalab.checks import Count, Natural, NonNegative, checked
from gdalab.data.graph import Graph
from gdalab.methods.base import Method


class InfoGraph(Method):
    """CE + L_local + lambda L_cross, with a second, unsupervised backbone.

    L_local contrasts that backbone's nodes with its graphs, and L_cross the two backbones' graphs.
    L_local also runs on the source in the warm-up's last `pretrain_epochs`.
    """

    only_level = ("graph", "it contrasts each node with its own graph and with the others")

    @checked
    def __init__(
        self,
        backbone: Backbone,
        num_classes: int,
        *,
        cross_weight: NonNegative = 1e-3,
        pretrain_epochs: Natural = 10,
        projection_width: Count = 64,
        **training: Any,
    ) -> None:
        super().__init__(backbone, num_classes, **training)
        self.cross_weight, self.pretrain_epochs = cross_weight, pretrain_epochs
        self.unsupervised = deepcopy(backbone)
        self.projections = nn.ModuleList(Projection(backbone.width, projection_width) for _ in range(4))

    def local_loss(self, *sets: Graph) -> tuple[Tensor, Tensor]:
        """L_local over these sets together, and the unsupervised backbone's graph embeddings."""
        nodes = [self.unsupervised.embed_nodes(graphs) for graphs in sets]
        z = torch.cat([*map(self.unsupervised.pool, nodes, sets)])
        sizes = torch.cat([graphs.boundaries.diff() for graphs in sets])
        owners = torch.repeat_interleave(sizes, output_size=sum(map(len, nodes)))
        scores = self.projections[0](torch.cat(nodes)) @ self.projections[1](z).T
        return self.track("loss/local", jensen_shannon(scores, owners)), z

    def warmup_loss(self, source: Graph) -> Tensor:
        loss = super().warmup_loss(source)
        return loss + self.local_loss(source)[0] if self.warmup_ends_within(self.pretrain_epochs) else loss

    def loss(self, source: Graph, target: Graph) -> Tensor:
        logits, z_source = self(source)
        local, unsupervised = self.local_loss(source, target)
        scores = self.projections[2](torch.cat([z_source, self.embed(target)])) @ self.projections[3](unsupervised).T
        cross = self.track("loss/cross", jensen_shannon(scores, torch.arange(len(scores), device=scores.device)))
        return self.source_loss(logits, source) + local + self.cross_weight * cross


class Projection(nn.Module):
    """Three linear layers with ReLU, plus a linear shortcut."""

    def __init__(self, inputs: int, width: int) -> None:
        super().__init__()
        layers = (nn.Linear(size, width) for size in (inputs, width, width))
        self.layers = nn.Sequential(*(part for layer in layers for part in (layer, nn.ReLU(inplace=True))))
        self.shortcut = nn.Linear(inputs, width)

    def forward(self, h: Tensor) -> Tensor:
        return self.layers(h) + self.shortcut(h)


def jensen_shannon(scores: Tensor, positives: Tensor) -> Tensor:
    """mean softplus(-positive) + mean softplus(negative) - 2 ln 2, for [N, B] scores and each row's positive column."""
    own = scores.gather(1, positives[:, None])
    # The clamp changes no float32 sum, and keeps slow subnormal numbers out of the gradient.
    negative = F.softplus(scores.scatter(1, positives[:, None], -30).clamp_min(-30)).sum()
    return F.softplus(-own.clamp_max(30)).mean() + negative / max(scores.numel() - len(own), 1) - 2 * math.log(2)
