# SLOGAN's Table 4 (Letter), with its baselines.
hydra:
  sweeper:
    params:
      seed: range(5)
      pair: L0_L1,L0_L2,L0_L3,L1_L0,L1_L2,L1_L3,L2_L0,L2_L1,L2_L3,L3_L0,L3_L1,L3_L2
    grids:
      - { method: slogan, tuning: "paper,default" }
      - { method: source_only, backbone: "gcn,gin,gat,sage" }
      - { method: "meanteacher,infograph,dann,toalign,dua,daregram,coco,mtdf" }
