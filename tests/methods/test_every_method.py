"""What must hold for each method. A new YAML in conf/method is covered without a new line."""

from dataclasses import replace

import pytest
import torch

from gdalab.config.compose import compose
from gdalab.config.settings import build, resolve
from gdalab.data.graph import UNLABELLED
from gdalab.finished import Run
from gdalab.resume import Resumable
from tests.helpers import TINY, TINY_SET, assert_same_run, options, read_csv, weights

GRAPH_LEVEL_ONLY = ["slogan"]
TASKS = [
    *(f"method={method} {TINY}" for method in options("method") if method not in GRAPH_LEVEL_ONLY),
    *(f"method={method} {TINY_SET} ++method.warmup_epochs=2" for method in options("method")),
]
LABEL_FREE = [task for task in TASKS if "target_only" not in task]


def name(task):
    return " ".join(task.split()[:2])


def load(task):
    return build(resolve(compose(task.split())), "data")


@pytest.mark.parametrize("backbone", options("backbone"))
@pytest.mark.parametrize("task", TASKS, ids=name)
def test_learns_with_every_backbone(fit, task, backbone):
    folder, result = fit(f"{task} backbone={backbone} ++method.warmup_epochs=10 method.lr=0.01 backbone.dropout=0")
    losses = [float(row["loss/source"]) for row in read_csv(folder / "metrics.csv")]
    assert losses[-1] < losses[0]
    assert result["backbone"] == backbone


@pytest.mark.parametrize("task", LABEL_FREE, ids=name)
def test_target_labels_change_nothing_but_the_scores(fit, task):
    pair = load(task)
    shuffled = pair.target.y[torch.randperm(pair.target.num_items)]
    (folder, result), *others = (
        fit(task, replace(pair, target=replace(pair.target, y=y))) for y in (pair.target.y, shuffled, None)
    )
    for other_folder, other in others:
        assert_same_run(folder, other_folder)
        assert other["selected"]["epoch"] == result["selected"]["epoch"]
    assert others[1][1]["selected"]["accuracy"] is None
    assert set(others[1][1]["oracle"].values()) == {None}


@pytest.mark.parametrize("task", TASKS, ids=name)
def test_the_seed_decides_the_result(fit, task):
    first, again, other = (fit(f"{task} seed={seed}")[0] for seed in (0, 0, 1))
    assert_same_run(first, again)
    assert (first / "metrics.csv").read_bytes() == (again / "metrics.csv").read_bytes()
    assert not torch.equal(*(weights(folder)["backbone.layers.0.weight"] for folder in (first, other)))


@pytest.mark.parametrize("task", TASKS, ids=name)
def test_predict_reproduces_the_predictions(fit, task, tmp_path):
    folder, _ = fit(task)
    Run(folder).predict().save(tmp_path / "again.csv")
    assert (tmp_path / "again.csv").read_bytes() == (folder / "predictions.csv").read_bytes()


@pytest.mark.parametrize("stop_after", [1, 2, 3, -1])
@pytest.mark.parametrize("task", TASKS, ids=name)
def test_a_resumed_run_ends_like_an_unbroken_one(fit, task, stop_after, tmp_path, monkeypatch, capsys):
    unbroken, result = fit(task)
    save = Resumable.on_train_epoch_end

    def save_and_stop(self, trainer, method):
        save(self, trainer, method)
        if trainer.current_epoch == range(method.total_epochs + 1)[stop_after] - 1:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Resumable, "on_train_epoch_end", save_and_stop)
        fit(f"{task} output_dir={tmp_path} checkpoint_seconds=0")
    resumed, again = fit(f"{task} output_dir={tmp_path}")
    assert "Resuming" in capsys.readouterr().err
    assert_same_run(unbroken, resumed)
    assert (unbroken / "metrics.csv").read_bytes() == (resumed / "metrics.csv").read_bytes()
    assert again["rules"] == result["rules"]
    assert not (resumed / "resume.ckpt").exists()


def test_test_graphs_reach_neither_training_nor_selection(fit):
    task = f"method=slogan {TINY_SET} method.warmup_epochs=1 selection=infomax"
    pair = load(task)
    x = pair.target.x
    in_test_graph = pair.test.repeat_interleave(pair.target.ptr.diff())[x.rows]
    changed = replace(pair.target, x=replace(x, values=x.values + in_test_graph))
    (first, _), (second, _) = fit(task, pair), fit(task, replace(pair, target=changed))
    torch.testing.assert_close(weights(first), weights(second), rtol=0, atol=0)
    assert read_csv(first / "predictions.csv") != read_csv(second / "predictions.csv")


def test_the_upper_bound_is_scored_on_labels_that_it_did_not_train_on(fit):
    pair = load(TINY)
    split = pair.within_target()
    assert torch.equal(split.source.y == UNLABELLED, split.target.y != UNLABELLED)
    assert torch.equal(torch.maximum(split.source.y, split.target.y), pair.target.y)
    _, result = fit(f"method=target_only {TINY}")
    assert result["scored_items"] == (split.target.y != UNLABELLED).sum() == pytest.approx(45 / 5, abs=1)
    assert "Upper bound" in result["notes"][0]
