# @package _global_
defaults:
  - shared/schedule

method:
  _target_: gdalab.methods.graph.mtdf.MTDF
  name: mtdf
  confident: 0.3
  source_fusion: 0.9
  target_fusion: 0.3
  motif_weight: 0.3
  teacher_weight: 0.2
  decay: 0.99
  pretrain_epochs: 10
  motif_lr: 0.01
