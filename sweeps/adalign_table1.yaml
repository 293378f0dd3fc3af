# ADAlign's Table 1 (Micro-F1), with the baselines, and the default settings beside the authors' presets.
hydra:
  sweeper:
    params:
      seed: range(5)
      pair: U_B,U_E,B_U,B_E,E_U,E_B,DE_EN,EN_DE,A_C,A_D,C_A,C_D,D_A,D_C
    grids:
      - { method: adalign, tuning: "paper,default" }
      - { method: source_only, backbone: "gcn,gat,gin" }
      - { method: &baselines "dane,udagcn,adagcn,strurw,sagda,grade,pairalign,graphalign,a2gnn,tdss,dgsda,gaa,hgda" }
      - { method: adalign, tuning: "paper,default", data: blog, pair: "B1_B2,B2_B1" }
      - { method: source_only, backbone: "gcn,gat,gin", data: blog, pair: "B1_B2,B2_B1" }
      - { method: *baselines, data: blog, pair: "B1_B2,B2_B1" }
