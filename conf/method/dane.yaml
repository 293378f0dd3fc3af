# @package _global_
defaults:
  - shared/schedule

backbone_defaults:
  width: { node: 128, twitch: 64 }
  dropout: 0.1
  linear_output: true

method:
  _target_: gdalab.methods.node.dane.DANE
  name: dane
  epochs: 60
  lr: 0.003
  weight_decay: 0.001
  align_weight: 0.1
  negatives: 5
  edge_reduction: mean # Or sum.
  critic_steps: 5
  critic_rows: 1024 # null: all.
