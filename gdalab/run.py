"""`python -m gdalab.run key=value ...`: one run or, with -m, a sweep."""

import hydra
from omegaconf import DictConfig

from gdalab.config.register import CONFIG_MODULE, register
from gdalab.config.settings import resolve
from gdalab.console import command_line, launch, summary
from gdalab.process import importing_torch


@hydra.main(f"pkg://{CONFIG_MODULE}", "config", version_base="1.3")
def job(config: DictConfig) -> None:
    with command_line():  # Here too, or Hydra would add a line of its own.
        resolve(config)  # Most mistakes show before the seconds that importing torch takes.
        with importing_torch():
            from gdalab.experiment import run

        print(summary(*run(config)))


if __name__ == "__main__":
    register()
    launch(job)
