from torch import Tensor, nn
from torch_geometric.nn import BatchNorm

from gdalab.backbones.layers import Propagation
from gdalab.checks import Count, ShareBelowOne, checked
from gdalab.data.graph import Graph
from gdalab.ops.dropout import relu_dropout_
from gdalab.ops.readout import ReadoutName, readout


class Backbone(nn.Module):
    """Maps a graph to [items, width] embeddings. A subclass defines `embed_nodes`.

    `readout` pools each graph of a set; it is None at node level.
    """

    only_for: str | None = None

    @checked
    def __init__(self, width: Count, *, readout: ReadoutName | None = None, head_dropout: ShareBelowOne = 0.3) -> None:
        super().__init__()
        self.width, self.readout, self.head_dropout = width, readout, head_dropout

    def embed_nodes(self, graph: Graph) -> Tensor:
        """[N, width]."""
        raise NotImplementedError

    def forward(self, graph: Graph) -> Tensor:
        return self.pool(self.embed_nodes(graph), graph)

    def pool(self, h: Tensor, graph: Graph) -> Tensor:
        return readout(h, graph.ptr, self.readout) if self.readout and graph.ptr is not None else h

    def make_head(self, num_classes: int) -> nn.Module:
        """The classifier, called as `head(embeddings, graph)`."""
        return GraphHead(self.width, num_classes, self.head_dropout) if self.readout else self.node_head(num_classes)

    def node_head(self, num_classes: int) -> nn.Module:
        return Propagation(self.width, num_classes, 0, 0)


class GraphHead(nn.Module):
    """Linear, BatchNorm, ReLU, dropout, linear: [G, width] to [G, classes]."""

    def __init__(self, width: int, num_classes: int, dropout: float) -> None:
        super().__init__()
        self.hidden = nn.Sequential(nn.Linear(width, width, bias=False), BatchNorm(width, allow_single_element=True))
        self.output, self.dropout = nn.Linear(width, num_classes), dropout

    def forward(self, z: Tensor, graph: Graph) -> Tensor:
        return self.output(relu_dropout_(self.hidden(z), self.dropout, self.training))
