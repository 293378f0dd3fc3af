name: wandb
project: gdalab
entity: null
figures: true # They take a few seconds a run.
