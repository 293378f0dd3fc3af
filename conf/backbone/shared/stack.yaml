# @package backbone
width: ${tuned:128}
depth: ${tuned:2}
dropout: "${tuned:{node: 0.5, graph: 0.0}}"
batch_norm: "${tuned:{node: false, graph: true}}"
linear_output: ${tuned:false} # No ReLU or dropout after the last layer.
# At graph level only:
readout: "${tuned:{node: null, graph: sum, ptc: mean}}" # sum, mean or max.
head_dropout: 0.3
