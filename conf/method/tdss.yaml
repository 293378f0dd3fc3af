# @package _global_
defaults:
  - shared/schedule
  - override /backbone: prop

backbone_defaults:
  width: { node: 128, twitch: 64 }
  depth: 1
  dropout: 0.0
  source_hops: 0
  target_hops: { node: 30, airport: 1 }
  head_hops: { node: 0, airport: 1 }

method:
  _target_: gdalab.methods.node.tdss.TDSS
  name: tdss
  align_weight: "${tuned:{node: 7.0, airport: 0.1}}" # alpha
  smooth_weight: 0.0002 # beta
  walks: 4
  walk_length: 3
  mmd_rows: 1000
  mmd_draws: 1 # The authors average 5, which has the same expectation.
