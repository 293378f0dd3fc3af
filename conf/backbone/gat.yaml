defaults:
  - shared/stack
  - _self_

_target_: gdalab.backbones.GAT
name: gat
heads: 1
