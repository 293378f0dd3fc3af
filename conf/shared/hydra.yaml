# @package _global_
# Runs name their own folders, so Hydra writes no folder and no log.
defaults:
  - override /hydra/sweeper: grid
  - override /hydra/job_logging: none
  - override /hydra/hydra_logging: none

hydra:
  output_subdir: null
  run:
    dir: .
