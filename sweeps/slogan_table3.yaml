# SLOGAN's Table 3 (Twitter), with its baselines.
hydra:
  sweeper:
    params:
      seed: range(5)
      pair: T0_T1,T0_T2,T0_T3,T1_T0,T1_T2,T1_T3,T2_T0,T2_T1,T2_T3,T3_T0,T3_T1,T3_T2
    grids:
      - { method: slogan, tuning: "paper,default" }
      - { method: source_only, backbone: "gcn,gin,gat,sage" }
      - { method: "meanteacher,infograph,dann,toalign,dua,daregram,coco,mtdf" }
