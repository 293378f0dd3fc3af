"""The sweeper behind `-m`: a union of grids, all checked before the first job, in which a failure stops nothing."""

import copy
import sys
import traceback
from collections.abc import Callable, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any

from hydra._internal.config_loader_impl import ConfigLoaderImpl
from hydra._internal.core_plugins.basic_launcher import BasicLauncher
from hydra._internal.core_plugins.basic_sweeper import BasicSweeper
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.plugins import Plugins
from hydra.plugins.sweeper import Sweeper
from hydra.types import HydraContext
from omegaconf import DictConfig, open_dict

from gdalab.config.settings import resolve
from gdalab.errors import GdalabError

Job = dict[str, str]  # Key to value, both as written on a command line.


class GridSweeper(Sweeper):
    def __init__(self, params: dict[str, Any], grids: list[dict[str, Any]]) -> None:
        self.grids = [{**params, **grid} for grid in grids]
        self._composed: dict[frozenset[str], DictConfig] = {}

    def setup(self, *, hydra_context: HydraContext, task_function: Callable[..., Any], config: DictConfig) -> None:
        self.hydra_context, self.task, self.master = hydra_context, task_function, config
        self.loader = hydra_context.config_loader
        self.parser = OverridesParser.create(self.loader)
        self._is_group = cache(lambda key: bool(self.loader.get_group_options(key.lstrip("+~").partition("@")[0])))
        self.launcher: Any = Plugins.instance().instantiate_launcher(hydra_context, task_function, config)

    def sweep(self, arguments: list[str]) -> None:
        jobs = self._jobs([word for word in arguments if not word.startswith("sweep=")])
        print(f"{len(jobs)} job{'s' * (len(jobs) != 1)}", flush=True)
        # Jobs on the same data follow each other, so that it is loaded once.
        data = {words: repr(resolve(self._config(words))["data"] | {"source_val": 0}) for words in jobs}
        place = {key: index for index, key in enumerate(dict.fromkeys(data.values()))}
        jobs.sort(key=lambda words: place[data[words]])
        if self.master.dry_run:
            print("\n".join(" ".join(word for word in words if not word.startswith("dry_run=")) for words in jobs))
            return

        Path(self.master.hydra.sweep.dir).mkdir(parents=True, exist_ok=True)
        if isinstance(self.launcher, BasicLauncher):  # It would compose each job again, at twice a job's overhead.
            faults = [_fault(partial(self.task, self._config(words))) for words in jobs]
        else:
            faults = [_fault(partial(getattr, done, "return_value")) for done in self.launcher.launch(jobs, 0)]
        failed = [f"  {' '.join(words)}: {fault}" for words, fault in zip(jobs, faults, strict=True) if fault]
        if failed:
            sys.exit("\n".join([f"{len(failed)} of {len(jobs)} jobs failed:", *failed]))

    def _jobs(self, arguments: list[str]) -> list[tuple[str, ...]]:
        """A value on the command line picks from the grids' jobs if they have it, and replaces theirs if not."""
        listed = [job for grid in self.grids for job in self._expand([f"{key}={value}" for key, value in grid.items()])]
        given = self._expand(arguments)
        picking = [key for key in given[0] if {job[key] for job in given} <= {job.get(key) for job in listed}]
        jobs = [
            job | own for job in listed for own in given if all(job.get(key, own[key]) == own[key] for key in picking)
        ]
        unique = {frozenset(job.items()): job for job in jobs}
        return [tuple(f"{key}={value}" for key, value in job.items()) for job in unique.values()]

    def _expand(self, words: list[str]) -> list[Job]:
        (jobs,) = BasicSweeper.split_arguments(self.parser.parse_overrides(words), None)
        return [dict(word.split("=", 1) for word in job) for job in jobs]

    def _config(self, words: Sequence[str]) -> DictConfig:
        """Composing is slow, so it is done once for each choice of groups, and the values are set on a copy."""
        choices = [word for word in words if self._is_group(word.partition("=")[0])]
        if (key := frozenset(choices)) not in self._composed:
            self._composed[key] = self.loader.load_sweep_config(self.master, choices)
            with open_dict(self._composed[key]):
                del self._composed[key]["hydra"]
        config = copy.deepcopy(self._composed[key])
        values = self.parser.parse_overrides([word for word in words if word not in choices])
        ConfigLoaderImpl._apply_overrides_to_config(values, config)
        return config


def _fault(job: Callable[[], Any]) -> str | None:
    try:
        job()
    except Exception as error:
        if not isinstance(error, GdalabError | OSError):
            traceback.print_exc()
        print(f"error: {error}", file=sys.stderr)
        return " ".join(str(error).splitlines()) or type(error).__name__
    return None
