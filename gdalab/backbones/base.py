from torch import Tensor, nn

from gdalab.backbones.layers import Propagation
from gdalab.data.graph import Graph


class Backbone(nn.Module):
    """Maps a graph to [items, width] embeddings. A subclass defines `embed_nodes`."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.width = width

    def embed_nodes(self, graph: Graph) -> Tensor:
        """[N, width]."""
        raise NotImplementedError

    def forward(self, graph: Graph) -> Tensor:
        return self.embed_nodes(graph)

    def make_head(self, num_classes: int) -> nn.Module:
        """The classifier, called as `head(embeddings, graph)`."""
        return Propagation(self.width, num_classes, 0, 0)
