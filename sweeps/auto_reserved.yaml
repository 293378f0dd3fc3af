# auto against source-only on the Twitch pairs that had no part in its design.
hydra:
  sweeper:
    params:
      method: auto,source_only
      seed: 0
      pair: DE_ES,DE_FR,DE_PT,DE_RU,EN_ES,EN_FR,EN_PT,EN_RU,ES_DE,ES_EN,ES_FR,ES_PT,ES_RU,FR_DE,FR_EN,FR_ES,FR_PT,FR_RU,PT_DE,PT_EN,PT_ES,PT_FR,PT_RU,RU_DE,RU_EN,RU_ES,RU_FR,RU_PT
