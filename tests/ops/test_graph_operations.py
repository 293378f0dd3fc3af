import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from gdalab.data.csbm import csbm
from gdalab.data.graph import Graph
from gdalab.data.perturbation import perturbed
from gdalab.losses import mmd
from gdalab.ops.dropout import dropout
from gdalab.ops.walks import ppmi_operator, visit_counts
from tests.helpers import assert_same_value_and_gradient, dense_operator, graphs


def plain_mmd(source, target, gammas=None):
    x, count = torch.cat([source, target]), len(source)
    distances = (x[:, None] - x).square().sum(2)
    bandwidth = (distances.detach().sum() + 1e-6) / (len(x) ** 2 - len(x))
    kernel = sum((-gamma * distances).exp() for gamma in gammas or [1 / (2**j * bandwidth) for j in range(-2, 3)])
    return kernel[:count, :count].mean() + kernel[count:, count:].mean() - 2 * kernel[:count, count:].mean()


@given(st.integers(1, 150), st.integers(1, 9), st.sampled_from([0.0, 1.0, 100.0]))
def test_mmd_matches_its_definition(first, second, scale):
    inputs = [(scale * torch.randn(count, 3, dtype=torch.float64)).requires_grad_() for count in (first, second)]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(mmd, "CPU_CHUNK", 1)
        assert_same_value_and_gradient(mmd.mmd(*inputs), plain_mmd(*inputs), inputs)
    assert_same_value_and_gradient(mmd.fixed_mmd(*inputs, (1, 0.1)), plain_mmd(*inputs, (1, 0.1)), inputs)


def test_sampled_mmd_estimates_the_whole():
    source, target = torch.randn(900, 4), torch.randn(700, 4) + 1
    assert mmd.mmd(source, target, rows=300, draws=8).item() == pytest.approx(mmd.mmd(source, target).item(), rel=0.1)


def test_walks_have_the_expected_visits():
    ring = Graph.from_edges(np.ones((12, 1)), torch.stack([torch.arange(11), (torch.arange(11) + 1) % 11]))
    step = ring.operator("mean").to_dense()
    expected = sum((1 - k / 3) * step.matrix_power(k + 1) for k in range(3))
    visits = visit_counts(ring.operator("sum"), 4000, 3, random_lengths=True).toarray() / 4000
    torch.testing.assert_close(torch.from_numpy(visits), expected, atol=0.04, rtol=0)


def test_ppmi_matches_its_definition():
    edges = csbm(nodes=40, degree=2.0).source.operator("sum")
    p = torch.from_numpy(visit_counts(edges, 10, 3, random_lengths=True).toarray())
    p = torch.nn.functional.normalize(p, p=1)
    weights = (p * p.any(0).sum() / (3 * p.sum(0))).log().nan_to_num().clamp_min(0) + torch.diag(p.diagonal() == 0)
    factor = weights.sum(1).rsqrt().nan_to_num(posinf=0)
    torch.testing.assert_close(ppmi_operator(edges, 10, 3).to_dense(), factor[:, None] * weights.T * factor)


@given(graphs(), st.sampled_from(["mean", "gcn"]))
def test_a_perturbed_graph_has_the_operators_of_its_remaining_edges(drawn, kind):
    changed = perturbed(drawn[0], 0.4)
    left = changed.operator("sum").to_dense()
    assert torch.equal(left, drawn[1] * (left != 0))
    torch.testing.assert_close(changed.operator(kind).to_dense(), dense_operator(left, kind))


def test_edges_and_values_are_dropped_at_the_rate():
    left = perturbed(csbm().source, 0.3).operator("sum")
    assert left.values.mean().item() == pytest.approx(0.7, abs=0.03)
    assert torch.equal(left.to_dense(), left.to_dense().T)
    kept = dropout(-torch.ones(20_000), 0.25, training=True)
    assert [kept.min().item(), kept.mean().item()] == pytest.approx([-4 / 3, -1], abs=0.02)
