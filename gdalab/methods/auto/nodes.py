"""auto at node level."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn import functional as F

from gdalab.data.graph import UNLABELLED, Graph
from gdalab.losses.classification import one_hot
from gdalab.methods.auto.fitted import Fitted
from gdalab.methods.auto.linear import SAMPLE_SIZE, cross_validated_logistic, infomax, ridge_with_leave_one_out, stack
from gdalab.methods.auto.node_views import VIEWS, NodeViews, page_rank
from gdalab.ops.operators import row_normalised
from gdalab.ops.sampling import sample_rows
from gdalab.ops.sparse import SparseMatrix

SHARPNESS = 3.0
# Class shares that seem to move by less than this, in total variation, are taken not to have moved.
DEAD_ZONE = 0.12
SCORE_RESTART = 0.3
# Puts logistic weights on the scale of ridge weights.
LOGITS_A_SCORE = 7
# The weight of the class shares in a pseudo-label. At 1, each round would shrink the rare classes further.
PSEUDO_PRIOR = 0.25


class NodeModel(Fitted):
    """logits = sum_v w_v S_v + b, where S_v are the class scores of a linear model on view v."""

    def __init__(self, width: int, num_classes: int, without: Sequence[str]) -> None:
        super().__init__()
        self.num_classes, self.without = num_classes, without
        self.names = [name for name in VIEWS if name not in without]
        self.views = NodeViews(width, self.names)

    def forward(self, graph: Graph) -> tuple[Tensor, Tensor]:
        scores = self._scores(graph)
        return scores @ self["weights"] + self["target_bias" if graph.is_target else "source_bias"], scores.flatten(1)

    def fit(self, source: Graph, target: Graph) -> None:
        self.views.fit(source, target)
        known = source.labels != UNLABELLED
        labels, members = source.labels[known], one_hot(source.labels[known], self.num_classes)
        held_out = {name: self._fit_view(name, source, known, members) for name in self.views(source)}
        scores = torch.stack([held_out[name] for name in self.names], 2)
        self["accuracies"] = (scores[known].argmax(1) == labels[:, None]).float().mean(0)
        self["trust"] = torch.ones_like(self["accuracies"])
        if "trust" not in self.without:
            self["trust"] = self._trust(source, held_out["own"], scores, target)
        self["weights"], self["source_bias"] = stack(scores[known], labels, self["trust"], balanced=False)

        logits = scores @ self["weights"] + self["source_bias"]
        self["source_shares"] = shares = members.mean(0).clamp_min(1e-6)
        self["source_votes"] = _votes(logits - shares.log()).mean(0).clamp_min(1e-6)
        # Pseudo-labels help as far as the classes are separable, so their weight follows the source's skill.
        accuracy = (logits[known].argmax(1) == labels).float().mean()
        self["target_weight"] = 2 * ((accuracy - shares.max()).clamp_min(0) / (1 - shares.max()).clamp_min(1e-6)) ** 2
        self._correct_shares(target)

    def self_train(self, source: Graph, target: Graph) -> None:
        """Fit each ridge view again, on the source's labels and the target's sharpened predictions."""
        logits = self._scores(target) @ self["weights"] + self["neutral_bias"]
        pseudo = _votes(logits + PSEUDO_PRIOR * self["target_shares"].log())
        pseudo -= pseudo.mean(0)
        for name in self.names:
            if name != "ranks":
                inverse, moments = target.derived(self._joint_system, name, source)
                pulled = self["target_weight"] * self.views(target)[name].T @ pseudo / len(pseudo)
                self[f"{name}_weights"] = inverse @ (moments + pulled)
        self._correct_shares(target)

    def refine(self, source: Graph, target: Graph) -> None:
        """The last step: blend the smooth view's weights with those of a logistic model that is confident on the
        target, as the two err on different nodes. Its effect follows the target's weight and the view's."""
        effect = self["target_weight"].clamp_max(1)
        if "smooth" in self.names and "infomax" not in self.without:
            ours, theirs, ridge = self.views(source)["smooth"], self.views(target)["smooth"], self["smooth_weights"]
            tuned = infomax(ours, source.labels, theirs, self["target_shares"], LOGITS_A_SCORE * ridge) / LOGITS_A_SCORE
            share = self["weights"][self.names.index("smooth")] / self["weights"].sum().clamp_min(1e-6)
            self["smooth_weights"] = ridge.lerp(tuned, effect * share / 2)
            self._correct_shares(target)
        # Self-trained scores carry part of the class shares already.
        self["target_bias"] = self["neutral_bias"] + (1 - effect / 2) * self["target_shares"].log()

    def _joint_system(self, target: Graph, name: str, source: Graph) -> tuple[Tensor, Tensor]:
        """The inverse of both domains' penalised covariance, and the source's covariance with its labels."""
        known, weight = source.labels != UNLABELLED, self["target_weight"]
        ours, theirs = self.views(source)[name][known], self.views(target)[name]
        ours -= ours.mean(0)
        covariance = ours.T @ ours / len(ours) + weight * (theirs.T @ theirs) / len(theirs)
        covariance.diagonal().add_((1 + weight) * self[f"{name}_penalty"] / len(covariance))
        return covariance.inverse(), ours.T @ one_hot(source.labels[known], self.num_classes) / len(ours)

    def _fit_view(self, name: str, source: Graph, known: Tensor, members: Tensor) -> Tensor:
        """The scores of all source nodes, each from a model that has not seen the node's label."""
        h = self.views(source)[name]
        if name == "ranks":  # Ridge would mask the middle ones of classes that are ordered by degree.
            weights, left_out = cross_validated_logistic(h[known], source.labels[known], self.num_classes)
            weights, left_out = weights / LOGITS_A_SCORE, left_out / LOGITS_A_SCORE
        else:
            weights, left_out, self[f"{name}_penalty"] = ridge_with_leave_one_out(h[known], members)
        self[f"{name}_weights"] = weights
        return _finished(name, (h @ weights).index_put_((known,), left_out), source)

    def _view_scores(self, name: str, graph: Graph) -> Tensor:
        """Smoothing is most of an epoch, so a graph keeps its scores for as long as the weights stay."""
        weights, kept = self[f"{name}_weights"], graph.derived(_kept_scores)
        if name not in kept or kept[name][0] is not weights:
            kept[name] = weights, _finished(name, self.views(graph)[name] @ weights, graph)
        return kept[name][1]

    def _scores(self, graph: Graph) -> Tensor:
        """[N, C, views]."""
        return torch.stack([self._view_scores(name, graph) for name in self.names], 2)

    def _trust(self, source: Graph, own: Tensor, scores: Tensor, target: Graph) -> Tensor:
        """[views] in [0, 1], by how much of each view's correlation with the `own` view survives the shift."""

        def correlations(graph: Graph, own: Tensor, scores: Tensor) -> Tensor:
            """One for each view, and last the neighbours' own scores: an estimate of homophily."""
            others = torch.cat([scores, (graph.operator("mean") @ own)[:, :, None]], 2)
            own, others = own - own.mean(0), others - others.mean(0)
            return F.cosine_similarity(own.flatten()[:, None], others.flatten(0, 1), dim=0)

        ours = correlations(source, own, scores)
        theirs = correlations(target, self._view_scores("own", target), self._scores(target))
        noise = 2 / min(source.num_nodes, target.num_nodes) ** 0.5
        kept = ((theirs + noise) / (ours.clamp_min(0) + noise)).clamp_min(0)
        trust = (kept[:-1] / 0.9).clamp_max(1) ** 8  # Full above 0.9, and next to none below 0.6.
        if "smooth" in self.names:  # It holds a node's own features too, so its correlation outlives homophily.
            trust[self.names.index("smooth")] *= (kept[-1] / 0.5).clamp_max(1) ** 8
        return trust

    def _correct_shares(self, target: Graph) -> None:
        """Estimate the target's class shares from its votes, and undo the part of its centring that they explain."""
        scores, ours = sample_rows(self._scores(target), SAMPLE_SIZE) @ self["weights"], self["source_shares"]
        neutral_bias, offset, shares = self["source_bias"] - ours.log(), torch.zeros_like(ours), ours
        for _ in range(0 if "shares" in self.without else 10):
            votes = _votes(scores - offset + neutral_bias)
            ratios = votes.mean(0).clamp_min(1e-6) / self["source_votes"]
            shares = F.normalize(ours * ratios, p=1, dim=0)
            # The mean score if the classes had the source's shares; damped, as overlapping classes leave it open.
            offset = 0.9 * F.normalize(votes @ (1 / ratios), p=1, dim=0) @ scores
        belief = (1 - (2 * DEAD_ZONE / (shares - ours).abs().sum()) ** 2).clamp_min(0)
        shares, offset = ours.lerp(shares, belief), belief * offset
        self["target_shares"], self["neutral_bias"] = shares, neutral_bias - offset
        self["target_bias"] = self["neutral_bias"] + shares.log()


def _finished(name: str, scores: Tensor, graph: Graph) -> Tensor:
    return page_rank(graph.derived(_lazy_walk), scores, SCORE_RESTART) if name == "smooth" else scores


def _kept_scores(graph: Graph) -> dict[str, tuple[Tensor, Tensor]]:
    return {}


def _lazy_walk(graph: Graph) -> SparseMatrix:
    return row_normalised(graph.operator("gcn"))


def _votes(logits: Tensor) -> Tensor:
    return (SHARPNESS * logits).softmax(1)
