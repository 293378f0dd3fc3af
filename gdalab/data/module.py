"""The DataModule that pairs a labelled source with an unlabelled target."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, islice, repeat
from typing import Any

import numpy as np
import torch
from lightning import LightningDataModule
from torch import Tensor

from gdalab.checks import Count, Seed, ShareBelowOne, checked
from gdalab.data.graph import UNLABELLED, Graph
from gdalab.data.pair import DomainPair, hold_out
from gdalab.errors import GdalabError
from gdalab.ops.shards import Shard


class PairedData(LightningDataModule):
    """Yields (source, target): both whole at node level, and paired mini-batches of graphs at graph level.

    It keeps no reference to the target's labels. `source_val` is the share of source labels withheld from
    training; they are in `held_out`. `adapted` indexes the target items that training and selection may see.
    Several processes share each batch, so their number does not change the batches.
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
        self.labelled = (kept != UNLABELLED).nonzero()[:, 0]
        self.adapted = torch.arange(self.target.num_items) if pair.test is None else (~pair.test).nonzero()[:, 0]
        self.num_features, self.num_classes = pair.source.num_features, len(pair.classes)
        self.batch_size, self.seed = batch_size, seed

    @property
    def device(self) -> torch.device:
        return self.trainer.strategy.root_device if self.trainer else torch.device("cpu")

    @property
    def whole(self) -> bool:
        """Whether a step sees both domains entirely."""
        return self.source.level == "node" and not self.source.in_parts

    @property
    def adapting_steps(self) -> int:
        """The steps of an epoch that uses both domains."""
        return 1 if self.whole else self._steps(max(self.labelled, self.adapted, key=len))

    @property
    def smallest_batch(self) -> int:
        return min(len(items) // self._steps(items) for items in (self.labelled, self.adapted))

    def setup(self, stage: str) -> None:
        """Move both domains to the device, once."""
        self.source, self.target = self.source.to(self.device), self.target.to(self.device)
        self.held_out, self.labelled, self.adapted = (
            index.to(self.device) for index in (self.held_out, self.labelled, self.adapted)
        )

    def train_dataloader(self) -> "Epochs":
        return Epochs(self)

    def transfer_batch_to_device(self, batch: Any, device: torch.device, dataloader_idx: int) -> Any:
        return batch

    def batches(
        self, epoch: int, adapting: bool = True, rank: int = 0, ranks: int = 1
    ) -> Iterator[tuple[Graph, Graph]]:
        """One pass over the larger domain, cycling the smaller. The order depends on the seed and epoch alone.

        When not `adapting`, it is one pass over the source, and the target is left whole.
        """
        if self.whole:
            yield self.source, self.target
            return
        steps = self.adapting_steps if adapting else self._steps(self.labelled)
        sources = self._cycle(self.source, self.labelled, epoch, rank, ranks)
        targets = self._cycle(self.target, self.adapted, epoch, rank, ranks) if adapting else repeat(self.target)
        yield from islice(zip(sources, targets, strict=True), steps)

    def _steps(self, items: Tensor) -> int:
        return -(-len(items) // self.batch_size)

    def _cycle(self, graph: Graph, items: Tensor, epoch: int, rank: int, ranks: int) -> Iterator[Graph]:
        rng = np.random.default_rng([self.seed, epoch, int(graph is self.target)])
        while True:
            # Nearly equal sizes: a remainder of a few items would upset normalisation and thresholds.
            batches = items[torch.from_numpy(rng.permutation(len(items)))].tensor_split(self._steps(items))
            shared = [batch.tensor_split(ranks) for batch in batches]
            seed = int(rng.spawn(ranks)[rank].integers(2**31))
            for pieces, own in zip(shared, self._cut(graph, [pieces[rank] for pieces in shared], seed), strict=True):
                if ranks > 1:
                    own.shard = Shard(sum(map(len, pieces[:rank])), sum(map(len, pieces)))
                yield own

    def _cut(self, graph: Graph, pieces: Sequence[Tensor], seed: int) -> Iterator[Graph]:
        """One batch for each list of items."""
        return graph.take(torch.cat([*pieces])).split([0, *accumulate(map(len, pieces))])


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
        adapting = trainer.lightning_module.adapts_in(epoch)
        return self.data.batches(epoch, adapting, trainer.global_rank, trainer.world_size)
