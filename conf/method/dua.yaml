# @package _global_
defaults:
  - shared/schedule

selection: last

backbone_defaults:
  batch_norm: true

method:
  _target_: gdalab.methods.graph.dua.DUA
  name: dua
  warmup_epochs: 100
  epochs: "${tuned:{node: 80, graph: 30}}"
  steps: 80 # K
  momentum: 0.1 # rho_0
  decay: 0.94 # omega
  floor: 0.005 # zeta
