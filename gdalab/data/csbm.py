"""A generated node-level pair: two contextual stochastic block models."""

from typing import Annotated

import numpy as np
import torch
from pydantic import Field

from gdalab.checks import Count, NonNegative, Seed, Share, ShareBelowOne, checked
from gdalab.data.graph import Graph
from gdalab.data.pair import DomainPair
from gdalab.errors import GdalabError


@checked
def csbm(
    *,
    nodes: Count = 1000,
    target_nodes: Count | None = None,
    classes: Annotated[Count, Field(ge=2)] = 3,
    features: Count = 32,
    degree: NonNegative = 8.0,
    homophily: Share = 0.8,
    signal: NonNegative = 1.5,
    feature_shift: NonNegative = 1.0,
    structure_shift: Share = 0.2,
    label_shift: ShareBelowOne = 0.1,
    seed: Seed = 0,
) -> DomainPair:
    """x_i ~ N(mu_{y_i}, I) with |mu_c| = signal; an edge joins one class with probability `homophily`.

    In the target, every mean moves a distance `feature_shift` along mu_1 - mu_0, homophily moves a share
    `structure_shift` of the way to 1 / classes, and class c has a share proportional to (1 - label_shift)^c.
    The cost is linear in nodes and edges.
    """
    target_nodes = target_nodes or nodes
    if min(nodes, target_nodes) < classes:
        raise GdalabError(f"csbm needs at least one node for each of its {classes} classes")
    rng = np.random.default_rng(seed)
    directions = rng.normal(size=(classes, features))
    means = signal * directions / np.linalg.norm(directions, axis=1, keepdims=True)
    drift = directions[1] - directions[0]
    source = _sample(rng, nodes, np.ones(classes), means, degree, homophily)
    target = _sample(
        rng,
        target_nodes,
        (1 - label_shift) ** np.arange(classes),
        means + feature_shift * drift / np.linalg.norm(drift),
        degree,
        homophily + structure_shift * (1 / classes - homophily),
    )
    return DomainPair(source, target, [str(label) for label in range(classes)], range(target_nodes))


def _sample(
    rng: np.random.Generator, nodes: int, odds: np.ndarray, means: np.ndarray, degree: float, homophily: float
) -> Graph:
    classes, features = means.shape
    sizes = 1 + rng.multinomial(nodes - classes, odds / odds.sum())
    labels = rng.permutation(np.repeat(np.arange(classes), sizes))
    x = rng.standard_normal((nodes, features), dtype=np.float32) + means.astype(np.float32)[labels]

    edges = round(nodes * degree / 2)
    senders = rng.integers(nodes, size=edges)
    step = np.where(rng.random(edges) < homophily, 0, rng.integers(1, classes, size=edges))
    receiving = (labels[senders] + step) % classes
    by_class = labels.argsort(kind="stable")
    receivers = by_class[(sizes.cumsum() - sizes)[receiving] + rng.integers(sizes[receiving])]
    edge_index = np.stack([senders, receivers])[:, senders != receivers]
    return Graph.from_edges(x, torch.from_numpy(edge_index), torch.from_numpy(labels))
