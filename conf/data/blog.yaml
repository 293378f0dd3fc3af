_target_: gdalab.data.node_benchmarks.blog
family: blog
level: node
pair: ${pair}
