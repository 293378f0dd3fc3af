"""One run, from a config to a finished folder."""

import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from filelock import FileLock
from omegaconf import DictConfig

from gdalab.config.settings import Settings, build, build_method, resolve, target_of
from gdalab.data.module import PairedData
from gdalab.data.pair import DomainPair
from gdalab.evaluation import run_folder
from gdalab.evaluation.evaluator import Evaluator
from gdalab.evaluation.scoring import Scorer
from gdalab.evaluation.selection import NEED_HELD_OUT
from gdalab.methods import Method
from gdalab.provenance import environment, folder_name, peak_memory_mb
from gdalab.resume import Resumable
from gdalab.tracking import log_result, tracker
from gdalab.training import EpochBar, pick_accelerator, train

SOURCE_VAL_WHEN_NEEDED = 0.2


def run(config: DictConfig, pair: DomainPair | None = None) -> tuple[Path, dict[str, Any]]:
    """Train, resume or skip, as the run's folder requires; return it and the result. `pair` replaces the data."""
    experiment = Experiment.prepare(config, pair)
    folder = experiment.folder
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / ".lock"):
        if (folder / run_folder.RESULT).exists():
            print(f"Already finished: {folder}", file=sys.stderr)
        else:
            experiment.finish()
    return folder, run_folder.read_result(folder)


@dataclass
class Experiment:
    settings: Settings
    pair: DomainPair
    data: PairedData
    method: Method
    evaluator: Evaluator
    folder: Path

    @classmethod
    def prepare(cls, config: DictConfig, pair: DomainPair | None) -> "Experiment":
        """Build every part, so that any fault shows before a file is written."""
        settings = resolve(config)
        accelerator = pick_accelerator(settings["accelerator"])
        pair = pair or build(settings, "data")
        if pair.source.level != config.data.level:  # The defaults follow the level.
            config.data.level = pair.source.level
            settings = resolve(config)
        settings["accelerator"] = accelerator
        if settings["data"]["source_val"] is None:
            needed = any(rule in NEED_HELD_OUT for rule in (settings["selection"], *settings["extra_rules"]))
            settings["data"]["source_val"] = SOURCE_VAL_WHEN_NEEDED if needed else 0.0
        if target_of(settings, "method").trains_on_target_labels:
            pair = pair.within_target()

        torch.manual_seed(settings["seed"])
        method = build_method(settings, pair.source.num_features, len(pair.classes))
        data = build(
            settings, "loader", pair, source_val=settings["data"]["source_val"], seed=settings["seed"]
        )
        evaluator = Evaluator(data, Scorer(pair), settings["selection"], settings["extra_rules"])
        name = folder_name(settings, pair.checksums, [type(method), type(method.backbone)])
        return cls(settings, pair, data, method, evaluator, Path(settings["output_dir"]).expanduser() / name)

    def finish(self) -> None:
        """Train from the last checkpoint, if any, and write the run's files."""
        settings, folder, evaluator = self.settings, self.folder, self.evaluator
        run_folder.write_config(folder, settings)
        with tracker(settings, folder) as logger:
            resumable = Resumable(folder / run_folder.RESUME, settings["checkpoint_seconds"])
            callbacks = [evaluator, resumable, *([EpochBar()] if settings["progress"] else [])]
            train(self.method, self.data, callbacks, settings["accelerator"], logger, resumable.path)
            result = self._result(resumable.seconds)
            run_folder.write_metrics(folder, evaluator.history)
            run_folder.write_checkpoint(folder, evaluator.weights, result["selected"]["epoch"])
            run_folder.write_preprocessing(folder, self.pair)
            run_folder.write_predictions(
                folder / run_folder.PREDICTIONS,
                self.pair.target_ids,
                self.pair.classes,
                evaluator.probabilities,
            )
            log_result(logger, result)
            run_folder.write_result(folder, result | {"peak_memory_mb": peak_memory_mb()})
        resumable.path.unlink(missing_ok=True)

    def _result(self, seconds: float) -> dict[str, Any]:
        settings = self.settings
        return {
            "format": run_folder.FORMAT,
            "method": settings["method"]["name"],
            "data": settings["data"]["family"],
            "pair": settings["pair"],
            "backbone": settings["backbone"]["name"],
            **{key: settings[key] for key in ("seed", "tuning", "selection")},
            "epochs": self.method.epochs,
            "warmup_epochs": self.method.warmup_epochs,
            "fit_seconds": round(seconds, 3),
            **self.evaluator.results(),
            "parameters": sum(parameter.numel() for parameter in self.method.parameters()),
            "notes": self.pair.notes,
            "settings": settings,
            "checksums": self.pair.checksums,
            "environment": environment(),
        }
