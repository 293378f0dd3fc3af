# The fixed encodings of method=auto.
_target_: gdalab.methods.auto.Views
name: views
width: 512
readout: "${tuned:{node: null, graph: mean}}" # Marks the level.
