"""Logging a run to Weights & Biases."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from lightning.pytorch.loggers import Logger, WandbLogger

from gdalab.evaluation.scoring import METRICS


@contextmanager
def tracker(settings: dict[str, Any], folder: Path) -> Iterator[Logger | None]:
    """A W&B run of its own for this job under `logger=wandb`, finished even on failure; else None."""
    options = dict(settings["logger"])
    if options.pop("name") != "wandb":
        yield None
        return

    import wandb
    from requests.utils import get_netrc_auth

    mode: Any = os.environ.get("WANDB_MODE")
    if not (mode or os.environ.get("WANDB_API_KEY") or get_netrc_auth(wandb.Settings().base_url)):
        mode = "offline"  # W&B would prompt for a key.
        print(
            f"No W&B login, so recording offline. To upload: wandb sync {folder}/wandb/offline-*",
            file=sys.stderr,
        )
    with wandb.init(name=folder.name, dir=folder, config=settings, mode=mode, **options) as run:
        yield WandbLogger(experiment=run)


def log_result(logger: Logger | None, result: dict[str, Any]) -> None:
    if logger:
        scores = {
            f"{name}/{key}": result[name][key]
            for name in ("selected", "last", "oracle")
            for key in ("epoch", *METRICS)
        }
        logger.log_metrics({key: value for key, value in scores.items() if value is not None})
