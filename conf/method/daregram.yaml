# @package _global_
defaults:
  - shared/schedule

method:
  _target_: gdalab.methods.graph.daregram.DareGram
  name: daregram
  angle_weight: 0.05 # alpha
  scale_weight: 0.001 # gamma
  threshold: 0.9 # eta
