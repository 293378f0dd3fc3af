"""Hydra accepts a sweeper only from this namespace."""

from gdalab import sweep


class GridSweeper(sweep.GridSweeper):
    pass
