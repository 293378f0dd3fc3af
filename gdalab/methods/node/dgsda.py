"""DGSDA (Yang et al., ICML 2025)."""

import math
from dataclasses import replace
from typing import Annotated, Any

import numpy as np
import torch
from pydantic import Field
from torch import Tensor, nn
from torch.nn import functional as F

from gdalab.backbones import MLP, Backbone
from gdalab.checks import Count, NonNegative, checked
from gdalab.data.features import map_values
from gdalab.data.graph import Graph
from gdalab.losses.classification import entropy_terms
from gdalab.methods.node.a2gnn import A2GNN
from gdalab.ops.dropout import dropout
from gdalab.ops.operators import normalised
from gdalab.ops.polynomial import polynomial
from gdalab.ops.sparse import SparseMatrix


class DGSDA(A2GNN):
    """CE + alpha |theta_s - theta_t| + beta MMD + gamma L_entropy, with Bernstein filters of this `order`.

    logits = Bern_c(Linear(Bern_domain(MLP(X)))), with dropout before each. The MMD reads MLP(X) without dropout.
    """

    passes = 3
    only_level = ("node", "it learns a spectral filter for each of two graphs")
    only_backbone = (MLP, "its own filters do all the propagation")
    needs_whole_graph = "its filters span many hops"
    backbone: MLP
    basis: Tensor

    @checked
    def __init__(
        self,
        backbone: Backbone,
        num_classes: int,
        *,
        order: Annotated[Count, Field(le=16)] = 8,  # Higher powers lose float32's precision.
        filter_weight: NonNegative = 0.05,
        entropy_weight: NonNegative = 0.05,
        **options: Any,
    ) -> None:
        super().__init__(backbone, num_classes, **options)
        self.filter_weight, self.entropy_weight = filter_weight, entropy_weight
        self.theta = nn.Parameter(torch.ones(3, order + 1))  # Source, target, classifier.
        self.register_buffer("basis", bernstein_basis(order), persistent=False)

    def filter(self, theta: Tensor, h: Tensor, graph: Graph) -> Tensor:
        return polynomial(graph.derived(_without_loops), theta.relu() @ self.basis, h)

    def forward(self, graph: Graph) -> tuple[Tensor, Tensor]:
        def drop(h: Tensor) -> Tensor:
            return dropout(h, self.backbone.dropout, self.training)

        h = self.backbone(replace(graph, x=map_values(graph.x, drop)) if self.training else graph)
        z = self.filter(self.theta[int(graph.is_target)], h, graph)
        return self.filter(self.theta[2], drop(self.head(drop(z), graph)), graph), z

    def loss(self, source: Graph, target: Graph) -> Tensor:
        first = self.backbone.layers[0]
        attributes = self.alignment(first(source.x, source).relu_(), first(target.x, target).relu_())
        filters = self.track("loss/filter", F.l1_loss(self.theta[0], self.theta[1]))
        entropy = self.track("loss/entropy", balanced_entropy(self(target)[0]))
        supervised = self.source_loss(self(source)[0], source)
        return supervised + attributes + self.filter_weight * filters + self.entropy_weight * entropy


def bernstein_basis(order: int) -> Tensor:
    """[K + 1, K + 1]: row k holds the powers of x in binom(K, k) (1 + x)^(K - k) (1 - x)^k / 2^K."""
    x = np.polynomial.Polynomial([0, 1])
    rows = [(math.comb(order, k) * (1 + x) ** (order - k) * (1 - x) ** k).coef for k in range(order + 1)]
    return torch.from_numpy(np.stack(rows) / 2**order).float()


def balanced_entropy(logits: Tensor) -> Tensor:
    """mean_i -sum_c p_ic log p_ic / q_c, with q the mean prediction."""
    return (entropy_terms(logits).mean(0) / logits.softmax(1).mean(0).clamp_min(1e-8)).sum()


def _without_loops(graph: Graph) -> SparseMatrix:
    edges = graph.operator("sum")
    return normalised(edges.with_values(edges.values * (edges.rows != edges.columns), edges.symmetric))
