# @package _global_
defaults:
  - shared/schedule

backbone_defaults:
  width: 64
  depth: { node: 2, citation: 3 }
  dropout: { node: 0.5, citation: 0.8 }

method:
  _target_: gdalab.methods.node.hgda.HGDA
  name: hgda
  epochs: "${tuned:{node: 50, citation: 100}}"
  align_weight: 0.01
  target_weight: 0.01
