"""Four encodings of a graph's nodes. None uses a label."""

from collections.abc import Sequence

import torch
from torch import Tensor

from gdalab.data.features import Features, column_means, map_values, scale_rows, squared_norms
from gdalab.data.graph import Graph
from gdalab.methods.auto.fitted import Fitted
from gdalab.ops.sparse import SparseMatrix

VIEWS = ("own", "smooth", "neighbours", "ranks")
RESTART = 0.1
# Rows are divided by sqrt(|h|^2 + SOFTNESS mean |h|^2), which evens out their lengths but keeps their order.
SOFTNESS = 0.1


class NodeViews(Fitted):
    """own: the features' leading components. neighbours: their mean over a node's neighbours.
    smooth: the leading components of the smoothed features, under personalised PageRank.
    ranks: the quantiles, within the graph, of the degree and of its one- and two-hop sums.

    Each is centred and scaled by statistics of its own domain. New data counts as the target's.
    """

    def __init__(self, width: int, names: Sequence[str]) -> None:
        super().__init__()
        self.width, self.names = width, names

    def fit(self, *graphs: Graph) -> None:
        counts = [graph.num_nodes * column_means(map_values(graph.x, lambda x: (x != 0).float())) for graph in graphs]
        nodes = sum(graph.num_nodes for graph in graphs)
        self["rarity"] = (1 + torch.log((1 + nodes) / (1 + torch.stack(counts).sum(0)))).sqrt()
        features = [graph.derived(self._weighted) for graph in graphs]
        self["plain_basis"] = leading_components(features, graphs, max(1, self.width // 2), hops=0)
        if "smooth" in self.names:
            self["smooth_basis"] = leading_components(features, graphs, self.width, hops=2)

    def forward(self, graph: Graph) -> dict[str, Tensor]:
        return graph.derived(self._encode)

    def _encode(self, graph: Graph) -> dict[str, Tensor]:
        def centred(name: str, h: Tensor) -> Tensor:
            return h.sub_(self.measured(f"{name}_{domain}", lambda: h.mean(0)))

        def standard(name: str, h: Tensor, even: bool = True) -> Tensor:
            h = centred(f"{name}_mean", h)
            if even:
                h = centred(f"{name}_even_mean", h.mul_(self._evening(f"{name}_{domain}", h)[:, None]))
            size = self.measured(f"{name}_size_{domain}", lambda: squared_norms(h).mean().sqrt().clamp_min(1e-4))
            return h.div_(size)

        domain, x = "target" if graph.is_target else "source", graph.derived(self._weighted)
        own = centred("plain_mean", x @ self["plain_basis"])
        views = (
            {"neighbours": standard("neighbours", graph.operator("mean") @ own)} if "neighbours" in self.names else {}
        )
        views["own"] = standard("own", own)
        if "smooth" in self.names:
            components = centred("unsmoothed_mean", x @ self["smooth_basis"])
            views["smooth"] = standard("smooth", page_rank(graph.operator("gcn"), components, RESTART))
        return views | {"ranks": standard("ranks", degree_ranks(graph), even=False)}

    def _weighted(self, graph: Graph) -> Features:
        """Like log TF-IDF, for values of either sign."""
        x = map_values(graph.x, torch.asinh)
        x = x.with_values(x.values * self["rarity"][x.columns]) if isinstance(x, SparseMatrix) else x * self["rarity"]
        return scale_rows(x, self._evening(f"features_{'target' if graph.is_target else 'source'}", x))

    def _evening(self, name: str, h: Features) -> Tensor:
        squares = squared_norms(h)
        return (squares + SOFTNESS * self.measured(f"length_{name}", squares.mean) + 1e-10).rsqrt()


def leading_components(features: Sequence[Features], graphs: Sequence[Graph], count: int, hops: int) -> Tensor:
    """[F, at most count]: an orthonormal basis for the leading right singular vectors of the stacked A^hops X.

    It takes four steps of subspace iteration from a random start.
    """
    width, device = graphs[0].num_features, graphs[0].device
    if width <= count:
        return torch.eye(width, device=device)
    basis = torch.randn(width, count).to(device)
    for _ in range(4):
        image = torch.zeros_like(basis, dtype=torch.float64)
        for x, graph in zip(features, graphs, strict=True):
            operator = graph.operator("gcn")
            image += x.T @ operator.T.propagate(operator.propagate(x @ basis, hops), hops)
        spectrum, rotation = torch.linalg.eigh(image.T @ image)
        kept = spectrum >= 1e-11 * spectrum[-1]
        basis = (image @ (rotation[:, kept] * spectrum[kept].clamp_min(1e-30).rsqrt())).float()
    return basis


def page_rank(operator: SparseMatrix, h: Tensor, restart: float, steps: int = 10) -> Tensor:
    """Z <- (1 - restart) A Z + restart H, from Z = H. Narrow panels stay in the cache."""
    damped, panels = operator.with_values((1 - restart) * operator.values, operator.symmetric), []
    for panel in h.split(32, dim=1):
        z = panel = panel.contiguous()
        for _ in range(steps):
            z = (damped @ z).add_(panel, alpha=restart)
        panels.append(z)
    return torch.cat(panels, 1)


def degree_ranks(graph: Graph) -> Tensor:
    """[N, 3] quantiles; ties share their mean."""
    edges, columns = graph.operator("sum"), []
    values = torch.ones(graph.num_nodes, 1, device=graph.device)
    for _ in range(3):
        values = edges @ values
        _, place, ties = values[:, 0].unique(return_inverse=True, return_counts=True)
        columns.append((ties.cumsum(0) - ties / 2)[place] / graph.num_nodes)
    return torch.stack(columns, 1).float()
