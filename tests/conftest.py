import os
import socket

import pytest
import torch
from hypothesis import settings

from gdalab.config.compose import compose
from gdalab.experiment import run

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def private_folders(tmp_path_factory):
    for name in ("GDALAB_CACHE", "WANDB_CACHE_DIR", "WANDB_CONFIG_DIR", "WANDB_DATA_DIR"):
        os.environ[name] = str(tmp_path_factory.mktemp(name.lower()))
    os.environ.update(WANDB_MODE="offline", WANDB_ERROR_REPORTING="false", NO_PROXY="127.0.0.1")


@pytest.fixture(autouse=True)
def seeded_and_on_loopback(monkeypatch):
    lookup = socket.getaddrinfo

    def loopback_only(host, *args, **kwargs):
        assert host in ("127.0.0.1", "localhost"), f"a test tried to reach {host}"
        return lookup(host, *args, **kwargs)

    monkeypatch.setattr(socket, "getaddrinfo", loopback_only)
    torch.manual_seed(0)


@pytest.fixture
def fit(tmp_path_factory):
    """Run `key=value` words in this process, in a new folder; gives the folder and the result."""

    def fit(words, pair=None):
        fixed = [f"output_dir={tmp_path_factory.mktemp('runs')}", "progress=false", "accelerator=cpu"]
        return run(compose([*fixed, *words.split()]), pair and (lambda settings: pair))

    return fit
