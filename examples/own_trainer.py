"""A method and the DataModule under your own Trainer, with label-free selection."""

from lightning import Trainer
from torch_geometric.datasets import FakeDataset

import gdalab
from gdalab.data.module import PairedData
from gdalab.evaluation.evaluator import Evaluator
from gdalab.evaluation.scoring import Scorer

graphs = FakeDataset(num_graphs=80, avg_num_nodes=12, avg_degree=3, num_classes=2, task="graph")
pair = gdalab.load_pair(graphs[:40], graphs[40:])
data = PairedData(pair, batch_size=16)
method = gdalab.make_method(pair, "slogan", settings={"method.warmup_epochs": 3, "method.epochs": 3})
evaluator = Evaluator(data, Scorer(pair), selection="infomax")

Trainer(max_epochs=method.total_epochs, callbacks=[evaluator]).fit(method, data)
method.load_state_dict(evaluator.weights)
print(evaluator.results()["selected"])
