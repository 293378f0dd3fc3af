defaults:
  - shared/stack
  - _self_

_target_: gdalab.backbones.Prop
name: prop
source_hops: ${tuned:10}
target_hops: ${tuned:10}
head_hops: ${tuned:1}
