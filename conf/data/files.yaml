# Your own graphs: see docs/own-data.md.
_target_: gdalab.data.files.load_pair
family: files
level: node # Replaced by the level of what is read.
source: ???
target: ???
columns: { id: id, label: label, source: source, target: target, weight: weight, graph: graph, smiles: smiles }
categorical: [] # Columns of numbers that stand for categories.
ignore: [] # Columns that are not features.
directed: false
weighted: true
delimiter: null # null: detected.
decimal: null # point or comma. null: whichever the file shows.
encoding: utf-8 # Any of Python's, such as cp1252 or utf-16.
