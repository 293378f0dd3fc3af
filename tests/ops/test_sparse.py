import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from gdalab.data.features import as_features
from gdalab.ops import sparse
from tests.helpers import assert_same_value_and_gradient, dense_operator, graphs


@given(graphs(), st.sampled_from(["sum", "mean", "gcn"]), st.integers(0, 4))
def test_hops_equal_the_dense_power(case, kind, hops):
    graph, adjacency = case
    h = graph.x.requires_grad_()
    expected = dense_operator(adjacency, kind).matrix_power(hops) @ h
    assert_same_value_and_gradient(graph.operator(kind).propagate(h, hops), expected, h)
    assert torch.autograd.gradcheck(lambda h: graph.operator(kind).propagate(h, hops), h)


@pytest.mark.parametrize("panel_width", [2, 3])  # Stacked in twos, and one at a time with a remainder.
@given(case=graphs(features=8))
def test_panels_change_nothing(panel_width, case):
    graph, adjacency = case
    h = graph.x.requires_grad_()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sparse, "CACHE_BYTES", 0)
        patch.setattr(sparse, "PANEL_WIDTH", panel_width)
        patch.setattr(torch, "get_num_threads", lambda: 2)
        expected = dense_operator(adjacency, "gcn").matrix_power(40) @ h
        assert_same_value_and_gradient(graph.operator("gcn").propagate(h, 40), expected, h)


@given(graphs())
def test_weighted_product_is_differentiable_in_its_values(case):
    graph, _ = case
    matrix = graph.operator("gcn")
    inputs = (matrix.values.clone().requires_grad_(), graph.x.requires_grad_())
    assert torch.autograd.gradcheck(matrix.weighted_product, inputs)


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("density", [0, 0.1, 0.9])
def test_features_multiply_alike_in_either_layout(density, order):
    rng = np.random.default_rng(0)
    x = np.asarray(rng.normal(size=(20, 30)) * (rng.random((20, 30)) < density), np.float32, order)
    features, weight = as_features(x), torch.randn(30, 4, requires_grad=True)
    assert isinstance(features, sparse.SparseMatrix) == (density < 0.5)
    assert_same_value_and_gradient(features @ weight, torch.from_numpy(x) @ weight, weight)
