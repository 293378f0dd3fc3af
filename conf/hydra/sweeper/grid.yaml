_target_: hydra_plugins.gdalab_sweeper.GridSweeper
params: {} # Shared by all jobs.
grids: [{}] # Each adds the Cartesian product of its own params with those.
