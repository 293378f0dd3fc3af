"""A source and a target as loaded, before the target's labels are taken away."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import torch
from torch import Tensor

from gdalab.data.graph import UNLABELLED, Graph
from gdalab.errors import GdalabError

TEST_SHARE = 0.2


@dataclass(eq=False)
class DomainPair:
    """What a data loader returns.

    target: its `y`, if any, is for scoring alone; unlabelled items are not scored.
    classes: the name of each class index. target_ids: the name of each target item.
    checksums: SHA-256 by input file. notes: what a reader of the score must know.
    """

    source: Graph
    target: Graph
    classes: Sequence[str]
    target_ids: Sequence[object]
    checksums: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    @property
    def level(self) -> str:
        return "node"

    def within_target(self) -> DomainPair:
        """The task of the labelled upper bound: learn from 80% of the target's labels, score the rest."""
        if self.target.y is None:
            raise GdalabError("this method trains on target labels, and the target has none")
        train, test = hold_out(self.target.y, TEST_SHARE, seed=0)
        return replace(
            self,
            source=replace(self.target, y=train, is_target=True),
            target=replace(self.target, y=test),
            notes=[*self.notes, "Upper bound: trained on target labels, scored on held-out target items."],
        )


def hold_out(labels: Tensor, share: float, seed: int) -> tuple[Tensor, Tensor]:
    """Split [N] labels at random into kept and held-out ones, each UNLABELLED where the other is not.

    Each class gives up `share` of its members, rounded, and keeps at least one.
    """
    generator = torch.Generator().manual_seed(seed)
    held = torch.zeros(len(labels), dtype=torch.bool)
    for label in labels[labels != UNLABELLED].unique():
        members = (labels == label).nonzero()[:, 0]
        count = min(round(share * len(members)), len(members) - 1)
        held[members[torch.randperm(len(members), generator=generator)[:count]]] = True
    return labels.masked_fill(held, UNLABELLED), labels.masked_fill(~held, UNLABELLED)
