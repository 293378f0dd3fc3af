# SLOGAN's Table 2 (NCI1), with its baselines.
hydra:
  sweeper:
    params:
      seed: range(5)
      pair: N0_N1,N0_N2,N0_N3,N1_N0,N1_N2,N1_N3,N2_N0,N2_N1,N2_N3,N3_N0,N3_N1,N3_N2
    grids:
      - { method: slogan, tuning: "paper,default" }
      - { method: source_only, backbone: "gcn,gin,gat,sage" }
      - { method: "meanteacher,infograph,dann,toalign,dua,daregram,coco,mtdf" }
