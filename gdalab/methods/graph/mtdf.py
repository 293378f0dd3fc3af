"""MTDF (Tang et al., ICDE 2024). A label-free score stands in wherever the authors' code reads target labels."""

from dataclasses import replace
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from gdalab.backbones import Backbone, Stack
from gdalab.backbones.layers import Layer
from gdalab.checks import Natural, NonNegative, Positive, Share, checked
from gdalab.data.features import Features
from gdalab.data.graph import Graph
from gdalab.data.graphons import GRAPHON_NODES, graphon, redrawn
from gdalab.losses.classification import cross_entropy, mean_entropy
from gdalab.methods.base import Method
from gdalab.methods.teacher import Teacher
from gdalab.ops.operators import normalised
from gdalab.ops.sparse import SparseMatrix


class MTDF(Method):
    """Self-training, without a source term, on the `confident` share of the target that the warmed-up model labels.

    The student sees graphs whose edges are redrawn towards the source's graphon at first and the target's later.
    It also follows a motif branch, which the warm-up's last `pretrain_epochs` train, and two teachers: its own
    moving average, and its snapshot with the best InfoMax score so far.
    """

    only_level = ("graph", "it redraws whole graphs from a graphon")
    only_backbone = (Stack, "its motif branch takes the backbone's shape")
    backbone: Stack
    graphons: Tensor
    least_confidence: Tensor
    best_score: Tensor

    @checked
    def __init__(
        self,
        backbone: Backbone,
        num_classes: int,
        *,
        confident: Share = 0.3,
        source_fusion: Share = 0.9,
        target_fusion: Share = 0.3,
        motif_weight: NonNegative = 0.3,
        teacher_weight: NonNegative = 0.2,
        decay: Share = 0.99,
        pretrain_epochs: Natural = 10,
        motif_lr: Positive = 0.01,
        **training: Any,
    ) -> None:
        super().__init__(backbone, num_classes, **training)
        self.confident, self.source_fusion, self.target_fusion = confident, source_fusion, target_fusion
        self.motif_weight, self.teacher_weight, self.decay = motif_weight, teacher_weight, decay
        self.pretrain_epochs, self.motif_lr = pretrain_epochs, motif_lr
        width = backbone.width
        encoder = Stack(MotifLayer, self.backbone.in_features, width=width, depth=3, dropout=0.5, readout="sum")
        self.motifs = nn.ModuleList([encoder, encoder.make_head(num_classes)])
        self.projection = nn.Linear(width, width)
        self.labeller, self.average, self.snapshot = (Teacher(self) for _ in range(3))
        self.register_buffer("graphons", torch.zeros(2, GRAPHON_NODES, GRAPHON_NODES))
        self.register_buffer("least_confidence", torch.zeros(()))
        self.register_buffer("best_score", torch.tensor(-1.0))
        self._lesson: tuple[Graph, Graph] | None = None

    def on_train_epoch_start(self) -> None:
        if self.adapting:
            self.eval()
            self.review(self.data.source, self.data.target.take(self.data.adapted))
            self.train()
            for teacher in (self.labeller, self.average, self.snapshot):
                teacher.eval()
        super().on_train_epoch_start()

    def review(self, source: Graph, target: Graph) -> None:
        """Refresh the snapshot and, in the first adaptation epoch, fix the labeller and the graphons."""
        logits = self.infer(target)[0]
        if self.current_epoch == self.warmup_epochs:
            self.labeller.copy(self)
            self.average.copy(self)
            self.least_confidence.copy_(logits.softmax(1).amax(1).quantile(1 - self.confident))
            self.graphons.copy_(torch.stack([graphon(source), graphon(target)]))
        if (score := torch.special.entr(logits.softmax(1).mean(0)).sum() - mean_entropy(logits)) > self.best_score:
            self.best_score.copy_(score)
            self.snapshot.copy(self)

    def on_train_batch_start(self, batch: Any, batch_idx: int) -> None:
        """Shapes that depend on values are settled here, so that the step itself never waits for the device."""
        super().on_train_batch_start(batch, batch_idx)
        self._lesson = self.lesson(batch[1]) if self.adapting else None
        if not self.adapting and self.warmup_ends_within(self.pretrain_epochs):
            batch[0].derived(motif_operators)

    def lesson(self, target: Graph) -> tuple[Graph, Graph]:
        """The batch's confident graphs with their pseudo-labels, and the same graphs redrawn."""
        confidence, labels = self.labeller(target)[0].softmax(1).max(1)
        count = max(int((confidence >= self.least_confidence).sum()), min(2, len(labels)))  # BatchNorm needs two.
        chosen = replace(target, y=labels).take(confidence.topk(count).indices)
        chosen.derived(motif_operators)
        # Two draws in turn, from the source's graphon and then the target's, amount to this one.
        early, late = self.source_fusion * (1 - self.progress), self.target_fusion * self.progress
        fused = (1 - late) * early * self.graphons[0] + late * self.graphons[1]
        fused_graphs = redrawn(chosen, (1 - early) * (1 - late), fused)
        fused_graphs.operator.ready_like(target.operator)
        return chosen, fused_graphs

    def motif_loss(self, graphs: Graph) -> tuple[Tensor, Tensor]:
        z = self.motifs[0](graphs)
        return self.track("loss/motif", cross_entropy(self.motifs[1](z, graphs), graphs.labels)), z

    def warmup_loss(self, source: Graph) -> Tensor:
        loss = super().warmup_loss(source)
        return loss + self.motif_loss(source)[0] if self.warmup_ends_within(self.pretrain_epochs) else loss

    def loss(self, source: Graph, target: Graph) -> Tensor:
        chosen, fused = self._lesson or self.lesson(target)
        (logits, z), (motif, z_motif) = self(fused), self.motif_loss(chosen)
        pseudo = self.track("loss/target", cross_entropy(logits, chosen.labels))
        views = self.track("loss/views", F.mse_loss(F.normalize(self.projection(z)), F.normalize(z_motif)))
        gaps = [F.mse_loss(logits, teacher(fused)[0]) for teacher in (self.average, self.snapshot)]
        return (
            pseudo
            + motif
            + self.motif_weight * views
            + self.teacher_weight * self.track("loss/teachers", gaps[0] + gaps[1])
        )

    def on_train_batch_end(self, *_: Any) -> None:
        if self.adapting:
            self.average.follow(self, self.adapt_step + 1, self.decay)

    def configure_optimizers(self) -> list[torch.optim.Optimizer]:
        return [self.adam(self.parameters_outside(self.motifs)), self.adam(self.motifs.parameters(), lr=self.motif_lr)]


class MotifLayer(Layer):
    """H W + M_triangle H W_1 + M_wedge H W_2 + b."""

    def __init__(self, in_features: int, out_features: int) -> None:
        super().__init__(in_features, 3 * out_features)

    def forward(self, h: Features, graph: Graph) -> Tensor:
        own, *sent = (h @ self.weight + self.bias).chunk(3, dim=1)
        triangles, wedges = graph.derived(motif_operators)
        return (triangles @ sent[0]).add_(wedges @ sent[1]).add_(own)


def motif_operators(graph: Graph) -> list[SparseMatrix]:
    """How many triangles, and how many open wedges, hold both of two nodes; each normalised symmetrically."""
    stored = graph.operator("sum").to_scipy()
    edges = ((stored + stored.T) > 0).astype("float32")
    edges.setdiag(0)
    paths, degree = edges @ edges, edges.sum(1)
    paths.setdiag(0)
    triangles = paths * edges
    wedges = paths + edges * (degree[:, None] - 1) + edges * (degree[None] - 1) - 3 * triangles
    return [
        normalised(SparseMatrix.from_scipy(counts, symmetric=True)).to(graph.device) for counts in (triangles, wedges)
    ]
