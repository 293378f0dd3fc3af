import csv
import os
import pkgutil
import re
import subprocess
import sys
from functools import cache
from importlib.resources import files
from pathlib import Path

import pytest
import torch
from hypothesis import strategies as st

from gdalab.config.compose import compose
from gdalab.config.settings import build, resolve
from gdalab.data.graph import Graph

TINY = "data.nodes=60 data.target_nodes=45 data.features=6 backbone.width=8 method.epochs=4"
TINY_SET = "data=motifs data.graphs=40 data.target_graphs=60 loader.batch_size=16 backbone.width=8 method.epochs=4"


def options(group):
    return sorted(set(_yaml_names(group)) - {"custom"})


def _yaml_names(group):
    return (f.name.removesuffix(".yaml") for f in (files("gdalab.conf") / group).iterdir() if f.is_file())


@cache
def tasks():
    """A tiny run of each method at each level that it takes."""
    found = []
    for name in options("method"):
        text = (files("gdalab.conf") / f"method/{name}.yaml").read_text()
        method = pkgutil.resolve_name(re.search(r"_target_: (\S+)", text)[1])
        for level, data in {"node": TINY, "graph": TINY_SET}.items():
            if method.only_level is None or method.only_level[0] == level:
                warms_up = name != "auto" and (level == "graph" or "warmup_epochs" in text)
                extra = ["++method.warmup_epochs=2"] * warms_up + ["method.start=1 method.every=2"] * ("every:" in text)
                found.append(" ".join([f"method={name}", data, *extra]))
    return found


def task_name(task):
    return task.split()[0].removeprefix("method=") + ("-graph" if "motifs" in task else "-node")


def load(task):
    return build(resolve(compose(task.split())), "data")


def needs(*names):
    """Skip, visibly, unless GDALAB_MIRROR has these files."""
    mirror = os.environ.get("GDALAB_MIRROR")
    missing = [name for name in names if not (mirror and (Path(mirror) / name).exists())]
    return pytest.mark.skipif(bool(missing), reason=f"GDALAB_MIRROR lacks {', '.join(missing)}")


def command(*words, module="gdalab.run", python_options=(), **run_options):
    line = [sys.executable, *python_options, "-m", module, *map(str, words)]
    return subprocess.run(line, capture_output=True, text=True, timeout=300, **run_options)


def read_csv(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def weights(folder):
    return torch.load(folder / "selected.ckpt", weights_only=True)["state_dict"]


def assert_same_run(first, second):
    torch.testing.assert_close(weights(first), weights(second), rtol=0, atol=0)
    assert (first / "predictions.csv").read_bytes() == (second / "predictions.csv").read_bytes()


@st.composite
def graphs(draw, features=3):
    """A float64 graph and its dense adjacency, with isolated nodes, loops, repeats and maybe no edge."""
    generator = torch.Generator().manual_seed(draw(st.integers(0, 2**16)))
    nodes, directed = draw(st.integers(1, 9)), draw(st.booleans())
    edges = torch.randint(nodes, (2, draw(st.integers(0, 14))), generator=generator)
    weight = torch.ones(edges.shape[1], dtype=torch.float64)
    if draw(st.booleans()):
        weight += torch.rand(len(weight), generator=generator)
    dense = torch.zeros(nodes, nodes, dtype=torch.float64)
    for (sender, receiver), value in zip(edges.T, weight, strict=True):
        dense[receiver, sender] = max(dense[receiver, sender], value)
    x = torch.randn(nodes, features, generator=generator)
    graph = Graph.from_edges(x.numpy(), edges, weight=weight, directed=directed)
    graph.x = x.double()
    return graph, dense if directed else torch.maximum(dense, dense.T)


def dense_operator(adjacency, kind):
    if kind == "sum":
        return adjacency
    if kind == "mean":
        return (adjacency / adjacency.sum(1, keepdim=True)).nan_to_num()
    looped = adjacency + torch.diag(adjacency.diagonal() == 0)
    scale = looped.sum(1).rsqrt()
    return scale[:, None] * looped * scale


def assert_same_value_and_gradient(actual, expected, inputs, **tolerance):
    torch.testing.assert_close(actual, expected, **tolerance)
    direction = torch.randn_like(expected)
    torch.testing.assert_close(*(torch.autograd.grad(y, inputs, direction) for y in (actual, expected)), **tolerance)
