_target_: gdalab.data.graph_benchmarks.tu
family: letter
level: graph
name: Letter-med
pair: ${pair}
split: density # Or mean_degree, edges or nodes.
