defaults:
  - shared/hydra
  - _self_

run: ??? # A run's folder, or a folder with one run in it.
input: null # What to label, in any format of data=files. null: the run's own target.
output: ??? # A CSV file.
embeddings: null # A .npz file for the embeddings too.
overwrite: false
accelerator: auto
data: # How to read the input. null: as in the run.
  delimiter: null
  decimal: null
  encoding: null

hydra:
  help:
    template: |
      Label new data with a finished run.

        python -m gdalab.predict run=outputs/RUN input=newer/ output=labels.csv

      $CONFIG
