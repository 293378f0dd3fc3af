# @package _global_
defaults:
  - shared/schedule

backbone_defaults:
  width: { node: 128, twitch: 64 }
  dropout: 0.1
  linear_output: true

method:
  _target_: gdalab.methods.node.udagcn.UDAGCN
  name: udagcn
  epochs: "${tuned:{node: 60, airport: 100}}"
  lr: "${tuned:{node: 0.003, airport: 0.01}}"
  weight_decay: "${tuned:{node: 0.003, airport: 0.005}}"
  max_reversal: "${tuned:{node: 0.01, airport: 0.05}}"
  entropy_weight: 0.01
  walks: 40
  walk_length: 10
