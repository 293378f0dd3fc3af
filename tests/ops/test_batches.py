import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from gdalab.backbones import GCN
from gdalab.data import graph as graph_module
from gdalab.data.graph import Graph
from gdalab.data.module import PairedData
from gdalab.data.motifs import motifs
from gdalab.methods import SourceOnly
from gdalab.ops.readout import readout
from gdalab.ops.sparse import offsets
from tests.helpers import assert_same_value_and_gradient, dense_operator, graphs


@given(st.lists(graphs(), min_size=1, max_size=4), st.data(), st.sampled_from(["sum", "mean", "gcn"]), st.booleans())
def test_a_batch_equals_its_graphs_normalised_alone(cases, data, kind, sparse):
    blocks = [adjacency for _, adjacency in cases]
    whole = torch.block_diag(*blocks)
    ptr = offsets(torch.tensor([len(block) for block in blocks]))
    x = np.eye(len(whole), 40 if sparse else 1, dtype=np.float32) + (not sparse)
    union = Graph.from_edges(x, whole.T.nonzero().T, ptr=ptr, weight=whole.T[whole.T != 0], directed=True)
    index = data.draw(st.lists(st.integers(0, len(cases) - 1), min_size=1, max_size=5))

    batch = union.take(torch.tensor(index))
    expected = torch.block_diag(*(dense_operator(blocks[i], kind) for i in index))
    h = torch.randn(len(expected), 2, dtype=torch.float64, requires_grad=True)
    assert_same_value_and_gradient(batch.operator(kind) @ h, expected @ h, h)
    assert np.array_equal(batch.x.to_dense(), np.vstack([x[ptr[i] : ptr[i + 1]] for i in index]))
    pieces = list(batch.split(sorted({0, len(index), *data.draw(st.sets(st.integers(0, len(index))))})))
    torch.testing.assert_close(torch.block_diag(*(piece.operator(kind).to_dense() for piece in pieces)), expected)
    assert torch.equal(torch.cat([piece.x.to_dense() for piece in pieces]), batch.x.to_dense())
    assert batch.ptr.diff().tolist() == [len(blocks[i]) for i in index]


@given(st.lists(st.integers(1, 5), min_size=1, max_size=6), st.sampled_from(["sum", "mean", "max"]))
def test_readouts(sizes, kind):
    h = torch.randn(sum(sizes), 3, dtype=torch.float64, requires_grad=True)
    reduce = {"sum": torch.sum, "mean": torch.mean, "max": torch.amax}[kind]
    expected = torch.stack([reduce(part, 0) for part in h.split(sizes)])
    assert_same_value_and_gradient(readout(h, offsets(torch.tensor(sizes)), kind), expected, h)


def test_inference_in_parts_equals_one_pass(monkeypatch):
    monkeypatch.setattr(graph_module, "PART_NODES", 150)
    target = motifs(graphs=30).target
    method = SourceOnly(GCN(6, width=8, batch_norm=True, readout="max"), 2).eval()
    assert len([*target.parts]) > 1
    torch.testing.assert_close(method.infer(target), method(target))


@pytest.mark.parametrize(("sources", "targets"), [(20, 100), (100, 20)])
def test_an_epoch_covers_the_larger_domain_once_and_cycles_the_smaller(sources, targets):
    pair = motifs(graphs=sources, target_graphs=targets)
    data = PairedData(pair, batch_size=12)
    assert data.target.y is None
    data.source.y, data.target.y = torch.arange(pair.source.num_items), torch.arange(targets)  # As names.
    epoch, other = ([torch.cat([batch[side].y for batch in data.batches(e)]) for side in (0, 1)] for e in (0, 1))
    assert [names.unique().tolist() for names in epoch] == [data.source.y.tolist(), data.adapted.tolist()]
    assert len(epoch[sources < targets]) == 80
    assert all(8 <= side.num_items <= 12 for batch in data.batches(0) for side in batch)
    assert not torch.equal(epoch[0], other[0])
