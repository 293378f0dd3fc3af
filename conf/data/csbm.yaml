_target_: gdalab.data.csbm.csbm
family: csbm
level: node
nodes: 1000
target_nodes: null # null: as many as the source.
classes: 3
features: 32
degree: 8.0
homophily: 0.8
signal: 1.5
feature_shift: 1.0
structure_shift: 0.2
label_shift: 0.1
seed: 0 # Of the graphs.
