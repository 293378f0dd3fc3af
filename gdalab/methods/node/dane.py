"""DANE (Zhang et al., IJCAI 2019), trained jointly with its classifier as in PyGDA."""

from typing import Any, Literal

import torch
from torch import Tensor
from torch.nn import functional as F

from gdalab.backbones import Backbone
from gdalab.backbones.layers import Propagation
from gdalab.checks import Count, NonNegative, checked
from gdalab.data.graph import Graph
from gdalab.methods.adversaries import CriticMethod, Discriminator


class DANE(CriticMethod):
    """CE + L_edge + w L_adv: embeddings that predict each graph's edges and fool a least-squares discriminator.

    `edge_reduction` is over the sampled edges. The sum is PyGDA's, and it dwarfs the other two terms.
    """

    passes = 2.5
    only_level = ("node", "its edge loss shapes node embeddings")
    needs_whole_graph = "it draws negative examples from all nodes"

    @checked
    def __init__(
        self,
        backbone: Backbone,
        num_classes: int,
        *,
        align_weight: NonNegative = 0.1,
        negatives: Count = 5,
        edge_reduction: Literal["mean", "sum"] = "mean",
        **training: Any,
    ) -> None:
        super().__init__(backbone, num_classes, **training)
        self.align_weight, self.negatives, self.edge_reduction = align_weight, negatives, edge_reduction
        self.head = Propagation(backbone.width, num_classes, 1, 1)
        self.critic = Discriminator(backbone.width, backbone.width)

    def critic_loss(self, source: Tensor, target: Tensor) -> Tensor:
        """mean D(z_s)^2 + mean (D(z_t) - 1)^2. With the arguments swapped it is L_adv."""
        return self.critic(source).square().mean() + (self.critic(target) - 1).square().mean()

    def loss(self, source: Graph, target: Graph) -> Tensor:
        (logits, z_source), z_target = self(source), self.embed(target)
        with self.trained_critic(z_source, z_target):
            fooled = self.track("loss/align", self.critic_loss(z_target, z_source))
        count = min(source.num_nodes, target.num_nodes)
        edges = self.edge_loss(z_source, source, count) + self.edge_loss(z_target, target, count)
        return self.source_loss(logits, source) + self.track("loss/edges", edges) + self.align_weight * fooled

    def edge_loss(self, z: Tensor, graph: Graph, count: int) -> Tensor:
        """-log s(z_u . z_v) - sum_n log s(-z_u . z_n) over `count` edges, each n drawn as degree^0.75."""
        edges = graph.operator("sum")
        if not len(edges.columns):
            return z.new_zeros(())
        drawn = torch.randint(len(edges.columns), (count,), device=z.device)
        odds = edges.ptr.diff().double().pow(0.75).cumsum(0)
        negatives = torch.searchsorted(odds, odds[-1] * torch.rand(count, self.negatives, device=z.device))
        anchors = z.index_select(0, edges.rows[drawn])

        def scores(others: Tensor) -> Tensor:
            return (anchors * z.index_select(0, others)).sum(1)

        total = F.softplus(-scores(edges.columns[drawn])).sum()
        total = total + F.softplus(torch.stack([*map(scores, negatives.T.contiguous())])).sum()
        return total / count if self.edge_reduction == "mean" else total
