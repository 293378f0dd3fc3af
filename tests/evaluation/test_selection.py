import math
from types import SimpleNamespace

import pytest
import torch

from gdalab.evaluation.selection import RULES, Snapshot
from tests.helpers import TINY, assert_same_run, read_csv

LABELS = torch.arange(40) % 2
ONE_HOT = torch.eye(2)[LABELS]


def snapshot(target, source=None, held_out=None):
    data = SimpleNamespace(source=source, target=target, held_out=held_out, adapted=torch.arange(40))
    return Snapshot(lambda outputs: outputs, data, epoch=1)


@pytest.mark.parametrize(
    ("logits", "expected"),
    [
        (200 * ONE_HOT, {"entropy": 0, "infomax": math.log(2), "bnm": 2 * 20**0.5 / 40, "class_ami": 1}),
        (0 * ONE_HOT, {"entropy": -math.log(2), "infomax": 0, "bnm": 20**0.5 / 40, "class_ami": 0}),
        (200 * ONE_HOT[:1].expand(40, 2), {"entropy": 0, "infomax": 0, "bnm": 40**0.5 / 40, "class_ami": 0}),
    ],
    ids=["confident", "uniform", "collapsed"],
)
def test_known_scores(logits, expected):
    view = snapshot((logits, ONE_HOT))
    assert {rule: RULES[rule](view) for rule in expected} == pytest.approx(expected, abs=1e-6)


def test_importance_weights_favour_source_items_that_resemble_the_target():
    right_on_class_0 = ONE_HOT[:1].expand(40, 2)
    view = snapshot((right_on_class_0, 5 * right_on_class_0), (right_on_class_0, 5 * ONE_HOT), LABELS)
    assert RULES["source_val"](view) == 0.5
    assert RULES["importance_weighted"](view) > 0.95


@pytest.mark.parametrize("rule", [rule for rule in RULES if rule != "last"])
def test_the_selected_epoch_has_the_best_score(fit, rule):
    folder, result = fit(f"{TINY} method.epochs=8 selection={rule}")
    scores = [float(row[f"selection/{rule}"]) for row in read_csv(folder / "metrics.csv")]
    assert result["selected"]["epoch"] == 1 + scores.index(max(scores))
    assert result["settings"]["data"]["source_val"] == (0.2 if rule in ("source_val", "importance_weighted") else 0)


def test_scoring_more_rules_does_not_change_training(fit):
    task = f"{TINY} data.source_val=0.2"
    assert_same_run(fit(task)[0], fit(f"{task} extra_rules=[class_ami,importance_weighted]")[0])
