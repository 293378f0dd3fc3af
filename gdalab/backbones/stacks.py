"""The built-in backbones: stacks of one kind of layer."""

from collections.abc import Callable
from functools import partial
from typing import Any

from torch import Tensor, nn

from gdalab.backbones.base import Backbone
from gdalab.backbones.layers import GatLayer, GinLayer, Propagation, SageLayer
from gdalab.checks import Count, Natural, ShareBelowOne, checked
from gdalab.data.graph import Graph
from gdalab.errors import GdalabError
from gdalab.ops.dropout import relu_dropout_


class Stack(Backbone):
    """`depth` times H <- Norm(Dropout(ReLU(layer(H, graph)))), starting from the features.

    With `linear_output` the last layer has neither ReLU nor dropout.
    """

    @checked
    def __init__(
        self,
        make_layer: Callable[[int, int], nn.Module],
        in_features: int,
        *,
        width: Count = 128,
        depth: Count = 2,
        dropout: ShareBelowOne = 0.0,
        batch_norm: bool = False,
        linear_output: bool = False,
        **pooling: Any,
    ) -> None:
        super().__init__(width, **pooling)
        self.in_features, self.depth, self.dropout, self.linear_output = in_features, depth, dropout, linear_output
        self.layers = nn.ModuleList(make_layer(width if i else in_features, width) for i in range(depth))
        self.norms = nn.ModuleList(nn.BatchNorm1d(width) if batch_norm else nn.Identity() for _ in range(depth))

    def embed_nodes(self, graph: Graph) -> Tensor:
        return self.embed_layers(graph)[-1]

    def embed_layers(self, graph: Graph) -> list[Tensor]:
        """Each layer's output, [N, width]."""
        outputs: list[Any] = [graph.x]
        for index, layer in enumerate(self.layers):
            outputs.append(self.activate(index, layer(outputs[-1], graph)))
        return outputs[1:]

    def activate(self, index: int, h: Tensor) -> Tensor:
        """All that follows layer `index`. It overwrites h."""
        linear = self.linear_output and index == self.depth - 1
        return self.norms[index](h if linear else relu_dropout_(h, self.dropout, self.training))


class Prop(Stack):
    """A2GNN's encoder (Liu et al. 2024): many hops a layer, set per domain; the classifier hops too."""

    @checked
    def __init__(
        self, in_features: int, *, source_hops: Natural, target_hops: Natural, head_hops: Natural = 1, **stack: Any
    ) -> None:
        layer = partial(Propagation, source_hops=source_hops, target_hops=target_hops)
        super().__init__(layer, in_features, **stack)
        self.head_hops = head_hops

    def node_head(self, num_classes: int) -> nn.Module:
        return Propagation(self.width, num_classes, self.head_hops, self.head_hops)


class GCN(Stack):
    def __init__(self, in_features: int, **stack: Any) -> None:
        super().__init__(partial(Propagation, source_hops=1, target_hops=1), in_features, **stack)


class MLP(Stack):
    def __init__(self, in_features: int, **stack: Any) -> None:
        super().__init__(partial(Propagation, source_hops=0, target_hops=0), in_features, **stack)


class SAGE(Stack):
    def __init__(self, in_features: int, **stack: Any) -> None:
        super().__init__(SageLayer, in_features, **stack)


class GIN(Stack):
    def __init__(self, in_features: int, **stack: Any) -> None:
        super().__init__(GinLayer, in_features, **stack)


class GAT(Stack):
    @checked
    def __init__(self, in_features: int, *, width: Count = 128, heads: Count = 1, **stack: Any) -> None:
        if width % heads:
            raise GdalabError(f"backbone.heads={heads} must divide backbone.width={width}")
        super().__init__(partial(GatLayer, heads=heads), in_features, width=width, **stack)
