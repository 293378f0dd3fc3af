# @package _global_
defaults:
  - override /backbone: views

selection: last

method:
  _target_: gdalab.methods.auto.Auto
  name: auto
  epochs: "${tuned:{node: 4, graph: 1}}" # At node level, each after the first is a round of self-training.
  without: [] # For ablations: own, smooth, neighbours, ranks, trust, infomax; subtrees, attributes; shares.
