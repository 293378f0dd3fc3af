"""The linear models behind auto. Scores are [N, C], and labels come one-hot as `members` [N, C]."""

from collections.abc import Callable

import torch
from torch import Tensor
from torch.nn import functional as F

from gdalab.data.graph import UNLABELLED
from gdalab.losses.classification import cross_entropy, mean_entropy
from gdalab.ops.sampling import sample_rows

# Penalties, in units of the features' mean variance.
PENALTIES = [0.5 * 3**step for step in range(6)]
# Above this many items, what is fitted by iteration is fitted on a sample.
SAMPLE_SIZE = 20_000
# With very few labels, cross-validation speaks against every view. This keeps the first one in play.
LEAST_WEIGHT = 0.2


def ridge_with_leave_one_out(h: Tensor, members: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """Ridge regression on h [N, D]: weights [D, C], leave-one-out scores, and the penalty that makes those best.

    With an intercept and the leverage l_i, leaving out item i divides its residual by 1 - l_i.
    """
    mean, goal = h.mean(0), members - members.mean(0)
    h = h - mean
    spectrum, basis = (part.to(h.dtype) for part in torch.linalg.eigh((h.T @ h).double() / len(h)))
    h = h @ basis
    moments, squares = h.T @ goal / len(h), h.square()

    def fit(penalty: float) -> tuple[Tensor, Tensor, float]:
        inverse = 1 / (spectrum.clamp_min(0) + penalty / len(spectrum))
        weights, leverage = inverse[:, None] * moments, (squares @ inverse + 1)[:, None] / len(h)
        return (goal - h @ weights) / (1 - leverage).clamp_min(1e-6), basis @ weights, penalty

    residuals, weights, penalty = min(map(fit, PENALTIES), key=lambda fitted: fitted[0].square().sum())
    return weights, goal - residuals + mean @ weights, h.new_tensor(penalty)


def conjugate_gradients(product: Callable[[Tensor], Tensor], goal: Tensor, steps: int = 200) -> Tensor:
    """Solve A_k x_k = b_k for each column of goal [N, K], where `product` applies the positive definite A_k."""
    solution, residual, direction = torch.zeros_like(goal), goal.clone(), goal.clone()
    size = start = residual.square().sum(0)
    for _ in range(steps):
        if (size <= 1e-6 * start).all():
            break
        image = product(direction)
        step = size / (direction * image).sum(0).clamp_min(1e-30)
        solution.addcmul_(direction, step)
        residual.addcmul_(image, step, value=-1)
        size, previous = residual.square().sum(0), size
        direction = residual.addcmul(direction, size / previous.clamp_min(1e-30))
    return solution


def folds(labels: Tensor, count: int) -> Tensor:
    """[N]: a random fold for each item, with each class spread evenly."""
    return (labels + torch.rand(len(labels)).to(labels.device, torch.float64)).argsort().argsort() % count


def logistic(h: Tensor, labels: Tensor, num_classes: int, penalty: float) -> tuple[Tensor, Tensor]:
    """Weights [D, C] and bias [C] that minimise the cross-entropy + penalty |W|^2 / 2."""
    h, labels = _sample(h, labels)
    weights, bias = h.new_zeros(h.shape[1], num_classes), h.new_zeros(num_classes)
    _minimise(lambda: cross_entropy(h @ weights + bias, labels) + penalty / 2 * weights.square().sum(), weights, bias)
    return weights, bias


def cross_validated_logistic(h: Tensor, labels: Tensor, num_classes: int) -> tuple[Tensor, Tensor]:
    """Weights [D, C], and each item's scores when its third of the items is left out."""
    fold, left_out = folds(labels, 3), h.new_zeros(len(h), num_classes)
    for index in fold.unique():
        out = fold == index
        left_out[out] = h[out] @ logistic(h[~out], labels[~out], num_classes, 1e-3)[0]
    return logistic(h, labels, num_classes, 1e-3)[0], left_out


@torch.enable_grad()
def infomax(source: Tensor, labels: Tensor, target: Tensor, shares: Tensor, start: Tensor) -> Tensor:
    """Weights [D, C] after 30 steps from `start` on CE(source) + mean H(p_target) + KL(mean p_target || shares)."""
    known = labels != UNLABELLED
    (source, labels), target = _sample(source[known], labels[known]), sample_rows(target, SAMPLE_SIZE)
    weights, bias = start.T.clone(memory_format=torch.contiguous_format), torch.zeros_like(shares)
    optimizer = torch.optim.Adam([weights.requires_grad_(), bias.requires_grad_()], 0.1, weight_decay=3e-4)
    for _ in range(30):
        logits = F.linear(target, weights, bias)
        mean = logits.softmax(1).mean(0).clamp_min(1e-12)
        loss = (
            cross_entropy(F.linear(source, weights, bias), labels) + mean_entropy(logits) + mean @ (mean / shares).log()
        )
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
    return weights.detach().T


def stack(scores: Tensor, labels: Tensor, trust: Tensor, balanced: bool) -> tuple[Tensor, Tensor]:
    """Positive weights [V] and a bias [C] that turn V views' held-out scores [N, C, V] into logits.

    A weight's prior scale is its view's `trust`, so a view without any gets none.
    """
    scores, labels = _sample(scores, labels)
    free, bias = torch.ones_like(trust), scores.new_zeros(scores.shape[1])
    least = LEAST_WEIGHT * (torch.arange(len(trust), device=trust.device) == 0)

    def loss() -> Tensor:
        scale = least + F.softplus(free)
        return cross_entropy(scores @ (trust * scale) + bias, labels, balanced) + 5e-4 * scale.square().sum()

    _minimise(loss, free, bias)
    return trust * (least + F.softplus(free)), bias


def _sample(rows: Tensor, labels: Tensor) -> tuple[Tensor, Tensor]:
    """One item of each class is always in, or a rare class could get no probability at all."""
    if len(rows) <= SAMPLE_SIZE:
        return rows, labels
    order = torch.randperm(len(rows)).to(rows.device)
    firsts = labels.new_zeros(int(labels.max()) + 1).scatter_reduce_(0, labels[order], order, "amax")
    chosen = torch.cat([order[:SAMPLE_SIZE], firsts]).unique()
    return rows[chosen], labels[chosen]


@torch.enable_grad()
def _minimise(loss: Callable[[], Tensor], *parameters: Tensor) -> None:
    free = [parameter.requires_grad_() for parameter in parameters]
    optimizer = torch.optim.LBFGS(free, max_iter=50, tolerance_change=1e-6, line_search_fn="strong_wolfe")

    def evaluate() -> Tensor:
        optimizer.zero_grad()
        (value := loss()).backward()
        return value.detach()

    optimizer.step(evaluate)
    for parameter in parameters:
        parameter.requires_grad_(False)
