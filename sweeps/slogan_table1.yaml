# SLOGAN's Table 1 (PTC), with its baselines.
hydra:
  sweeper:
    params:
      seed: range(5)
      pair: MR_MM,MR_FM,MR_FR,MM_MR,MM_FM,MM_FR,FM_MR,FM_MM,FM_FR,FR_MR,FR_MM,FR_FM
    grids:
      - { method: slogan, tuning: "paper,default" }
      - { method: source_only, backbone: "gcn,gin,gat,sage" }
      - { method: "meanteacher,infograph,dann,toalign,dua,daregram,coco,mtdf" }
