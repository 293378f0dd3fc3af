"""Label-free scores for choosing an epoch. Higher is better."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from gdalab.data.graph import UNLABELLED, Graph
from gdalab.data.module import PairedData

# The costly rules fit a model each epoch, on at most this many items a domain.
SAMPLE_SIZE = 2000


@dataclass
class Snapshot:
    """The model's outputs after one epoch, each computed when a rule first asks for it.

    The embeddings have no columns unless a rule in NEED_EMBEDDINGS is scored.
    """

    model: Callable[[Graph], tuple[Tensor, Tensor]]
    data: PairedData
    epoch: int

    @cached_property
    def whole_target(self) -> tuple[Tensor, Tensor]:
        """Probabilities [N, C] and embeddings [N, D]."""
        logits, z = self.model(self.data.target)
        return logits.softmax(1), z

    @cached_property
    def target(self) -> tuple[Tensor, Tensor]:
        """The same, without the items that are reserved for testing."""
        (p, z), rows = self.whole_target, self.data.adapted
        return (p, z) if len(rows) == len(p) else (p[rows], z[rows])

    @cached_property
    def source(self) -> tuple[Tensor, Tensor]:
        """Logits [N, C] and embeddings [N, D]."""
        return self.model(self.data.source)

    @cached_property
    def mean_entropy(self) -> float:
        return _entropy(self.target[0]) / len(self.target[0])

    @cached_property
    def held_out(self) -> tuple[Tensor, Tensor]:
        """For the held-out source items: whether each is classified correctly [V], and embeddings [V, D]."""
        logits, z = self.source
        held = self.data.held_out != UNLABELLED
        return (logits[held].argmax(1) == self.data.held_out[held]).float(), z[held]


def _entropy(p: Tensor) -> float:
    return -(p * p.clamp_min(1e-30).log()).sum().item()


def _sample(rows: Tensor) -> np.ndarray:
    """The same rows every epoch, drawn without touching the training's random state."""
    order = torch.randperm(len(rows), generator=torch.Generator().manual_seed(0))
    return rows[order[:SAMPLE_SIZE]].cpu().numpy()


def last(snapshot: Snapshot) -> float:
    """The epoch number."""
    return snapshot.epoch


def entropy(snapshot: Snapshot) -> float:
    """-mean_i H(p_i)."""
    return -snapshot.mean_entropy


def infomax(snapshot: Snapshot) -> float:
    """H(mean_i p_i) - mean_i H(p_i)."""
    return _entropy(snapshot.target[0].mean(0)) - snapshot.mean_entropy


def bnm(snapshot: Snapshot) -> float:
    """The nuclear norm of P over N, from the eigenvalues of the [C, C] matrix P^T P."""
    p = snapshot.target[0].double()
    return torch.linalg.eigvalsh(p.T @ p).clamp_min(0).sqrt().sum().item() / len(p)


def source_val(snapshot: Snapshot) -> float:
    """Accuracy on held-out source labels."""
    return snapshot.held_out[0].mean().item()


def class_ami(snapshot: Snapshot) -> float:
    """Adjusted mutual information between the predictions and k-means clusters of the embeddings."""
    from sklearn.cluster import KMeans  # Half a second that most runs need not pay.
    from sklearn.metrics import adjusted_mutual_info_score

    p, z = map(_sample, snapshot.target)
    predicted = p.argmax(1)
    if len(set(predicted)) == 1:  # One class against one cluster would count as perfect agreement.
        return 0.0
    clusters = KMeans(min(p.shape), n_init=1, random_state=0).fit_predict(z)
    return float(adjusted_mutual_info_score(predicted, clusters))


def importance_weighted(snapshot: Snapshot) -> float:
    """Held-out source accuracy weighted by p_t(z) / p_s(z), the odds of a logistic domain classifier."""
    from scipy.special import softmax
    from sklearn.linear_model import LogisticRegression

    source, target = _sample(snapshot.source[1]), _sample(snapshot.target[1])
    domain = np.repeat([0, 1], [len(source), len(target)])
    classifier = LogisticRegression(solver="newton-cholesky").fit(np.vstack([source, target]), domain)
    correct, z = (tensor.cpu().numpy() for tensor in snapshot.held_out)
    return float(softmax(classifier.decision_function(z)) @ correct)


RULES: dict[str, Callable[[Snapshot], float]] = {
    rule.__name__: rule for rule in (last, entropy, infomax, bnm, source_val, class_ami, importance_weighted)
}
ALWAYS_SCORED = ("last", "entropy", "infomax", "bnm")
NEED_HELD_OUT = ("source_val", "importance_weighted")
NEED_EMBEDDINGS = ("class_ami", "importance_weighted")
