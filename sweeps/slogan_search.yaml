# A search over the paper's ranges (Figure 7). Add the data, as in pair=N0_N1.
defaults:
  - override /method: slogan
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
      method.gamma: tag(log, interval(0.003, 0.3))
      method.eta: tag(log, interval(0.01, 1.0))
