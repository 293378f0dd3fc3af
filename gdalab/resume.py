"""Saving a run's state now and then, so that the same command can carry on after an interruption."""

import time
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import numpy as np
import torch
from lightning import Callback, LightningModule, Trainer

from gdalab.atomic import atomic
from gdalab.evaluation.formats import FORMAT


class Resumable(Callback):
    """Saves to `path` at the end of an epoch once `every` seconds have passed. List it after the evaluator.

    It also keeps the random state, and the training time over all attempts.
    """

    def __init__(self, path: Path, every: float) -> None:
        self.path, self.every = path, every
        self._started = self._saved = time.perf_counter()
        self._random: dict[str, Any] | None = None

    @property
    def seconds(self) -> float:
        return time.perf_counter() - self._started

    def on_train_start(self, trainer: Trainer, method: LightningModule) -> None:
        if self._random:
            torch.set_rng_state(self._random["cpu"])
            if method.on_gpu:
                torch.cuda.set_rng_state(self._random["gpu"], method.device)

    def on_train_epoch_start(self, trainer: Trainer, method: Any) -> None:
        if trainer.world_size > 1:  # Each process has a random state of its own, which then needs no saving.
            key = [method.data.seed, trainer.current_epoch, trainer.global_rank]
            torch.manual_seed(np.random.SeedSequence(key).generate_state(1).item())

    def on_train_epoch_end(self, trainer: Trainer, method: LightningModule) -> None:
        if trainer.strategy.broadcast(time.perf_counter() - self._saved >= self.every):
            gpu = torch.cuda.get_rng_state(method.device) if method.on_gpu else None
            self._random = {"cpu": torch.get_rng_state(), "gpu": gpu}
            # Every process takes part, and the first one writes.
            with atomic(self.path) if trainer.is_global_zero else nullcontext(self.path) as scratch:
                trainer.save_checkpoint(scratch, weights_only=False)
            self._saved = time.perf_counter()

    def state_dict(self) -> dict[str, Any]:
        return {"format": FORMAT, "seconds": self.seconds, "random": self._random}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self._started -= state["seconds"]
        self._random = state["random"]
