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
from lightning.pytorch.utilities.exceptions import SIGTERMException
from tqdm import tqdm

from gdalab.config.settings import Settings
from gdalab.data.module import PairedData
from gdalab.errors import GdalabError
from gdalab.methods import Method
from gdalab.processes import environment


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


def pick_accelerator(choice: str, devices: int = 1) -> str:
    if choice not in ("auto", "cpu", "gpu"):
        raise GdalabError(f"unknown accelerator {choice}; choose from auto, cpu, gpu")
    has_gpu = torch.cuda.is_available()
    if choice == "gpu" and not has_gpu:
        raise GdalabError("accelerator=gpu, but PyTorch finds no CUDA GPU; choose from auto, cpu")
    if has_gpu and choice != "cpu" and devices > torch.cuda.device_count():
        raise GdalabError(f"devices={devices}, but PyTorch finds {torch.cuda.device_count()} GPUs")
    return "gpu" if has_gpu and choice != "cpu" else "cpu"


def train(
    method: Method,
    data: PairedData,
    callbacks: list[Callback],
    settings: Settings,
    logger: Logger | None,
    checkpoint: Path,
) -> None:
    """Fit, from `checkpoint` if it exists."""
    devices, nodes = settings["devices"], settings["nodes"]
    for name in ("lightning.pytorch", "lightning.fabric"):
        logging.getLogger(name).setLevel(logging.WARNING)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module=r"lightning\.")
        trainer = Trainer(
            accelerator=settings["accelerator"],
            devices=devices,
            num_nodes=nodes,
            # A warm-up leaves some parameters unused.
            strategy="auto" if devices * nodes == 1 else "ddp_find_unused_parameters_true",
            plugins=[environment(devices, nodes)],
            precision="bf16-mixed" if settings["precision"] == "bf16" else "32-true",
            max_epochs=method.total_epochs,
            callbacks=callbacks,
            logger=logger or False,
            enable_checkpointing=False,
            enable_model_summary=False,
            enable_progress_bar=False,
        )
        if (resuming := checkpoint.exists()) and trainer.is_global_zero:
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
