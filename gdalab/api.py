"""The Python interface: the command line's code path, with keyword arguments in place of words."""

from collections.abc import Mapping
from os import PathLike
from typing import Any

from omegaconf import OmegaConf

from gdalab.config.compose import compose, one_line_errors
from gdalab.config.settings import build, resolve
from gdalab.data.readers import Input
from gdalab.experiment import run
from gdalab.finished import Run


def fit(
    source: Input,
    target: Input,
    method: str | type = "adalign",
    backbone: str | type | None = None,
    settings: Mapping[str, Any] | None = None,
    **top_level: Any,
) -> Run:
    """Train on `source` and label `target`: PyG `Data`, data sets or paths.

    `method` and `backbone` are names or classes. `settings` has the command line's dotted keys, such as
    {"method.epochs": 50}; keys without a dot, such as `seed` and `output_dir`, can be keywords too.
    """
    values = {**(settings or {}), **top_level}
    groups = {"data": "files"} | {key: values.pop(key) for key in ("accelerator", "logger", "tuning") if key in values}
    for group, choice in {"method": method, "backbone": backbone}.items():
        if isinstance(choice, type):
            groups[group], values[f"{group}._target_"] = ("custom", f"{choice.__module__}.{choice.__qualname__}")
        elif choice:
            groups[group] = choice
    inputs = {"source": source, "target": target}
    values |= {f"data.{role}": given if isinstance(given, str | PathLike) else None for role, given in inputs.items()}

    config = compose([f"{group}={choice}" for group, choice in groups.items()])
    with one_line_errors():
        for key, value in values.items():
            plain = str(value).replace("${", r"\${") if isinstance(value, str | PathLike) else value
            OmegaConf.update(config, key, plain, force_add=groups.get(key.partition(".")[0]) == "custom")
    folder, _ = run(config, build(resolve(config), "data", **inputs))
    return Run(folder)
