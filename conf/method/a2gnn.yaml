# @package _global_
defaults:
  - shared/schedule
  - override /backbone: prop

backbone_defaults:
  width: { node: 128, graph: 128, twitch: 64 }
  depth: { node: 1, graph: 2 }
  dropout: 0.0
  source_hops: { node: 0, graph: 1 }
  target_hops: { node: 10, graph: 1, airport: 1 }
  head_hops: 1

method:
  _target_: gdalab.methods.node.a2gnn.A2GNN
  name: a2gnn
  align_weight: "${tuned:{node: 5.0, airport: 0.1}}"
  mmd_rows: 1000
  mmd_draws: 1 # The authors average 5, which has the same expectation.
