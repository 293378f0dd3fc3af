import json

import pytest
import torch
import yaml
from sklearn.metrics import accuracy_score, f1_score

from gdalab.config.settings import build
from gdalab.data.module import PairedData
from gdalab.errors import GdalabError
from tests.helpers import TINY, read_csv, weights


def test_the_files_agree_with_each_other(fit):
    folder, result = fit(f"{TINY} method.epochs=25 method.lr=0.3 selection=source_val")
    assert json.loads((folder / "result.json").read_text()) == result
    assert result["selected"]["epoch"] < result["last"]["epoch"] == 25

    accuracies = [float(row["target/accuracy"]) for row in read_csv(folder / "metrics.csv")]
    assert result["oracle"]["accuracy"] == max(accuracies)
    for name in ("selected", "last", "oracle"):
        assert result[name]["accuracy"] == accuracies[result[name]["epoch"] - 1]

    settings = yaml.safe_load((folder / "config.yaml").read_text())
    pair, rows = build(settings, "data"), read_csv(folder / "predictions.csv")
    assert [row["id"] for row in rows] == [str(node) for node in range(45)]
    truth, predicted = pair.target.y, [int(row["label"]) for row in rows]
    assert result["selected"]["accuracy"] == pytest.approx(accuracy_score(truth, predicted))
    for average in ("micro", "macro"):
        assert result["selected"][f"{average}_f1"] == pytest.approx(f1_score(truth, predicted, average=average))

    method = build(settings, "method", build(settings, "backbone", 6), 3).eval()
    method.load_state_dict(weights(folder))
    written = torch.tensor([[float(row[f"p_{label}"]) for label in range(3)] for row in rows])
    torch.testing.assert_close(method(PairedData(pair).target)[0].softmax(1), written, atol=1e-6, rtol=0)


def test_a_finished_run_is_kept_and_other_settings_get_another_folder(fit, tmp_path):
    task = f"{TINY} output_dir={tmp_path}"
    folder, _ = fit(task)
    written = (folder / "result.json").stat().st_mtime_ns
    assert fit(f"{task} progress=true")[0] == folder
    assert (folder / "result.json").stat().st_mtime_ns == written
    changes = ["seed=1", "method.lr=0.02", "backbone=mlp", "data.seed=1", "selection=last"]
    assert len({folder, *(fit(f"{task} {change}")[0] for change in changes)}) == 6


def test_divergence_stops_the_run_and_leaves_no_result(fit, tmp_path):
    with pytest.raises(GdalabError, match=r"(not finite|is nan).* epoch"):
        fit(f"{TINY} method.lr=1e30 output_dir={tmp_path}")
    assert not list(tmp_path.glob("*/result.json"))
    assert "not finite" in json.loads(next(tmp_path.glob("*/failure.json")).read_text())["error"]
