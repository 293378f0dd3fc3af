"""Paired comparisons between variants."""

import warnings
from collections.abc import Sequence
from statistics import fmean

import numpy as np
import scipy.stats

from gdalab.reporting.studies import Variant

SCORE = "selected/accuracy"


def gains(variant: Variant, baseline: Variant, pair: str) -> list[float]:
    """The difference in `selected` accuracy, for each seed that both have."""
    ours, theirs = variant.values(SCORE, pair), baseline.values(SCORE, pair)
    return [ours[seed] - theirs[seed] for seed in ours if seed in theirs]


def paired_units(variant: Variant, baseline: Variant, pairs: Sequence[str]) -> tuple[list[float], str]:
    """One difference a pair, since seeds on one pair are not independent tasks. With one pair, one a seed."""
    cells = [cell for pair in pairs if (cell := gains(variant, baseline, pair))]
    return (cells[0], "seeds") if len(cells) == 1 else ([fmean(cell) for cell in cells], "pairs")


def p_values(differences: Sequence[float]) -> tuple[float, float]:
    """Two-sided, of the paired t-test and of Wilcoxon's signed-rank test."""
    if not any(differences):
        return 1.0, 1.0
    with warnings.catch_warnings(action="ignore"):  # Equal differences have no variance.
        rounded = np.round(differences, 6)
        return scipy.stats.ttest_1samp(rounded, 0).pvalue, scipy.stats.wilcoxon(rounded).pvalue


def holm(p: Sequence[float]) -> list[float]:
    """Holm's step-down adjustment: the k-th smallest of n becomes max over j <= k of (n - j + 1) p_(j)."""
    order = np.argsort(p)
    adjusted = np.maximum.accumulate(np.asarray(p)[order] * np.arange(len(p), 0, -1)).clip(max=1)
    return adjusted[order.argsort()].tolist()


def mean_ranks(variants: Sequence[Variant], pairs: Sequence[str]) -> dict[str, float]:
    """By label; 1 is best. Only label-free variants that cover every pair are ranked."""
    ranked = [v for v in variants if v.kind[0] != "target_only" and v.mean(SCORE, pairs) is not None]
    if len(ranked) < 2:
        return {}
    table = np.array([[variant.mean(SCORE, [pair]) for pair in pairs] for variant in ranked])
    ranks = scipy.stats.rankdata(-table.round(6), axis=0).mean(1)
    return {variant.label: rank for variant, rank in zip(ranked, ranks, strict=True)}
