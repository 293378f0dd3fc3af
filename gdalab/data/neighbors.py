"""Mini-batches of one large graph: seed nodes with a sample of their surroundings."""

import warnings
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Annotated, Any

import torch
from pydantic import Field
from torch import Tensor
from torch_geometric import typing as installed

from gdalab.checks import Count, checked
from gdalab.data.features import take_rows
from gdalab.data.graph import Graph, Operators
from gdalab.data.module import PairedData
from gdalab.data.pair import DomainPair
from gdalab.errors import GdalabError
from gdalab.ops.operators import OperatorKind, added_loops
from gdalab.ops.sparse import SparseMatrix

Fanout = Annotated[Sequence[Annotated[int, Field(ge=-1, strict=True)]], Field(min_length=1)]


class NeighborData(PairedData):
    """Yields paired samples around `batch_size` seed nodes a domain. The graphs stay in host memory.

    `fanout` is the number of neighbours drawn at each hop; -1 takes all.
    """

    @checked
    def __init__(
        self, pair: DomainPair, *, fanout: Fanout = (10, 10), batch_size: Count = 1024, **options: Any
    ) -> None:
        if pair.source.level != "node":
            raise GdalabError("loader=neighbor samples within one graph; for sets of graphs use loader=full")
        super().__init__(pair, batch_size=batch_size, **options)
        self.source, self.target = (sampled(graph, fanout, batch_size) for graph in (self.source, self.target))

    def setup(self, stage: str) -> None:
        for graph in (self.source, self.target):
            _sampler(graph).device = self.device
        self.held_out = self.held_out.to(self.device)

    def _cut(self, graph: Graph, pieces: Sequence[Tensor], seed: int) -> Iterator[Graph]:
        return _sampler(graph).batches(pieces, seed)


def sampled(graph: Graph, fanout: Sequence[int], batch_size: int, device: torch.device | None = None) -> Graph:
    """The same graph, with inference done a batch of nodes at a time."""
    return replace(graph, in_parts=NeighborSampler(graph, fanout, batch_size, device))


def _sampler(graph: Graph) -> Any:
    return graph.in_parts


class NeighborSampler:
    """PyG's NeighborLoader over a graph. Calling it covers every node once, in order, with the same samples."""

    def __init__(self, graph: Graph, fanout: Sequence[int], batch_size: int, device: torch.device | None) -> None:
        if not installed.WITH_PYG_LIB:
            raise GdalabError(
                "loader=neighbor needs pyg-lib: run `make neighbor-env` and use .venv-neighbor/bin/python, or add it "
                "to a conda environment with `conda install -c conda-forge pyg-lib`"
            )
        from torch_geometric.data import Data
        from torch_geometric.loader import NeighborLoader

        self.graph, self.batch_size, self.device = graph, batch_size, device or graph.device
        edges = graph.operator("sum")
        self.degree, self.loops = edges.row_sums(), added_loops(edges)
        structure = Data(edge_index=graph.edge_index, num_nodes=graph.num_nodes)
        with warnings.catch_warnings(action="ignore"):
            self.loader = NeighborLoader(structure, list(fanout), is_sorted=True)
        self.kinds: set[OperatorKind] = set()

    def __call__(self) -> Iterator[Graph]:
        return self.batches(torch.arange(self.graph.num_nodes).split(self.batch_size), seed=0)

    def batches(self, pieces: Sequence[Tensor], seed: int) -> Iterator[Graph]:
        for index, seeds in enumerate(pieces):
            with torch.random.fork_rng([]):  # pyg-lib draws from torch's global generator.
                torch.default_generator.manual_seed(seed + index)
                sample = self.loader(seeds)
            operator = Operators(partial(self._operator, sample.n_id, sample.edge_index, sample.e_id))
            for kind in self.kinds:  # Here rather than inside the training step.
                operator(kind)
            y = None if self.graph.y is None else self.graph.y[seeds].to(self.device)
            x = take_rows(self.graph.x, sample.n_id).to(self.device)
            yield Graph(x, operator, y, is_target=self.graph.is_target, seeds=len(seeds))

    def _operator(self, nodes: Tensor, edges: Tensor, entries: Tensor, kind: OperatorKind) -> SparseMatrix:
        """The whole graph's operator on the sampled edges, each row scaled up for the edges that it lacks.

        A node on the sample's border has no incoming edge. Under `gcn` it keeps its value, so a walk that reaches
        the border stays there, and a backbone may take more hops than were sampled.
        """
        self.kinds.add(kind)
        (senders, receivers), weight, degree = edges, self.graph.operator("sum").values[entries], self.degree[nodes]
        drawn = torch.zeros_like(degree).index_add_(0, receivers, weight)
        weight = (weight / drawn[receivers]).nan_to_num() * (1 if kind == "mean" else degree[receivers])
        if kind == "gcn":
            loops = self.loops[nodes]
            factor, looped = (
                (degree + loops).rsqrt().nan_to_num(posinf=0),
                (loops.bool() | (drawn == 0)).nonzero()[:, 0],
            )
            own = torch.where(drawn == 0, 1, factor**2)[looped]
            weight = torch.cat([weight * factor[senders] * factor[receivers], own])
            senders, receivers = torch.cat([senders, looped]), torch.cat([receivers, looped])
        return SparseMatrix.from_entries(receivers, senders, weight, (len(nodes), len(nodes))).to(self.device)
