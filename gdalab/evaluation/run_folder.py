"""The files of one run. docs/protocol.md describes their formats."""

import csv
import pickle
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import torch
import yaml
from torch import Tensor

from gdalab.atomic import atomic
from gdalab.data.pair import DomainPair
from gdalab.data.preprocessing import Preprocessing
from gdalab.errors import GdalabError
from gdalab.evaluation.formats import (
    CHECKPOINT,
    CONFIG,
    FORMAT,
    METRICS,
    PREPROCESSING,
    RESULT,
    known_format,
    write_json,
)


def write_config(folder: Path, settings: dict[str, Any]) -> None:
    with atomic(folder / CONFIG) as path:
        path.write_text(yaml.safe_dump(settings, sort_keys=False), encoding="utf-8")


def write_metrics(folder: Path, history: list[dict[str, float]]) -> None:
    names = list(dict.fromkeys(name for row in history for name in row))
    _write_csv(folder / METRICS, names, ([row.get(name) for name in names] for row in history))


def write_checkpoint(folder: Path, weights: dict[str, Tensor], epoch: int) -> None:
    with atomic(folder / CHECKPOINT) as path:
        torch.save({"format": FORMAT, "epoch": epoch, "state_dict": weights}, path)


def write_predictions(path: Path, ids: Sequence[object], classes: Sequence[str], probabilities: Tensor) -> None:
    """One row an item: its id, its likeliest class, and its [C] probabilities."""
    labels = [classes[index] for index in probabilities.argmax(1).tolist()]
    columns = probabilities.double().round(decimals=6).T.tolist()
    header = ["id", "label", *(f"p_{name}" for name in classes)]
    _write_csv(path, header, zip(ids, labels, *columns, strict=True))


def write_preprocessing(folder: Path, pair: DomainPair) -> None:
    preprocessing = pair.preprocessing or Preprocessing(pair.source.num_features)
    write_json(
        folder / PREPROCESSING, {"format": FORMAT, "classes": pair.classes, "preprocessing": vars(preprocessing)}
    )


def find_run(folder: Path) -> Path:
    """`folder` if it is a finished run, else the one finished run in it."""
    found = [folder] if (folder / RESULT).exists() else sorted(path.parent for path in folder.glob(f"*/{RESULT}"))
    if not found:
        raise GdalabError(f"{folder} holds no finished run; an interrupted one resumes when its command is repeated")
    if len(found) > 1:
        raise GdalabError(f"{folder} holds {len(found)} runs: choose one, such as {found[0]}")
    return found[0]


def read_weights(folder: Path) -> dict[str, Tensor]:
    path = folder / CHECKPOINT
    try:
        return known_format(path, torch.load(path, "cpu", weights_only=True))["state_dict"]
    except (pickle.UnpicklingError, RuntimeError, EOFError) as error:
        raise GdalabError(f"{path} is damaged, or holds more than tensors") from error


def _write_csv(path: Path, header: list[str], rows: Iterable[Iterable[object]]) -> None:
    with atomic(path) as scratch, scratch.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(header)
        writer.writerows(rows)
