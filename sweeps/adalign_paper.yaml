# ADAlign with its authors' per-pair settings, on the published pairs of Citation, Airport and Twitch.
hydra:
  sweeper:
    params:
      method: adalign
      tuning: paper
      seed: range(5)
      pair: U_B,U_E,B_U,B_E,E_U,E_B,DE_EN,EN_DE,A_C,A_D,C_A,C_D,D_A,D_C
