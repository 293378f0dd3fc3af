"""`python -m gdalab.run key=value ...`: one run or, with -m, a sweep."""

import os

import hydra
from omegaconf import DictConfig

from gdalab.config.register import CONFIG_MODULE, register
from gdalab.config.settings import resolve
from gdalab.console import command_line, summary
from gdalab.process import importing_torch


@hydra.main(f"pkg://{CONFIG_MODULE}", "config", version_base="1.3")
def job(config: DictConfig) -> None:
    with command_line():  # Here too, or Hydra would add a line of its own.
        resolve(config)  # Most mistakes show before the seconds that importing torch takes.
        with importing_torch():
            from gdalab.experiment import run

        print(summary(*run(config)))


def main() -> None:
    register()
    os.environ["HYDRA_FULL_ERROR"] = "1"  # Makes Hydra raise its errors, so that they can be reworded.
    with command_line():
        job()


if __name__ == "__main__":
    main()
