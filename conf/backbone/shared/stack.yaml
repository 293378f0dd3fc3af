# @package backbone
width: 128
depth: 2
dropout: ${tuned:0.25}
