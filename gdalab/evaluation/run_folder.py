"""The files of one run. docs/protocol.md describes their formats."""

import csv
import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import torch
import yaml
from torch import Tensor

from gdalab.atomic import atomic

FORMAT = 1
CONFIG, METRICS, CHECKPOINT = "config.yaml", "metrics.csv", "selected.ckpt"
PREDICTIONS, RESULT = "predictions.csv", "result.json"


def write_config(folder: Path, settings: dict[str, Any]) -> None:
    with atomic(folder / CONFIG) as path:
        path.write_text(yaml.safe_dump(settings, sort_keys=False), encoding="utf-8")


def write_metrics(folder: Path, history: list[dict[str, float]]) -> None:
    names = list(dict.fromkeys(name for row in history for name in row))
    _write_csv(folder / METRICS, names, ([row.get(name) for name in names] for row in history))


def write_checkpoint(folder: Path, weights: dict[str, Tensor], epoch: int) -> None:
    with atomic(folder / CHECKPOINT) as path:
        torch.save({"format": FORMAT, "epoch": epoch, "state_dict": weights}, path)


def write_predictions(
    path: Path, ids: Sequence[object], classes: Sequence[str], probabilities: Tensor
) -> None:
    """One row an item: its id, its likeliest class, and its [C] probabilities."""
    labels = [classes[index] for index in probabilities.argmax(1).tolist()]
    columns = probabilities.double().round(decimals=6).T.tolist()
    header = ["id", "label", *(f"p_{name}" for name in classes)]
    _write_csv(path, header, zip(ids, labels, *columns, strict=True))


def write_result(folder: Path, result: dict[str, Any]) -> None:
    """Call last: this file marks the run as finished."""
    with atomic(folder / RESULT) as path:
        path.write_text(json.dumps(result, indent=1, allow_nan=False) + "\n")


def read_result(folder: Path) -> dict[str, Any]:
    return json.loads((folder / RESULT).read_bytes())


def _write_csv(path: Path, header: list[str], rows: Iterable[Iterable[object]]) -> None:
    with atomic(path) as scratch, scratch.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(header)
        writer.writerows(rows)
