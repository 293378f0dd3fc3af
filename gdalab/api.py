"""The Python interface: the command line's code path, with keyword arguments in place of words."""

from collections.abc import Mapping
from os import PathLike
from typing import Any

from omegaconf import DictConfig, OmegaConf

from gdalab.config.compose import compose, one_line_errors
from gdalab.config.settings import build, build_method, resolve
from gdalab.data.pair import DomainPair
from gdalab.data.readers import Input
from gdalab.errors import GdalabError
from gdalab.experiment import run
from gdalab.finished import Run
from gdalab.methods import Method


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
    inputs = {"source": source, "target": target}
    paths = {f"data.{role}": given for role, given in inputs.items() if isinstance(given, str | PathLike)}
    config = _config(method, backbone, {**(settings or {}), **top_level, **paths})
    folder, _ = run(config, lambda resolved: build(resolved, "data", **inputs))
    return Run(folder)


def make_method(
    pair: DomainPair,
    method: str | type = "adalign",
    backbone: str | type | None = None,
    settings: Mapping[str, Any] | None = None,
) -> Method:
    """The untrained LightningModule that `fit` would use, with the defaults for the pair's level."""
    config = _config(method, backbone, {**(settings or {}), "data.level": pair.source.level})
    built = build_method(resolve(config), pair.source.num_features, len(pair.classes))
    if built.trains_on_target_labels:
        raise GdalabError("for the upper bound under your own Trainer, train source_only on pair.within_target()")
    return built


def _config(method: str | type, backbone: str | type | None, settings: Mapping[str, Any]) -> DictConfig:
    values = {"data.source": None, "data.target": None, **settings}
    groups = {"data": "files"} | {
        key: values.pop(key) for key in ("accelerator", "loader", "logger", "tuning") if key in values
    }
    for group, choice in {"method": method, "backbone": backbone}.items():
        if isinstance(choice, type):
            groups[group], values[f"{group}._target_"] = "custom", f"{choice.__module__}.{choice.__qualname__}"
        elif choice:
            groups[group] = choice
    config = compose([f"{group}={choice}" for group, choice in groups.items()])
    with one_line_errors():
        for key, value in values.items():
            plain = str(value).replace("${", r"\${") if isinstance(value, str | PathLike) else value
            OmegaConf.update(config, key, plain, force_add=groups.get(key.partition(".")[0]) == "custom")
    return config
