"""What gdalab adds to Hydra: the `pair` and `sweep` groups and the `tuned` resolver."""

import csv
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from typing import Any

import yaml
from hydra.core.config_store import ConfigStore
from omegaconf import DictConfig, Node, OmegaConf

from gdalab.data.catalogue import PAIRS, families_with
from gdalab.errors import GdalabError

CONFIG_MODULE = "gdalab.conf"


class _Shared(dict):
    """Hydra copies its whole store for each look-up, although it copies again whatever it loads from it."""

    def __deepcopy__(self, memo: dict) -> "_Shared":
        return self


@cache
def register() -> None:
    store = ConfigStore.instance()
    store.repo = _Shared(store.repo)  # With a hundred pairs, the copies would add seconds to --help.
    for pair in {pair for pairs in PAIRS.values() for pair in pairs}:
        families = families_with(pair)
        implied = {"defaults": [{"override /data": families[0]}]} if len(families) == 1 else {}
        store.store(group="pair", name=pair, package="_global_", node={**implied, "pair": pair})
    for file in files("gdalab.sweeps").iterdir():
        if file.name.endswith(".yaml"):
            node = yaml.safe_load(file.read_bytes())
            node.setdefault("hydra", {})["mode"] = "MULTIRUN"  # So -m is optional.
            store.store(group="sweep", name=file.name.removesuffix(".yaml"), package="_global_", node=node)
    OmegaConf.register_new_resolver("tuned", _tuned)


def _tuned(default: Any, *, _node_: Node, _root_: DictConfig) -> Any:
    """The preset for this key under `tuning=paper`; else the default, or its entry for the loader, family or level.

    A method's `backbone_defaults` replace the defaults of those keys that the chosen backbone has.
    """
    key = _node_._get_full_key("")
    if _root_.tuning == "paper":
        preset = paper_preset(_root_.method.name, _root_.data.family, _root_.pair)
        if key in preset:
            return preset[key]
    if key.startswith("backbone."):
        default = _root_.get("backbone_defaults", {}).get(key.removeprefix("backbone."), default)
    if isinstance(default, Mapping):
        choices = (_root_.loader.name, _root_.data.family, _root_.data.level)
        return default[next((choice for choice in choices if choice in default), "node")]
    return default


def find_preset(method: str, family: str, pair: str | None) -> dict[str, Any] | None:
    presets = _presets(method)
    return presets.get((family, pair)) or presets.get((family, "all"))


def paper_preset(method: str, family: str, pair: str | None) -> dict[str, Any]:
    if preset := find_preset(method, family, pair):
        return preset
    covered = ", ".join(f"{family} {pair}" for family, pair in _presets(method))
    choices = f"presets exist for {covered}" if covered else "this method has none"
    task = " ".join(filter(None, [family, pair]))
    raise GdalabError(f"tuning=paper has no preset for {method} on {task}: use tuning=default; {choices}")


@cache
def _presets(method: str) -> dict[tuple[str, str | None], dict[str, Any]]:
    table = files(CONFIG_MODULE) / "tuning" / f"{method}.csv"
    rows = csv.DictReader(table.read_text().splitlines()) if table.is_file() else []
    return {
        (row.pop("data"), row.pop("pair")): {key: yaml.safe_load(value) for key, value in row.items()} for row in rows
    }
