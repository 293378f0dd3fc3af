# @package _global_
defaults:
  - shared/schedule

backbone_defaults:
  width: { node: 128, twitch: 64 }

method:
  _target_: gdalab.methods.node.gaa.GAA
  name: gaa
  basis: reconstruction
  epochs: 80
  class_balanced: "${tuned:{node: false, citation: true}}"
  neighbours: 5
  attention_rows: 512 # null: all.
  attention_weight: 0.1
  align_weight: 0.1
  entropy_weight: 0.01
