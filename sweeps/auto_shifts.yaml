# auto against source-only on generated shifts that had no part in its design.
hydra:
  sweeper:
    params:
      method: auto,source_only
      seed: 0
      data: csbm
      data.seed: 11
      data.classes: 4
      data.nodes: 150,2000
      data.homophily: 0.1,0.8
      data.feature_shift: 0.0,1.0
      data.structure_shift: 0.0,0.6
      data.label_shift: 0.0,0.5
