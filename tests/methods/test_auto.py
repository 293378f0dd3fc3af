from dataclasses import replace

import numpy as np
import pytest
import torch

from gdalab.data.csbm import csbm
from gdalab.data.graph import UNLABELLED, Graph
from gdalab.data.motifs import motifs
from gdalab.errors import GdalabError
from gdalab.finished import Run
from gdalab.losses.classification import one_hot
from gdalab.methods.auto import graphs, linear
from gdalab.methods.auto.graph_views import ROUNDS, GraphViews
from gdalab.methods.auto.node_views import leading_components
from gdalab.ops.colours import colours
from tests.helpers import weights


def accuracy(fit, words, pair=None):
    return fit(f"method=auto {words}", pair)[1]["selected"]["accuracy"]


def test_leave_one_out_scores_match_refitting():
    h, members = torch.randn(12, 5, dtype=torch.float64) + 1, one_hot(torch.arange(12) % 3, 3).double()
    _, scores, penalty = linear.ridge_with_leave_one_out(h, members)
    rest, goal = h[1:] - h[1:].mean(0), members[1:] - members.mean(0)
    refitted = torch.linalg.solve(rest.T @ rest + 12 * penalty / 5 * torch.eye(5), rest.T @ goal)
    offset = h.mean(0) @ linear.ridge_with_leave_one_out(h, members)[0]
    torch.testing.assert_close(scores[0], (h[0] - h[1:].mean(0)) @ refitted + goal.mean(0) + offset)


def test_kernel_ridge_matches_a_direct_solve_and_its_folds_hide_their_labels():
    features, members = torch.randn(60, 200) / 14, one_hot((torch.arange(60) % 3 == 0).long(), 2)
    found, held_out = graphs.cross_validated_ridge(features, members)
    duals = torch.linalg.solve(
        features @ features.T + 1 + torch.diag(0.3 * members @ (2 * members.mean(0))), members - 0.5
    )
    torch.testing.assert_close(found, torch.cat([duals.sum(0, keepdim=True), features.T @ duals]), atol=5e-3, rtol=0)
    assert torch.equal((features @ found[1:] + found[0]).argmax(1), members.argmax(1))
    assert (held_out.argmax(1) == members.argmax(1)).float().mean() < 0.75


def test_subtree_features_give_the_optimal_assignment_kernel():
    source = motifs(graphs=10).source
    found = torch.stack(colours(source.x, source.operator("sum"), ROUNDS), 1)
    counts = torch.stack([(own.flatten()[:, None] == found.unique()).sum(0) for own in found.split(20)])
    features = GraphViews(8)("subtrees", source).to_dense()
    torch.testing.assert_close(features @ features.T, counts[:, None].minimum(counts).sum(2) / counts[0].sum())


def test_leading_components_span_low_rank_features():
    graph = replace(csbm(nodes=50).source, x=torch.randn(50, 3) @ torch.randn(3, 20))
    basis = leading_components([graph.x], [graph], 8, hops=2)
    torch.testing.assert_close(graph.x @ basis @ basis.T, graph.x, atol=1e-3, rtol=0)


@pytest.mark.parametrize("shift", ["", "data.homophily=0.05", "data.label_shift=0.6 data.feature_shift=0.0"])
def test_it_keeps_up_with_source_only(fit, shift):
    assert accuracy(fit, shift) > fit(f"method=source_only backbone.width=16 {shift}")[1]["selected"]["accuracy"] - 0.02


def test_views_that_the_shift_breaks_are_distrusted_and_it_says_so(fit):
    pair = replace(csbm(), target=csbm(homophily=0.05, structure_shift=0.0).target)
    _, result = fit("method=auto", pair)
    assert result["selected"]["accuracy"] > accuracy(fit, "method.without=[trust]", pair) + 0.1
    assert any(note.startswith("View neighbours: weight 0.0") and "trusted 0%" in note for note in result["notes"])


def test_shifted_class_shares_are_found(fit):
    shift = "data.label_shift=0.6 data.feature_shift=0.0"
    folder, result = fit(f"method=auto {shift}")
    errors = weights(folder)["model.target_shares"] - torch.tensor([0.64, 0.26, 0.1])
    assert errors.abs().sum() < 0.61 / 2  # The source's equal shares are off by 0.61.
    assert result["selected"]["accuracy"] > accuracy(fit, f"{shift} method.without=[shares]") + 0.03


def test_class_shares_follow_their_trend_with_size(fit):
    def paths(sizes):
        ptr = torch.from_numpy(np.r_[0, sizes.cumsum()])
        starts = torch.from_numpy(np.delete(np.arange(sizes.sum()), sizes.cumsum() - 1))
        labels = torch.from_numpy(rng.random(len(sizes)) < 1 / (1 + np.exp(4 * np.log(14 / sizes)))).long()
        return Graph.from_edges(np.ones((sizes.sum(), 1)), torch.stack([starts, starts + 1]), labels, ptr=ptr)

    rng = np.random.default_rng(0)
    pair = replace(motifs(graphs=10), source=paths(rng.integers(6, 16, 400)), target=paths(rng.integers(20, 30, 100)))
    pair = replace(pair, target_ids=range(100), test=None, preprocessing=None)
    assert weights(fit("method=auto data=motifs", pair)[0])["model.target_shares"][1] > 0.75


@pytest.mark.parametrize("degree", [0.0, 4.0])
def test_one_label_a_class_is_enough(fit, degree):
    pair = csbm(nodes=30, signal=8.0, degree=degree, feature_shift=0.0, label_shift=0.0)
    firsts = one_hot(pair.source.y, 3).argmax(0)
    labels = torch.full([30], UNLABELLED).index_copy(0, firsts, torch.arange(3))
    assert accuracy(fit, "", replace(pair, source=replace(pair.source, y=labels))) > 0.8


def test_constant_features_without_edges_give_the_commonest_class(fit):
    blank = Graph.from_edges(np.zeros((9, 600)), torch.empty(2, 0, dtype=torch.long), torch.tensor([1] * 6 + [0, 0, 2]))
    assert accuracy(fit, "", replace(csbm(nodes=9), source=blank, target=blank)) == 6 / 9


def test_a_lone_new_node_gets_a_class_from_its_features(fit):
    pair = csbm(signal=5.0, degree=0.0)
    method = Run(fit("method=auto", pair)[0]).method
    alone = (Graph.from_edges(x[None].numpy(), torch.empty(2, 0, dtype=torch.long)) for x in pair.target.x[:20])
    predicted = torch.cat([method.infer(replace(graph, is_target=True))[0].argmax(1) for graph in alone])
    assert (predicted == pair.target.y[:20]).float().mean() > 0.85


def test_leaving_out_every_view_is_refused(fit):
    with pytest.raises(GdalabError, match="leaves no view"):
        fit("method=auto data=motifs method.without=[subtrees,attributes]")


def test_a_handful_of_graphs_is_no_evidence_of_a_shift_in_size():
    sizes = torch.arange(400.0)
    assert graphs.separation(sizes, sizes[-1:]) == graphs.separation(sizes, sizes[[150, 300, 399]]) == 0
    assert graphs.separation(sizes, sizes + 400) == 1
