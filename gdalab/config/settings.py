"""Checking a composed config and building objects from its sections."""

import pkgutil
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, Any, Literal

from omegaconf import DictConfig, OmegaConf
from pydantic import BaseModel, BeforeValidator, ValidationError

from gdalab.checks import Count, NonNegative, Seed, ShareBelowOne
from gdalab.config.compose import one_line_errors
from gdalab.config.register import paper_preset
from gdalab.data.catalogue import check_pair
from gdalab.errors import GdalabError

Settings = dict[str, Any]


class _Data(BaseModel):
    source_val: ShareBelowOne | None


class _TopLevel(BaseModel, coerce_numbers_to_str=True):
    seed: Seed
    selection: str
    extra_rules: list[str]
    output_dir: str
    progress: bool
    dry_run: bool
    objective: Literal["label_free", "target_labels"] | None
    checkpoint_seconds: NonNegative
    accelerator: Literal["auto", "cpu", "gpu"]
    devices: Count
    nodes: Count
    precision: Annotated[Literal["32", "bf16"], BeforeValidator(str)]
    data: _Data


def resolve(config: DictConfig) -> Settings:
    """The config as plain values, checked as far as is possible without torch."""
    with one_line_errors():
        check_pair(config.data.family, config.pair)
        if config.tuning == "paper":
            paper_preset(config.method.name, config.data.family, config.pair)
        settings: Any = OmegaConf.to_container(config, resolve=True, throw_on_missing=True)
    settings.pop("backbone_defaults", None)
    for section in (settings["method"], settings["backbone"]):
        if not str(section["_target_"]).startswith("gdalab."):  # Results must not pass as a built-in's.
            section["name"] = str(section["_target_"]).rpartition(".")[2].lower()
    with _naming_the_key(""):
        return settings | _TopLevel(**settings).model_dump(exclude={"data"})


def build(settings: Settings, section: str, *args: Any, **kwargs: Any) -> Any:
    """Call the section's `_target_` with these arguments and the section's own."""
    labels = ("_target_", "family", "level", "source_val") if section == "data" else ("_target_", "name", "basis")
    own = {key: value for key, value in settings[section].items() if key not in labels}
    with _naming_the_key(f"{section}."):
        return target_of(settings, section)(*args, **own | kwargs)


def build_method(settings: Settings, num_features: int, num_classes: int) -> Any:
    backbone = build(settings, "backbone", num_features)
    level = settings["data"]["level"]
    if (backbone.readout is None) != (level == "node"):
        choices = "null" if level == "node" else "sum, mean or max"
        raise GdalabError(f"backbone.readout={backbone.readout} does not fit {level}-level data: use {choices}")
    return build(settings, "method", backbone, num_classes)


def target_of(settings: Settings, section: str) -> Any:
    """What the section's `_target_` names. A run folder from elsewhere cannot make this an arbitrary call."""
    name = str(settings[section]["_target_"])
    try:
        target = pkgutil.resolve_name(name)
    except (ImportError, AttributeError, ValueError) as error:
        raise GdalabError(f"cannot import {section}._target_={name}: {error}") from error
    base = {"method": "gdalab.methods.Method", "backbone": "gdalab.backbones.Backbone"}.get(section)
    if base and not (isinstance(target, type) and issubclass(target, pkgutil.resolve_name(base))):
        raise GdalabError(f"{section}._target_={name} must be a subclass of {base}")
    return target


@contextmanager
def _naming_the_key(prefix: str) -> Iterator[None]:
    try:
        yield
    except ValidationError as error:
        fault = error.errors()[0]
        key = ".".join(map(str, fault["loc"]))
        reason = fault["msg"][0].lower() + fault["msg"][1:]
        raise GdalabError(f"{prefix}{key}={fault['input']}: {reason}") from error
