_target_: gdalab.data.motifs.motifs
family: motifs
level: graph
graphs: 600
target_graphs: null # null: as many as the source.
tree_nodes: 10
source_agreement: 0.9
target_agreement: 0.5
noise: 0.1
seed: 0 # Of the graphs.
