# auto against source-only, on the pairs that it was designed on.
hydra:
  sweeper:
    params:
      method: auto,source_only
      seed: range(5)
    grids:
      - { pair: "U_B,U_E,B_U,B_E,E_U,E_B,DE_EN,EN_DE,A_C,A_D,C_A,C_D,D_A,D_C" }
      - { data: blog_clean, pair: "B1_B2,B2_B1" }
      - { pair: "MR_MM,MR_FM,MR_FR,MM_MR,MM_FM,MM_FR,FM_MR,FM_MM,FM_FR,FR_MR,FR_MM,FR_FM" }
      - { pair: "N0_N1,N0_N2,N0_N3,N1_N0,N1_N2,N1_N3,N2_N0,N2_N1,N2_N3,N3_N0,N3_N1,N3_N2" }
      - { pair: "L0_L1,L0_L2,L0_L3,L1_L0,L1_L2,L1_L3,L2_L0,L2_L1,L2_L3,L3_L0,L3_L1,L3_L2" }
