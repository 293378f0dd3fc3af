"""GAA (Fang et al., ICLR 2025): a reconstruction from summaries. No formula was checked against the paper."""

from copy import deepcopy
from dataclasses import replace
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from gdalab.backbones import Backbone
from gdalab.checks import Count, NonNegative, checked
from gdalab.data.features import Features, dense_rows, scale_rows, squared_norms
from gdalab.data.graph import Graph, Operators
from gdalab.errors import GdalabError
from gdalab.losses.classification import mean_entropy
from gdalab.methods.adversaries import Discriminator, sigmoid_ramp
from gdalab.methods.base import Method
from gdalab.ops.sampling import sample_rows

MAX_NODES = 100_000
CHUNK = 64


class GAA(Method):
    """CE + w_A L_A + w_D L_domain + w_T H(target), on the mean of a topology view and an attribute view.

    The attribute view is a second backbone on the graph of each node's `neighbours` most similar nodes.
    L_A is the squared distance between the domains' summaries, each from `attention_rows` random nodes.
    """

    passes = 3
    only_level = ("node", "its second view links the similar nodes of one graph")
    needs_whole_graph = "it searches all nodes for similar ones"

    @checked
    def __init__(
        self,
        backbone: Backbone,
        num_classes: int,
        *,
        neighbours: Count = 5,
        attention_rows: Count | None = 512,
        attention_weight: NonNegative = 0.1,
        align_weight: NonNegative = 0.1,
        entropy_weight: NonNegative = 0.01,
        **training: Any,
    ) -> None:
        super().__init__(backbone, num_classes, **training)
        self.neighbours, self.attention_rows = neighbours, attention_rows
        self.attention_weight, self.align_weight, self.entropy_weight = attention_weight, align_weight, entropy_weight
        self.attribute_backbone = deepcopy(backbone)
        self.attention = nn.Linear(backbone.width, 3 * backbone.width, bias=False)
        self.discriminator = Discriminator(backbone.width, 40, dropout=0.1)

    def views(self, graph: Graph) -> Tensor:
        """[N, 2, width]."""
        return torch.stack(
            [self.backbone(graph), self.attribute_backbone(graph.derived(feature_graph, self.neighbours))], 1
        )

    def forward(self, graph: Graph) -> tuple[Tensor, Tensor]:
        z = self.views(graph).mean(1)
        return self.head(z, graph), z

    def summary(self, views: Tensor) -> Tensor:
        """mean_i cos(z_i, z^f_i) Attention(Z)_i for each view: [N, 2, width] to [2, width]."""
        sample = sample_rows(views, self.attention_rows).transpose(0, 1)
        attended = F.scaled_dot_product_attention(*self.attention(sample[None]).chunk(3, dim=-1))[0]
        return (F.cosine_similarity(sample[0], sample[1])[:, None] * attended).mean(1)

    def loss(self, source: Graph, target: Graph) -> Tensor:
        ours, theirs = self.views(source), self.views(target)
        z_source, z_target = ours.mean(1), theirs.mean(1)
        attention = self.track("loss/attention", (self.summary(ours) - self.summary(theirs)).square().sum())
        domain = self.track("loss/align", self.discriminator.loss(z_source, z_target, sigmoid_ramp(self.progress)))
        entropy = self.track("loss/entropy", mean_entropy(self.head(z_target, target)))
        adaptation = self.attention_weight * attention + self.align_weight * domain + self.entropy_weight * entropy
        return self.source_loss(self.head(z_source, source), source) + adaptation


def most_similar(x: Features, count: int) -> Tensor:
    """[N, count]: for each row, the other rows of the highest cosine. The time is quadratic, the memory linear."""
    if x.shape[0] > MAX_NODES:
        raise GdalabError(f"gaa compares all pairs of nodes, so it takes graphs of at most {MAX_NODES:,} nodes")
    norms = squared_norms(x)
    x = scale_rows(x, norms.clamp_min(1e-30).rsqrt())
    found = []
    for nodes in torch.arange(len(norms), device=norms.device).split(CHUNK):
        similarity = (x @ dense_rows(x, nodes).T).T.contiguous()
        found.append(similarity.scatter_(1, nodes[:, None], -torch.inf).topk(min(count, len(norms) - 1)).indices)
    return torch.cat(found)


def feature_graph(graph: Graph, neighbours: int) -> Graph:
    similar = most_similar(graph.x, neighbours)
    nodes = torch.arange(graph.num_nodes, device=graph.device).repeat_interleave(similar.shape[1])
    return replace(graph, operator=Operators.of(torch.stack([similar.flatten(), nodes]), None, graph.num_nodes))
