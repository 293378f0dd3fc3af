# auto without each of its parts. One epoch leaves out self-training.
hydra:
  sweeper:
    params:
      method: auto
      seed: 0
    grids:
      - pair: &nodes U_B,U_E,B_U,B_E,E_U,E_B,DE_EN,EN_DE,A_D,C_A,D_C
        method.without: &parts "[],[own],[smooth],[neighbours],[ranks],[trust],[infomax],[shares]"
      - { pair: *nodes, method.epochs: 1 }
      - { data: blog_clean, pair: B1_B2, method.without: *parts }
      - { data: blog_clean, pair: B1_B2, method.epochs: 1 }
      - { data: csbm, data.homophily: 0.05, data.classes: 2, method.without: *parts }
      - { data: csbm, data.homophily: 0.05, data.classes: 2, method.epochs: 1 }
      - { data: csbm, data.label_shift: 0.6, method.without: *parts }
      - { data: csbm, data.label_shift: 0.6, method.epochs: 1 }
      - pair: MR_MM,MR_FM,MR_FR,MM_MR,MM_FM,MM_FR,FM_MR,FM_MM,FM_FR,FR_MR,FR_MM,FR_FM,N0_N1,N0_N2,N0_N3,N1_N0,N1_N2,N1_N3,N2_N0,N2_N1,N2_N3,N3_N0,N3_N1,N3_N2,L0_L1,L0_L2,L0_L3,L1_L0,L1_L2,L1_L3,L2_L0,L2_L1,L2_L3,L3_L0,L3_L1,L3_L2
        method.without: "[],[subtrees],[attributes],[shares]"
