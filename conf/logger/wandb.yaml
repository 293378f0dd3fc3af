name: wandb
project: gdalab
entity: null
