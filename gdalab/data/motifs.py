"""A generated graph-level pair with a planted causal motif and a spurious one."""

from typing import Annotated

import numpy as np
from pydantic import Field

from gdalab.checks import Count, Seed, Share, checked
from gdalab.data.graph_benchmarks import benchmark_pair
from gdalab.data.pair import DomainPair
from gdalab.data.preprocessing import Preprocessing
from gdalab.data.tu import TuSet

RING, STAR, COLOURS = 6, 4, 6
RING_COLOURS = np.array([[0, 1, 0, 1, 0, 1], [0, 0, 0, 1, 1, 1]])
STAR_COLOURS = np.array([2, 3])

Graphs = Annotated[Count, Field(ge=10)]


@checked
def motifs(
    *,
    graphs: Graphs = 600,
    target_graphs: Graphs | None = None,
    tree_nodes: Count = 10,
    source_agreement: Share = 0.9,
    target_agreement: Share = 0.5,
    noise: Share = 0.1,
    seed: Seed = 0,
) -> DomainPair:
    """Each graph is a random tree of randomly coloured nodes, with a ring and a star attached.

    The ring causes the label: its two colours alternate in class 0 and form two arcs in class 1. The star's
    colour is easier to see, and matches the label with the domain's `agreement`. A share `noise` of all nodes
    is then coloured at random.
    """
    rng = np.random.default_rng(seed)
    source = _sample(rng, graphs, tree_nodes, source_agreement, noise)
    target = _sample(rng, target_graphs or graphs, tree_nodes, target_agreement, noise)
    return benchmark_pair(
        source, target, Preprocessing(0, vocabularies={"node_label_1": list(map(str, range(COLOURS)))})
    )


def _sample(rng: np.random.Generator, count: int, tree_nodes: int, agreement: float, noise: float) -> TuSet:
    labels = rng.integers(2, size=count)
    stars = np.where(rng.random(count) < agreement, labels, 1 - labels)
    size = RING + STAR + tree_nodes
    colours = rng.integers(COLOURS, size=(count, size))
    planted = np.hstack([RING_COLOURS[labels], STAR_COLOURS[stars, None].repeat(STAR, 1)])
    colours[:, : RING + STAR] = np.where(rng.random(planted.shape) < noise, colours[:, : RING + STAR], planted)

    # Each node names one neighbour: the next on the ring, the star's hub, or an earlier node of the tree.
    root = RING + STAR
    neighbour = np.empty((count, size), dtype=np.int64)
    neighbour[:, :RING] = (np.arange(RING) + 1) % RING
    neighbour[:, RING] = root + rng.integers(tree_nodes, size=count)
    neighbour[:, RING + 1 : root] = RING
    neighbour[:, root] = rng.integers(RING, size=count)
    neighbour[:, root + 1 :] = root + rng.integers(np.arange(1, tree_nodes), size=(count, tree_nodes - 1))
    owner = np.arange(count).repeat(size)
    edges = np.stack([np.arange(count * size), neighbour.ravel() + size * owner])
    return TuSet(edges, owner, labels[:, None], colours.reshape(-1, 1), np.empty((count * size, 0)))
