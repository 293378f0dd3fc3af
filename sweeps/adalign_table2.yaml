# ADAlign's Table 2: the report's cost figure sets time and memory side by side. Peak memory is that of the
# process, so `python -m benchmarks.baselines` measures it with one process for each run.
hydra:
  sweeper:
    params:
      method: a2gnn,tdss,gaa,hgda,adalign
      pair: A_C,A_D
      seed: 0
