"""The DataModule that pairs a labelled source with an unlabelled target."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice, repeat
from typing import Any

import numpy as np
import torch
from lightning import LightningDataModule
from torch import Tensor

from gdalab.checks import Count, Seed, ShareBelowOne, checked
from gdalab.data.graph import UNLABELLED, Graph
from gdalab.data.pair import DomainPair, hold_out
from gdalab.errors import GdalabError


class PairedData(LightningDataModule):
    """Yields (source, target): both whole at node level, and paired mini-batches of graphs at graph level.

    It keeps no reference to the target's labels. `source_val` is the share of source labels withheld from
    training; they are in `held_out`. `adapted` indexes the target items that training and selection may see.
    """

    @checked
    def __init__(
        self, pair: DomainPair, *, batch_size: Count = 128, source_val: ShareBelowOne = 0.0, seed: Seed = 0
    ) -> None:
        super().__init__()
        kept, self.held_out = hold_out(pair.source.labels, source_val, seed)
        if source_val and (self.held_out == UNLABELLED).all():
            raise GdalabError(f"data.source_val={source_val} holds out no label of this source: raise it")
        self.source = replace(pair.source, y=kept)
        self.target = replace(pair.target, y=None, is_target=True)
        self.adapted = torch.arange(self.target.num_items) if pair.test is None else (~pair.test).nonzero()[:, 0]
        self.num_features, self.num_classes = pair.source.num_features, len(pair.classes)
        self.batch_size, self.seed = batch_size, seed

    def setup(self, stage: str) -> None:
        """Move both domains to the device, once."""
        device = self.trainer.strategy.root_device if self.trainer else torch.device("cpu")
        self.source, self.target = self.source.to(device), self.target.to(device)
        self.held_out, self.adapted = self.held_out.to(device), self.adapted.to(device)

    def train_dataloader(self) -> "Epochs":
        return Epochs(self)

    def transfer_batch_to_device(self, batch: Any, device: torch.device, dataloader_idx: int) -> Any:
        return batch

    def batches(self, epoch: int, adapting: bool = True) -> Iterator[tuple[Graph, Graph]]:
        """One pass over the larger domain, cycling the smaller. The order depends on the seed and epoch alone.

        When not `adapting`, it is one pass over the source, and the target is left whole.
        """
        if self.source.level == "node":
            yield self.source, self.target
            return
        labelled = (self.source.labels != UNLABELLED).nonzero()[:, 0]
        steps = self._steps(max(labelled, self.adapted, key=len) if adapting else labelled)
        sources = self._cycle(self.source, labelled, epoch)
        targets = self._cycle(self.target, self.adapted, epoch) if adapting else repeat(self.target)
        yield from islice(zip(sources, targets, strict=True), steps)

    def _steps(self, items: Tensor) -> int:
        return -(-len(items) // self.batch_size)

    def _cycle(self, graphs: Graph, items: Tensor, epoch: int) -> Iterator[Graph]:
        rng = np.random.default_rng([self.seed, epoch, int(graphs is self.target)])
        while True:
            shuffled = graphs.take(items[torch.from_numpy(rng.permutation(len(items)))])
            # Nearly equal sizes: a remainder of a few graphs would upset normalisation and thresholds.
            yield from shuffled.split(self._steps(items))


class Epochs:
    """An iterable that starts the trainer's current epoch. A DataLoader would cost more than a small batch."""

    def __init__(self, data: PairedData) -> None:
        self.data = data

    def __iter__(self) -> Iterator[tuple[Graph, Graph]]:
        trainer: Any = self.data.trainer
        if trainer is None:
            return self.data.batches(epoch=0)
        # On resuming, Lightning starts the iterator while `current_epoch` still names the finished epoch.
        epoch = trainer.fit_loop.epoch_progress.current.processed
        return self.data.batches(epoch, trainer.lightning_module.adapts_in(epoch))
