# @package _global_
defaults:
  - override /backbone: prop

method:
  _target_: gdalab.methods.ADAlign
  name: adalign
  epochs: ${tuned:100}
  lr: ${tuned:0.01}
  weight_decay: ${tuned:0.005}
  align_weight: ${tuned:1.0} # lambda
  kappa: ${tuned:0.5}
  frequencies: ${tuned:64} # M, counting distinct ones.
  sampler: ${tuned:mixture} # mixture, direct, random, low or high.
  frequency_scale: ${tuned:1.0}
