import json
import os
import re
import runpy
import sys
from importlib.resources import files

import pytest
import yaml
from hydra.core.hydra_config import HydraConfig

from gdalab import job
from gdalab.data import csbm
from gdalab.data.catalogue import families_with
from gdalab.reporting.records import read_records
from tests.helpers import TINY, command

NAMED = sorted(file.name[:-5] for file in files("gdalab.sweeps").iterdir() if file.name.endswith(".yaml"))


@pytest.fixture
def sweep(tmp_path, monkeypatch, capsys):
    """The run command in this process; gives what it printed."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HYDRA_FULL_ERROR", "1")
    job._load.cache_clear()

    def sweep(words):
        monkeypatch.setattr(sys, "argv", ["run", "-m", "progress=false", *words.split()])
        monkeypatch.setattr(HydraConfig.instance(), "cfg", None)
        runpy.run_module("gdalab.run", run_name="__main__")
        return capsys.readouterr()

    return sweep


def results(folder):
    return [json.loads(path.read_text()) for path in sorted(folder.glob("outputs/*/result.json"))]


@pytest.mark.parametrize("name", [name for name in NAMED if not name.endswith("_search")])
def test_every_named_sweep_is_valid_and_a_dry_run_writes_nothing(sweep, tmp_path, name):
    text = (files("gdalab.sweeps") / f"{name.replace('adalign_table4', 'adalign_table1')}.yaml").read_text()
    pairs = re.findall(r"[A-Z]\w*_[A-Z]\w*", text)
    assert all(map(families_with, pairs))
    count, *jobs = sweep(
        f"sweep={name} {'' if 'csbm' in text else 'pair=' + pairs[-1]} seed=0 dry_run=true"
    ).out.splitlines()
    assert count == ("1 job" if len(jobs) == 1 else f"{len(set(jobs))} jobs")
    assert not list(tmp_path.iterdir())


def test_the_command_line_picks_from_a_sweep_or_replaces_its_values(sweep):
    picked = sweep("sweep=adalign_table1 pair=U_E,B1_B2 method=adalign seed=7 dry_run=true").out.splitlines()[1:]
    assert len(picked) == 4
    assert all("seed=7" in line and ("data=blog" in line) == ("B1_B2" in line) for line in picked)


def test_a_failure_stops_nothing_and_a_second_go_skips_what_finished(sweep, tmp_path, monkeypatch, capsys):
    loads, generate = [], csbm.csbm
    monkeypatch.setattr(csbm, "csbm", lambda **options: loads.append(options["seed"]) or generate(**options))
    words = f"{TINY} method.lr=1e30,0.01 data.seed=0,1"
    for skipped in (0, 2):
        with pytest.raises(SystemExit, match=r"2 of 4 jobs failed:\n.*method.lr=1e\+30 data.seed=0: .*not finite"):
            sweep(words)
        printed = capsys.readouterr()
        assert printed.out.startswith("4 jobs\n")
        assert printed.err.count("Already finished") == skipped
    assert loads == [0, 1, 0, 1]
    assert sorted(record.failed for record in read_records(tmp_path)) == [False, False, True, True]


def test_a_mistake_in_the_last_job_shows_before_the_first(sweep, tmp_path):
    with pytest.raises(SystemExit, match="has no pair A_C"):
        sweep("data=airport pair=U_E,A_C")
    assert not list(tmp_path.iterdir())


def test_a_job_in_a_sweep_is_the_run_that_it_would_be_alone(sweep, fit, tmp_path):
    sweep(f"{TINY} accelerator=cpu backbone=gat,sage seed=0,1")
    assert (tmp_path / "outputs" / fit(f"{TINY} backbone=sage seed=1")[0].name / "result.json").exists()


@pytest.mark.parametrize("launcher", ["joblib hydra.launcher.n_jobs=2", "submitit_local"])
def test_launchers(tmp_path, launcher):
    environment = {name: value for name, value in os.environ.items() if name != "OMP_NUM_THREADS"}
    done = command(
        "-m", *f"{TINY} method.lr=0.01,1e30 hydra/launcher={launcher}".split(), cwd=tmp_path, env=environment
    )
    assert "1 of 2 jobs failed" in done.stderr
    assert done.returncode == 1
    (result,) = results(tmp_path)
    if "joblib" in launcher:
        assert result["environment"]["threads"] <= max(1, os.cpu_count() // 2)


@pytest.mark.parametrize(
    ("words", "mark"),
    [
        (f"sweep=adalign_search {TINY}", "search"),
        (f"sweep=adalign_search {TINY} objective=target_labels", "search_on_target_labels"),
        ("sweep=slogan_search data=motifs data.graphs=40 method.warmup_epochs=1 method.epochs=1", "search"),
    ],
)
def test_a_search_maximises_its_objective_and_marks_its_results(sweep, tmp_path, words, mark):
    sweep(f"{words} hydra.sweeper.n_trials=3")
    trials = results(tmp_path)
    assert [trial["tuning"] for trial in trials] == [mark] * 3
    best = yaml.safe_load((tmp_path / "outputs/optimization_results.yaml").read_text())["best_value"]
    assert best == max(trial["objective"] for trial in trials)
    assert all((trial["objective"] == trial["oracle"]["accuracy"]) == (mark != "search") for trial in trials)
