"""A Lightning Trainer set up for many short epochs."""

import logging
import signal
import sys
import warnings
from pathlib import Path
from typing import Any

import torch
from lightning import Callback, LightningModule, Trainer
from lightning.pytorch.loggers import Logger
from lightning.pytorch.plugins.environments import LightningEnvironment
from lightning.pytorch.utilities.exceptions import SIGTERMException
from tqdm import tqdm

from gdalab.data.module import PairedData
from gdalab.errors import GdalabError
from gdalab.methods import Method


class EpochBar(Callback):
    """One progress bar over all epochs."""

    def on_train_start(self, trainer: Trainer, method: LightningModule) -> None:
        self.bar = tqdm(
            initial=trainer.current_epoch, total=trainer.max_epochs, unit="epoch", mininterval=0.25, leave=False
        )

    def on_train_epoch_end(self, trainer: Trainer, method: LightningModule) -> None:
        self.bar.update()

    def on_train_end(self, trainer: Trainer, method: LightningModule) -> None:
        self.bar.close()

    def on_exception(self, *_: Any) -> None:
        if hasattr(self, "bar"):
            self.bar.close()


def pick_accelerator(choice: str) -> str:
    if choice not in ("auto", "cpu", "gpu"):
        raise GdalabError(f"unknown accelerator {choice}; choose from auto, cpu, gpu")
    has_gpu = torch.cuda.is_available()
    if choice == "gpu" and not has_gpu:
        raise GdalabError("accelerator=gpu, but PyTorch finds no CUDA GPU; choose from auto, cpu")
    return "gpu" if has_gpu and choice != "cpu" else "cpu"


def train(
    method: Method,
    data: PairedData,
    callbacks: list[Callback],
    accelerator: str,
    logger: Logger | None,
    checkpoint: Path,
) -> None:
    """Fit, from `checkpoint` if it exists."""
    for name in ("lightning.pytorch", "lightning.fabric"):
        logging.getLogger(name).setLevel(logging.WARNING)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module=r"lightning\.")
        trainer = Trainer(
            accelerator=accelerator,
            devices=1,
            plugins=[LightningEnvironment()],  # One process, also inside a Slurm or MPI job.
            max_epochs=method.total_epochs,
            callbacks=callbacks,
            logger=logger or False,
            enable_checkpointing=False,
            enable_model_summary=False,
            enable_progress_bar=False,
        )
        if resuming := checkpoint.exists():
            print(f"Resuming from {checkpoint}", file=sys.stderr)
        on_interrupt = signal.getsignal(signal.SIGINT)
        try:
            trainer.fit(method, datamodule=data, ckpt_path=checkpoint if resuming else None, weights_only=True)
        except SIGTERMException:  # Left alone, it would end the process with status 0.
            sys.exit(128 + signal.SIGTERM)
        except SystemExit as stop:
            if not isinstance(stop.__context__, KeyboardInterrupt):
                raise
            signal.signal(signal.SIGINT, on_interrupt)  # Lightning turns Ctrl-C into an exit, and then ignores it.
            raise KeyboardInterrupt from None
