# @package _global_
defaults:
  - shared/schedule

backbone_defaults:
  width: { node: 128, twitch: 64 }
  depth: 1
  linear_output: true

method:
  _target_: gdalab.methods.node.sagda.SAGDA
  name: sagda
  basis: reconstruction
  lr: 0.003
  weight_decay: 0.003
  max_reversal: 0.01
  entropy_weight: 0.01
  walks: 40
  walk_length: 10
