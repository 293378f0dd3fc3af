"""The DataModule that pairs a labelled source with an unlabelled target."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import torch
from lightning import LightningDataModule

from gdalab.checks import Seed, ShareBelowOne, checked
from gdalab.data.graph import UNLABELLED, Graph
from gdalab.data.pair import DomainPair, hold_out
from gdalab.errors import GdalabError


class PairedData(LightningDataModule):
    """Yields (source, target) graphs. It keeps no reference to the target's labels.

    `source_val` is the share of source labels withheld from training; they are in `held_out`.
    """

    @checked
    def __init__(self, pair: DomainPair, *, source_val: ShareBelowOne = 0.0, seed: Seed = 0) -> None:
        super().__init__()
        kept, self.held_out = hold_out(pair.source.labels, source_val, seed)
        if source_val and (self.held_out == UNLABELLED).all():
            raise GdalabError(
                f"data.source_val={source_val} holds out none of this source's labels: raise it"
            )
        self.source = replace(pair.source, y=kept)
        self.target = replace(pair.target, y=None, is_target=True)
        self.num_features = pair.source.num_features
        self.num_classes = len(pair.classes)

    def setup(self, stage: str) -> None:
        """Move both domains to the device, once."""
        device = self.trainer.strategy.root_device if self.trainer else torch.device("cpu")
        self.source, self.target = self.source.to(device), self.target.to(device)
        self.held_out = self.held_out.to(device)

    def train_dataloader(self) -> "Epochs":
        return Epochs(self)

    def transfer_batch_to_device(self, batch: Any, device: torch.device, dataloader_idx: int) -> Any:
        return batch

    def batches(self) -> Iterator[tuple[Graph, Graph]]:
        """One epoch."""
        yield self.source, self.target


class Epochs:
    """An iterable that starts a new epoch each time. A DataLoader would cost more than a small epoch."""

    def __init__(self, data: PairedData) -> None:
        self.data = data

    def __iter__(self) -> Iterator[tuple[Graph, Graph]]:
        return self.data.batches()
