# @package _global_
defaults:
  - shared/schedule
  - override /backbone: sage

backbone_defaults:
  width: { node: 128, twitch: 64 }
  dropout: 0.0

method:
  _target_: gdalab.methods.node.pairalign.PairAlign
  name: pairalign
  epochs: 60
  lr: 0.003
  weight_decay: 0.003
  class_balanced: true
  edge_ridge: 3.0
  class_ridge: 0.01
  smoothing: 0.0001 # delta
  start: 10
  every: 10
