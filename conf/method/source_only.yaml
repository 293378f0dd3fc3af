_target_: gdalab.methods.SourceOnly
name: source_only
epochs: "${tuned:{node: 100, graph: 130, neighbor: 10}}"
lr: "${tuned:{node: 0.01, graph: 0.001}}"
weight_decay: "${tuned:{node: 0.005, graph: 0.0}}"
class_balanced: false
