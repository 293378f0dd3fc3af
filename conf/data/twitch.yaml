_target_: gdalab.data.node_benchmarks.twitch
family: twitch
level: node
pair: ${pair}
