"""The real files have their published statistics."""

import pytest
import torch

from gdalab.data import node_benchmarks
from gdalab.data.catalogue import DOMAINS, PAIRS
from gdalab.data.download import fetch, manifest
from tests.helpers import needs, read_csv


def density(graph):
    return len(graph.x.values) / graph.num_nodes / graph.num_features


def loops(graph):
    return int((graph.edge_index[0] == graph.edge_index[1]).sum())


def test_every_ordered_pair_is_offered_and_every_domain_has_pinned_files():
    families = ["airport", "citation", "blog", "blog_clean", "twitch"]
    assert [len(PAIRS[family]) for family in families] == [6, 6, 2, 2, 30]
    for family in families:
        for stem in DOMAINS[family].values():
            assert any(name.startswith(f"{family}/") and stem in name for name in manifest())


@needs("airport")
@pytest.mark.parametrize(
    ("pair", "nodes", "lines", "self_loops"), [("B_U", 1190, 13599, 0), ("E_B", 131, 1074, 71), ("U_E", 399, 5995, 2)]
)
def test_airport(pair, nodes, lines, self_loops):
    graph = node_benchmarks.airport(pair).target
    assert (graph.x.shape, loops(graph)) == ((nodes, 241), self_loops)
    assert graph.edge_index.shape[1] == 2 * lines - self_loops
    assert graph.x.to_dense().argmax(1).sum() == 2 * lines
    assert graph.y.unique().tolist() == [0, 1, 2, 3]


@needs("airport")
def test_usa_keeps_its_ids(fit):
    folder, result = fit("pair=B_U method.epochs=5")
    truth = dict(line.split() for line in fetch("airport/labels-usa-airports.txt").read_text().splitlines()[1:])
    rows = read_csv(folder / "predictions.csv")
    assert sum(truth[row["id"]] == row["label"] for row in rows) / 1190 == result["selected"]["accuracy"]


@needs("citation")
@pytest.mark.parametrize(
    ("stem", "nodes", "edges"), [("acmv9", 9360, 31112), ("citationv1", 8935, 30196), ("dblpv7", 5484, 16234)]
)
def test_citation(stem, nodes, edges):
    graph, _ = node_benchmarks.read_mat(fetch(f"citation/{stem}.mat"))
    assert (graph.x.shape, graph.edge_index.shape[1], loops(graph)) == ((nodes, 6775), edges, 0)
    assert density(graph) == pytest.approx(0.005, abs=0.001)
    assert graph.y.unique().tolist() == [0, 1, 2, 3, 4]


@needs("blog_clean")
def test_blog_clean():
    pair = node_benchmarks.blog_clean("B1_B2")
    for graph, nodes, edges in [(pair.source, 2300, 66942), (pair.target, 2896, 107672)]:
        assert (graph.x.shape, graph.edge_index.shape[1], len(graph.y.unique())) == ((nodes, 8189), edges, 6)
        assert density(graph) == pytest.approx(0.009, abs=0.0005)
    assert "not comparable" in pair.notes[0]


@needs("blog_clean", "blog/Blog1.mat")
def test_the_stand_in_is_as_noisy_as_blog_and_says_what_it_is():
    real, _ = node_benchmarks.read_mat(fetch("blog/Blog1.mat"))
    stand_in = node_benchmarks.blog_clean("B1_B2", feature_noise=0.3)
    assert real.x.shape == (2300, 8189)
    assert torch.equal(real.edge_index, stand_in.source.edge_index)
    assert torch.equal(real.y, stand_in.source.y)
    assert density(real) == pytest.approx(0.304, abs=0.001)
    assert density(stand_in.source) == pytest.approx(density(real), abs=0.001)
    assert "stand-in" in stand_in.notes[0]


@needs("twitch")
@pytest.mark.parametrize(("pair", "nodes"), [("DE_EN", (9498, 7126)), ("ES_FR", (4648, 6549)), ("PT_RU", (1912, 4385))])
def test_twitch(pair, nodes):
    loaded = node_benchmarks.twitch(pair)
    for graph, count in zip((loaded.source, loaded.target), nodes, strict=True):
        assert (graph.x.shape, len(graph.y), graph.y.unique().tolist()) == ((count, 3170), count, [0, 1])
        assert graph.x.to_dense().max() == 1
        assert graph.operator("sum").symmetric
    if pair == "DE_EN":
        assert [graph.edge_index.shape[1] for graph in (loaded.source, loaded.target)] == [2 * 153138, 2 * 35324]
        rows = read_csv(fetch("twitch/ENGB_target.csv"))
        assert all(loaded.target.y[int(row["new_id"])] == (row["mature"] == "True") for row in rows)
