# @package method
warmup_epochs: "${tuned:{node: 0, graph: 100}}"
epochs: "${tuned:{node: 100, graph: 30, neighbor: 10}}"
lr: "${tuned:{node: 0.01, graph: 0.001}}"
weight_decay: "${tuned:{node: 0.005, graph: 0.0}}"
class_balanced: "${tuned:{node: false, graph: true}}"
freeze_norms: true # These two apply after a warm-up.
adapt_lr_factor: 0.1
