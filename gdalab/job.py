"""One job of the run command, alone or in a sweep."""

import gc
import json
from contextlib import nullcontext
from functools import lru_cache
from typing import Any

from hydra.core.hydra_config import HydraConfig
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf

from gdalab.config.settings import build, resolve
from gdalab.console import command_line, summary
from gdalab.errors import GdalabError
from gdalab.startup import importing_torch


def job(config: DictConfig) -> float | None:
    """Run, print the summary, and return the value that a search maximises."""
    hydra = HydraConfig.get() if HydraConfig.initialized() else None
    alone = hydra is not None and hydra.mode == RunMode.RUN
    # Alone, a fault ends the process here, or Hydra would add a line of its own. A sweeper lists it instead.
    with command_line() if alone else nullcontext():
        if hydra and not alone and "optuna" in hydra.sweeper._target_:
            config.objective = config.objective or "label_free"
            if config.dry_run:
                raise SystemExit(f"{hydra.sweeper.n_trials} trials over {', '.join(hydra.sweeper.params)}")
        if alone:
            settings = resolve(config)  # Most mistakes show before the seconds that importing torch takes.
            if config.dry_run:
                print(OmegaConf.to_yaml(settings))
                return None
        with importing_torch():
            from lightning.pytorch.utilities import rank_zero_only

            from gdalab.experiment import run

        folder, result = run(config, lambda settings: _load(json.dumps(settings["data"] | {"source_val": None})))
        rank_zero_only(print)(summary(folder, result), flush=True)
        gc.collect()  # A trainer and its model refer to each other.
        if config.objective and result["objective"] is None:
            raise GdalabError("objective=target_labels needs a target with labels")
        return result["objective"]


@lru_cache(maxsize=1)
def _load(data: str) -> Any:
    return build({"data": json.loads(data)}, "data")
