# A search over the paper's ranges (appendix D.3). Add the data, as in pair=U_E.
defaults:
  - override /method: adalign
  - override /hydra/sweeper: optuna
  - override /hydra/hydra_logging: default

hydra:
  sweeper:
    direction: maximize
    n_trials: 30
    n_jobs: 1
    max_failure_rate: 1.0
    sampler:
      seed: 0
    params:
      method.lr: tag(log, interval(0.001, 0.01))
      method.weight_decay: choice(0.001, 0.005, 0.01)
      method.align_weight: interval(0.0, 1.0)
      method.kappa: interval(0.0, 1.0)
      method.frequencies: choice(2, 4, 8, 16, 32, 64, 128, 256)
      backbone.dropout: interval(0.1, 0.5)
      backbone.source_hops: choice(0, 1, 10, 15)
      backbone.target_hops: choice(0, 1, 10, 15)
