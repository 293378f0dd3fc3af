_target_: gdalab.data.graph_benchmarks.tu
family: twitter
level: graph
name: TWITTER-Real-Graph-Partial
pair: ${pair}
split: density # Or mean_degree, edges or nodes.
