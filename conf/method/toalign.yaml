# @package _global_
defaults:
  - shared/schedule

method:
  _target_: gdalab.methods.graph.toalign.ToAlign
  name: toalign
  align_weight: 1.0
