"""What identifies a run, and what a reader needs to repeat it."""

import hashlib
import inspect
import json
import platform
import re
import resource
import sys
import uuid
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import lightning
import torch
import torch_geometric

from gdalab import __version__

# These say where a result goes, not what it is.
NOT_HASHED = ("output_dir", "progress", "logger", "checkpoint_seconds")


def folder_name(settings: dict[str, Any], checksums: dict[str, str], classes: Sequence[type]) -> str:
    """method-data-pair-seed, and a hash of the settings, the inputs, the version and the classes' source files."""
    decisive = {key: value for key, value in settings.items() if key not in NOT_HASHED}
    identity = json.dumps([decisive, checksums, __version__, *map(_source, classes)], sort_keys=True)
    parts = [
        settings["method"]["name"],
        settings["data"]["family"],
        settings["pair"],
        f"seed{settings['seed']}",
    ]
    readable = re.sub(r"[^\w-]", "_", "-".join(filter(None, parts)))
    return f"{readable}-{hashlib.sha256(identity.encode()).hexdigest()[:12]}"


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
