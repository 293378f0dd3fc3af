"""The tables of one study."""

import csv
from functools import cache
from importlib.resources import files
from statistics import fmean

from gdalab.data.catalogue import PAIRS
from gdalab.reporting.significance import gains, holm, mean_ranks, p_values, paired_units
from gdalab.reporting.studies import Study, Variant
from gdalab.reporting.table import Cell, Number, Table

METRIC_NAMES = {"accuracy": "accuracy", "macro_f1": "Macro-F1"}
EPOCH_CHOICES = {
    "selected": "The epoch is picked without target labels.",
    "last": "The final epoch.",
    "oracle": "The best epoch by target labels, as in the papers. A user without those labels cannot have it.",
}


def study_tables(study: Study) -> list[Table]:
    tables = [
        summary(study),
        by_pair(study, "selected", "accuracy"),
        gain(study),
        regret(study),
        *(by_pair(study, choice, "accuracy") for choice in ("last", "oracle")),
        *(by_pair(study, choice, "macro_f1") for choice in EPOCH_CHOICES),
    ]
    return [table for table in tables if table.rows]


def summary(study: Study) -> Table:
    present = {name for variant in study.variants for record in variant.records for name in record.scores}
    extra = {"warmup/accuracy": "Warm-up"} if "warmup/accuracy" in present else {}
    extra |= {name: f"Selected, {name[7:].replace('_', ' ')}" for name in sorted(present) if name.startswith("subset/")}
    ranks, published = mean_ranks(study.variants, study.pairs), _published(study, "accuracy")
    rows: list[list[Cell]] = []
    for variant in study.variants:
        pairs = [pair for pair in study.pairs if pair in variant.runs]
        scores = [_overall(variant, f"{choice}/accuracy", pairs) for choice in EPOCH_CHOICES]
        paper = _published_mean(study, published.get(variant.kind[:2], ("", {}))[1], pairs)
        rank = Number(ranks[variant.label], digits=2) if variant.label in ranks else None
        counts = [str(len(pairs)), _seed_count(variant), str(len(variant.failures))]
        rows.append([variant.label, *scores, paper, *(_overall(variant, name, pairs) for name in extra), rank, *counts])
    note = "Accuracy (Micro-F1) in %: the mean over a row's pairs, ± over seeds. Only Oracle compares with Published."
    ceilings = {
        run.pair: run.scores.get("ceiling", 100)
        for v in study.variants
        for run in v.records
        if v.kind[0] != "target_only"
    }
    if min(ceilings.values(), default=100) < 100:
        note += f" Classes that the source lacks cap the mean at {fmean(ceilings.values()):.1f}."
    if study.data["data.family"] == "blog_clean":
        note += " These are not the published Blog files."
    header = [
        "Method",
        "Selected",
        "Last",
        "Oracle",
        "Published",
        *extra.values(),
        "Mean rank",
        "Pairs",
        "Seeds",
        "Failed",
    ]
    return Table("summary", "Summary", note, header, rows)


def by_pair(study: Study, choice: str, metric: str) -> Table:
    score = f"{choice}/{metric}"
    variants = [variant for variant in study.variants if any(variant.values(score, pair) for pair in study.pairs)]
    numbers = [
        [*(Number.of([*v.values(score, pair).values()]) for pair in study.pairs), _overall(v, score, study.pairs)]
        for v in variants
    ]
    for column in zip(
        *(row for row, v in zip(numbers, variants, strict=True) if v.kind[0] != "target_only"), strict=True
    ):
        rivals = [number for number in column if number]
        best = max((round(number.value, 1) for number in rivals), default=None)
        for number in rivals:
            number.best = len(rivals) > 1 and round(number.value, 1) == best
    rows: list[list[Cell]] = [
        [v.label, *row, _seed_count(v), str(len(v.failures))] for v, row in zip(variants, numbers, strict=True)
    ]
    if choice == "oracle" and rows:
        # SLOGAN's PTC columns do not fit their headings, so only their mean is shown.
        shown = study.pairs if study.data["data.family"] != "ptc" else []
        for name, values in _published(study, metric).values():
            cells = [Number(values[pair]) if pair in shown and pair in values else None for pair in study.pairs]
            row = [*cells, _published_mean(study, values, study.pairs)]
            rows += [[f"{name}, published", *row, None, None]] if any(row) else []
    title = f"{choice.capitalize()} {METRIC_NAMES[metric]}"
    note = f"{EPOCH_CHOICES[choice]} Mean ± standard deviation over seeds, in %."
    return Table(f"{choice}-{metric}", title, note, ["Method", *study.pairs, "Mean", "Seeds", "Failed"], rows)


def gain(study: Study) -> Table:
    header = ["Method", *study.pairs, "Mean", "t-test p", "Wilcoxon p", "Tested over"]
    if not (baseline := study.baseline):
        return Table("gain", "", "", header, [])
    units = {v.label: paired_units(v, baseline, study.pairs) for v in study.variants if v is not baseline}
    tested = {label: p_values(differences) for label, (differences, _) in units.items() if len(differences) > 1}
    adjusted = dict(zip(tested, zip(*map(holm, zip(*tested.values(), strict=True)), strict=True), strict=True))
    rows: list[list[Cell]] = []
    for variant in study.variants:
        differences, unit = units.get(variant.label, ([], ""))
        if differences:
            cells = [gains(variant, baseline, pair) for pair in study.pairs]
            tests = [Number(p, digits=3) for p in adjusted[variant.label]] if variant.label in adjusted else [None] * 2
            means = [Number(fmean(cell), gain=True) if cell else None for cell in (*cells, differences)]
            rows.append([variant.label, *means, *tests, f"{len(differences)} {unit}"])
    note = (
        f"Points of selected accuracy above {baseline.label}, seed for seed; ▼ marks negative transfer. "
        "The tests are paired and two-sided, with Holm's correction over the rows."
    )
    return Table("gain", "Gain over source-only", note, header, rows)


def regret(study: Study) -> Table:
    names = (name for variant in study.variants for run in variant.records for name in run.scores)
    rules = [name for name in dict.fromkeys(names) if name.startswith("rule/")]
    rows: list[list[Cell]] = []
    for variant in study.variants:
        if (oracle := variant.mean("oracle/accuracy", variant.runs)) is not None:
            means = (variant.mean(rule, variant.runs) for rule in rules)
            rows.append([variant.label, *(None if mean is None else Number(oracle - mean) for mean in means)])
    note = "Points of accuracy that each label-free rule loses against the oracle. Lower is better."
    return Table("regret", "Regret", note, ["Method", *(rule.removeprefix("rule/") for rule in rules)], rows)


def _overall(variant: Variant, score: str, pairs: list[str]) -> Number | None:
    """The mean over pairs, ± over the seeds that every pair has."""
    if (mean := variant.mean(score, pairs)) is None:
        return None
    cells = [variant.values(score, pair) for pair in pairs]
    by_seed = Number.of([fmean(cell[seed] for cell in cells) for seed in set.intersection(*map(set, cells))])
    return Number(mean, by_seed.spread if by_seed else None)


def _seed_count(variant: Variant) -> str:
    counts = [len(seeds) for seeds in variant.runs.values()] or [0]
    return str(max(counts)) if min(counts) == max(counts) else f"{min(counts)} to {max(counts)}"


def _published(study: Study, metric: str) -> dict[tuple[str, ...], tuple[str, dict[str, float]]]:
    """By method and backbone, the paper's name and its score on each pair; nothing if the data differs."""
    if study.data.get("data.split", "density") != "density":
        return {}
    kinds = {variant.kind[:2] for variant in study.variants}
    return {
        kind: (row["name"], {pair: float(value) for pair, value in (item.split("=") for item in row["scores"].split())})
        for row in _published_rows()
        if (row["data"], row["metric"]) == (study.data["data.family"], metric)
        and (kind := (row["method"], row["backbone"])) in kinds
    }


def _published_mean(study: Study, values: dict[str, float], pairs: list[str]) -> Number | None:
    comparable = study.data["data.family"] != "ptc" or pairs == PAIRS["ptc"]
    return Number(fmean(values[pair] for pair in pairs)) if comparable and pairs and set(pairs) <= set(values) else None


@cache
def _published_rows() -> list[dict[str, str]]:
    """Scores from Tables 1 and 4 of the ADAlign paper and Tables 1-3 of the SLOGAN paper."""
    return list(csv.DictReader((files("gdalab.reporting") / "published.csv").read_text().splitlines()))
