"""Real signals, and writes that fail midway."""

import errno
import signal
import subprocess
import sys
import time

import pytest
import torch

from gdalab.errors import GdalabError
from gdalab.methods import slogan
from tests.helpers import TINY, TINY_SET, assert_same_run

TASK = f"method=slogan {TINY_SET} method.warmup_epochs=60 method.epochs=60"


def saved_epochs(output_dir):
    return max((torch.load(path, weights_only=True)["epoch"] for path in output_dir.glob("*/resume.ckpt")), default=-1)


@pytest.mark.parametrize(
    ("sign", "status", "after"),
    [(signal.SIGINT, 130, 70), (signal.SIGTERM, 143, 5), (signal.SIGKILL, -9, 70)],
    ids=["Ctrl-C in adaptation", "SIGTERM in warm-up", "SIGKILL in adaptation"],
)
def test_the_same_command_resumes(fit, tmp_path, capsys, sign, status, after):
    task = f"{TASK} output_dir={tmp_path} accelerator=cpu"
    job = subprocess.Popen(
        [sys.executable, "-m", "gdalab.run", *task.split(), "checkpoint_seconds=0"],
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # A background shell ignores it.
    )
    while saved_epochs(tmp_path) < after:
        assert job.poll() is None
        time.sleep(0.05)
    job.send_signal(sign)
    assert job.wait(60) == status
    assert not list(tmp_path.glob("*/result.json"))
    resumed, _ = fit(task)
    assert "Resuming" in capsys.readouterr().err
    assert_same_run(fit(TASK)[0], resumed)


@pytest.mark.parametrize("name", ["resume.ckpt", "selected.ckpt", "predictions.csv", "result.json"])
def test_a_write_that_fails_midway_loses_nothing(fit, tmp_path, monkeypatch, capsys, name):
    def fill_the_disk(descriptor):
        for scratch in tmp_path.glob(f"*/{name}.part"):
            if scratch.with_name("resume.ckpt").exists():
                scratch.write_bytes(scratch.read_bytes()[:100])
                raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space"):
        patch.setattr("os.fsync", fill_the_disk)
        fit(f"{TINY} output_dir={tmp_path} checkpoint_seconds=0")
    assert not [*tmp_path.glob("*/result.json"), *tmp_path.glob("*/*.part")]
    resumed, _ = fit(f"{TINY} output_dir={tmp_path}")
    assert "Resuming" in capsys.readouterr().err
    assert_same_run(fit(TINY)[0], resumed)


def test_the_term_that_went_bad_first_is_named(fit, tmp_path, monkeypatch):
    monkeypatch.setattr(slogan, "info_nce", lambda scores: scores.sum() * torch.nan)
    with pytest.raises(GdalabError, match="information/spurious_embedding is not finite in epoch 3"):
        fit(f"{TASK} method.warmup_epochs=2 output_dir={tmp_path}")
    assert not list(tmp_path.glob("*/result.json"))
