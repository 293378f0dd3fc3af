# @package _global_
defaults:
  - override /backbone: prop

method:
  _target_: gdalab.methods.ADAlign
  name: adalign
  warmup_epochs: "${tuned:{node: 0, graph: 100}}"
  epochs: "${tuned:{node: 100, graph: 30}}"
  lr: "${tuned:{node: 0.01, graph: 0.001}}"
  weight_decay: "${tuned:{node: 0.005, graph: 0.0}}"
  class_balanced: "${tuned:{node: false, graph: true}}"
  freeze_norms: true # These two apply after a warm-up.
  adapt_lr_factor: 0.1
  align_weight: ${tuned:1.0} # lambda
  kappa: ${tuned:0.8}
  frequencies: ${tuned:64} # M, counting distinct ones.
  sampler: ${tuned:mixture} # mixture, direct, random, low or high.
  frequency_scale: ${tuned:1.0}
