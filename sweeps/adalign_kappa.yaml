# Sensitivity to kappa, the amplitude's share (section 5.5).
hydra:
  sweeper:
    params:
      method: adalign
      pair: U_B,U_E,B_U,B_E,E_U,E_B,C_D
      seed: range(3)
      method.kappa: 0.0,0.2,0.4,0.6,0.8,1.0
