"""Each estimator on a case with a known answer, and the thresholds on a worked example."""

import math

import pytest
import torch

from gdalab.losses.classification import cross_entropy
from gdalab.losses.information import club, cross_covariance, donsker_varadhan, empirical_joint, info_nce
from gdalab.losses.pseudo_labels import confident_labels

# A binary channel that flips one label in five, so I(z; y) = log 2 - H(0.2).
Z = torch.tensor([0] * 5 + [1] * 5)
Y = torch.tensor([0, 0, 0, 0, 1, 1, 1, 1, 1, 0])
LOG_POSTERIOR = torch.tensor([[0.8, 0.2], [0.2, 0.8]]).log()[Z]
INFORMATION = math.log(2) + 0.8 * math.log(0.8) + 0.2 * math.log(0.2)


def test_the_lower_bound_is_tight_for_the_best_critic_and_lower_for_others():
    joint = empirical_joint(Y, 2)
    assert donsker_varadhan(LOG_POSTERIOR + 500, joint) == pytest.approx(INFORMATION, abs=1e-4)
    assert all(donsker_varadhan(torch.randn(2, 2)[Z], joint) < INFORMATION for _ in range(20))


def test_the_upper_bound():
    bound = club(LOG_POSTERIOR, empirical_joint(Y, 2))
    assert bound == pytest.approx(0.3 * math.log(4))
    assert bound > INFORMATION
    assert club(LOG_POSTERIOR[:1].expand(10, 2), empirical_joint(Y, 2)) == pytest.approx(0, abs=1e-7)


@pytest.mark.parametrize("estimator", [donsker_varadhan, club])
def test_unlabelled_items_and_absent_classes_do_not_count(estimator):
    scores = torch.randn(12, 3, requires_grad=True)
    value = estimator(scores, empirical_joint(torch.cat([Y, torch.tensor([-1, -1])]), 3))
    torch.testing.assert_close(value, estimator(scores[:10, :2], empirical_joint(Y, 2)))
    (grad,) = torch.autograd.grad(value, scores)
    assert grad.isfinite().all()
    assert not grad[10:].any()


def test_info_nce_on_correlated_gaussians_and_at_its_cap():
    rho, a = 0.8, torch.randn(5000)
    b = rho * a + math.sqrt(1 - rho**2) * torch.randn(5000)
    log_ratio = -((b - rho * a[:, None]) ** 2) / (2 * (1 - rho**2)) + b**2 / 2
    assert info_nce(log_ratio) == pytest.approx(-math.log(1 - rho**2) / 2, abs=0.05)
    assert info_nce(1e4 * torch.eye(8)) == pytest.approx(math.log(8))


def test_cross_covariance():
    a = torch.tensor([[1.0], [3.0], [1.0], [3.0]])
    assert cross_covariance(a, 5 - 2 * a) == 2
    assert cross_covariance(a, torch.tensor([[1.0], [1.0], [4.0], [4.0]])) == 0


def test_thresholds_on_a_worked_example():
    probabilities = torch.tensor(
        [
            [0.98, 0.01, 0.01],  # M_0 = 0.98, so class 0 needs more than 0.931.
            [0.94, 0.05, 0.01],
            [0.92, 0.07, 0.01],
            [0.30, 0.60, 0.10],  # M_1 = 0.6, so class 1 needs more than 0.57.
            [0.32, 0.58, 0.10],
            [0.40, 0.56, 0.04],  # No item is assigned to class 2.
        ]
    )
    assert confident_labels(probabilities, 0.95).tolist() == [0, 0, -1, 1, 1, -1]


@pytest.mark.parametrize("balanced", [False, True])
def test_an_empty_confident_set_gives_zero(balanced):
    logits = torch.randn(4, 3, requires_grad=True)
    loss = cross_entropy(logits, confident_labels(logits.softmax(1), tau=1.0), balanced)
    assert loss == 0
    assert not torch.autograd.grad(loss, logits)[0].any()


def test_balanced_cross_entropy_weighs_classes_alike():
    logits, labels = torch.randn(5, 3), torch.tensor([0, 0, 0, 2, -1])
    each = -logits.log_softmax(1)
    torch.testing.assert_close(cross_entropy(logits, labels, True), (each[:3, 0].mean() + each[3, 2]) / 2)
    torch.testing.assert_close(cross_entropy(logits, labels), (each[:3, 0].sum() + each[3, 2]) / 4)
