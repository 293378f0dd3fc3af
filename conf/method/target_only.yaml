defaults:
  - source_only
  - _self_

_target_: gdalab.methods.TargetOnly
name: target_only
