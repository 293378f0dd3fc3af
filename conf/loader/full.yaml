_target_: gdalab.data.module.PairedData
name: full
batch_size: 128 # Graphs a batch, at graph level.
