_target_: gdalab.data.module.PairedData
name: full
