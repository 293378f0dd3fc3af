"""What must hold for each method. A new YAML in conf/method is covered without a new line."""

from dataclasses import replace

import pytest
import torch

from gdalab.config.compose import compose
from gdalab.config.settings import build, resolve
from gdalab.data.graph import UNLABELLED
from tests.helpers import TINY, assert_same_run, options, read_csv, weights

TASKS = [f"method={method} {TINY}" for method in options("method")]
LABEL_FREE = [task for task in TASKS if "target_only" not in task]


def name(task):
    return " ".join(task.split()[:2])


def load(task):
    return build(resolve(compose(task.split())), "data")


@pytest.mark.parametrize("backbone", options("backbone"))
@pytest.mark.parametrize("task", TASKS, ids=name)
def test_learns_with_every_backbone(fit, task, backbone):
    folder, result = fit(f"{task} backbone={backbone} method.epochs=12 backbone.dropout=0")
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
    assert not torch.equal(weights(first)["head.weight"], weights(other)["head.weight"])


def test_the_upper_bound_is_scored_on_labels_that_it_did_not_train_on(fit):
    pair = load(TINY)
    split = pair.within_target()
    assert torch.equal(split.source.y == UNLABELLED, split.target.y != UNLABELLED)
    assert torch.equal(torch.maximum(split.source.y, split.target.y), pair.target.y)
    _, result = fit(f"method=target_only {TINY}")
    assert result["scored_items"] == (split.target.y != UNLABELLED).sum() == pytest.approx(45 / 5, abs=1)
    assert "Upper bound" in result["notes"][0]
