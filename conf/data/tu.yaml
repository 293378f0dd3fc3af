_target_: gdalab.data.graph_benchmarks.tu
family: tu
level: graph
name: ??? # As in NAME.zip.
pair: ${pair}
split: density # Or mean_degree, edges or nodes.
