"""Logging a run to Weights & Biases. Nothing imports this unless `logger=wandb` is chosen."""

import io
import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import wandb
from lightning.pytorch.loggers import WandbLogger
from PIL import Image

from gdalab.data.pair import DomainPair
from gdalab.methods import Method
from gdalab.reporting.login import logged_in
from gdalab.reporting.records import SCORES, flatten
from gdalab.reporting.run_figures import RunFigures


class RunLogger(WandbLogger):
    """Plots against the epoch: with two optimisers, Lightning's step counts double."""

    def log_metrics(self, metrics: Mapping[str, float], step: int | None = None) -> None:
        self.experiment.log({**metrics, "epoch": step}, step=step)

    def log_result(self, result: dict[str, Any], method: Method, pair: DomainPair, figures: bool) -> None:
        scores = flatten({name: result[name] for name in SCORES if name in result})
        summary = {key.replace(".", "/"): value for key, value in scores.items() if value is not None}
        plots = RunFigures(method, pair).all() if figures else []
        images = {f"figures/{plot.title}": wandb.Image(Image.open(io.BytesIO(plot.image("png")))) for plot in plots}
        self.experiment.log({**summary, "fit_seconds": result["fit_seconds"], **images})


@contextmanager
def wandb_run(settings: dict[str, Any], folder: Path, group: str) -> Iterator[RunLogger]:
    """A W&B run of its own for this job, finished even on failure."""
    mode: Any = os.environ.get("WANDB_MODE")
    if mode in (None, "", "online") and not logged_in():
        mode = "offline"
        print(f"No W&B login: recording offline. To upload, run: wandb sync {folder}/wandb/offline-*", file=sys.stderr)
    place = {key: settings["logger"][key] for key in ("project", "entity")}
    with wandb.init(name=folder.name, group=group, dir=folder, config=flatten(settings), mode=mode, **place) as run:
        run.define_metric("*", step_metric="epoch")
        yield RunLogger(experiment=run)
