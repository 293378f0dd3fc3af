"""GraphAlign (Huang et al., KDD 2024): a reconstruction, as the authors' code never shows the target to its loss."""

from dataclasses import dataclass, replace
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from gdalab.backbones import GCN, Backbone
from gdalab.checks import Count, NonNegative, Positive, checked
from gdalab.data.features import Features, column_means, dense_rows, map_values
from gdalab.data.graph import Graph, Operators
from gdalab.losses.classification import one_hot
from gdalab.losses.mmd import fixed_mmd
from gdalab.methods.base import Method
from gdalab.ops.sampling import sample_rows
from gdalab.ops.sparse import SparseMatrix

# Of every 50 steps, the first 10 train the edges and the rest the features.
CYCLE, EDGE_STEPS = 50, 10
TARGET_ROWS = 256


class GraphAlign(Method):
    """The warm-up learns a small graph by L_mimic + beta L_align + alpha L_prop. Then a GCN trains on it alone.

    The graph has `nodes` nodes, and at least four times as many as there are classes.
    """

    only_level = ("node", "it condenses one source graph")
    only_backbone = (GCN, "the small graph is fitted to a linear GCN's gradients")
    needs_whole_graph = "it condenses the whole source graph"
    backbone: GCN
    mean: Tensor
    scale: Tensor

    @checked
    def __init__(
        self,
        backbone: Backbone,
        num_classes: int,
        *,
        nodes: Count = 32,
        align_weight: NonNegative = 1.0,
        propagation_weight: NonNegative = 30.0,
        condense_lr: Positive = 0.01,
        **training: Any,
    ) -> None:
        super().__init__(backbone, num_classes, **training)
        self.align_weight, self.propagation_weight, self.condense_lr = align_weight, propagation_weight, condense_lr
        self.small = SmallGraph(max(nodes, 4 * num_classes), self.backbone.in_features)
        self.register_buffer("mean", torch.zeros(self.backbone.in_features))
        self.register_buffer("scale", torch.ones(self.backbone.in_features))
        self._condensed: Graph | None = None

    def standardised(self, graph: Graph) -> Any:
        return Standardised(graph.x, self.mean, self.scale)

    def forward(self, graph: Graph) -> tuple[Tensor, Tensor]:
        return super().forward(replace(graph, x=self.standardised(graph)))

    def on_train_epoch_start(self) -> None:
        if self.current_epoch == 0:
            self.begin(self.data.source)
        if self.adapting and self._condensed is None:
            self._condensed = self.small.as_graph()
        super().on_train_epoch_start()

    @torch.no_grad()
    def begin(self, source: Graph) -> None:
        """Measure the source's features, and start from random source nodes in its class shares."""
        self.mean.copy_(column_means(source.x))
        variance = column_means(map_values(source.x, torch.square)) - self.mean**2
        self.scale.copy_(torch.where(variance > 1e-6 * self.mean**2, variance.sqrt(), 1))
        members = one_hot(source.labels, self.num_classes).T
        present = members.any(1).nonzero()[:, 0]
        others = len(self.small.labels) - len(present)
        quantiles = (torch.arange(others, device=self.device) + 0.5) / others
        shares = members.sum(1).cumsum(0) / members.sum()
        self.small.labels.copy_(torch.cat([present, torch.searchsorted(shares, quantiles)]))
        chosen = torch.multinomial(members, len(self.small.labels), replacement=True)[self.small.labels].diagonal()
        self.small.x.copy_((dense_rows(source.x, chosen) - self.mean) / self.scale)

    def warmup_loss(self, source: Graph) -> Tensor:
        return self.condensation_loss(source, self.data.target, self.current_epoch % CYCLE < EDGE_STEPS)

    def condensation_loss(self, source: Graph, target: Graph, train_edges: bool) -> Tensor:
        self.small.x.requires_grad_(not train_edges)
        self.small.edges.requires_grad_(train_edges)
        x, adjacency, members = self.small.x, self.small.adjacency(), one_hot(self.small.labels, self.num_classes)
        operator = _normalised(adjacency + torch.eye(len(x), device=x.device))
        first, second = self.probe(), self.probe()

        real = class_gradients(
            self.standardised(source), source.operator("gcn"), one_hot(source.labels, self.num_classes), *first
        )
        cosines = F.cosine_similarity(real, class_gradients(x, operator, members, *first), dim=0)
        mimic = self.track("loss/mimic", (members.sum(0) / members.sum(0).max()) @ (1 - cosines).sum(1))
        theirs = sample_rows(probed(self.standardised(target), target.operator("gcn"), *second), TARGET_ROWS)
        align = self.track("loss/align", fixed_mmd(probed(x, operator, *second), theirs, (1, 0.1, 0.001)))
        rough = self.track("loss/propagation", len(x) - (members * (_normalised(adjacency) @ members)).sum())
        return mimic + self.align_weight * align + self.propagation_weight * rough

    def probe(self) -> tuple[Tensor, Tensor]:
        """A fresh W [F, C] and b [C], never trained."""
        bound = len(self.mean) ** -0.5
        weights = self.mean.new_empty(len(self.mean) + 1, self.num_classes).uniform_(-bound, bound)
        return weights[1:], weights[0]

    def loss(self, source: Graph, target: Graph) -> Tensor:
        small = self._condensed or self.small.as_graph()
        return self.source_loss(super().forward(small)[0], small)

    def configure_optimizers(self) -> list[torch.optim.Optimizer]:
        condensing = self.adam(self.small.parameters(), lr=self.condense_lr, weight_decay=0)
        return [self.adam(self.parameters_outside(self.small)), condensing]


class SmallGraph(nn.Module):
    """Features X', fixed labels Y', and A'_ij = sigmoid((phi[x_i; x_j] + phi[x_j; x_i]) / 2)."""

    labels: Tensor

    def __init__(self, nodes: int, features: int, width: int = 128) -> None:
        super().__init__()
        self.x = nn.Parameter(torch.zeros(nodes, features))
        self.register_buffer("labels", torch.zeros(nodes, dtype=torch.long))
        first, second = (nn.BatchNorm1d(width, track_running_stats=False) for _ in range(2))
        hidden = [first, nn.ReLU(inplace=True), nn.Linear(width, width), second, nn.ReLU(inplace=True)]
        self.edges = nn.Sequential(nn.Linear(features, 2 * width), *hidden, nn.Linear(width, 1))

    def adjacency(self) -> Tensor:
        receiving, sending = self.edges[0](self.x).chunk(2, dim=1)  # phi's first layer, as U x_i + V x_j.
        scores = self.edges[1:]((receiving[:, None] + sending).flatten(0, 1)).view(len(self.x), -1)
        return ((scores + scores.T) / 2).sigmoid() * (1 - torch.eye(len(scores), device=scores.device))

    @torch.no_grad()
    def as_graph(self) -> Graph:
        dense = _normalised(self.adjacency() + torch.eye(len(self.x), device=self.x.device))
        operator = replace(SparseMatrix.from_scipy(dense.cpu().numpy()), symmetric=True).to(dense.device)
        return Graph(self.x.detach(), Operators(lambda kind: operator), self.labels)


@dataclass
class Standardised:
    """(X - mean) / scale as a factor of products, so that a sparse X stays sparse."""

    x: Features
    mean: Tensor
    scale: Tensor

    def __matmul__(self, weight: Tensor) -> Tensor:
        weight = weight / self.scale[:, None]
        return self.x @ weight - self.mean @ weight

    def transposed_times(self, rows: Tensor) -> Tensor:
        return (self.x.T @ rows - self.mean.outer(rows.sum(0))) / self.scale[:, None]


def probed(x: Any, operator: Any, weight: Tensor, bias: Tensor) -> Tensor:
    """log softmax(A^2 X W + b), [N, C]."""
    return (operator @ (operator @ (x @ weight)) + bias).log_softmax(1)


def class_gradients(x: Any, operator: Any, members: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
    """[F, C, C]: entry [:, c] is the gradient for W of the probe's mean cross-entropy on class c."""
    errors = probed(x, operator, weight, bias).exp() - members
    by_class = ((members / members.sum(0).clamp_min(1))[:, :, None] * errors[:, None]).flatten(1)
    spread = operator.T @ (operator.T @ by_class)
    return (x.T @ spread if isinstance(x, Tensor) else x.transposed_times(spread)).unflatten(1, (len(bias), -1))


def _normalised(adjacency: Tensor) -> Tensor:
    factor = adjacency.sum(1).clamp_min(1e-12).rsqrt()
    return factor[:, None] * adjacency * factor
