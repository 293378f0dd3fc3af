# @package _global_
defaults:
  - shared/schedule

method:
  _target_: gdalab.methods.graph.infograph.InfoGraph
  name: infograph
  cross_weight: 0.001 # lambda
  pretrain_epochs: 10
  projection_width: 64
