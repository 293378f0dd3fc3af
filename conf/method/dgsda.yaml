# @package _global_
defaults:
  - shared/schedule
  - override /backbone: mlp

backbone_defaults:
  width: { node: 128, twitch: 64 }
  depth: 1
  dropout: 0.3

method:
  _target_: gdalab.methods.node.dgsda.DGSDA
  name: dgsda
  weight_decay: 0.01
  order: 8
  filter_weight: 0.05 # alpha
  align_weight: 0.5 # beta
  entropy_weight: 0.05 # gamma
  mmd_rows: 1000
  mmd_draws: 1 # The authors average 5, which has the same expectation.
