defaults:
  - shared/stack
  - _self_

_target_: gdalab.backbones.GCN
name: gcn
