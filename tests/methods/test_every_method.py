"""What must hold for each method. A new YAML in conf/method is covered without a new line."""

from dataclasses import replace
from functools import cache
from unittest.mock import Mock

import pytest
import torch

from gdalab.config.compose import compose
from gdalab.config.settings import build_method, resolve
from gdalab.data.graph import UNLABELLED
from gdalab.data.module import PairedData
from gdalab.errors import GdalabError
from gdalab.finished import Run
from gdalab.methods.base import Method
from gdalab.resume import Resumable
from tests.helpers import TINY, TINY_SET, assert_same_run, load, options, read_csv, task_name, tasks, weights


@pytest.mark.parametrize("task", tasks(), ids=task_name)
def test_the_protocol(fit, task, tmp_path, monkeypatch, capsys):
    """One test, so that all its checks share one reference run."""
    pair = load(task)
    folder, result = fit(task, pair)

    def assert_same(other_folder, other):
        assert_same_run(folder, other_folder)
        assert other["selected"]["epoch"] == result["selected"]["epoch"]

    Run(folder).predict().save(tmp_path / "again.csv")
    assert (tmp_path / "again.csv").read_bytes() == (folder / "predictions.csv").read_bytes()

    reseeded = fit(f"{task} seed=1", pair)[0]
    assert (reseeded / "metrics.csv").read_bytes() != (folder / "metrics.csv").read_bytes()

    if "target_only" not in task:
        shuffled = pair.target.y[torch.randperm(pair.target.num_items)]
        assert_same(*fit(task, replace(pair, target=replace(pair.target, y=shuffled))))

    # Interrupted in the warm-up, at its end, and after one more epoch.
    save = Resumable.on_train_epoch_end

    def save_and_stop(self, trainer, method):
        save(self, trainer, method)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(Resumable, "on_train_epoch_end", save_and_stop)
        for _ in range(result["warmup_epochs"] + 1):
            with pytest.raises(KeyboardInterrupt):
                fit(f"{task} output_dir={tmp_path} checkpoint_seconds=0", pair)
    resumed, again = fit(f"{task} output_dir={tmp_path}", pair)
    assert "Resuming" in capsys.readouterr().err
    assert_same(resumed, again)
    assert (folder / "metrics.csv").read_bytes() == (resumed / "metrics.csv").read_bytes()
    assert again["rules"] == result["rules"]
    assert not (resumed / "resume.ckpt").exists()


@pytest.mark.parametrize("task", tasks(), ids=task_name)
def test_each_backbone_trains_or_is_refused_with_a_reason(task):
    data, settings, accepted = PairedData(load(task)), resolve(compose(task.split())), 0
    for backbone in backbones(data.source.level):
        try:
            method = build_method(settings | {"backbone": backbone}, data.num_features, data.num_classes)
        except GdalabError as error:
            assert str(error).startswith(f"{settings['method']['name']} needs")
            continue
        accepted += 1
        if type(method).loss is not Method.loss:
            method.configure_optimizers()
            method.loss(*next(data.batches(0))).backward()
            gradients = torch.cat(
                [part.grad.flatten() for part in method.backbone.parameters() if part.grad is not None]
            )
            assert gradients.isfinite().all() and gradients.any()
    assert accepted


@cache
def backbones(level):
    words = f"method=source_only {TINY if level == 'node' else TINY_SET}".split()
    found = [resolve(compose([*words, f"backbone={name}"]))["backbone"] for name in options("backbone")]
    return [backbone | {"batch_norm": True} if "batch_norm" in backbone else backbone for backbone in found]


@pytest.mark.parametrize("backbone", sorted(set(options("backbone")) - {"views"}))
@pytest.mark.parametrize("task", [f"method=adalign {TINY}", f"method=slogan {TINY_SET}"], ids=task_name)
def test_learns_with_every_backbone(fit, task, backbone):
    folder, result = fit(f"{task} backbone={backbone} method.warmup_epochs=10 method.lr=0.01 backbone.dropout=0")
    losses = [float(row["loss/source"]) for row in read_csv(folder / "metrics.csv")]
    assert losses[-1] < losses[0]
    assert result["backbone"] == backbone


@pytest.mark.parametrize(("words", "level"), [(f"method=tdss {TINY_SET}", "node"), (f"method=mtdf {TINY}", "graph")])
def test_the_wrong_level_is_refused_with_a_reason(fit, words, level):
    with pytest.raises(GdalabError, match=f"is for {level}-level data: it "):
        fit(words)


def test_without_target_labels_only_the_scores_are_missing(fit):
    pair = load(TINY)
    (folder, _), (other, result) = fit(TINY, pair), fit(TINY, replace(pair, target=replace(pair.target, y=None)))
    assert_same_run(folder, other)
    assert result["selected"]["accuracy"] is None
    assert set(result["oracle"].values()) == {None}


def test_a_run_interrupted_after_its_last_epoch_still_finishes(fit, tmp_path, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Resumable, "on_train_end", Mock(side_effect=KeyboardInterrupt))
        fit(f"{TINY} output_dir={tmp_path} checkpoint_seconds=0")
    assert_same_run(fit(TINY)[0], fit(f"{TINY} output_dir={tmp_path}")[0])


@pytest.mark.parametrize("method", ["slogan method.warmup_epochs=1", "mtdf method.warmup_epochs=1", "auto"])
def test_test_graphs_reach_neither_training_nor_selection(fit, method):
    task = f"method={method} {TINY_SET} selection=infomax"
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
