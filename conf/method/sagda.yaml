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
  lr: "${tuned:{node: 0.003, airport: 0.01}}"
  weight_decay: "${tuned:{node: 0.003, airport: 0.0005}}"
  max_reversal: "${tuned:{node: 0.01, airport: 0.3}}"
  entropy_weight: 0.01
  walks: 40
  walk_length: 10
