"""Each baseline's own mechanism, against a plain form of it."""

import math
from dataclasses import replace

import pytest
import torch
from torch.nn import functional as F

from gdalab.backbones import GCN, MLP, SAGE, Prop
from gdalab.data.csbm import csbm
from gdalab.data.module import PairedData
from gdalab.losses.classification import one_hot
from gdalab.methods.adversaries import Discriminator
from gdalab.methods.node import adagcn, dgsda, gaa, graphalign, hgda, pairalign, tdss
from gdalab.methods.node.a2gnn import A2GNN
from gdalab.methods.node.dane import DANE
from gdalab.methods.node.grade import GRADE
from gdalab.methods.node.reweighting import pair_sums
from gdalab.methods.node.sagda import SAGDA
from gdalab.methods.node.strurw import StruRW
from gdalab.methods.node.udagcn import UDAGCN
from gdalab.ops.walks import walk_operator
from tests.helpers import assert_same_value_and_gradient

CRITIC = {"critic_steps": 3, "critic_rows": None}
SCHEDULE = {"start": 0, "every": 1}


@pytest.fixture
def data():
    return PairedData(csbm(nodes=60, target_nodes=45, features=6, structure_shift=0.6, label_shift=0.4))


def test_dane_losses_have_their_values_at_chance(data):
    method = DANE(GCN(6, width=8), 3, edge_reduction="sum", **CRITIC)
    method.critic.output.weight.data.zero_()
    method.critic.output.bias.data.fill_(0.5)
    assert method.critic_loss(torch.randn(5, 8), torch.randn(7, 8)).item() == pytest.approx(0.5)
    assert method.edge_loss(torch.zeros(60, 8), data.source, 45).item() == pytest.approx(45 * 6 * math.log(2))


def test_dane_edge_loss_prefers_embeddings_that_follow_the_edges(data):
    method, by_class = DANE(GCN(6), 3, **CRITIC), 2 * (one_hot(data.source.y, 3) - 1 / 3)
    fitting, shuffled = (method.edge_loss(z, data.source, 2000) for z in (by_class, by_class[torch.randperm(60)]))
    assert fitting < shuffled - 0.3


@pytest.mark.parametrize("kind", [DANE, adagcn.AdaGCN])
def test_critic_steps_separate_the_domains_and_leave_the_encoder_alone(kind, data):
    method = kind(GCN(6, width=8), 3, critic_steps=60, critic_rows=None)
    method.configure_optimizers()
    source, target = method.embed(data.source) + 1, method.embed(data.target) - 1
    with method.trained_critic(source, target) as critic:
        gap = critic(source).mean() - critic(target).mean()
        assert all(parameter.grad is None for parameter in method.parameters())
        gap.backward()
    assert (-gap if kind is DANE else gap) > 0.5
    assert all(parameter.grad is None and parameter.requires_grad for parameter in critic.parameters())


def test_the_gradient_penalty_matches_a_second_order_pass():
    critic, point = Discriminator(5, 7), torch.randn(1, 5, requires_grad=True)
    (slope,) = torch.autograd.grad(critic(point).sum(), point, create_graph=True)
    penalty = adagcn.gradient_penalty(critic, point.expand(3, 5), point.expand(2, 5))
    assert_same_value_and_gradient(penalty, (slope.norm() - 1) ** 2, [critic.hidden[0].weight, critic.output.weight])


def test_udagcn_with_two_equal_views_is_its_gcn(data):
    method = UDAGCN(GCN(6, width=8, linear_output=True), 3)
    plain = method.backbone(data.source)
    torch.testing.assert_close(method.merge_views(data.source, data.source.operator("gcn")), plain)
    assert not torch.allclose(method.encode(data.source), plain, atol=1e-2)


def test_sagda_source_layer_matches_its_dense_form(data):
    method, x = SAGDA(GCN(6, width=8, depth=1), 3), data.source.x
    layer, gate = method.backbone.layers[0], method.gates[0]
    signed = torch.tanh(x @ gate[:, :1] + x @ gate[:, 1]) * data.source.operator("gcn").to_dense()
    expected = (0.1 * x + signed @ x) @ layer.weight + layer.bias
    assert_same_value_and_gradient(method.encode(data.source), expected, [layer.weight, gate])


def test_strurw_gives_the_source_the_targets_edge_densities(data):
    method, guess = StruRW(SAGE(6, width=8), 3, mix=1.0, **SCHEDULE), torch.arange(45) % 3
    method.set_weights(data.source, data.source, data.source.y)
    torch.testing.assert_close(method.edge_weights, torch.ones(3, 3))
    method.set_weights(data.source, data.target, guess)
    reweighted = method.densities(method.reweighted(data.source), data.source.y)
    torch.testing.assert_close(reweighted, method.densities(data.target, guess))
    method.set_weights(data.source, data.target, guess % 2)
    assert method.edge_weights[2].tolist() == [1, 1, 1]


def test_pairalign_recovers_the_true_ratios_from_correct_outputs():
    pair = csbm(nodes=300, structure_shift=0.6, label_shift=0.4)
    method = pairalign.PairAlign(SAGE(32, width=8), 3, edge_ridge=1e-4, class_ridge=1e-6, smoothing=1e-9, **SCHEDULE)
    ours, theirs = (one_hot(graph.y, 3) for graph in (pair.source, pair.target))
    method.set_weights(pair.source, pair.source, ours, ours)
    torch.testing.assert_close(method.edge_weights, torch.ones(3, 3), atol=1e-3, rtol=0)

    method.set_weights(pair.source, pair.target, ours, theirs)
    given_class = [F.normalize(pair_sums(*domain), p=1) for domain in ((pair.source, ours), (pair.target, theirs))]
    torch.testing.assert_close(method.class_weights, theirs.mean(0) / ours.mean(0), atol=0.01, rtol=0)
    torch.testing.assert_close(method.edge_weights, given_class[1] / given_class[0], atol=0, rtol=0.1)


def test_grade_starts_with_a_gradient_for_the_discriminator_alone(data):
    def gradients(weight):
        torch.manual_seed(0)
        method = GRADE(GCN(6, width=8, depth=3), 3, align_weight=weight)
        assert method.describe(data.source)[1].shape == (60, 3 * 8 + 3)
        method.loss(data.source, data.target).backward()
        return method.backbone.layers[0].weight.grad, method.discriminator.output.weight.grad

    (encoder, discriminator), (unaligned, _) = gradients(1.0), gradients(0.0)
    assert torch.equal(encoder, unaligned) and discriminator.any()


def test_a2gnn_source_embeddings_ignore_the_edges_but_its_logits_do_not(data):
    method = A2GNN(Prop(6, source_hops=0, target_hops=3, width=8), 3)
    rewired = replace(data.source, operator=csbm(nodes=60, seed=1).source.operator)
    (logits, z), (other_logits, other_z) = method(data.source), method(rewired)
    assert torch.equal(z, other_z) and not torch.allclose(logits, other_logits)


def test_tdss_roughness_is_the_sum_over_linked_pairs(data):
    operator, z = walk_operator(data.target.operator("sum"), 4, 3), torch.randn(45, 4)
    linked = (operator.to_dense() > 0).float()
    scaled = z / linked.sum(1, keepdim=True).sqrt()
    assert linked.sum() > 3 * 45
    torch.testing.assert_close(tdss.roughness(z, operator), (linked * torch.cdist(scaled, scaled) ** 2).sum() / 2)


def test_dgsda_filter_matches_the_bernstein_definition(data):
    method, h = dgsda.DGSDA(MLP(6), 3, order=5), torch.randn(60, 4, requires_grad=True)
    torch.testing.assert_close(method.filter(torch.ones(6), h, data.source), h)
    edges, theta = data.source.operator("sum").to_dense(), torch.randn(6, requires_grad=True)
    factor = edges.sum(1).clamp_min(1).rsqrt()
    laplacian = torch.eye(60) - factor[:, None] * edges * factor
    low, high = (2 * torch.eye(60) - laplacian).matrix_power, laplacian.matrix_power
    expected = sum(theta[k].relu() * math.comb(5, k) / 32 * low(5 - k) @ high(k) @ h for k in range(6))
    assert_same_value_and_gradient(method.filter(theta, h, data.source), expected, [theta, h], atol=1e-4, rtol=1e-4)
    assert dgsda.balanced_entropy(torch.zeros(9, 4)).item() == pytest.approx(4 * math.log(4))


def test_gaa_finds_the_most_similar_other_nodes(data, monkeypatch):
    monkeypatch.setattr(gaa, "CHUNK", 7)
    unit = F.normalize(data.source.x)
    assert torch.equal(gaa.most_similar(data.source.x, 4), (unit @ unit.T).fill_diagonal_(-2).topk(4).indices)


def test_gaa_attention_loss_vanishes_for_equal_domains_alone(data):
    for target, vanishes in ((data.source, True), (data.target, False)):
        method = gaa.GAA(GCN(6, width=8), 3)
        method.loss(data.source, target)
        assert (method.tracked()["loss/attention"] == 0) == vanishes


def test_hgda_divergence_is_the_mean_over_all_pairs(data):
    source, target = torch.randn(5, 4).log_softmax(1), torch.randn(7, 4).log_softmax(1)
    pairs = (source.exp()[:, None] * (source[:, None] - target)).sum(2)
    torch.testing.assert_close(hgda.mean_pairwise_kl(source, target), pairs.mean())
    layer, x = hgda.HighPass(6, 3), data.source.x
    torch.testing.assert_close(
        layer(x, data.source) + data.source.operator("gcn") @ (x @ layer.weight), x @ layer.weight
    )


def test_graphalign_class_gradients_match_autograd(data):
    method, source = graphalign.GraphAlign(GCN(6, width=8), 3, nodes=12), data.source
    method.begin(source)
    weight, bias = (part.clone().requires_grad_() for part in method.probe())
    x, operator = (source.x - source.x.mean(0)) / source.x.std(0, correction=0), source.operator("gcn")
    found = graphalign.class_gradients(method.standardised(source), operator, one_hot(source.y, 3), weight, bias)
    for label in range(3):
        loss = -graphalign.probed(x, operator, weight, bias)[source.y == label, label].mean()
        torch.testing.assert_close(found[:, label], torch.autograd.grad(loss, weight)[0])
    adjacency = method.small.adjacency()
    assert (
        torch.equal(adjacency, adjacency.T)
        and not adjacency.diagonal().any()
        and 0 <= adjacency.min() < adjacency.max() <= 1
    )
    assert set(method.small.labels.tolist()) == {0, 1, 2}
