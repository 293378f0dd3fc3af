"""The commands, as real processes."""

from tests.helpers import TINY, command


def test_a_sweep_shows_progress_and_summaries_and_writes_only_its_runs(tmp_path):
    done = command("-m", "method=adalign,source_only", "seed=0,1", *TINY.split(), cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert "epoch/s" in done.stderr
    assert [done.stdout.count(f"  {name} ") for name in ("selected", "last", "oracle")] == [4, 4, 4]
    assert [path.name for path in tmp_path.iterdir()] == ["outputs"]
    folders = [path for path in (tmp_path / "outputs").iterdir() if path.is_dir()]
    assert [(folder / "result.json").exists() for folder in folders] == [True] * 4


def test_help_does_not_import_torch(tmp_path):
    done = command("--help", python_options=["-X", "importtime"], cwd=tmp_path)
    assert "adalign" in done.stdout
    assert "hydra" in done.stderr
    assert "torch" not in done.stderr


def test_mistakes_get_one_line(tmp_path):
    for words in (["method=nope"], ["method.nope=1"], ["data=airport", "pair=A_C"], ["-m", "method=adalign,nope"]):
        done = command(*words, cwd=tmp_path)
        assert done.returncode == 1
        assert done.stderr.startswith("error: ")
        assert done.stderr.count("\n") == 1
        assert "choose from" in done.stderr
