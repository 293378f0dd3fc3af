"""What a report needs of each run, from run folders or from one compact file."""

import json
import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from gdalab.atomic import atomic
from gdalab.errors import GdalabError
from gdalab.evaluation.formats import FAILURE, FORMAT, NOT_DECISIVE, RESULT, read_json

SCORES = ("selected", "last", "oracle", "warmup")


@dataclass
class Record:
    """settings: flat, and without the pair and the seed. scores: percentages, as in `selected/accuracy`."""

    settings: dict[str, Any]
    pair: str
    seed: int
    failed: bool = False
    scores: dict[str, float] = field(default_factory=dict)
    seconds: float | None = None
    memory_mb: int | None = None
    parameters: int | None = None
    folder: Path | None = None

    @classmethod
    def of(cls, result: dict[str, Any], folder: Path | None = None) -> "Record":
        settings = flatten({key: value for key, value in result["settings"].items() if key not in NOT_DECISIVE})
        settings["code"] = result["code"]
        settings["tuning"] = result["tuning"]
        if result["data"] in ("files", "tu"):  # Elsewhere the pair and the settings fix the inputs.
            settings["data.inputs"] = "".join(checksum[:4] for checksum in result["checksums"].values())
        for key in ("pair", "data.pair", "seed"):
            settings.pop(key, None)
        record = cls(settings, result["pair"] or "all", result["seed"], "error" in result, folder=folder)
        if record.failed:
            return record
        shares = {f"{name}/{key}": result.get(name, {}).get(key) for name in SCORES for key in ("accuracy", "macro_f1")}
        shares |= {f"rule/{rule}": score["accuracy"] for rule, score in result["rules"].items()}
        shares |= {f"subset/{name}": part["accuracy"] for name, part in result["selected"].get("subsets", {}).items()}
        shares["ceiling"] = result["ceiling"] if result["ceiling"] != 1 else None
        record.scores = {name: round(100 * share, 2) for name, share in shares.items() if share is not None}
        record.seconds, record.memory_mb = result["fit_seconds"], result["peak_memory_mb"]
        record.parameters = result["parameters"]
        return record


def flatten(settings: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in settings.items():
        flat |= flatten(value, f"{prefix}{key}.") if isinstance(value, dict) else {f"{prefix}{key}": value}
    return flat


def read_records(path: Path) -> list[Record]:
    """Every finished or failed run at or below a folder, or the runs of a compact file."""
    if path.is_file():
        content = read_json(path)
        if "runs" not in content:
            raise GdalabError(f"{path} is no compact results file; for one run, give its folder")
        return [Record(**run | {"settings": content["settings"][run["settings"]]}) for run in content["runs"]]
    records = []
    for folder, below, names in os.walk(path):
        below.sort()
        if name := next((name for name in (RESULT, FAILURE) if name in names), None):
            records.append(Record.of(read_json(Path(folder, name)), Path(folder)))
            below.clear()
    if not records:
        raise GdalabError(f"{path} holds no finished run")
    return records


def write_compact(path: Path, records: list[Record]) -> None:
    """One line for each distinct setting, then one for each run."""
    index: dict[str, int] = {}
    lines = []
    for record in records:
        run = {key: value for key, value in vars(record).items() if key != "folder"}
        run["settings"] = index.setdefault(json.dumps(record.settings, sort_keys=True), len(index))
        lines.append(json.dumps(run, separators=(",", ":")))
    settings, runs = (",\n".join(part) for part in (index, lines))
    with atomic(path) as scratch:
        scratch.write_text(f'{{"format": {FORMAT}, "settings": [\n{settings}\n], "runs": [\n{runs}\n]}}\n')
