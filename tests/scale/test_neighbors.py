"""`make test-neighbor` runs these against the real pyg-lib."""

import pytest
import torch
from torch_geometric import typing as installed

from gdalab.backbones import GAT, GCN, GIN, SAGE, Prop
from gdalab.data.csbm import csbm
from gdalab.data.neighbors import NeighborData, sampled
from gdalab.errors import GdalabError
from gdalab.finished import Run
from gdalab.methods import SourceOnly
from tests.helpers import TINY, assert_same_run, command, load, read_csv, task_name, tasks
from tests.scale.ranks import assert_two_processes_match_one

pytestmark = pytest.mark.skipif(not installed.WITH_PYG_LIB, reason="needs pyg-lib: run `make test-neighbor`")

SAMPLED = "loader=neighbor loader.batch_size=16 loader.fanout=[3,3]"


@pytest.mark.parametrize("backbone", [GCN, SAGE, GIN, GAT])
def test_sampling_every_neighbour_gives_the_full_batch_outputs_in_order(backbone):
    graph, method = csbm(nodes=90, degree=3.0).source, SourceOnly(backbone(32, width=8), 3).eval()
    torch.testing.assert_close(method.infer(sampled(graph, [-1, -1], 16)), method.infer(graph), atol=1e-4, rtol=1e-4)


def test_sampled_operators_are_unbiased_and_walks_stop_at_the_border():
    graph = csbm(nodes=50).source
    sampler, seeds = sampled(graph, [2], 50).in_parts, [torch.arange(5)] * 400
    for kind in ("sum", "mean", "gcn"):
        mean = torch.stack([(part.operator(kind) @ part.x)[:5] for part in sampler.batches(seeds, 0)]).mean(0)
        exact = (graph.operator(kind) @ graph.x)[:5]
        assert (mean - exact).norm() < 0.15 * exact.norm()
    part = next(sampler.batches(seeds, 0))
    assert torch.equal(part.operator("gcn").propagate(part.x, 10)[5:], part.x[5:])
    assert Prop(32, source_hops=10, target_hops=10)(part).isfinite().all()


def test_an_epoch_has_each_labelled_node_as_a_seed_once_and_a_batch_is_bounded():
    data = NeighborData(csbm(nodes=3000, target_nodes=100), fanout=[3, 2], batch_size=50, source_val=0.5)
    sources, targets = zip(*data.batches(0), strict=True)
    seeds = torch.cat([batch.x[: batch.seeds, 0] for batch in sources])
    assert torch.equal(seeds.sort().values, data.source.x[data.labelled, 0].sort().values)
    assert all(len(batch.y) == batch.seeds and batch.num_nodes <= 50 * (1 + 3 + 6) for batch in sources)
    assert all(batch.y is None and batch.is_target for batch in targets)


@pytest.mark.parametrize("task", [task for task in tasks() if "motifs" not in task], ids=task_name)
def test_each_method_runs_or_says_that_it_needs_the_whole_graph(fit, task):
    try:
        folder, _ = fit(f"{task} {SAMPLED}")
    except GdalabError as error:
        assert "needs loader=full: it" in str(error)
    else:
        assert [row["id"] for row in read_csv(folder / "predictions.csv")] == [str(node) for node in range(45)]


def test_runs_repeat_without_target_labels_and_predict_reproduces_them(fit, tmp_path):
    pair = load(TINY)
    folder, _ = fit(f"{TINY} {SAMPLED}", pair)
    pair.target.y = None
    assert_same_run(folder, fit(f"{TINY} {SAMPLED}", pair)[0])
    Run(folder).predict().save(tmp_path / "again.csv")
    assert (tmp_path / "again.csv").read_bytes() == (folder / "predictions.csv").read_bytes()


def test_it_scores_like_full_batch(fit):
    words = "backbone.width=16 method.epochs={} selection=last"
    full, mini = fit(words.format(40))[1], fit(f"{words.format(10)} loader=neighbor loader.batch_size=250")[1]
    assert mini["selected"]["accuracy"] > full["selected"]["accuracy"] - 0.06


def test_two_processes_give_the_gradients_of_one():
    assert_two_processes_match_one(f"method=adalign {TINY} {SAMPLED} loader.fanout=[-1,-1]")


def test_the_command_runs_in_two_processes(tmp_path):
    done = command(*f"{TINY} {SAMPLED} devices=2 accelerator=cpu output_dir={tmp_path}".split())
    assert done.stdout.count("selected") == 1, done.stderr
    assert len(read_csv(next(tmp_path.glob("*/predictions.csv")))) == 45
