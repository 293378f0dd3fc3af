"""`python -m gdalab.run key=value ...`: one run or, with -m, a sweep."""

import hydra
from hydra.core.plugins import Plugins

from gdalab.config.register import CONFIG_MODULE, register
from gdalab.console import launch
from gdalab.job import job
from hydra_plugins.gdalab_sweeper import GridSweeper

if __name__ == "__main__":
    register()
    Plugins.instance().register(GridSweeper)  # Hydra's own search misses an editable install.
    launch(hydra.main(f"pkg://{CONFIG_MODULE}", "config", version_base="1.3")(job))
