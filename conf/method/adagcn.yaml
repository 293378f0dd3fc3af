# @package _global_
defaults:
  - shared/schedule

backbone_defaults:
  width: { node: 128, graph: 128, twitch: 64 }
  dropout: { node: 0.1, graph: 0.0 }
  linear_output: { node: true, graph: false }

method:
  _target_: gdalab.methods.node.adagcn.AdaGCN
  name: adagcn
  weight_decay: "${tuned:{node: 0.01, graph: 0.0}}"
  align_weight: 0.1 # lambda
  penalty_weight: 10.0 # gamma
  critic_steps: 10
  critic_rows: 1024 # null: all.
