"""The names and the format version of a run's files. Imports no torch, so that reports start quickly."""

import json
from pathlib import Path
from typing import Any

from gdalab.atomic import atomic
from gdalab.errors import GdalabError

FORMAT = 1
CONFIG, METRICS, CHECKPOINT = "config.yaml", "metrics.csv", "selected.ckpt"
PREDICTIONS, RESULT, FAILURE = "predictions.csv", "result.json", "failure.json"
PREPROCESSING, RESUME = "preprocessing.json", "resume.ckpt"

# Settings that say where a result goes, not what it is.
NOT_DECISIVE = ("output_dir", "progress", "logger", "checkpoint_seconds", "dry_run")


def read_json(path: Path) -> dict[str, Any]:
    try:
        return known_format(path, json.loads(path.read_bytes()))
    except (json.JSONDecodeError, UnicodeError) as error:
        raise GdalabError(f"{path} is damaged: {error}") from error


def known_format(path: Path, content: Any) -> dict[str, Any]:
    version = content.get("format") if isinstance(content, dict) else None
    if version != FORMAT:
        raise GdalabError(f"{path} has format {version}, but this gdalab reads format {FORMAT}")
    return content


def write_json(path: Path, content: dict[str, Any]) -> None:
    with atomic(path) as scratch:
        scratch.write_text(json.dumps(content, indent=1, allow_nan=False) + "\n")
