# Sensitivity to M, over both the distinct and the repeated reading of the paper's range.
hydra:
  sweeper:
    params:
      method: adalign
      pair: U_B,U_E,B_U,B_E,E_U,E_B,C_D
      seed: range(3)
      method.frequencies: 2,8,32,64,128,512,2048,4096
