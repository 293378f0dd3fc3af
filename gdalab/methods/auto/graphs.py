"""auto at graph level."""

from collections.abc import Sequence

import scipy.stats
import torch
from torch import Tensor
from torch.nn import functional as F

from gdalab.data.features import Features
from gdalab.data.graph import UNLABELLED, Graph
from gdalab.losses.classification import one_hot
from gdalab.methods.auto.fitted import Fitted
from gdalab.methods.auto.graph_views import VIEWS, GraphViews
from gdalab.methods.auto.linear import conjugate_gradients, folds, logistic, stack

PENALTY = 0.3
FOLDS = 5
# The trend of class shares with size is extrapolated only if every class has this many source graphs.
LEAST_MEMBERS = 20


class GraphModel(Fitted):
    """logits = sum_v w_v S_v + b, where S_v are the scores of class-balanced kernel ridge regression on view v."""

    def __init__(self, width: int, num_classes: int, without: Sequence[str]) -> None:
        super().__init__()
        self.num_classes, self.without = num_classes, without
        self.views = GraphViews(width)

    def forward(self, graphs: Graph) -> tuple[Tensor, Tensor]:
        scores = self._scores(graphs)
        return scores @ self["weights"] + self["target_bias" if graphs.is_target else "source_bias"], scores.flatten(1)

    @property
    def names(self) -> list[str]:
        """The views in use, which `fit` settles."""
        return [name for name in VIEWS if f"{name}_weights" in self._buffers]

    def fit(self, source: Graph, target: Graph) -> None:
        source = source.take((source.labels != UNLABELLED).nonzero()[:, 0])
        members, held_out = one_hot(source.labels, self.num_classes), []
        names = [name for name in VIEWS if name not in self.without]
        values = source.x if isinstance(source.x, Tensor) else source.x.values
        # The colours of whole numbers lose nothing, so the attributes could add only noise.
        for name in names[:1] if torch.equal(values, values.round()) else names:
            self[f"{name}_weights"], scores = cross_validated_ridge(self.views(name, source), members)
            held_out.append(scores)
        scores = torch.stack(held_out, 2)
        self["accuracies"] = (scores.argmax(1) == source.labels[:, None]).float().mean(0)
        self["trust"] = torch.ones_like(self["accuracies"])
        self["weights"], _ = stack(scores, source.labels, self["trust"], balanced=True)
        self["source_shares"] = members.mean(0).clamp_min(1e-6)
        self["source_bias"] = self["source_shares"].log()
        self._correct_shares(source, target)

    def _scores(self, graphs: Graph) -> Tensor:
        """[G, C, views]."""
        weights = {name: self[f"{name}_weights"] for name in self.names}
        return torch.stack([self.views(name, graphs) @ w[1:] + w[0] for name, w in weights.items()], 2)

    def _correct_shares(self, source: Graph, target: Graph) -> None:
        """As far as the domains differ in size, replace the source's class shares by their trend with size.

        A kernel cannot extrapolate to graphs of a size that it has not seen, but a model of size alone can.
        """
        ours, theirs = (graphs.boundaries.diff().log() for graphs in (source, target))
        apart = 0.0 if "shares" in self.without else separation(ours, theirs)
        bias = max(0, 1 - 2 * apart) * self["source_shares"].log()
        logits = self._scores(target) @ self["weights"]
        shares = (logits + bias).softmax(1).mean(0)
        if torch.bincount(source.labels, minlength=self.num_classes).min() >= LEAST_MEMBERS:
            ours, theirs = ((sizes[:, None] - ours.mean()) / ours.std().clamp_min(0.05) for sizes in (ours, theirs))
            slopes, intercepts = logistic(ours, source.labels, self.num_classes, 20 / len(ours))
            shares = shares.lerp((theirs @ slopes + intercepts).softmax(1).mean(0), apart)
            for _ in range(50):
                bias = bias + (shares.clamp_min(1e-6) / (logits + bias).softmax(1).mean(0).clamp_min(1e-6)).log()
        self["target_shares"], self["target_bias"] = shares, bias


def separation(first: Tensor, second: Tensor) -> float:
    """In [0, 1]: the Kolmogorov-Smirnov distance of two samples, beyond what chance gives one time in twenty."""
    chance = 1.36 * (1 / len(first) + 1 / len(second)) ** 0.5
    distance = float(scipy.stats.ks_2samp(first.cpu(), second.cpu(), method="asymp").statistic) if chance < 1 else 0
    return (distance - chance) / (1 - chance) if distance > chance else 0.0


def cross_validated_ridge(features: Features, members: Tensor) -> tuple[Tensor, Tensor]:
    """Weights [1 + D, C], the first row being the intercept, and each graph's scores [G, C] when its fold is out.

    All folds solve (K + 1 + penalty / w) a = y at once, w weighing the classes equally. K is never formed.
    """
    count, classes = members.shape
    held = F.one_hot(folds(members.argmax(1), FOLDS), FOLDS + 1).float()  # The last column holds nothing out.
    weights = (1 - held) * (members / members.sum(0).clamp_min(1)).sum(1, keepdim=True)
    roots = (weights * count / weights.sum(0).clamp_min(1e-6)).sqrt().repeat_interleave(classes, 1)

    def kernel(duals: Tensor) -> Tensor:
        return features @ (features.T @ duals) + duals.sum(0)

    goal = roots * (members - 1 / classes).repeat(1, FOLDS + 1)
    duals = roots * conjugate_gradients(lambda v: roots * kernel(roots * v) + PENALTY * v, goal)
    scores = (kernel(duals).view(count, FOLDS + 1, classes) * held[:, :, None]).sum(1)
    final = duals[:, -classes:]
    return torch.cat([final.sum(0, keepdim=True), features.T @ final]), scores
