from collections.abc import Sequence
from typing import Any, Literal

import torch
from torch import Tensor, nn

from gdalab.backbones import Backbone
from gdalab.checks import Count, checked
from gdalab.data.graph import Graph
from gdalab.errors import GdalabError
from gdalab.methods.auto import graph_views, node_views
from gdalab.methods.auto.graphs import GraphModel
from gdalab.methods.auto.nodes import NodeModel
from gdalab.methods.base import Method
from gdalab.ops.readout import ReadoutName

Part = Literal["own", "smooth", "neighbours", "ranks", "trust", "infomax", "subtrees", "attributes", "shares"]


class Views(Backbone):
    """Stands for auto's fixed encodings, which are at most `width` wide. No other method can train it."""

    only_for = "auto"

    @checked
    def __init__(self, in_features: int, *, width: Count = 512, readout: ReadoutName | None = None) -> None:
        super().__init__(width, readout=readout)
        self.in_features = in_features

    def make_head(self, num_classes: int) -> nn.Module:
        return nn.Identity()


class Auto(Method):
    """The first epoch fits the views on the source and weighs them. At node level each later one self-trains.

    `without` names parts to leave out, for ablations. The embeddings are the views' class scores, side by side.
    """

    only_backbone = (Views, "it builds encodings of its own")
    needs_whole_graph = "it measures and smooths over the whole graph"
    backbone: Views

    @checked
    def __init__(
        self, backbone: Backbone, num_classes: int, *, epochs: Count = 1, without: Sequence[Part] = ()
    ) -> None:
        super().__init__(backbone, num_classes, epochs=epochs)
        kind, views = (GraphModel, graph_views.VIEWS) if backbone.readout else (NodeModel, node_views.VIEWS)
        if set(views) <= set(without):
            raise GdalabError(f"method.without={list(without)} leaves no view")
        self.model = kind(backbone.width, num_classes, without)

    def forward(self, graph: Graph) -> tuple[Tensor, Tensor]:
        return self.model(graph)

    def floats_a_node(self, width: int) -> float:
        """Three views, and two working copies of the widest."""
        return 4 * min(width, self.backbone.in_features) + 16 * self.num_classes

    def configure_optimizers(self) -> list[torch.optim.Optimizer]:
        return []

    @torch.no_grad()
    def training_step(self, batch: tuple[Graph, Graph], batch_idx: int) -> None:
        if batch_idx:  # It reads whole domains, once an epoch.
            return
        source, target = self.data.source, self.data.target
        if target.level == "graph":
            target = target.take(self.data.adapted)
        if self.current_epoch == 0:
            self.model.fit(source, target)
        elif isinstance(self.model, NodeModel):
            self.model.self_train(source, target)
            if self.current_epoch == self.epochs - 1:
                self.model.refine(source, target)
        self.track("view_weight", self.model["weights"])
        self.track("target_share", self.model["target_shares"])

    def explain(self, classes: Sequence[Any]) -> list[str]:
        model = self.model
        views = zip(model.names, *(model[name].tolist() for name in ("weights", "accuracies", "trust")), strict=True)
        lines = [
            f"View {name}: weight {weight:.1f}, cross-validated source accuracy {accuracy:.0%}"
            + (f", trusted {trust:.0%} on the target." if trust < 0.995 else ".")
            for name, weight, accuracy, trust in views
        ]
        if isinstance(model, NodeModel) and self.epochs > 1:
            lines.append(f"Self-training weighs the target {model['target_weight']:.2f} against the source's 1.")
        ours, theirs = model["source_shares"], model["target_shares"]
        changes = [
            f"{classes[index]} {ours[index]:.0%} to {theirs[index]:.0%}"
            for index in (theirs - ours).abs().argsort(descending=True)[:5].tolist()
            if abs(theirs[index] - ours[index]) >= 0.02
        ]
        return [*lines, f"Class shares, source to target: {', '.join(changes) or 'taken to be the same'}."]
