"""Checking a composed config and building objects from its sections."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Literal

import hydra
from omegaconf import DictConfig, OmegaConf
from pydantic import BaseModel, ValidationError

from gdalab.checks import Seed, ShareBelowOne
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
    accelerator: Literal["auto", "cpu", "gpu"]
    data: _Data


def resolve(config: DictConfig) -> Settings:
    """The config as plain values, checked as far as is possible without torch."""
    with one_line_errors():
        check_pair(config.data.family, config.pair)
        if config.tuning == "paper":
            paper_preset(config.method.name, config.data.family, config.pair)
        settings: Any = OmegaConf.to_container(config, resolve=True, throw_on_missing=True)
    with _naming_the_key(""):
        return settings | _TopLevel(**settings).model_dump(exclude={"data"})


def build(settings: Settings, section: str, *args: Any, **kwargs: Any) -> Any:
    """Call the section's `_target_` with these arguments and the section's own."""
    labels = ("family", "level", "source_val") if section == "data" else ("name",)
    own = {key: value for key, value in settings[section].items() if key not in labels}
    with one_line_errors():
        # As a partial, so that Hydra neither copies the arguments nor wraps the errors.
        make = hydra.utils.instantiate(own, _partial_=True, _convert_="all")
    with _naming_the_key(f"{section}."):
        return make(*args, **kwargs)


@contextmanager
def _naming_the_key(prefix: str) -> Iterator[None]:
    try:
        yield
    except ValidationError as error:
        fault = error.errors()[0]
        key = ".".join(map(str, fault["loc"]))
        reason = fault["msg"][0].lower() + fault["msg"][1:]
        raise GdalabError(f"{prefix}{key}={fault['input']}: {reason}") from error
