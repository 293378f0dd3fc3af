defaults:
  - shared/stack
  - _self_

_target_: gdalab.backbones.GIN
name: gin
