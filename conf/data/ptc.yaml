_target_: gdalab.data.graph_benchmarks.ptc
family: ptc
level: graph
pair: ${pair}
