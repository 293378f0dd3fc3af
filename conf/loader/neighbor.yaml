_target_: gdalab.data.neighbors.NeighborData
name: neighbor
batch_size: 1024 # Seed nodes a domain.
fanout: "${tuned:{node: [10, 10], graph: [1], citation: [10, 10, 10, 10]}}" # Neighbours drawn at each hop; -1: all.
