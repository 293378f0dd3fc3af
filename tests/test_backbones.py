from dataclasses import replace

import torch
from hypothesis import given
from hypothesis import strategies as st
from torch_geometric import nn as pyg

from gdalab.backbones.layers import GatLayer, GinLayer, Propagation, SageLayer
from gdalab.ops.sparse import SparseMatrix
from tests.helpers import assert_same_value_and_gradient, dense_operator, graphs


def randomised(layer):
    for parameter in layer.double().parameters():
        torch.nn.init.normal_(parameter)
    return layer


@given(graphs(), st.booleans(), st.sampled_from([4, 20]))
def test_propagation_takes_its_hops_from_the_domain(case, is_target, width):
    graph, adjacency = case
    layer = randomised(Propagation(3, width, source_hops=0, target_hops=3))
    power = dense_operator(adjacency, "gcn").matrix_power(3 if is_target else 0)
    actual = layer(graph.x, replace(graph, is_target=is_target))
    assert_same_value_and_gradient(actual, power @ graph.x @ layer.weight + layer.bias, [*layer.parameters()])


@given(graphs())
def test_sage(case):
    graph, adjacency = case
    layer = randomised(SageLayer(3, 4))
    expected = dense_operator(adjacency, "mean") @ graph.x @ layer.weight + graph.x @ layer.root + layer.bias
    assert_same_value_and_gradient(layer(graph.x, graph), expected, [*layer.parameters()])


@given(graphs())
def test_gin(case):
    graph, adjacency = case
    layer = randomised(GinLayer(3, 4))
    expected = layer.output(((adjacency @ graph.x + graph.x) @ layer.weight + layer.bias).relu())
    assert_same_value_and_gradient(layer(graph.x, graph), expected, [*layer.parameters()])


@given(graphs(), st.sampled_from([1, 2]))
def test_gat_equals_pyg(case, heads):
    graph, _ = case
    layer, peer = randomised(GatLayer(3, 4, heads)), pyg.GATConv(3, 4 // heads, heads).double()
    peer.load_state_dict(
        {
            "lin.weight": layer.weight.T,
            "bias": layer.bias,
            "att_src": layer.sender[None],
            "att_dst": layer.receiver[None],
        }
    )
    x = graph.x.requires_grad_()
    assert_same_value_and_gradient(layer(x, graph), peer(x, graph.edge_index), x)


@given(graphs(), st.integers(0, 3), st.booleans())
def test_a_replayed_first_layer_equals_a_fresh_one(case, hops, weights_change):
    graph, adjacency = case
    rows, columns = graph.x.nonzero().T
    x = SparseMatrix.from_entries(rows, columns, graph.x[rows, columns], graph.x.shape)
    target, layer = replace(graph, x=x, is_target=True), randomised(Propagation(3, 4, 0, hops))
    layer(x, target)
    with torch.no_grad():
        layer(x, target).zero_()  # Later layers work in place.
        layer.weight += weights_change
    actual = layer(x, target)
    assert ("Replayed" in actual.grad_fn.next_functions[0][0].name()) != weights_change
    expected = dense_operator(adjacency, "gcn").matrix_power(hops) @ graph.x @ layer.weight + layer.bias
    assert_same_value_and_gradient(actual, expected, [*layer.parameters()])
