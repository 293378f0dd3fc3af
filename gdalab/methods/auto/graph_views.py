"""Two encodings of whole graphs. Neither uses a label, and a graph's row does not depend on the others."""

import math

import torch
from torch import Tensor
from torch.nn import functional as F

from gdalab.data.features import Features, column_means, squared_norms
from gdalab.data.graph import Graph
from gdalab.methods.auto.fitted import Fitted
from gdalab.ops.colours import colours, mix
from gdalab.ops.readout import readout
from gdalab.ops.sparse import SparseMatrix, offsets

VIEWS = ("subtrees", "attributes")
ROUNDS = 4
BANDWIDTH = 1.5


class GraphViews(Fitted):
    """Rows of unit length, whose inner products are kernels between graphs.

    subtrees: the Weisfeiler-Lehman optimal assignment kernel, sum_c min(count_c, count'_c) over colours c.
    attributes: the mean embedding of [x_i, mean of i's neighbours] under random Fourier features.
    """

    def __init__(self, width: int) -> None:
        super().__init__()
        self.width = width

    def forward(self, name: str, graphs: Graph) -> Features:
        """The first set that it is given fixes the vocabulary and the scales."""
        return self._subtrees(graphs) if name == "subtrees" else self._attributes(graphs)

    def _subtrees(self, graphs: Graph) -> SparseMatrix:
        """A feature says "at least k nodes have colour c", so the inner product counts the smaller number."""
        found = torch.stack(colours(graphs.x, graphs.operator("sum"), ROUNDS), 1).flatten()
        owners = graphs.owners.repeat_interleave(ROUNDS + 1)
        groups, order = (found + mix(owners)).sort()
        rank = torch.arange(len(groups), device=graphs.device) - torch.searchsorted(groups, groups)
        words = found.index_add(0, order, rank)
        vocabulary = self.measured("vocabulary", words.unique)
        columns = torch.searchsorted(vocabulary, words).clamp_max(len(vocabulary) - 1)
        known = vocabulary[columns] == words
        values = ((ROUNDS + 1.0) * graphs.boundaries.diff()).rsqrt()[owners[known]]
        ptr = offsets(torch.bincount(owners[known], minlength=graphs.num_items))
        return SparseMatrix(ptr, columns[known], values, (graphs.num_items, len(vocabulary)))

    def _attributes(self, graphs: Graph) -> Tensor:
        frequencies = self.measured("frequencies", lambda: self._draw_frequencies(graphs))
        phases = self.measured("phases", lambda: 2 * math.pi * torch.rand(self.width).to(graphs.device))

        def mean_waves(part: Graph) -> Tensor:
            angles = (part.operator("mean") @ (part.x @ frequencies[0])).add_(part.x @ frequencies[1]).add_(phases)
            return readout(angles.cos_(), part.boundaries, "mean")

        means = torch.cat([*map(mean_waves, graphs.parts)])
        return F.normalize(means - self.measured("centre", lambda: means.mean(0)), eps=1e-4)

    def _draw_frequencies(self, graphs: Graph) -> Tensor:
        """[2, F, width], scaled to the spread of the nodes' features."""
        spread = (squared_norms(graphs.x).mean() - column_means(graphs.x).square().sum()).clamp_min(1e-2).sqrt()
        return torch.randn(2, graphs.num_features, self.width).to(graphs.device) / (BANDWIDTH * spread)
