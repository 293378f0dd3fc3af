defaults:
  - shared/stack
  - _self_

_target_: gdalab.backbones.Prop
name: prop
source_hops: &hops "${tuned:{node: 1, graph: 1, citation: 10, airport: 10, blog: 0, blog_clean: 0}}"
target_hops: *hops
head_hops: "${tuned:{node: 0, graph: 0, citation: 1}}" # The classifier's, at node level.
