"""A source and a target as loaded, before the target's labels are taken away."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import torch
from torch import Tensor

from gdalab.data.graph import UNLABELLED, Graph
from gdalab.data.preprocessing import Preprocessing
from gdalab.data.records import MAX_CATEGORIES, Records, match_key, vocabulary_of
from gdalab.errors import GdalabError

TEST_SHARE = 0.2


@dataclass(eq=False)
class DomainPair:
    """What a data loader returns.

    target: its `y`, if any, is for scoring alone; unlabelled items are not scored.
    classes: the names of the source's classes. Target labels count on through `unseen_classes`.
    target_ids: the name of each target item.
    test: a mask of target graphs that alone are scored, and that training never sees. None: all serve both.
    subsets: named masks of target items that get a score of their own.
    checksums: SHA-256 by input file. notes: what a reader of the score must know.
    preprocessing: how to encode new data. None: its features are used as they are.
    """

    source: Graph
    target: Graph
    classes: Sequence[str]
    target_ids: Sequence[object]
    checksums: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    test: Tensor | None = None
    subsets: dict[str, Tensor] = field(default_factory=dict)
    unseen_classes: Sequence[str] = ()
    preprocessing: Preprocessing | None = None

    @classmethod
    def from_records(cls, source: Records, target: Records, preprocessing: Preprocessing) -> DomainPair:
        """The classes are the source's alone, so that no target label shapes the model."""
        classes = vocabulary_of(source.labels) if source.labels else []
        if not source.labels or not classes:
            raise GdalabError(f"{source.origin} has no labels, but the source needs some; see data.columns.label")
        if len(classes) == 1:
            raise GdalabError(f"{source.origin} has the single class {classes[0]!r}, but at least two are needed")
        if len(classes) > MAX_CATEGORIES:
            raise GdalabError(f"{source.origin} has {len(classes):,} classes; the limit is {MAX_CATEGORIES:,}")
        known = {match_key(name) for name in classes}
        unseen = (
            [name for name in vocabulary_of(target.labels) if match_key(name) not in known] if target.labels else []
        )
        first, second = (
            preprocessing.apply(
                domain, torch.from_numpy(domain.labels.recode(classes + unseen)) if domain.labels else None
            )
            for domain in (source, target)
        )
        return cls(first, second, classes, target.ids, unseen_classes=unseen, preprocessing=preprocessing)

    def within_target(self) -> DomainPair:
        """The task of the labelled upper bound: learn from 80% of the target's labels, score the rest."""
        if self.target.y is None:
            raise GdalabError("this method trains on target labels, and the target has none")
        if self.test is None:
            train, test = hold_out(self.target.y, TEST_SHARE, seed=0)
        else:
            train, test = self.target.y.masked_fill(self.test, UNLABELLED), self.target.y
        return replace(
            self,
            source=replace(self.target, y=train, is_target=True),
            target=replace(self.target, y=test),
            classes=[*self.classes, *self.unseen_classes],
            unseen_classes=(),
            subsets={},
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
