"""One run, from a config to a finished folder."""

import hashlib
import json
import platform
import resource
import sys
import time
from pathlib import Path
from typing import Any

import lightning
import torch
import torch_geometric
from filelock import FileLock
from omegaconf import DictConfig

from gdalab import __version__
from gdalab.config.settings import Settings, build, resolve
from gdalab.data.module import PairedData
from gdalab.data.pair import DomainPair
from gdalab.evaluation import run_folder
from gdalab.evaluation.evaluator import Evaluator
from gdalab.evaluation.scoring import Scorer
from gdalab.evaluation.selection import NEED_HELD_OUT
from gdalab.methods import Method
from gdalab.tracking import tracker
from gdalab.training import EpochBar, pick_accelerator, train

# These say where a result goes, not what it is.
NOT_HASHED = ("output_dir", "progress", "logger")
SOURCE_VAL_WHEN_NEEDED = 0.2


def run(config: DictConfig, pair: DomainPair | None = None) -> tuple[Path, dict[str, Any]]:
    """Train unless the run is finished; return its folder and result. `pair` replaces `config.data`."""
    settings = resolve(config)
    settings["accelerator"] = pick_accelerator(settings["accelerator"])
    if settings["data"]["source_val"] is None:
        needed = any(rule in NEED_HELD_OUT for rule in (settings["selection"], *settings["extra_rules"]))
        settings["data"]["source_val"] = SOURCE_VAL_WHEN_NEEDED if needed else 0.0

    pair = pair or build(settings, "data")
    torch.manual_seed(settings["seed"])
    backbone = build(settings, "backbone", pair.source.num_features)
    method = build(settings, "method", backbone, len(pair.classes))
    if method.trains_on_target_labels:
        pair = pair.within_target()
    data = build(settings, "loader", pair, source_val=settings["data"]["source_val"], seed=settings["seed"])
    evaluator = Evaluator(data, Scorer(pair), settings["selection"], settings["extra_rules"])

    folder = Path(settings["output_dir"]).expanduser() / _folder_name(settings, pair)
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / ".lock"):
        if (folder / run_folder.RESULT).exists():
            print(f"Already finished: {folder}", file=sys.stderr)
        else:
            _train_and_write(settings, pair, data, method, evaluator, folder)
    return folder, run_folder.read_result(folder)


def _folder_name(settings: Settings, pair: DomainPair) -> str:
    decisive = {key: value for key, value in settings.items() if key not in NOT_HASHED}
    digest = hashlib.sha256(json.dumps([decisive, pair.checksums, __version__], sort_keys=True).encode())
    parts = [
        settings["method"]["name"],
        settings["data"]["family"],
        settings["pair"],
        f"seed{settings['seed']}",
    ]
    return "-".join([*filter(None, parts), digest.hexdigest()[:12]])


def _train_and_write(
    settings: Settings, pair: DomainPair, data: PairedData, method: Method, evaluator: Evaluator, folder: Path
) -> None:
    run_folder.write_config(folder, settings)
    with tracker(settings, folder) as logger:
        start = time.perf_counter()
        train(
            method,
            data,
            [evaluator, *([EpochBar()] if settings["progress"] else [])],
            settings["accelerator"],
            logger,
        )
        seconds = time.perf_counter() - start

        scores = evaluator.results()
        run_folder.write_metrics(folder, evaluator.history)
        run_folder.write_checkpoint(folder, evaluator.weights, scores["selected"]["epoch"])
        run_folder.write_predictions(
            folder / run_folder.PREDICTIONS, pair.target_ids, pair.classes, evaluator.probabilities
        )
        if logger:
            logger.log_metrics(
                {
                    f"{name}/{key}": value
                    for name in ("selected", "last", "oracle")
                    for key, value in scores[name].items()
                }
            )
        result = {
            "format": run_folder.FORMAT,
            "method": settings["method"]["name"],
            "data": settings["data"]["family"],
            "pair": settings["pair"],
            "backbone": settings["backbone"]["name"],
            **{key: settings[key] for key in ("seed", "tuning", "selection")},
            "epochs": method.epochs,
            "fit_seconds": round(seconds, 3),
            "peak_memory_mb": peak_memory_mb(),
            **scores,
            "scored_items": evaluator.scorer.count,
            "parameters": sum(parameter.numel() for parameter in method.parameters()),
            "notes": pair.notes,
            "settings": settings,
            "checksums": pair.checksums,
            "environment": _environment(),
        }
        run_folder.write_result(folder, result)


def peak_memory_mb() -> int:
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return round(peak / (2**20 if sys.platform == "darwin" else 2**10))


def _environment() -> dict[str, Any]:
    libraries = {module.__name__: str(module.__version__) for module in (torch, torch_geometric, lightning)}
    return {
        "gdalab": __version__,
        "python": platform.python_version(),
        **libraries,
        "machine": platform.machine(),
        "threads": torch.get_num_threads(),
    }
