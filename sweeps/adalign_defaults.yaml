# The default settings against source-only, on the benchmark pairs.
hydra:
  sweeper:
    params:
      method: adalign,source_only
      seed: range(5)
    grids:
      - { pair: "U_B,U_E,B_U,B_E,E_U,E_B,DE_EN,EN_DE,A_C,A_D,C_A,C_D,D_A,D_C" }
      - { data: blog_clean, pair: "B1_B2,B2_B1" }
