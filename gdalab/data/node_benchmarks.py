"""Readers for the node-level benchmarks. docs/data.md describes the files and credits their collectors."""

import json
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path

import numpy as np
import scipy.io
import scipy.sparse
import torch

from gdalab.checks import Seed, Share, checked
from gdalab.data.catalogue import domains_of
from gdalab.data.download import fetch, sha256
from gdalab.data.graph import Graph
from gdalab.data.pair import DomainPair
from gdalab.data.preprocessing import Preprocessing
from gdalab.data.records import Records

AIRPORT_PREPROCESSING = Preprocessing(241, derived="one_hot_degree")
TWITCH_FEATURES = 3170

NamedNodes = tuple[Graph, Sequence[object]]


def airport(pair: str) -> DomainPair:
    loaded = _load("airport", pair, ["{}-airports.edgelist", "labels-{}-airports.txt"], read_airport, 4)
    return replace(loaded, preprocessing=AIRPORT_PREPROCESSING)


def citation(pair: str) -> DomainPair:
    return _load("citation", pair, ["{}.mat"], read_mat, 5)


def blog(pair: str) -> DomainPair:
    return _load("blog", pair, ["{}.mat"], read_mat, 6)


@checked
def blog_clean(pair: str, feature_noise: Share = 0.0, seed: Seed = 0) -> DomainPair:
    """Blog without its feature noise, or with the same kind of noise drawn from `seed`."""

    def read(path: Path) -> NamedNodes:
        # Seeded by the file, so that a domain is the same as source and as target.
        return read_mat(path, feature_noise, np.random.default_rng([seed, *path.name.encode()]))

    loaded = _load("blog_clean", pair, ["{}.mat"], read, 6)
    kind = f"A stand-in for blog, with generated noise {feature_noise}" if feature_noise else "Noise-free Blog"
    loaded.notes.append(f"{kind}: not comparable with published Blog scores.")
    return loaded


def twitch(pair: str) -> DomainPair:
    return _load("twitch", pair, ["{}_edges.csv", "{}.json", "{}_target.csv"], read_twitch, 2)


def _load(family: str, pair: str, patterns: list[str], read: Callable[..., NamedNodes], num_classes: int) -> DomainPair:
    names = [[f"{family}/{pattern.format(stem)}" for pattern in patterns] for stem in domains_of(family, pair)]
    paths = {name: fetch(name) for name in chain(*names)}
    (source, _), (target, ids) = (read(*(paths[name] for name in domain)) for domain in names)
    checksums = {name: sha256(path) for name, path in paths.items()}
    return DomainPair(source, target, [str(label) for label in range(num_classes)], ids, checksums)


def read_airport(edge_file: Path, label_file: Path) -> NamedNodes:
    """Features are the one-hot degree, in which a loop counts twice."""
    table = np.loadtxt(label_file, dtype=np.int64, skiprows=1)
    ids, labels = table[table[:, 0].argsort()].T.copy()
    edges = np.searchsorted(ids, np.loadtxt(edge_file, dtype=np.int64).T)
    records = Records(edge_file.name, ids, edges, np.empty((len(ids), 0)))
    return AIRPORT_PREPROCESSING.apply(records, torch.from_numpy(labels)), ids.tolist()


def read_mat(path: Path, noise: float = 0.0, rng: np.random.Generator | None = None) -> NamedNodes:
    """Loops are dropped, and a node with two labels takes the first.

    Noise zeroes that share of the non-zero features, then sets that share of the zeros to one.
    """
    content = scipy.io.loadmat(path)
    x = content["attrb"]
    if noise and rng:
        x[rng.random(x.shape, dtype=np.float32) < noise] = 0
        x[(x == 0) & (rng.random(x.shape, dtype=np.float32) < noise)] = 1
    edges = torch.from_numpy(np.stack(content["network"].nonzero())).long()
    labels = torch.from_numpy(content["group"].argmax(1))
    return Graph.from_edges(x, edges[:, edges[0] != edges[1]], labels), range(len(labels))


def read_twitch(edge_file: Path, feature_file: Path, label_file: Path) -> NamedNodes:
    table = np.loadtxt(label_file, dtype=str, delimiter=",")
    column = dict(zip(table[0], table[1:].T, strict=True))
    ids, first_rows = np.unique(column["new_id"].astype(np.int64), return_index=True)
    labels = torch.from_numpy(column["mature"][first_rows] == "True").long()
    listed = json.loads(feature_file.read_bytes())
    words = [sorted(set(listed[str(node)])) for node in ids]
    ptr = np.cumsum([0, *map(len, words)])
    x = scipy.sparse.csr_array((np.ones(ptr[-1]), list(chain(*words)), ptr), (len(ids), TWITCH_FEATURES))
    edges = np.loadtxt(edge_file, dtype=np.int64, delimiter=",", skiprows=1).T
    return Graph.from_edges(x, torch.from_numpy(edges), labels), ids.tolist()
