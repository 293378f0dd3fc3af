"""The graph-level benchmarks. docs/data.md describes them and credits their collectors."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import numpy as np
import torch
from pydantic import Field

from gdalab.checks import checked
from gdalab.data.catalogue import domains_of
from gdalab.data.download import Remote, fetch, manifest, sha256
from gdalab.data.pair import DomainPair
from gdalab.data.preprocessing import Preprocessing
from gdalab.data.splits import SplitName, quarters, reserved_for_testing
from gdalab.data.tu import TuSet, members, read_cached
from gdalab.errors import GdalabError

TU_URL = "https://www.chrsmrrs.com/graphkerneldatasets"
PTC_ATOMS = "As B Ba Br C Ca Cl Cu F I In K N Na O P Pb S Sn Te Zn".split()  # noqa: SIM905


@checked
def tu(name: Annotated[str, Field(pattern=r"^\w[\w.-]*$")], pair: str, split: SplitName = "density") -> DomainPair:
    """Two quarters of one TU data set. `pair` ends each domain's name with its quarter, as in N0_N3."""
    key = f"tu/{name}.zip"
    archive = fetch(key, manifest().get(key, Remote(f"{TU_URL}/{name}.zip")))
    graphs = read_cached(archive)
    if not graphs.labels.size or len(graphs.labels) < 12:
        raise GdalabError(f"{archive} needs at least 12 labelled graphs")
    quarter = quarters(graphs, split)
    source, target = (graphs.take(quarter == int(domain[-1])) for domain in pair.split("_"))
    loaded = benchmark_pair(source, target, Preprocessing.fit(graphs.records(name)))
    ids = np.flatnonzero(quarter == int(pair[-1])) + 1
    return replace(loaded, target_ids=ids.tolist(), checksums={key: sha256(archive)})


def ptc(pair: str) -> DomainPair:
    """Each archive numbers its atoms in its own way, so they are matched by name."""
    archives = {f"tu/{stem}.zip": fetch(f"tu/{stem}.zip") for stem in domains_of("ptc", pair)}
    source, target = map(read_ptc, archives.values())
    trained_on = fingerprints(source)[~reserved_for_testing(len(source.labels))]
    return replace(
        benchmark_pair(source, target, Preprocessing(0, vocabularies={"node_label_1": PTC_ATOMS})),
        subsets={"absent_from_source": torch.from_numpy(~np.isin(fingerprints(target), trained_on))},
        checksums={key: sha256(archive) for key, archive in archives.items()},
    )


def read_ptc(archive: Path) -> TuSet:
    legend = members(archive)["README.txt"].decode().split("Node labels:")[1].split("Edge labels:")[0]
    atoms = np.array(re.findall(r"\d+\s+(\w+)", legend))
    graphs = read_cached(archive)
    return replace(graphs, node_labels=atoms[graphs.node_labels])


def fingerprints(graphs: TuSet, rounds: int = 8) -> np.ndarray:
    """A Weisfeiler-Lehman hash of each molecule's atoms and connections, [G]. Isomorphic graphs share one."""

    def mix(values: np.ndarray) -> np.ndarray:
        values = (values + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
        return values ^ (values >> np.uint64(29))

    colours = mix(np.searchsorted(PTC_ATOMS, graphs.node_labels[:, 0]).astype(np.uint64))
    for _ in range(rounds):
        total = mix(colours)
        np.add.at(total, graphs.edges.ravel(), colours[graphs.edges[::-1].ravel()])
        colours = mix(total)
    return np.add.reduceat(colours, graphs.sizes.cumsum() - graphs.sizes)


def benchmark_pair(source: TuSet, target: TuSet, preprocessing: Preprocessing) -> DomainPair:
    """Train on 80% of each domain and score the target's other 20%."""
    source = source.take(~reserved_for_testing(len(source.labels)))
    pair = DomainPair.from_records(source.records("the source"), target.records("the target"), preprocessing)
    return replace(pair, test=torch.from_numpy(reserved_for_testing(len(target.labels))))
