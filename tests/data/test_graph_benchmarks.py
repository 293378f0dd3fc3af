from dataclasses import replace

import numpy as np
import pytest
import torch

from benchmarks.twitter_shape import write_archive
from gdalab.console import summary
from gdalab.data import download, graph_benchmarks
from gdalab.data.catalogue import PAIRS
from gdalab.data.download import fetch
from gdalab.data.graph_benchmarks import PTC_ATOMS, fingerprints, ptc, read_ptc, tu
from gdalab.data.motifs import RING, motifs
from gdalab.data.splits import quarters
from gdalab.data.tu import TuSet, read_cached
from tests.helpers import needs, read_csv

BRIEF = "method=slogan method.warmup_epochs=1 method.epochs=1 backbone.width=8"


def test_twelve_pairs_each():
    assert [len(PAIRS[family]) for family in ("ptc", "nci1", "letter", "twitter", "tu")] == [12] * 5


@pytest.mark.parametrize(
    ("by", "expected"),
    [("density", [0, 3, 2, 1]), ("mean_degree", [0, 1, 3, 2]), ("edges", [0, 1, 2, 3]), ("nodes", [0, 1, 2, 3])],
)
def test_splits(by, expected):
    """A lone node with a loop, an edge, a square and a path of six."""
    edges = [(0, 0), (1, 2), (3, 4), (4, 5), (5, 6), (3, 6), *((n, n + 1) for n in range(7, 12))]
    graphs = TuSet(np.array(edges).T, np.arange(4).repeat([1, 2, 4, 6]), None, None, None)
    assert quarters(graphs, by).tolist() == expected


@needs("tu/NCI1.zip")
def test_nci1():
    targets = [tu("NCI1", pair) for pair in ("N1_N0", "N0_N1", "N0_N2", "N0_N3")]
    assert sorted(graph for pair in targets for graph in pair.target_ids) == list(range(1, 4111))
    positive = [(torch.tensor([int(name) for name in pair.classes])[pair.target.y]).float().mean() for pair in targets]
    assert positive == pytest.approx([0.73, 0.52, 0.44, 0.31], abs=0.006)
    assert {(pair.target.num_features, int(pair.test.sum())) for pair in targets} == {(37, 206)}


@needs("tu/Letter-med.zip")
def test_letter_reports_its_missing_classes(fit):
    graphs = read_cached(fetch("tu/Letter-med.zip"))
    assert (len(graphs.labels), len(np.unique(graphs.labels)), graphs.attributes.shape[1]) == (2250, 15, 2)
    assert ((graphs.sizes == 1).sum(), 2250 - len(np.unique(graphs.owner[graphs.edges[0]]))) == (4, 9)
    quarter = quarters(graphs, "density")
    assert np.isin(graphs.labels[quarter == 3], graphs.labels[quarter == 1]).mean() == pytest.approx(0.29, abs=0.006)

    folder, result = fit(f"pair=L1_L3 {BRIEF}")
    assert result["scored_items"] == 113
    assert result["ceiling"] == pytest.approx(0.29, abs=0.05)
    assert "the ceiling is" in summary(folder, result)
    assert not {f"p_{name}" for name in result["unseen_classes"]} & read_csv(folder / "predictions.csv")[0].keys()


@needs(*(f"tu/PTC_{name}.zip" for name in ("MR", "MM", "FM", "FR")))
def test_ptc_shares_one_vocabulary_and_scores_new_molecules_apart(fit):
    sets = [read_ptc(fetch(f"tu/PTC_{name}.zip")) for name in ("MR", "MM", "FM", "FR")]
    assert [len(graphs.labels) for graphs in sets] == [344, 336, 349, 351]
    assert np.unique(np.vstack([graphs.node_labels for graphs in sets])).tolist() == PTC_ATOMS
    overlaps = [np.isin(fingerprints(a), fingerprints(b)).mean() for a in sets for b in sets if a is not b]
    assert [min(overlaps), max(overlaps)] == pytest.approx([0.84, 0.93], abs=0.011)
    pair = ptc("MR_FM")
    assert {PTC_ATOMS[graph.x.columns.mode().values] for graph in (pair.source, pair.target)} == {"C"}

    folder, result = fit(f"pair=MR_FM {BRIEF}")
    new = pair.test & pair.subsets["absent_from_source"]
    predicted = torch.tensor([pair.classes.index(row["label"]) for row in read_csv(folder / "predictions.csv")])
    expected = {"items": new.sum().item(), "accuracy": (predicted == pair.target.y)[new].double().mean().item()}
    assert result["selected"]["subsets"]["absent_from_source"] == pytest.approx(expected)


def test_twitter_loads_and_trains_on_an_archive_of_its_shape(fit, tmp_path, monkeypatch):
    name = "TWITTER-Real-Graph-Partial"
    key = f"tu/{name}.zip"
    write_archive(tmp_path / key)
    pinned = replace(download.manifest()[key], git_blob=None, sha256=download.sha256(tmp_path / key))
    monkeypatch.setattr(graph_benchmarks, "manifest", lambda: {key: pinned})
    monkeypatch.setenv("GDALAB_CACHE", str(tmp_path))
    graphs = read_cached(tmp_path / key)
    assert [len(graphs.owner) / 144_033, graphs.edges.shape[1] / 144_033] == pytest.approx([4.03, 4.98], abs=0.03)
    assert tu(name, "T0_T3").source.num_features == 1323
    _, result = fit(f"data=twitter pair=T0_T3 {BRIEF} loader.batch_size=4096")
    assert result["scored_items"] == 7202


def test_any_tu_set_comes_from_the_mirror(fit, tmp_path, monkeypatch):
    write_archive(tmp_path / "tu/Small.zip", graphs=500)
    monkeypatch.setenv("GDALAB_MIRROR", str(tmp_path))
    _, result = fit(f"data=tu data.name=Small data.split=nodes pair=D0_D3 {BRIEF}")
    assert (result["scored_items"], list(result["checksums"])) == (25, ["tu/Small.zip"])


def test_the_ring_follows_the_label_in_both_domains_and_the_star_in_one():
    pair = motifs(graphs=3000, noise=0.0)
    for graph, agreement in [(pair.source, 0.9), (pair.target, 0.5)]:
        colours = graph.x.columns.view(graph.num_items, -1)
        assert torch.equal(colours[:, 1] == 0, graph.y == 1)
        assert (colours[:, RING] - 2 == graph.y).float().mean() == pytest.approx(agreement, abs=0.03)
