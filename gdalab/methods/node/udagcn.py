"""UDAGCN (Wu et al., WWW 2020)."""

from typing import Any

from torch import Tensor, nn

from gdalab.backbones import GCN, Backbone
from gdalab.checks import Count, NonNegative, checked
from gdalab.data.graph import Graph
from gdalab.losses.classification import mean_entropy
from gdalab.methods.adversaries import Discriminator
from gdalab.methods.base import Method
from gdalab.ops.sparse import SparseMatrix
from gdalab.ops.walks import ppmi_operator


class UDAGCN(Method):
    """CE + L_domain + w (e / T) H(target), on embeddings that merge a local and a PPMI view by attention.

    The gradient reversal rises as (e + 1) / T until it reaches `max_reversal`.
    """

    passes = 2.5
    only_level = ("node", "its second view comes from random walks over one large graph")
    only_backbone = (GCN, "its two views share the weights of GCN layers")
    needs_whole_graph = "its random walks cross the whole graph"
    backbone: GCN

    @checked
    def __init__(
        self,
        backbone: Backbone,
        num_classes: int,
        *,
        max_reversal: NonNegative = 0.05,
        entropy_weight: NonNegative = 0.01,
        walks: Count = 40,
        walk_length: Count = 10,
        **training: Any,
    ) -> None:
        super().__init__(backbone, num_classes, **training)
        self.max_reversal, self.entropy_weight = max_reversal, entropy_weight
        self.walks, self.walk_length = walks, walk_length
        self.attention = nn.Linear(backbone.width, 1, bias=False)
        self.discriminator = Discriminator(backbone.width, 40, dropout=0.1)

    def forward(self, graph: Graph) -> tuple[Tensor, Tensor]:
        z = self.encode(graph)
        return self.head(z, graph), z

    def encode(self, graph: Graph) -> Tensor:
        return self.merge_views(graph, graph.derived(_ppmi, self.walks, self.walk_length))

    def merge_views(self, graph: Graph, ppmi: SparseMatrix) -> Tensor:
        layers: Any = self.backbone.layers
        projected = graph.x @ layers[0].weight  # Common to both views.

        def view(operator: SparseMatrix) -> Tensor:
            h = projected
            for index, layer in enumerate(layers):
                h = self.backbone.activate(index, (operator @ (h @ layer.weight if index else h)).add_(layer.bias))
            return h

        distant = view(ppmi)
        gap = view(graph.operator("gcn")) - distant
        # A softmax over two scores is the sigmoid of their difference.
        return distant.addcmul((gap @ self.attention.weight[0]).sigmoid()[:, None], gap)

    def loss(self, source: Graph, target: Graph) -> Tensor:
        (logits, z_source), (target_logits, z_target) = self(source), self(target)
        reversal = min(self.progress + 1 / self.epochs, self.max_reversal)
        domain = self.track("loss/align", self.discriminator.loss(z_source, z_target, reversal))
        entropy = self.track("loss/entropy", mean_entropy(target_logits))
        return self.source_loss(logits, source) + domain + self.entropy_weight * self.progress * entropy


def _ppmi(graph: Graph, walks: int, steps: int) -> SparseMatrix:
    return ppmi_operator(graph.operator("sum"), walks, steps)
