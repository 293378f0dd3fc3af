"""Sorting runs into studies (one data set each) and variants (one setting each), which are never mixed."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from statistics import fmean
from typing import Any

from gdalab.config.register import find_preset
from gdalab.data.catalogue import PAIRS
from gdalab.reporting.records import Record

PRESET = "(preset)"
# A row's name already says these.
IN_THE_NAME = ("method.name", "backbone.name", "tuning")


@dataclass
class Variant:
    """Runs that differ only in pair and seed. `runs[pair][seed]` is a finished one."""

    settings: dict[str, Any]
    label: str = ""
    runs: dict[str, dict[int, Record]] = field(default_factory=dict)
    failures: set[tuple[str, int]] = field(default_factory=set)

    @property
    def kind(self) -> tuple[str, ...]:
        return tuple(self.settings[key] for key in IN_THE_NAME)

    @property
    def records(self) -> list[Record]:
        return [record for seeds in self.runs.values() for record in seeds.values()]

    def values(self, score: str, pair: str) -> dict[int, float]:
        """By seed."""
        return {seed: run.scores[score] for seed, run in self.runs.get(pair, {}).items() if score in run.scores}

    def mean(self, score: str, pairs: Iterable[str]) -> float | None:
        """The mean over pairs of the mean over seeds; None unless every pair has a score."""
        cells = [self.values(score, pair) for pair in pairs]
        return fmean(fmean(cell.values()) for cell in cells) if cells and all(cells) else None


@dataclass
class Study:
    title: str
    data: dict[str, Any]
    pairs: list[str]
    variants: list[Variant]

    @property
    def baseline(self) -> Variant | None:
        """Source-only: with gcn if there is one, and then the one with the most runs."""
        plain = [variant for variant in self.variants if variant.kind[0] == "source_only" and variant.runs]
        return max(plain, key=lambda variant: (variant.kind[1] == "gcn", len(variant.records)), default=None)


def organise(records: Iterable[Record]) -> list[Study]:
    grouped: dict[str, dict[str, Variant]] = defaultdict(dict)
    for record in records:
        data = {
            key: value for key, value in record.settings.items() if key.startswith("data.") and key != "data.source_val"
        }
        own = _without_preset({key: value for key, value in record.settings.items() if key not in data}, record)
        variant = grouped[json.dumps(data, sort_keys=True)].setdefault(json.dumps(own, sort_keys=True), Variant(own))
        if record.failed:
            variant.failures.add((record.pair, record.seed))
        else:
            variant.runs.setdefault(record.pair, {})[record.seed] = record
    studies = [_study(json.loads(data), list(variants.values())) for data, variants in grouped.items()]
    for family in {study.title for study in studies}:
        same = [study for study in studies if study.data["data.family"] == family]
        for study, changes in zip(same, _differences([study.data for study in same]), strict=True):
            name = [study.data["data.name"]] if family == "tu" else []
            study.title = " ".join([family, *name, *changes])
    return sorted(studies, key=lambda study: (study.data["data.level"] != "node", study.title))


def _without_preset(settings: dict[str, Any], record: Record) -> dict[str, Any]:
    """Under tuning=paper, a pair's own preset counts as one setting across the pairs."""
    if settings["tuning"] != "paper":
        return settings
    preset = find_preset(settings["method.name"], record.settings["data.family"], record.pair) or {}
    per_pair = find_preset(settings["method.name"], record.settings["data.family"], "all") is None
    return {
        key: PRESET if per_pair and key in preset and preset[key] == value else value for key, value in settings.items()
    }


def _study(data: dict[str, Any], variants: list[Variant]) -> Study:
    for kind in {variant.kind for variant in variants}:
        same = [variant for variant in variants if variant.kind == kind]
        method, backbone, tuning = kind
        parts = filter(None, [backbone, same[0].settings.get("method.basis")])
        name = f"{method} ({', '.join(parts)})" + ("" if tuning == "default" else f" tuning={tuning}")
        for variant, changes in zip(same, _differences([variant.settings for variant in same]), strict=True):
            variant.label = " ".join([name, *changes])
    for variant in variants:
        variant.failures -= {(record.pair, record.seed) for record in variant.records}
    seen = {pair for variant in variants for pair in (*variant.runs, *(pair for pair, _ in variant.failures))}
    pairs = [pair for pair in PAIRS.get(data["data.family"], sorted(seen)) if pair in seen]
    variants.sort(key=lambda variant: (variant.kind[0] != "source_only", variant.kind, variant.label))
    return Study(data["data.family"], data, pairs, variants)


def _differences(settings: Sequence[dict[str, Any]]) -> list[list[str]]:
    """For each, `key=value` wherever it departs from the commonest value, or no value is the commonest."""
    changes: list[list[str]] = [[] for _ in settings]
    for key in sorted({key for own in settings for key in own}):
        values = [own.get(key) for own in settings]
        texts = [value if isinstance(value, str) else json.dumps(value) for value in values]
        (usual, count), *others = Counter(texts).most_common()
        tied = bool(others) and others[0][1] == count
        for listed, text in zip(changes, texts, strict=True):
            if (tied or text != usual) and text != PRESET:
                listed.append(f"{key.removeprefix('method.').removeprefix('data.')}={text}")
    return changes
