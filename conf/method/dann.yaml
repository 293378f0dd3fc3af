# @package _global_
defaults:
  - shared/schedule

method:
  _target_: gdalab.methods.graph.dann.DANN
  name: dann
  align_weight: 1.0
