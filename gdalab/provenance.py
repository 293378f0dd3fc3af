"""What identifies a run, and what a reader needs to repeat it."""

import hashlib
import inspect
import json
import platform
import re
import resource
import sys
import uuid
from pathlib import Path
from typing import Any

import lightning
import torch
import torch_geometric

from gdalab import __version__
from gdalab.evaluation.formats import NOT_DECISIVE


def run_names(settings: dict[str, Any], checksums: dict[str, str], code: str) -> tuple[str, str]:
    """The run's folder name, and a name that it shares with its other seeds. Each ends in a hash of the rest."""
    decisive = {key: value for key, value in settings.items() if key not in NOT_DECISIVE}
    parts = [settings["method"]["name"], settings["data"]["family"], settings["pair"]]
    task = re.sub(r"[^\w-]", "_", "-".join(filter(None, parts)))
    run, group = (_digest([decisive | {"seed": seed}, checksums, code]) for seed in (settings["seed"], None))
    return f"{task}-seed{settings['seed']}-{run}", f"{task}-{group}"


def code_version(*classes: type) -> str:
    """The package's version and a hash of these classes' source files, so that an edit starts a new run."""
    return f"{__version__}+{_digest(list(map(_source, classes)))[:6]}"


def _digest(content: Any) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:12]


def _source(cls: type) -> str:
    try:
        return hashlib.sha256(Path(inspect.getfile(cls)).read_bytes()).hexdigest()
    except (OSError, TypeError):  # A class from a notebook may have changed since any earlier run.
        return uuid.uuid4().hex


def peak_memory_mb() -> int:
    if sys.platform == "linux":  # There, getrusage also counts the process that started this one.
        status = Path("/proc/self/status").read_text()
        return round(int(status.partition("VmHWM:")[2].split()[0]) / 2**10)
    return round(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20)


def environment() -> dict[str, Any]:
    return {
        "gdalab": __version__,
        "python": platform.python_version(),
        **{module.__name__: str(module.__version__) for module in (torch, torch_geometric, lightning)},
        "machine": platform.machine(),
        "threads": torch.get_num_threads(),
    }
