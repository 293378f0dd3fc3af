"""Composing a config from Python, and wording Hydra's errors as one line."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import hydra
from hydra.core.global_hydra import GlobalHydra
from hydra.errors import HydraException, MissingConfigException, OverrideParseException
from omegaconf import DictConfig
from omegaconf.errors import ConfigAttributeError, ConfigKeyError, MissingMandatoryValue, OmegaConfBaseException

from gdalab.config.register import CONFIG_MODULE, register
from gdalab.errors import GdalabError


def compose(overrides: Sequence[str]) -> DictConfig:
    """The config that the command line would give for these `key=value` words."""
    register()
    host = GlobalHydra.instance()
    outer, host.hydra = host.hydra, None  # The caller may be a Hydra application itself.
    try:
        with one_line_errors(), hydra.initialize_config_module(CONFIG_MODULE, version_base="1.3"):
            return hydra.compose("config", list(overrides))
    finally:
        GlobalHydra.instance().hydra = outer


@contextmanager
def one_line_errors() -> Iterator[None]:
    try:
        yield
    except (HydraException, OmegaConfBaseException) as error:
        raise GdalabError(_explain(error)) from error


def _explain(error: Exception) -> str:
    if isinstance(error, MissingConfigException) and error.options:
        group, _, choice = str(error.missing_cfg_file).partition("/")
        return f"unknown {group} {choice}; choose from {', '.join(error.options)}"
    if isinstance(error, OverrideParseException):
        return f"cannot read {error.override}: write key=value, quoting odd characters as in \"key='a (1)'\""
    if isinstance(error, MissingMandatoryValue):
        return f"{error.full_key} is needed: add {error.full_key}=..."
    cause = error.__cause__ or error
    if isinstance(cause, ConfigAttributeError | ConfigKeyError) and isinstance(cause.parent_node, DictConfig):
        prefix = str(cause.full_key).removesuffix(str(cause.key))
        keys = [f"{prefix}{key!s}" for key in cause.parent_node if key not in ("_target_", "hydra")]
        return f"unknown key {cause.full_key}; choose from {', '.join(keys)}"
    if str(error).startswith("Ambiguous value"):
        return f"{str(error).splitlines()[0]}: add -m to run each value, or write a list as [a,b]"
    return str(error).splitlines()[0].removeprefix("GdalabError raised while resolving interpolation: ")
