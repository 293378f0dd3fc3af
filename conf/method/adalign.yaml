# @package _global_
defaults:
  - shared/schedule
  - override /backbone: prop

method:
  _target_: gdalab.methods.ADAlign
  name: adalign
  align_weight: ${tuned:1.0} # lambda
  kappa: ${tuned:0.8}
  frequencies: ${tuned:64} # M, counting distinct ones.
  sampler: ${tuned:mixture} # mixture, direct, random, low or high.
  frequency_scale: ${tuned:1.0}
