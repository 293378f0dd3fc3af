# SLOGAN's Table 5, and the paper's batch statistics in place of frozen ones.
hydra:
  sweeper:
    params:
      method: slogan
      pair: N0_N1,N0_N2,N0_N3,N1_N0,N1_N2,N1_N3,N2_N0,N2_N1,N2_N3,N3_N0,N3_N1,N3_N2
      seed: range(3)
    grids:
      - {}
      - { method.target_loss: false }
      - { method.disentangle: false }
      - { method.intervene: false }
      - { method.freeze_norms: false }
