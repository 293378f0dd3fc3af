"""Each baseline's own mechanism, against a plain form of it."""

import math
from itertools import combinations

import numpy as np
import pytest
import torch

from gdalab.backbones import GCN
from gdalab.data.graph import Graph
from gdalab.data.graphons import graphon, redrawn
from gdalab.data.module import PairedData
from gdalab.data.motifs import motifs
from gdalab.errors import GdalabError
from gdalab.methods.adversaries import Discriminator
from gdalab.methods.graph import coco, daregram, infograph, mtdf, toalign
from gdalab.methods.graph.dua import DUA
from gdalab.methods.graph.meanteacher import MeanTeacher
from tests.helpers import TINY_SET, weights


@pytest.fixture
def batch():
    return next(PairedData(motifs(graphs=20, target_graphs=30)).batches(0))


def encoder(**options):
    return GCN(6, width=8, readout="sum", head_dropout=0.0, **options)


def test_reversal_scales_the_inputs_gradient_and_not_the_discriminators():
    discriminator, source, target = Discriminator(4, 5), torch.randn(3, 4, requires_grad=True), torch.randn(6, 4)
    inputs = [source, discriminator.output.weight]
    plain, reversed_ = (torch.autograd.grad(discriminator.loss(source, target, factor), inputs) for factor in (-1, 0.3))
    torch.testing.assert_close(reversed_, (-0.3 * plain[0], plain[1]))
    for parameter in discriminator.parameters():
        parameter.data.zero_()
    assert discriminator.loss(source, target, 1).item() == pytest.approx(2 * math.log(2))


def test_the_task_relevant_part_keeps_the_norm():
    z, relevance = torch.randn(5, 4), torch.randn(5, 4)
    part = toalign.task_relevant(z, relevance)
    torch.testing.assert_close(part.norm(dim=1), z.norm(dim=1))
    torch.testing.assert_close(torch.cosine_similarity(part, z * relevance), torch.ones(5))
    assert not toalign.task_relevant(0 * z, relevance).any()


def test_the_teacher_averages_the_student_and_predicts(batch):
    method = MeanTeacher(encoder(), 2, noise=0.0)
    method.loss(*batch).backward()
    assert method.tracked()["loss/consistency"] == 0
    assert all(parameter.grad is None for parameter in method.teacher.parameters())
    teacher, student = (model.backbone.layers[0].weight for model in (method.teacher, method))
    before = teacher.clone()
    student.data += 1
    method.teacher.follow(method, steps=500, decay=0.9)
    torch.testing.assert_close(teacher, 0.9 * before + 0.1 * student)
    assert torch.equal(method.eval()(batch[1])[0], method.teacher(batch[1])[0])


def test_dua_decays_the_source_statistics_by_its_schedule(batch):
    method, target = DUA(encoder(batch_norm=True), 2, warmup_epochs=1), batch[1]
    mean = method.backbone.layers[0](target.x, target).relu().mean(0)
    for step in (1, 2, 3):
        method.update_statistics(target, step)
    left = math.prod(1 - (0.1 * 0.94**step + 0.005) for step in (1, 2, 3))
    torch.testing.assert_close(method.backbone.norms[0].running_mean, (1 - left) * mean)
    with pytest.raises(GdalabError, match="batch_norm=true"):
        DUA(encoder(), 2, warmup_epochs=1)


def test_dua_changes_statistics_and_no_weight(fit):
    adapted = weights(fit(f"method=dua {TINY_SET} method.warmup_epochs=4")[0])
    warmed_up = weights(fit(f"method=source_only {TINY_SET} method.class_balanced=true")[0])
    for name, value in warmed_up.items():
        assert torch.equal(value, adapted[name]) == name.endswith(("weight", "bias")), name


@pytest.mark.parametrize("scale", [1, 100])
def test_gram_distances_vanish_for_equal_batches_and_have_finite_gradients(scale):
    z = (scale * torch.randn(32, 64).relu() * (torch.arange(64) > 5)).requires_grad_()
    angle, spread = daregram.gram_distances(z, z[torch.randperm(32)], 0.9)
    assert angle < 1e-6 and spread < 1e-6 * scale**2
    angle, spread = daregram.gram_distances(z, torch.randn(20, 64), 0.9)
    assert angle > 0.1 and spread > 0.1
    assert torch.autograd.grad(angle + spread, z)[0].isfinite().all()


def test_the_jensen_shannon_contrast_matches_masked_means():
    scores, owners = torch.randn(7, 3), torch.tensor([0, 0, 1, 1, 1, 2, 2])
    own, softplus = owners[:, None] == torch.arange(3), torch.nn.functional.softplus
    expected = softplus(-scores[own]).mean() + softplus(scores[~own]).mean() - 2 * math.log(2)
    torch.testing.assert_close(infograph.jensen_shannon(scores, owners), expected)
    assert infograph.jensen_shannon(scores[:, :1], 0 * owners).isfinite()


def test_coco_kernel_branch_tells_graphs_apart_up_to_isomorphism():
    path, star = [[0, 1, 2], [1, 2, 3]], [[8, 8, 8], [9, 10, 11]]
    edges = torch.cat([torch.tensor(part) for part in (path, [[6, 4, 7], [4, 7, 5]], star)], 1)
    z = coco.CoCo(encoder(), 2).kernel_branch(Graph.from_edges(np.ones((12, 6)), edges, ptr=torch.arange(0, 13, 4)))
    assert torch.allclose(z[0], z[1], atol=1e-6) and not torch.allclose(z[0], z[2], atol=1e-3)


def test_coco_pulls_a_target_graph_to_the_class_that_it_resembles():
    scores = torch.tensor([[1.0, 1.0, 0.0, 0.0]], requires_grad=True)
    coco.class_contrast(scores, torch.eye(2).repeat_interleave(2, 0)).backward()
    assert scores.grad.sign().tolist() == [[-1, -1, 1, 1]]


def test_motif_operators_count_triangles_and_open_wedges():
    graph = Graph.from_edges(np.ones((9, 1)), torch.randint(9, (2, 18)))
    edges, counts = graph.operator("sum").to_dense(), {3: torch.zeros(9, 9), 2: torch.zeros(9, 9)}
    for trio in combinations(range(9), 3):
        if (present := int(sum(edges[pair] for pair in combinations(trio, 2)))) in counts:
            for pair in combinations(trio, 2):
                counts[present][pair] += 1
    for found, upper in zip(mtdf.motif_operators(graph), counts.values(), strict=True):
        factor = (upper + upper.T).sum(1).clamp_min(1).rsqrt()
        assert upper.any()
        torch.testing.assert_close(found.to_dense(), factor[:, None] * (upper + upper.T) * factor)


def test_redrawing_moves_graphs_to_the_graphon(batch):
    graphs, nothing = batch[0], torch.zeros(100, 100)
    assert torch.equal(redrawn(graphs, 1, nothing).edge_index, graphs.edge_index)
    assert graphon(graphs).sum() * graphs.num_items == pytest.approx(graphs.edge_index.shape[1])
    complete = redrawn(graphs, 0, nothing + 1).operator("sum").to_dense()
    assert torch.equal(complete.bool(), (graphs.owners[:, None] == graphs.owners).fill_diagonal_(False))
