# ${tuned:...} is the authors' value under tuning=paper. Otherwise it is the value given or, from a mapping,
# the entry for the loader, or else for the data family, or else for the task level.
defaults:
  - shared/hydra
  - _self_
  - data: csbm
  - backbone: gcn
  - loader: full
  - accelerator: auto
  - logger: csv
  - tuning: default
  - method: adalign
  - pair: null
  - sweep: null

pair: null
seed: 0
selection: "${tuned:{node: infomax, graph: last}}" # The label-free rule that picks the epoch.
extra_rules: [] # Costly rules to score as well.
devices: 1 # Processes on each machine: one for each GPU, or a share of the CPU.
nodes: 1 # Machines.
precision: 32 # Or bf16.
output_dir: outputs
progress: true
dry_run: false # Show what would run, and stop.
objective: null # What a search maximises: label_free (its default) or target_labels.
checkpoint_seconds: 20 # How much training an interruption may cost.

data:
  source_val: null # The share of source labels held out. null: 0.2 if a rule needs some, else 0.

hydra:
  sweep:
    dir: ${output_dir}
    subdir: .
  help:
    app_name: gdalab
    template: |
      Train on a labelled graph and label another.

        python -m gdalab.run method=adalign data=airport pair=U_E [key=value ...]
        python -m gdalab.run -m method=adalign,source_only pair=U_E,E_U seed=0,1,2

      Choices (group=choice):

      $APP_CONFIG_GROUPS
      Settings (key=value). Add `--cfg job --resolve` to a command to see its values.

      $CONFIG
