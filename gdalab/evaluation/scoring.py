"""The one component that holds the target's labels."""

import torch
from torch import Tensor
from torchmetrics.functional.classification import multiclass_f1_score

from gdalab.data.graph import UNLABELLED
from gdalab.data.pair import DomainPair

METRICS = ("accuracy", "micro_f1", "macro_f1")


class Scorer:
    """Scores [N] predicted classes, on the CPU, over the target items that have a label."""

    def __init__(self, pair: DomainPair) -> None:
        self._labels = (
            torch.full([pair.target.num_items], UNLABELLED) if pair.target.y is None else pair.target.y
        )
        self._num_classes = len(pair.classes)
        self.count = int((self._labels != UNLABELLED).sum())

    def accuracy(self, predicted: Tensor) -> float | None:
        return int((predicted == self._labels).sum()) / self.count if self.count else None

    def scores(self, predicted: Tensor) -> dict[str, float | None]:
        """Micro-F1 equals accuracy, as each item has one label. Macro-F1 skips classes that never occur."""
        if not self.count:
            return dict.fromkeys(METRICS)
        accuracy = self.accuracy(predicted)
        macro = multiclass_f1_score(
            predicted, self._labels, self._num_classes, "macro", ignore_index=UNLABELLED
        )
        return {"accuracy": accuracy, "micro_f1": accuracy, "macro_f1": macro.item()}
