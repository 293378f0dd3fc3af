# @package _global_
defaults:
  - shared/schedule
  - override /backbone: gin

backbone_defaults:
  width: 64

method:
  _target_: gdalab.methods.graph.coco.CoCo
  name: coco
  basis: reconstruction
  branch_weight: 1.0
  domain_weight: 1.0
  temperature: 0.5
  rounds: 2
  buckets: 4096
  pretrain_epochs: 20
