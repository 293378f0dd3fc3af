_target_: gdalab.data.graph_benchmarks.tu
family: nci1
level: graph
name: NCI1
pair: ${pair}
split: density # Or mean_degree, edges or nodes.
