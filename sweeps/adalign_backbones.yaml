# ADAlign's backbone study (Tables 5 and 6).
hydra:
  sweeper:
    params:
      method: adalign,source_only,gaa,hgda
      backbone: gcn,gat
      pair: A_C,A_D,U_E,E_U
      seed: range(5)
