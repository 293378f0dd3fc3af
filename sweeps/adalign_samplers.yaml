# ADAlign's sampler ablation (section 5.4), and no alignment at all.
hydra:
  sweeper:
    params:
      method: adalign
      pair: U_B,U_E,B_U,B_E,E_U,E_B,C_D
      seed: range(3)
    grids:
      - { method.sampler: "mixture,direct,random,low,high" }
      - { method.align_weight: 0.0 }
