# auto against source-only on data that had no part in its design: the other Twitch pairs and generated shifts.
hydra:
  sweeper:
    params:
      method: auto,source_only
      seed: 0
    grids:
      - { pair: "DE_ES,DE_FR,DE_PT,DE_RU,EN_ES,EN_FR,EN_PT,EN_RU,ES_DE,ES_EN,ES_FR,ES_PT,ES_RU,FR_DE,FR_EN,FR_ES,FR_PT,FR_RU,PT_DE,PT_EN,PT_ES,PT_FR,PT_RU,RU_DE,RU_EN,RU_ES,RU_FR,RU_PT" }
      - data: csbm
        data.seed: 11
        data.classes: 4
        data.nodes: 150,2000
        data.homophily: 0.1,0.8
        data.feature_shift: 0.0,1.0
        data.structure_shift: 0.0,0.6
        data.label_shift: 0.0,0.5
