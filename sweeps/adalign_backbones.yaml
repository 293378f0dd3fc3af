# ADAlign's backbone study (appendix E.3).
hydra:
  sweeper:
    params:
      method: adalign,source_only
      backbone: gcn,gat
      pair: A_C,A_D,U_E,E_U
      seed: range(5)
