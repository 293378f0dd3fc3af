"""From two PyG graphs to labels. Data sets or lists of graphs work the same way."""

from torch_geometric.datasets import FakeDataset

import gdalab

source, target = FakeDataset(num_graphs=2, avg_num_nodes=200, num_classes=3, task="node")
run = gdalab.fit(source, target, method="adalign", settings={"method.epochs": 20})
predictions = run.predict(target)
print(predictions.labels[:5], predictions.probabilities.shape)
