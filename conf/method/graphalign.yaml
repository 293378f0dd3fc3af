# @package _global_
defaults:
  - shared/schedule

selection: last

backbone_defaults:
  width: { node: 128, twitch: 64 }
  dropout: 0.0

method:
  _target_: gdalab.methods.node.graphalign.GraphAlign
  name: graphalign
  basis: reconstruction
  warmup_epochs: 150 # Steps that learn the small graph.
  weight_decay: 0.1
  adapt_lr_factor: 1.0
  nodes: 40
  align_weight: "${tuned:{node: 1.0, airport: 30.0}}" # beta
  propagation_weight: 1.0 # alpha
  condense_lr: 0.05
