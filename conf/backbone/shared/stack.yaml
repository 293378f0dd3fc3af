# @package backbone
width: 128
depth: 2
dropout: "${tuned:{node: 0.5, graph: 0.0}}"
batch_norm: "${tuned:{node: false, graph: true}}"
# At graph level only:
readout: "${tuned:{node: null, graph: sum, ptc: mean}}" # sum, mean or max.
head_dropout: 0.3
