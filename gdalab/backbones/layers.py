"""Graph layers. Each is called as `layer(h, graph)` and maps [N, in], dense or sparse, to [N, out]."""

import torch
from torch import Tensor, nn
from torch_geometric.utils import softmax

from gdalab.data.features import Features
from gdalab.data.graph import Graph
from gdalab.ops.replay import Replay
from gdalab.ops.sparse import SparseMatrix


def glorot(rows: int, columns: int) -> nn.Parameter:
    return nn.Parameter(nn.init.xavier_uniform_(torch.empty(rows, columns)))


class Layer(nn.Module):
    """Holds W [in, out] and b [out]. Layers multiply wide features by W before they propagate."""

    def __init__(self, in_features: int, out_features: int) -> None:
        super().__init__()
        self.weight = glorot(in_features, out_features)
        self.bias = nn.Parameter(torch.zeros(out_features))


class Propagation(Layer):
    """A^k (H W) + b, with A the GCN operator and k set per domain. k = 0 is a linear layer, 1 a GCN layer."""

    def __init__(self, in_features: int, out_features: int, source_hops: int, target_hops: int) -> None:
        super().__init__(in_features, out_features)
        self.source_hops, self.target_hops = source_hops, target_hops
        self._replay = Replay()

    def forward(self, h: Features, graph: Graph) -> Tensor:
        hops = self.target_hops if graph.is_target else self.source_hops
        if hops and h is graph.x and isinstance(h, Tensor) and not h.requires_grad and h.shape[1] <= len(self.bias):
            # Few features are cheaper to propagate than their product, and the result serves every epoch.
            return torch.addmm(self.bias, graph.derived(_propagated, h, hops), self.weight)

        def product() -> Tensor:
            # For a few columns, as in a classifier, BLAS is three times faster on a column-major W.
            narrow = isinstance(h, Tensor) and self.weight.shape[1] <= 16
            out = h @ (self.weight.T.contiguous().T if narrow else self.weight)
            return graph.operator("gcn").propagate(out, hops) if hops else out

        def transposed(grad: Tensor) -> Tensor:
            return h.T @ (graph.operator("gcn").T.propagate(grad, hops) if hops else grad)

        # On a GPU, comparing the weights would stall the step.
        repeats = h is graph.x and isinstance(h, SparseMatrix) and graph.is_target and graph.level == "node"
        out = self._replay(graph, self.weight, product, transposed) if repeats and self.weight.is_cpu else product()
        return out.add_(self.bias)


def _propagated(graph: Graph, x: Tensor, hops: int) -> Tensor:
    return graph.operator("gcn").propagate(x, hops)


class SageLayer(Layer):
    """mean_{j in N(i)} h_j W + h_i W_root + b."""

    def __init__(self, in_features: int, out_features: int) -> None:
        super().__init__(in_features, out_features)
        self.root = glorot(in_features, out_features)

    def forward(self, h: Features, graph: Graph) -> Tensor:
        return (graph.operator("mean") @ (h @ self.weight)).add_(h @ self.root).add_(self.bias)


class GinLayer(Layer):
    """MLP(h_i + sum_{j in N(i)} h_j), with one hidden layer."""

    def __init__(self, in_features: int, out_features: int) -> None:
        super().__init__(in_features, out_features)
        self.output = nn.Linear(out_features, out_features)

    def forward(self, h: Features, graph: Graph) -> Tensor:
        own = h @ self.weight
        return self.output((graph.operator("sum") @ own).add_(own).add_(self.bias).relu_())


class GatLayer(Layer):
    """sum_j alpha_ij h_j W + b over j in N(i) and i itself, with the heads side by side.

    alpha_i = softmax_j LeakyReLU_0.2(a_receiver . h_i W + a_sender . h_j W). Edge weights are not used.
    """

    def __init__(self, in_features: int, out_features: int, heads: int) -> None:
        super().__init__(in_features, out_features)
        self.sender = glorot(heads, out_features // heads)
        self.receiver = glorot(heads, out_features // heads)

    def forward(self, h: Features, graph: Graph) -> Tensor:
        edges = graph.operator("gcn")  # For its pattern: the edges and one loop per node.
        projected = (h @ self.weight).chunk(len(self.sender), dim=1)
        heads = []
        for part, sender, receiver in zip(projected, self.sender, self.receiver, strict=True):
            logits = (part @ sender).index_select(0, edges.columns) + (part @ receiver).index_select(0, edges.rows)
            attention = softmax(nn.functional.leaky_relu(logits, 0.2), edges.rows, num_nodes=graph.num_nodes)
            heads.append(edges.weighted_product(attention, part.contiguous()))
        return torch.cat(heads, dim=1).add_(self.bias)
