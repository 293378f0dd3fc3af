"""Figures that compare the variants of a study."""

import csv
import json
from collections import defaultdict
from pathlib import Path
from statistics import fmean, median
from typing import Any

from gdalab.evaluation.formats import METRICS
from gdalab.reporting.plotting import COLOURS, Plot, panels, shorten
from gdalab.reporting.studies import Study, Variant

SCORE = "selected/accuracy"
CURVE_SEEDS, SENSITIVITY_PANELS = 5, 4


def study_figures(study: Study) -> list[Plot]:
    # As many variants as there are colours, those with the most runs.
    busiest = sorted((v for v in study.variants if v.runs), key=lambda v: -len(v.records))[: len(COLOURS)]
    shown = [variant for variant in study.variants if any(variant is other for other in busiest)]
    return [plot for plot in (curves(study, shown), sensitivity(study), costs(study, shown)) if plot]


def read_metrics(folder: Path) -> dict[str, dict[int, float]]:
    """Each column of metrics.csv, by epoch."""
    columns: dict[str, dict[int, float]] = defaultdict(dict)
    with (folder / METRICS).open(newline="") as file:
        for row in csv.DictReader(file):
            for name, value in row.items():
                if value:
                    columns[name][int(row["epoch"])] = float(value)
    return columns


def curves(study: Study, variants: list[Variant]) -> Plot | None:
    pair = max(study.pairs, key=lambda pair: sum(pair in variant.runs for variant in variants))
    logs = [
        [
            read_metrics(run.folder)
            for run in [*v.runs.get(pair, {}).values()][:CURVE_SEEDS]
            if run.folder and (run.folder / METRICS).exists()
        ]
        for v in variants
    ]
    if not any(logs):
        return None
    titles = {
        "loss/source": "Source loss",
        "selection/infomax": "InfoMax (label-free)",
        "target/accuracy": "Target accuracy",
    }
    with panels(3, 3.2 + 0.08 * len(variants)) as (figure, axes):
        for ax, (name, title) in zip(axes, titles.items(), strict=True):
            ax.set(title=title, xlabel="epoch")
            for variant, seeds, colour in zip(variants, logs, COLOURS, strict=False):
                if seeds:
                    epochs = list(seeds[0][name])
                    means = [fmean(log[name][epoch] for log in seeds) for epoch in epochs]
                    ax.plot(epochs, means, color=colour, linewidth=1.2, label=shorten(variant.label))
        _legend(figure, axes[0])
    return Plot("Training curves", f"On {pair}; the mean of up to {CURVE_SEEDS} seeds.", figure)


def sensitivity(study: Study) -> Plot | None:
    """One panel for each number that takes three values or more while all else stays the same."""
    series: dict[tuple[str, str], list[Variant]] = defaultdict(list)
    for variant in (variant for variant in study.variants if variant.runs):
        for key, value in variant.settings.items():
            if type(value) in (int, float):
                series[key, json.dumps(variant.settings | {key: None}, sort_keys=True)].append(variant)
    swept = []
    for (key, _), variants in series.items():
        pairs = [pair for pair in study.pairs if len(variants) > 2 and all(v.values(SCORE, pair) for v in variants)]
        swept += [(key, variants, pairs)] if pairs else []
    if not (swept := sorted(swept, key=lambda entry: -len(entry[1]))[:SENSITIVITY_PANELS]):
        return None
    with panels(len(swept)) as (figure, axes):
        for ax, (key, variants, pairs) in zip(axes, swept, strict=True):
            points = sorted((variant.settings[key], index) for index, variant in enumerate(variants))
            values = [value for value, _ in points]
            for choice, style in (("selected", "o-"), ("oracle", "o--")):
                means = [variants[index].mean(f"{choice}/accuracy", pairs) for _, index in points]
                ax.plot(range(len(values)), means, style, markersize=4, label=choice)
            ax.set_xticks(range(len(values)), [f"{value:g}" for value in values])
            ax.set(
                title=f"{variants[0].kind[0]}, {len(pairs)} of {len(study.pairs)} pairs",
                xlabel=key,
                ylabel="accuracy, %",
            )
        axes[0].legend()
    return Plot("Sensitivity", "One setting varies, and all others stay the same.", figure)


def costs(study: Study, variants: list[Variant]) -> Plot | None:
    if sum(variant.mean(SCORE, study.pairs) is not None for variant in variants) < 2:
        return None
    measures = {
        "seconds": ("seconds a run", 1),
        "memory_mb": ("peak memory, MB", 1),
        "parameters": ("parameters, thousands", 1000),
    }
    with panels(3, 3.0 + 0.08 * len(variants)) as (figure, axes):
        for ax, (measure, (name, unit)) in zip(axes, measures.items(), strict=True):
            for variant, colour in zip(variants, COLOURS, strict=False):
                if (accuracy := variant.mean(SCORE, study.pairs)) is not None:
                    cost = median(getattr(run, measure) for run in variant.records) / unit
                    ax.plot(cost, accuracy, "o", color=colour, label=shorten(variant.label), clip_on=False)
            ax.set(xlabel=name, xlim=(0, 1.05 * ax.get_xlim()[1]))
        axes[0].set_ylabel("selected accuracy, %")
        _legend(figure, axes[0])
    return Plot(
        "Cost against accuracy",
        "Medians over runs. In a sweep, peak memory includes the process's earlier jobs.",
        figure,
    )


def _legend(figure: Any, ax: Any) -> None:
    figure.legend(*ax.get_legend_handles_labels(), loc="outside lower center", ncols=3)
