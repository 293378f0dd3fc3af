# Sensitivity to gamma, the weight of L_dis (Figure 7).
hydra:
  sweeper:
    params:
      method: slogan
      pair: N0_N1,N0_N2,N0_N3,N1_N0,N1_N2,N1_N3,N2_N0,N2_N1,N2_N3,N3_N0,N3_N1,N3_N2
      seed: range(3)
      method.gamma: 0.003,0.01,0.03,0.1,0.3
