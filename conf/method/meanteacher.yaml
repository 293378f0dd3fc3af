# @package _global_
defaults:
  - shared/schedule

method:
  _target_: gdalab.methods.graph.meanteacher.MeanTeacher
  name: meanteacher
  consistency_weight: 1.0
  ramp_epochs: 5
  decay: 0.99
  noise: 0.1
