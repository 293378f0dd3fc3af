"""One run, from a config to a finished folder."""

import sys
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import torch
from filelock import FileLock
from omegaconf import DictConfig

from gdalab.capacity import check_capacity
from gdalab.config.settings import Settings, build, build_method, resolve, target_of
from gdalab.data.module import PairedData
from gdalab.data.pair import DomainPair
from gdalab.evaluation import run_folder
from gdalab.evaluation.evaluator import Evaluator
from gdalab.evaluation.formats import FAILURE, FORMAT, PREDICTIONS, RESULT, RESUME, read_json, write_json
from gdalab.evaluation.scoring import Scorer
from gdalab.evaluation.selection import NEED_HELD_OUT
from gdalab.methods import Method
from gdalab.processes import cluster, spawn
from gdalab.provenance import code_version, environment, peak_memory_mb, run_names
from gdalab.resume import Resumable
from gdalab.training import EpochBar, pick_accelerator, train

Loader = Callable[[Settings], DomainPair]

SOURCE_VAL_WHEN_NEEDED = 0.2
# What `tuning` says in the result of a search's trial.
SEARCH_MARKS = {"label_free": "search", "target_labels": "search_on_target_labels"}


def run(config: DictConfig, load: Loader | None = None) -> tuple[Path, dict[str, Any]]:
    """Train, resume or skip, as the run's folder requires; return it and the result. `load` supplies the data."""
    experiment = Experiment.prepare(config, load)
    folder, settings = experiment.folder, experiment.settings
    launcher = cluster(settings["devices"], settings["nodes"])
    if launcher and launcher.global_rank():
        if not (folder / RESULT).exists():
            experiment.assist()
        return folder, read_json(folder / RESULT)
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / ".lock"):
        if (folder / RESULT).exists():
            print(f"Already finished: {folder}", file=sys.stderr)
            return folder, read_json(folder / RESULT)
        (folder / FAILURE).unlink(missing_ok=True)
        try:
            if launcher or settings["devices"] == 1:
                return folder, experiment.finish()
            gpu = settings["accelerator"] == "gpu"
            spawn(_take_part, (settings, experiment.pair, folder), settings["devices"], gpu)
            return folder, read_json(folder / RESULT)
        except Exception as error:
            with suppress(OSError):  # A full disk may be the failure.
                write_json(folder / FAILURE, experiment.identity() | {"error": f"{type(error).__name__}: {error}"})
            raise


def _take_part(rank: int, settings: Settings, pair: DomainPair, folder: Path) -> None:
    experiment = replace(Experiment.build(settings, pair), folder=folder)
    if rank:
        experiment.assist()
    else:
        experiment.finish()


@dataclass
class Experiment:
    settings: Settings
    pair: DomainPair
    data: PairedData
    method: Method
    evaluator: Evaluator
    code: str
    folder: Path
    group: str

    @classmethod
    def prepare(cls, config: DictConfig, load: Loader | None) -> "Experiment":
        """Build every part, so that any fault shows before a file is written."""
        settings = resolve(config)
        accelerator = pick_accelerator(settings["accelerator"], settings["devices"])
        pair = load(settings) if load else build(settings, "data")
        if pair.source.level != config.data.level:  # The defaults follow the level.
            config.data.level = pair.source.level
            settings = resolve(config)
        settings["accelerator"] = accelerator
        if settings["data"]["source_val"] is None:
            rules = (settings["selection"], *settings["extra_rules"])
            needed = settings["objective"] == "label_free" or any(rule in NEED_HELD_OUT for rule in rules)
            settings["data"]["source_val"] = SOURCE_VAL_WHEN_NEEDED if needed else 0.0
        if target_of(settings, "method").trains_on_target_labels:
            pair = pair.within_target()
        return cls.build(settings, pair)

    @classmethod
    def build(cls, settings: Settings, pair: DomainPair) -> "Experiment":
        torch.manual_seed(settings["seed"])
        method = build_method(settings, pair.source.num_features, len(pair.classes))
        # Methods with different parts then share their warm-up, seed for seed.
        torch.manual_seed(settings["seed"] + 2**31)
        data = build(settings, "loader", pair, source_val=settings["data"]["source_val"], seed=settings["seed"])
        extra_rules = [*settings["extra_rules"], *(["source_val"] if settings["objective"] == "label_free" else [])]
        evaluator = Evaluator(data, Scorer(pair), settings["selection"], extra_rules)
        code = code_version(type(method), type(method.backbone))
        name, group = run_names(settings, pair.checksums, code)
        folder = Path(settings["output_dir"]).expanduser() / name
        if not (folder / RESULT).exists():
            check_capacity(settings, method, data)
        return cls(settings, pair, data, method, evaluator, code, folder, group)

    def finish(self) -> dict[str, Any]:
        """Train from the last checkpoint, if any, write the run's files, and return the result."""
        settings, folder, evaluator, pair = self.settings, self.folder, self.evaluator, self.pair
        run_folder.write_config(folder, settings)
        with self._logger() as logger:
            resumable = Resumable(folder / RESUME, settings["checkpoint_seconds"])
            callbacks = [evaluator, resumable, *([EpochBar()] if settings["progress"] else [])]
            train(self.method, self.data, callbacks, settings, logger, resumable.path)
            result = self._result(resumable.seconds)
            run_folder.write_metrics(folder, evaluator.history)
            run_folder.write_checkpoint(folder, evaluator.weights, result["selected"]["epoch"])
            run_folder.write_preprocessing(folder, pair)
            run_folder.write_predictions(folder / PREDICTIONS, pair.target_ids, pair.classes, evaluator.probabilities)
            result["peak_memory_mb"] = peak_memory_mb()
            write_json(folder / RESULT, result)  # Last, as it marks the run as finished.
            resumable.path.unlink(missing_ok=True)
            if logger:
                self.method.load_state_dict(evaluator.weights)
                logger.log_result(result, self.method.cpu().eval(), pair, settings["logger"]["figures"])
        if settings["devices"] * settings["nodes"] > 1:
            torch.distributed.barrier()
        return result

    def assist(self) -> None:
        """The part of every process but the first: train, write nothing, and wait until the result is there."""
        resumable = Resumable(self.folder / RESUME, self.settings["checkpoint_seconds"])
        train(self.method, self.data, [resumable], self.settings, None, resumable.path)
        torch.distributed.barrier()

    def identity(self) -> dict[str, Any]:
        settings = self.settings
        return {
            "format": FORMAT,
            "method": settings["method"]["name"],
            "data": settings["data"]["family"],
            "pair": settings["pair"],
            "backbone": settings["backbone"]["name"],
            "seed": settings["seed"],
            "tuning": SEARCH_MARKS.get(settings["objective"], settings["tuning"]),
            "selection": settings["selection"],
            "code": self.code,
            "settings": settings,
            "checksums": self.pair.checksums,
        }

    def _logger(self) -> AbstractContextManager[Any]:
        if self.settings["logger"]["name"] != "wandb":
            return nullcontext()
        from gdalab.reporting.tracking import wandb_run

        return wandb_run(self.settings, self.folder, self.group)

    def _result(self, seconds: float) -> dict[str, Any]:
        return self.identity() | {
            "epochs": self.method.epochs,
            "warmup_epochs": self.method.warmup_epochs,
            "fit_seconds": round(seconds, 3),
            **self.evaluator.results(),
            "objective": self.evaluator.objective(self.settings["objective"]),
            "parameters": sum(parameter.numel() for parameter in self.method.parameters()),
            "notes": [*self.pair.notes, *self.method.explain(self.pair.classes)],
            "environment": environment(),
        }
