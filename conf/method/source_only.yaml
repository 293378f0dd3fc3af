_target_: gdalab.methods.SourceOnly
name: source_only
epochs: 100
lr: 0.01
weight_decay: ${tuned:0.005}
