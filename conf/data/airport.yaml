_target_: gdalab.data.node_benchmarks.airport
family: airport
level: node
pair: ${pair}
