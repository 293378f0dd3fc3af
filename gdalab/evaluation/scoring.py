"""The one component that holds the target's labels."""

from typing import Any

import torch
from torch import Tensor
from torchmetrics.functional.classification import multiclass_f1_score

from gdalab.data.graph import UNLABELLED
from gdalab.data.pair import DomainPair

METRICS = ("accuracy", "micro_f1", "macro_f1")


class Scorer:
    """Scores [N] predicted classes, on the CPU, over the target's test items that have a label."""

    def __init__(self, pair: DomainPair) -> None:
        labels = torch.full([pair.target.num_items], UNLABELLED) if pair.target.y is None else pair.target.y
        self._labels = labels if pair.test is None else labels.masked_fill(~pair.test, UNLABELLED)
        self._pair = pair
        self._scored = self._labels != UNLABELLED
        self.count = int(self._scored.sum())

    def accuracy(self, predicted: Tensor) -> float | None:
        return int((predicted == self._labels).sum()) / self.count if self.count else None

    def scores(self, predicted: Tensor) -> dict[str, Any]:
        """Micro-F1 equals accuracy, as each item has one label. Macro-F1 skips classes that never occur."""
        if not self.count:
            return dict.fromkeys(METRICS)
        accuracy = self.accuracy(predicted)
        classes = len(self._pair.classes) + len(self._pair.unseen_classes)
        macro = multiclass_f1_score(predicted, self._labels, max(classes, 2), "macro", ignore_index=UNLABELLED)
        scores: dict[str, Any] = {"accuracy": accuracy, "micro_f1": accuracy, "macro_f1": macro.item()}
        for name, mask in self._pair.subsets.items():
            right = (predicted == self._labels)[mask & self._scored].tolist()
            subset = {"items": len(right), "accuracy": sum(right) / len(right) if right else None}
            scores.setdefault("subsets", {})[name] = subset
        return scores

    def coverage(self) -> dict[str, Any]:
        """How many items are scored, and the accuracy that classes missing from the source leave possible."""
        reachable = int((self._labels[self._scored] < len(self._pair.classes)).sum())
        return {
            "scored_items": self.count,
            "unseen_classes": list(self._pair.unseen_classes),
            "ceiling": reachable / self.count if self.count else None,
        }
