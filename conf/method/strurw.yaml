# @package _global_
defaults:
  - shared/schedule
  - override /backbone: sage

backbone_defaults:
  width: { node: 128, twitch: 64 }
  dropout: 0.2

method:
  _target_: gdalab.methods.node.strurw.StruRW
  name: strurw
  epochs: 60
  lr: 0.003
  weight_decay: 0.01
  mix: 0.8 # lambda
  start: 10
  every: 10
