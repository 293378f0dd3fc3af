import csv
import io
import re

import numpy as np
import pytest
import scipy.stats

import gdalab
from benchmarks import results
from gdalab.config.register import find_preset
from gdalab.data.catalogue import PAIRS
from gdalab.reporting import tables
from gdalab.reporting.page import write_report
from gdalab.reporting.records import Record, read_records
from gdalab.reporting.run_figures import component_divergences
from gdalab.reporting.significance import holm
from gdalab.reporting.studies import organise
from gdalab.reporting.sweep_figures import sensitivity
from gdalab.reporting.table import Number, Table
from tests.helpers import TINY, TINY_SET, command

HOSTILE = "=<script>|*x*_$\\input{a}$&%"


def record(method, pair, seed, accuracy, settings=None):
    names = {"method.name": method, "backbone.name": "gcn" if method == "source_only" else "prop", "tuning": "default"}
    settings = names | {"data.family": "airport", "data.level": "node"} | (settings or {})
    if accuracy is None:
        return Record(settings, pair, seed, failed=True)
    scores = {"selected/accuracy": accuracy, "last/accuracy": accuracy - 1, "oracle/accuracy": accuracy + 2}
    return Record(settings, pair, seed, False, scores | {"rule/last": accuracy - 1}, 1.0, 500, 1000)


def cells(table):
    return {row[0]: dict(zip(table.header, row, strict=True)) for row in table.rows}


def test_means_gains_tests_ranks_and_regret():
    gains = [4, -1, 3, 6, 2, 5]
    records = [record("source_only", pair, seed, 50 + 2 * seed) for pair in PAIRS["airport"] for seed in (0, 1)]
    records += [
        record("adalign", pair, seed, 50 + 2 * seed + gain)
        for pair, gain in zip(PAIRS["airport"], gains, strict=True)
        for seed in (0, 1)
    ]
    (study,) = organise([*records, records[0], record("adalign", "U_B", 2, None)])

    row = cells(tables.by_pair(study, "selected", "accuracy"))["adalign (prop)"]
    assert (row["U_B"], row["Seeds"], row["Failed"]) == (Number(55, 2**0.5, best=True), "2", "1")
    gain = cells(tables.gain(study))["adalign (prop)"]
    assert [gain[pair].negative for pair in study.pairs] == [value < 0 for value in gains]
    assert gain["t-test p"].value == pytest.approx(scipy.stats.ttest_rel(gains, [0] * 6).pvalue)
    assert gain["Wilcoxon p"].value == 4 / 64
    summary = cells(tables.summary(study))["adalign (prop)"]
    assert (summary["Mean rank"].value, summary["Published"].mean) == (pytest.approx(7 / 6), "61.9")
    assert cells(tables.regret(study))["adalign (prop)"]["last"].value == pytest.approx(3)
    assert "ADAlign, published" in cells(tables.by_pair(study, "oracle", "accuracy"))
    assert "ADAlign, published" not in cells(tables.by_pair(study, "selected", "accuracy"))


def test_holm():
    assert holm([0.04, 0.01, 0.03, 0.6]) == pytest.approx([0.09, 0.04, 0.09, 0.6])


def test_different_settings_are_never_averaged():
    records = [record("adalign", "U_E", 0, 50 + 10 * kappa, {"method.kappa": kappa}) for kappa in (1.0, 0.0, 0.5)]
    (study,) = organise(records)
    rows = cells(tables.by_pair(study, "selected", "accuracy"))
    assert {label: row["U_E"].value for label, row in rows.items()} == {
        f"adalign (prop) kappa={k}": 50 + 10 * k for k in (0.0, 0.5, 1.0)
    }
    assert list(sensitivity(study).figure.axes[0].lines[0].get_ydata()) == [50, 55, 60]


def test_presets_make_one_row_but_a_changed_preset_another():
    presets = {pair: find_preset("adalign", "airport", pair) | {"tuning": "paper"} for pair in ("U_E", "E_U")}
    records = [record("adalign", pair, 0, 50, preset) for pair, preset in presets.items()]
    (study,) = organise([*records, record("adalign", "U_E", 1, 50, presets["U_E"] | {"method.epochs": 20})])
    labels = {variant.label: len(variant.records) for variant in study.variants}
    assert labels == {"adalign (prop) tuning=paper": 2, "adalign (prop) tuning=paper epochs=20": 1}


def test_published_numbers_need_the_same_data():
    data = {"data.family": "nci1", "data.level": "graph"}
    studies = organise(
        record("source_only", "N0_N1", 0, 60, data | {"data.split": split}) for split in ("density", "nodes")
    )
    published = {study.title: cells(tables.summary(study))["source_only (gcn)"]["Published"] for study in studies}
    assert published == {"nci1 split=density": Number(55.8), "nci1 split=nodes": None}


def test_text_stays_text_in_every_format(tmp_path):
    table = Table("t", "", "", ["Method", "A_B"], [[HOSTILE, Number(-1.26, 0.5, gain=True)]])
    assert list(csv.reader(io.StringIO(table.csv()))) == [
        ["Method", "A_B", "A_B std"],
        [f"'{HOSTILE}", "-1.2600", "0.5000"],
    ]
    assert r"| =\<script\>\|\*x\*\_\$\\input{a}\$\&% | -1.3 ± 0.5 ▼ |" in table.markdown()
    assert r"{*}x{*}\_\$\textbackslash{}input\{a\}\$\&\% & $-1.3_{\pm 0.5}\downarrow$ \\" in table.latex()
    page = write_report([record(HOSTILE, "U_E", seed, 50, {"data.name": HOSTILE}) for seed in (0, 1)], tmp_path)
    assert "<script" not in page.read_text()


def test_the_command_on_real_runs_and_on_its_own_compact_file(fit, tmp_path):
    for words in ("method=source_only", "seed=0", "seed=1"):
        fit(f"{TINY} {words} output_dir={tmp_path}/runs")
    done = command(tmp_path / "runs", module="gdalab.report", python_options=["-X", "importtime"])
    assert done.returncode == 0, done.stderr[-2000:]
    assert " torch\n" not in done.stderr
    page = (tmp_path / "runs/report.html").read_text()
    assert re.findall('<img alt="(.*?)"', page) == ["Training curves", "Cost against accuracy"]
    assert not re.search(r'(src|href)="(?!data:|#)', page)

    write_report(read_records(tmp_path / "runs/report-tables/runs.json"), tmp_path / "again")
    first, second = (
        {f.name: f.read_bytes() for f in (tmp_path / name / "report-tables").iterdir()} for name in ("runs", "again")
    )
    assert {"csbm-gain.tex", "csbm-summary.md", "csbm-oracle-macro_f1.csv"} <= first.keys()
    assert {name: text for name, text in first.items() if name != "runs.json"}.items() <= second.items()


@pytest.mark.parametrize(
    ("words", "own"),
    [
        (TINY, ["Learned frequencies"]),
        (f"method=slogan {TINY_SET} method.warmup_epochs=1", ["Causal part", "Spurious part"]),
    ],
)
def test_a_single_run_shows_its_domains_and_its_method(fit, words, own):
    folder, _ = fit(words)
    titles = re.findall('<img alt="(.*?)"', write_report(read_records(folder), folder).read_text())
    assert titles == [
        "Training",
        "Degrees and classes",
        "Divergence by component",
        "Embeddings",
        "Confusion matrix",
        *own,
    ]


def test_a_run_on_own_files_without_target_labels_and_after_the_files_change(tmp_path):
    arrays = {"edge_index": [[0, 1], [1, 2]], "x": np.eye(3)}
    np.savez(tmp_path / "a.npz", **arrays, y=[HOSTILE, "$x^$", ""])
    np.savez(tmp_path / "b.npz", **arrays)
    run = gdalab.fit(tmp_path / "a.npz", tmp_path / "b.npz", settings={"method.epochs": 2}, output_dir=tmp_path)
    page = write_report(read_records(run.folder), tmp_path).read_text()
    assert ("Embeddings" in page, "Confusion" in page) == (True, False)
    np.savez(tmp_path / "b.npz", **arrays | {"x": 2 * np.eye(3)})
    assert "input files have changed" in write_report(read_records(run.folder), tmp_path).read_text()


def test_divergence_points_at_the_component_that_moved():
    source, target = np.random.default_rng(0).normal(size=(2, 20_000, 2)) * [5, 1]
    assert component_divergences(source, target + np.array([0, 1])) == pytest.approx([0, 0.5], abs=0.05)


def test_the_results_page_matches_the_committed_runs():
    assert results.page() == results.PAGE.read_text(encoding="utf-8"), "run `make results`"
