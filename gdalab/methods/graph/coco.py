"""CoCo (Yin et al., ICML 2023): a reconstruction from the abstract and from memory."""

import math
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from gdalab.backbones import Backbone
from gdalab.checks import Count, Natural, NonNegative, Positive, checked
from gdalab.data.graph import Graph
from gdalab.losses.classification import cross_entropy, one_hot
from gdalab.losses.information import info_nce
from gdalab.methods.base import Method
from gdalab.ops.colours import colours
from gdalab.ops.readout import readout


class CoCo(Method):
    """CE on two branches + a contrast between the branches + a contrast between the domains.

    One branch is the backbone. The other maps counts of Weisfeiler-Lehman colours, hashed into `buckets`, and
    joins in the warm-up's last `pretrain_epochs`. Predictions average the two branches' logits.
    """

    only_level = ("graph", "its second branch is a graph kernel")

    @checked
    def __init__(
        self,
        backbone: Backbone,
        num_classes: int,
        *,
        branch_weight: NonNegative = 1.0,
        domain_weight: NonNegative = 1.0,
        temperature: Positive = 0.5,
        rounds: Count = 2,
        buckets: Count = 4096,
        pretrain_epochs: Natural = 20,
        **training: Any,
    ) -> None:
        super().__init__(backbone, num_classes, **training)
        self.branch_weight, self.domain_weight, self.temperature = branch_weight, domain_weight, temperature
        self.rounds, self.pretrain_epochs = rounds, pretrain_epochs
        self.filters = nn.EmbeddingBag(buckets, backbone.width, mode="sum")
        nn.init.normal_(self.filters.weight, std=0.01)
        self.kernel_head = backbone.make_head(num_classes)

    def kernel_branch(self, graphs: Graph) -> Tensor:
        """[G, width]."""
        subtrees = torch.stack(colours(graphs.x, graphs.operator("sum"), self.rounds)[1:], 1)
        return readout(self.filters(subtrees % self.filters.num_embeddings), graphs.boundaries, "sum")

    def forward(self, graph: Graph) -> tuple[Tensor, Tensor]:
        logits, z = super().forward(graph)
        return (logits + self.kernel_head(self.kernel_branch(graph), graph)) / 2, z

    def kernel_loss(self, z: Tensor, source: Graph) -> Tensor:
        return self.track("loss/kernel", cross_entropy(self.kernel_head(z, source), source.labels, self.class_balanced))

    def warmup_loss(self, source: Graph) -> Tensor:
        loss = self.source_loss(super().forward(source)[0], source)
        joined = self.warmup_ends_within(self.pretrain_epochs)
        return loss + self.kernel_loss(self.kernel_branch(source), source) if joined else loss

    def loss(self, source: Graph, target: Graph) -> Tensor:
        (logits, z_source), kernel_source = super().forward(source), self.kernel_branch(source)
        first = F.normalize(torch.cat([z_source, self.embed(target)]))
        second = F.normalize(torch.cat([kernel_source, self.kernel_branch(target)]))
        branches = self.track("loss/branches", math.log(len(first)) - info_nce(first @ second.T / self.temperature))
        count, members = source.num_items, one_hot(source.labels, self.num_classes)
        domains = self.track("loss/align", class_contrast(first[count:] @ first[:count].T / self.temperature, members))
        supervised = self.source_loss(logits, source) + self.kernel_loss(kernel_source, source)
        return supervised + self.branch_weight * branches + self.domain_weight * domains


def class_contrast(scores: Tensor, members: Tensor) -> Tensor:
    """Pulls each target graph to the source graphs of the class that is, on average, most similar to it.

    scores: [B_t, B_s] similarities. members: [B_s, C] one-hot labels.
    """
    log_p, averaging = scores.log_softmax(1), members / members.sum(0).clamp_min(1)
    votes = (log_p.detach().exp() @ averaging).argmax(1, keepdim=True)
    return -(log_p @ averaging).gather(1, votes).mean()
