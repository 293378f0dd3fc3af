import pytest
import torch

from gdalab.data.csbm import csbm
from gdalab.data.graph import UNLABELLED
from gdalab.data.module import PairedData

NO_SHIFT = {"feature_shift": 0.0, "structure_shift": 0.0, "label_shift": 0.0}


@pytest.mark.parametrize(
    ("shift", "expected"),
    [
        ({}, [0, 0.8, 1 / 3]),
        ({"feature_shift": 2.0}, [2, 0.8, 1 / 3]),
        ({"structure_shift": 1.0}, [0, 1 / 3, 1 / 3]),
        ({"label_shift": 0.5}, [0, 0.8, 4 / 7]),
    ],
)
def test_each_shift_moves_one_thing(shift, expected):
    pair = csbm(nodes=60_000, features=2, **NO_SHIFT | shift)
    source, target = pair.source, pair.target
    moved = (target.x[target.y == 0].mean(0) - source.x[source.y == 0].mean(0)).norm()
    homophily = torch.eq(*target.y[target.edge_index]).float().mean()
    assert [moved, homophily, (target.y == 0).float().mean()] == pytest.approx(expected, abs=0.03)


def test_the_data_module_hides_target_and_held_out_labels():
    pair = csbm(nodes=100, target_nodes=70)
    data = PairedData(pair, source_val=0.3)
    ((source, target),) = data.train_dataloader()
    assert (target.y, target.is_target, target.num_nodes) == (None, True, 70)
    assert (source.y == UNLABELLED).sum() == pytest.approx(30, abs=1)
    assert torch.equal(source.y == UNLABELLED, data.held_out != UNLABELLED)
