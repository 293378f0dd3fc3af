# Your own encoder: backbone=custom backbone._target_=package.Class +backbone.option=value
_target_: ???
name: custom # Replaced by the class's name.
width: 128
readout: "${tuned:{node: null, graph: sum}}"
