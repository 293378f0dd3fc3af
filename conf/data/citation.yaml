_target_: gdalab.data.node_benchmarks.citation
family: citation
level: node
pair: ${pair}
