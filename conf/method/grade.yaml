# @package _global_
defaults:
  - shared/schedule

backbone_defaults:
  width: { node: 128, graph: 128, twitch: 64 }
  depth: { node: 2, graph: 2, twitch: 1 }

method:
  _target_: gdalab.methods.node.grade.GRADE
  name: grade
  align_weight: 0.01
