# The regret of every selection rule, the costly ones included.
hydra:
  sweeper:
    params:
      seed: 0
      data.source_val: 0.2
      extra_rules: "[class_ami,importance_weighted]"
    grids:
      - { pair: "U_B,U_E,B_U,B_E,E_U,E_B,DE_EN,EN_DE,A_C,A_D,C_A,C_D,D_A,D_C" }
      - { data: blog_clean, pair: "B1_B2,B2_B1" }
