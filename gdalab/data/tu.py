"""Reading the TU format: a folder or zip of NAME_A.txt, NAME_graph_indicator.txt and their companions."""

from __future__ import annotations

import zipfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from filelock import FileLock

from gdalab.atomic import atomic
from gdalab.data.download import sha256
from gdalab.data.records import Coded, Records, check_size, refuse
from gdalab.data.text import read_rows
from gdalab.errors import GdalabError

PARTS = ("A", "graph_indicator", "graph_labels", "node_labels", "node_attributes")
CACHE_FORMAT = 1


@dataclass
class TuSet:
    """G graphs with N nodes in all, numbered from 0. A part that the files lack has no columns.

    edges: [2, E], each undirected edge once. owner: [N] ascending graph of each node. labels: [G, 0 or 1].
    node_labels: [N, K] integers. attributes: [N, F] floats.
    """

    edges: np.ndarray
    owner: np.ndarray
    labels: np.ndarray
    node_labels: np.ndarray
    attributes: np.ndarray

    @property
    def sizes(self) -> np.ndarray:
        return np.bincount(self.owner)

    def take(self, graphs: np.ndarray) -> TuSet:
        """The graphs where this [G] mask holds."""
        nodes = graphs[self.owner]
        edges = (nodes.cumsum() - 1)[self.edges[:, nodes[self.edges[0]]]]
        owner = (graphs.cumsum() - 1)[self.owner[nodes]]
        return TuSet(edges, owner, self.labels[graphs], self.node_labels[nodes], self.attributes[nodes])

    def records(self, origin: str) -> Records:
        """Node labels become the categorical columns node_label_1, node_label_2, ...; ids count from 1."""
        if self.labels.shape[1] > 1:
            raise GdalabError(f"{origin} has {self.labels.shape[1]} labels a graph, but one is needed")
        sizes = self.sizes
        return Records(
            origin,
            range(1, len(sizes) + 1),
            self.edges,
            self.attributes,
            categorical={f"node_label_{i + 1}": Coded.of(column) for i, column in enumerate(self.node_labels.T)},
            labels=Coded.of(self.labels[:, 0]) if self.labels.size else None,
            sizes=sizes,
            has_direction=False,
        )


def read_cached(archive: Path) -> TuSet:
    """`read_tu`, with the parsed arrays kept beside the archive."""
    parsed = archive.with_name(f"{archive.stem}-{sha256(archive)[:16]}-{CACHE_FORMAT}.npz")
    if not parsed.exists():
        with FileLock(f"{parsed}.lock"), atomic(parsed) as scratch, scratch.open("wb") as file:
            np.savez(file, **vars(read_tu(archive)))
    with np.load(parsed) as arrays:
        return TuSet(**arrays)


def read_tu(path: Path) -> TuSet:
    tables = _tables(path)
    for part in ("A", "graph_indicator"):
        if part not in tables:
            raise GdalabError(f"{path} has no NAME_{part}.txt")
    owner = tables["graph_indicator"].ravel() - 1
    if not len(owner):
        raise GdalabError(f"{path} has no nodes")
    steps = np.diff(owner, prepend=-1)
    _refuse(path, "graph_indicator", (owner < 0) | (steps < 0) | (steps > 1), "graphs must count up from 1")

    if tables["A"].size and tables["A"].shape[1] != 2:
        raise GdalabError(f"{path}: NAME_A.txt must have two columns")
    edges = tables["A"].reshape(-1, 2).T - 1
    _refuse(path, "A", ((edges < 0) | (edges >= len(owner))).any(0), "the edge names an unknown node")
    _refuse(path, "A", owner[edges[0]] != owner[edges[1]], "the edge joins two graphs")
    keys = np.sort(edges.min(0) * len(owner) + edges.max(0))
    edges = np.stack(np.divmod(keys[np.diff(keys, prepend=-1) > 0], len(owner)))

    rows = {"graph_labels": owner[-1] + 1, "node_labels": len(owner), "node_attributes": len(owner)}
    for part, count in rows.items():
        table = tables.setdefault(part, np.empty((count, 0), dtype=np.int64))
        if len(table) != count:
            raise GdalabError(f"{path}: NAME_{part}.txt has {len(table)} rows, not {count}")
    _refuse(path, "node_attributes", ~np.isfinite(tables["node_attributes"]).all(1), "a value is not finite")
    return TuSet(edges, owner, *(tables[part] for part in rows))


def members(path: Path) -> dict[str, bytes]:
    """The text files of a folder or zip by name, leaving out hidden ones such as macOS adds."""
    if path.is_dir():
        files = {file.name: file.read_bytes() for file in sorted(path.glob("*.txt"))}
    else:
        try:
            with zipfile.ZipFile(path) as archive:
                texts = [member for member in archive.infolist() if member.filename.endswith(".txt")]
                check_size(path, sum(member.file_size for member in texts))
                files = {Path(member.filename).name: archive.read(member) for member in texts}
        except zipfile.BadZipFile as error:
            raise GdalabError(f"cannot read {path}: {error}") from error
    return {name: content for name, content in files.items() if not name.startswith(".")}


def _tables(path: Path) -> dict[str, np.ndarray]:
    tables = {}
    for name, content in members(path).items():
        for part in PARTS:
            if not name.endswith(f"_{part}.txt"):
                continue
            if part in tables:
                raise GdalabError(f"{path} holds more than one NAME_{part}.txt")
            kind = np.float32 if part == "node_attributes" else np.int64
            tables[part] = read_rows(content, f"{path}, {name}", kind)
    return tables


def _refuse(path: Path, part: str, faulty: np.ndarray, reason: str) -> None:
    refuse(faulty, f"{path}, NAME_{part}.txt", reason)
