"""A Lightning Trainer set up for many short epochs."""

import logging
import warnings
from typing import Any

import torch
from lightning import Callback, LightningModule, Trainer
from lightning.pytorch.loggers import Logger
from tqdm import tqdm

from gdalab.data.module import PairedData
from gdalab.errors import GdalabError
from gdalab.methods import Method


class EpochBar(Callback):
    """One progress bar over all epochs."""

    def on_train_start(self, trainer: Trainer, method: LightningModule) -> None:
        self.bar = tqdm(
            initial=trainer.current_epoch,
            total=trainer.max_epochs,
            unit="epoch",
            mininterval=0.25,
            leave=False,
        )

    def on_train_epoch_end(self, trainer: Trainer, method: LightningModule) -> None:
        self.bar.update()

    def on_train_end(self, trainer: Trainer, method: LightningModule) -> None:
        self.bar.close()

    def on_exception(self, *_: Any) -> None:
        if hasattr(self, "bar"):
            self.bar.close()


def pick_accelerator(choice: str) -> str:
    has_gpu = torch.cuda.is_available()
    if choice == "gpu" and not has_gpu:
        raise GdalabError("accelerator=gpu, but PyTorch finds no CUDA GPU; choose from auto, cpu")
    return "gpu" if has_gpu and choice != "cpu" else "cpu"


def train(
    method: Method,
    data: PairedData,
    callbacks: list[Callback],
    accelerator: str,
    logger: Logger | None = None,
) -> None:
    for name in ("lightning.pytorch", "lightning.fabric"):
        logging.getLogger(name).setLevel(logging.WARNING)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module=r"lightning\.")
        trainer = Trainer(
            accelerator=accelerator,
            devices=1,
            max_epochs=method.epochs,
            callbacks=callbacks,
            logger=logger or False,
            enable_checkpointing=False,
            enable_model_summary=False,
            enable_progress_bar=False,
        )
        trainer.fit(method, datamodule=data)
