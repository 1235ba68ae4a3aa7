"""09-lasso."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy import ndarray as Array

from reglab_grader import Case, Exercise
from reglab_solutions.lasso import (
    elastic_net_cost,
    elastic_net_subgradient,
    fit_elastic_net,
    soft_threshold,
    to_sklearn_params,
)

from ._draws import problems, standardised, with_ones


def _designs(rng: np.random.Generator) -> Iterator[tuple[str, Array, Array, float]]:
    """A label, Z, y and an L1 share. The features are off centre, so that the intercept is tied to the slopes."""
    shares = (rng.uniform(0.6, 0.9), 1.0, 0.0, rng.uniform(0.1, 0.4))
    for (label, X, y), l1_ratio in zip(problems(rng), shares, strict=True):
        yield label, with_ones(standardised(X) + rng.uniform(0.2, 0.6, X.shape[1])), y, l1_ratio


def _models(rng: np.random.Generator) -> Iterator[Case]:
    for label, Z, y, l1_ratio in _designs(rng):
        w = rng.uniform(0.5, 3, Z.shape[1]) * (-1) ** np.arange(Z.shape[1])
        w[3:4] = 0
        yield Case(label, Z=Z, y=y, w=w, alpha=rng.uniform(0.3, 3), l1_ratio=l1_ratio)


def _vectors(rng: np.random.Generator) -> Iterator[Case]:
    for size in (6, 11):
        t = rng.uniform(0.3, 2)
        yield Case(v=rng.permutation(t * np.r_[rng.normal(0, 2, size), -3, -1, -0.4, 0, 0.7, 1, 2.5]), t=t)
    yield Case(v=rng.uniform(-0.1, 0.1, 20), t=rng.uniform(1, 2))
    yield Case(v=rng.normal(size=4), t=0.0)
    yield Case(v=rng.uniform(2, 3, 1), t=rng.uniform(0.1, 1))


def _fits(rng: np.random.Generator) -> Iterator[Case]:
    for label, Z, y, l1_ratio in _designs(rng):
        alpha = rng.uniform(0.3, 1.5)
        lr = rng.uniform(0.3, 0.6) * _safe_rate(Z, alpha)
        yield Case(label, Z=Z, y=y, alpha=alpha, l1_ratio=l1_ratio, lr=lr, n_steps=int(rng.integers(4, 12)))
    X = standardised(rng.normal(size=(40, 5)))
    Z, y = with_ones(X), 3 + X @ rng.permutation([4, -3, 0, 0, 0]) + rng.normal(0, 0.1, 40)
    yield Case("three useless features", Z=Z, y=y, alpha=1.2, l1_ratio=1.0, lr=_safe_rate(Z, 1.2), n_steps=60)
    Z, y = with_ones(rng.normal(size=(6, 8))), rng.normal(2, 2, 6)
    yield Case("more features than rows", Z=Z, y=y, alpha=1.5, l1_ratio=0.7, lr=_safe_rate(Z, 1.5), n_steps=12)


def _safe_rate(Z: Array, alpha: float) -> float:
    return 1 / (np.linalg.eigvalsh(2 / len(Z) * Z.T @ Z)[-1] + alpha)


def _settings(rng: np.random.Generator) -> Iterator[Case]:
    for l1_ratio in (rng.uniform(0.1, 0.4), rng.uniform(0.6, 0.9), 1.0, 0.0):
        yield Case(alpha=10 ** rng.uniform(-2, 1), l1_ratio=l1_ratio)


_TINY: dict[str, Any] = {"Z": [[1, 5], [1, 3], [1, 0]], "y": [10, 8, 1]}
_PLANE: dict[str, Any] = {"Z": [[1, 2, 1], [1, 0, -1], [1, 1, 3], [1, -1, 0], [1, 3, 1]], "y": [4, 1, 0, -2, 6]}
_ROUGH: dict[str, Any] = {
    "Z": [[1, 0.4, -1.5], [1, -1.2, 0.7], [1, 2.1, -0.3], [1, -1.8, -0.6]],
    "y": [0.6, -2.3, 1.4, -3.5],
}
_MODELS = [
    Case(**_TINY, w=[5, 3], alpha=1, l1_ratio=0.5),
    Case("lasso", **_TINY, w=[5, 3], alpha=1, l1_ratio=1),
    Case("ridge", **_TINY, w=[5, 3], alpha=1, l1_ratio=0),
    Case(**_PLANE, w=[1, 2, -0.5], alpha=2, l1_ratio=0.8),
    Case("a weight of zero", **_PLANE, w=[-1, 1.5, 0], alpha=0.4, l1_ratio=0.25),
    Case("no penalty", **_TINY, w=[5, 3], alpha=0, l1_ratio=0.5),
    Case(**_ROUGH, w=[-0.7, 1.6, -2.3], alpha=1.5, l1_ratio=0.3),
    Case(**_ROUGH, w=[0.4, 1, 0.6], alpha=2.7, l1_ratio=0.6),
]

ELASTIC_NET_COST = Exercise(elastic_net_cost, visible=_MODELS, hidden=_models)


@ELASTIC_NET_COST.mistake(
    "intercept_penalised", "Your penalty charges for `w[0]` too. Both of its sums start at j = 1."
)
def _(Z: Array, y: Array, w: Array, alpha: float, l1_ratio: float) -> Any:
    lasso, ridge = np.sum(np.abs(w)), np.sum(w**2) / 2
    return np.mean((Z @ w - y) ** 2) + alpha * (l1_ratio * lasso + (1 - l1_ratio) * ridge)


@ELASTIC_NET_COST.mistake(
    "l2_halved_twice",
    "The squared term is half what it should be. If it were halved twice, r = 0 would not give the "
    "ridge cost. Count your halves.",
)
def _(Z: Array, y: Array, w: Array, alpha: float, l1_ratio: float) -> Any:
    lasso, ridge = np.sum(np.abs(w[1:])), np.sum(w[1:] ** 2) / 4
    return np.mean((Z @ w - y) ** 2) + alpha * (l1_ratio * lasso + (1 - l1_ratio) * ridge)


@ELASTIC_NET_COST.mistake("l2_not_halved", "The squared term is twice too large. It keeps the ½ that it had in ridge.")
def _(Z: Array, y: Array, w: Array, alpha: float, l1_ratio: float) -> Any:
    lasso, ridge = np.sum(np.abs(w[1:])), np.sum(w[1:] ** 2)
    return np.mean((Z @ w - y) ** 2) + alpha * (l1_ratio * lasso + (1 - l1_ratio) * ridge)


@ELASTIC_NET_COST.mistake("l1_halved", "The absolute values are halved too. The ½ belongs to the squares alone.")
def _(Z: Array, y: Array, w: Array, alpha: float, l1_ratio: float) -> Any:
    lasso, ridge = np.sum(np.abs(w[1:])) / 2, np.sum(w[1:] ** 2) / 2
    return np.mean((Z @ w - y) ** 2) + alpha * (l1_ratio * lasso + (1 - l1_ratio) * ridge)


@ELASTIC_NET_COST.mistake(
    "signed_weights", "A negative weight earns a refund from your penalty. Charge each weight by its size."
)
def _(Z: Array, y: Array, w: Array, alpha: float, l1_ratio: float) -> Any:
    lasso, ridge = np.sum(w[1:]), np.sum(w[1:] ** 2) / 2
    return np.mean((Z @ w - y) ** 2) + alpha * (l1_ratio * lasso + (1 - l1_ratio) * ridge)


@ELASTIC_NET_COST.mistake(
    "euclidean_norm",
    "Your lasso term is the Euclidean length, which `np.linalg.norm` gives by default. It should be the 1-norm.",
)
def _(Z: Array, y: Array, w: Array, alpha: float, l1_ratio: float) -> Any:
    lasso, ridge = np.linalg.norm(w[1:]), np.sum(w[1:] ** 2) / 2
    return np.mean((Z @ w - y) ** 2) + alpha * (l1_ratio * lasso + (1 - l1_ratio) * ridge)


@ELASTIC_NET_COST.mistake(
    "shares_swapped", "The two shares have changed places. `l1_ratio=1` is pure lasso, and 0 is pure ridge."
)
def _(Z: Array, y: Array, w: Array, alpha: float, l1_ratio: float) -> Any:
    lasso, ridge = np.sum(np.abs(w[1:])), np.sum(w[1:] ** 2) / 2
    return np.mean((Z @ w - y) ** 2) + alpha * ((1 - l1_ratio) * lasso + l1_ratio * ridge)


@ELASTIC_NET_COST.mistake(
    "alpha_on_l1_only", "α reaches only the absolute values. It multiplies the whole blend: check your brackets."
)
def _(Z: Array, y: Array, w: Array, alpha: float, l1_ratio: float) -> Any:
    lasso, ridge = np.sum(np.abs(w[1:])), np.sum(w[1:] ** 2) / 2
    return np.mean((Z @ w - y) ** 2) + alpha * l1_ratio * lasso + (1 - l1_ratio) * ridge


@ELASTIC_NET_COST.mistake(
    "mse_halved",
    "The penalty is right, and the error term is half the MSE. scikit-learn divides by 2n here; we divide by n.",
)
def _(Z: Array, y: Array, w: Array, alpha: float, l1_ratio: float) -> Any:
    lasso, ridge = np.sum(np.abs(w[1:])), np.sum(w[1:] ** 2) / 2
    return np.mean((Z @ w - y) ** 2) / 2 + alpha * (l1_ratio * lasso + (1 - l1_ratio) * ridge)


@ELASTIC_NET_COST.alternative
def _(Z: Array, y: Array, w: Array, alpha: float, l1_ratio: float) -> Any:
    total = sum((row.dot(w) - target) ** 2 for row, target in zip(Z, y, strict=True)) / len(y)
    for weight in w[1:]:
        total += l1_ratio * alpha * abs(weight) + (1 - l1_ratio) / 2 * alpha * weight**2
    return total


@ELASTIC_NET_COST.alternative
def _(Z: Array, y: Array, w: Array, alpha: float, l1_ratio: float) -> Any:
    errors = (y - Z @ w).reshape(-1, 1)
    penalty = l1_ratio * np.linalg.norm(w[1:], 1) + 0.5 * (1 - l1_ratio) * np.linalg.norm(w[1:]) ** 2
    return errors.T @ errors / len(y) + alpha * penalty


ELASTIC_NET_SUBGRADIENT = Exercise(
    elastic_net_subgradient,
    visible=[
        *_MODELS,
        Case(
            Z=[[1, 0.7, -0.4], [1, -1.1, 1.6], [1, 0.8, 0.1], [1, 2.6, -0.8]],
            y=[-1.5, 0.2, -2.9, 1.3],
            w=[-1.9, 0, -1.5],
            alpha=0.4,
            l1_ratio=0.3,
        ),
    ],
    hidden=_models,
)


@ELASTIC_NET_SUBGRADIENT.mistake(
    "l1_halved",
    "The sign term is half what it should be. You may have met ½α·sign(w), but the absolute values have no ½ in "
    "the cost. What is the slope of |w|?",
)
def _(Z: Array, y: Array, w: Array, alpha: float, l1_ratio: float) -> Any:
    pull = l1_ratio * np.sign(w) / 2 + (1 - l1_ratio) * w
    return 2 / len(y) * Z.T @ (Z @ w - y) + alpha * np.r_[0, pull[1:]]


@ELASTIC_NET_SUBGRADIENT.mistake(
    "intercept_penalised", "Only the first entry is wrong. Neither part of the penalty pulls on the intercept."
)
def _(Z: Array, y: Array, w: Array, alpha: float, l1_ratio: float) -> Any:
    pull = l1_ratio * np.sign(w) + (1 - l1_ratio) * w
    return 2 / len(y) * Z.T @ (Z @ w - y) + alpha * pull


@ELASTIC_NET_SUBGRADIENT.mistake(
    "l1_halved_and_unmasked",
    "You added ½α·sign(w) for the whole vector. Our cost has no ½ on the absolute values, and "
    "does not penalise the intercept.",
)
def _(Z: Array, y: Array, w: Array, alpha: float, l1_ratio: float) -> Any:
    pull = l1_ratio * np.sign(w) / 2 + (1 - l1_ratio) * w
    return 2 / len(y) * Z.T @ (Z @ w - y) + alpha * pull


@ELASTIC_NET_SUBGRADIENT.mistake(
    "l2_halved",
    "The ridge part is half what it should be. The cost has just one ½ there, and differentiating the square uses"
    " it up.",
)
def _(Z: Array, y: Array, w: Array, alpha: float, l1_ratio: float) -> Any:
    pull = l1_ratio * np.sign(w) + (1 - l1_ratio) * w / 2
    return 2 / len(y) * Z.T @ (Z @ w - y) + alpha * np.r_[0, pull[1:]]


@ELASTIC_NET_SUBGRADIENT.mistake(
    "l2_doubled", "The ridge part is twice too large. The 2 from the square meets a ½ in the cost."
)
def _(Z: Array, y: Array, w: Array, alpha: float, l1_ratio: float) -> Any:
    pull = l1_ratio * np.sign(w) + 2 * (1 - l1_ratio) * w
    return 2 / len(y) * Z.T @ (Z @ w - y) + alpha * np.r_[0, pull[1:]]


@ELASTIC_NET_SUBGRADIENT.mistake(
    "zero_has_a_sign", "A weight of exactly zero is treated as positive. At the corner we take the slope to be 0."
)
def _(Z: Array, y: Array, w: Array, alpha: float, l1_ratio: float) -> Any:
    pull = l1_ratio * np.where(w >= 0, 1, -1) + (1 - l1_ratio) * w
    return 2 / len(y) * Z.T @ (Z @ w - y) + alpha * np.r_[0, pull[1:]]


@ELASTIC_NET_SUBGRADIENT.mistake(
    "divided_by_size",
    "A weight of zero gives NaN, as w/|w| does, and the lasso has many of those. There we take the slope to be 0.",
)
def _(Z: Array, y: Array, w: Array, alpha: float, l1_ratio: float) -> Any:
    pull = l1_ratio * w / np.abs(w) + (1 - l1_ratio) * w
    return 2 / len(y) * Z.T @ (Z @ w - y) + alpha * np.r_[0, pull[1:]]


@ELASTIC_NET_SUBGRADIENT.mistake(
    "size_for_sign",
    "You used |w| itself where its slope is wanted. The lasso's pull is equally strong for large and small weights.",
)
def _(Z: Array, y: Array, w: Array, alpha: float, l1_ratio: float) -> Any:
    pull = l1_ratio * np.abs(w) + (1 - l1_ratio) * w
    return 2 / len(y) * Z.T @ (Z @ w - y) + alpha * np.r_[0, pull[1:]]


@ELASTIC_NET_SUBGRADIENT.mistake(
    "mse_halved", "The penalty's part is right, and the MSE's is half what it should be. Its factor is 2/n."
)
def _(Z: Array, y: Array, w: Array, alpha: float, l1_ratio: float) -> Any:
    pull = l1_ratio * np.sign(w) + (1 - l1_ratio) * w
    return Z.T @ (Z @ w - y) / len(y) + alpha * np.r_[0, pull[1:]]


@ELASTIC_NET_SUBGRADIENT.mistake(
    "first_entry_zeroed",
    "Your first entry is zero, so the intercept could never learn. Mask the penalty alone: the MSE still pulls on it.",
)
def _(Z: Array, y: Array, w: Array, alpha: float, l1_ratio: float) -> Any:
    pull = l1_ratio * np.sign(w) + (1 - l1_ratio) * w
    return np.r_[0, (2 / len(y) * Z.T @ (Z @ w - y) + alpha * pull)[1:]]


@ELASTIC_NET_SUBGRADIENT.alternative
def _(Z: Array, y: Array, w: Array, alpha: float, l1_ratio: float) -> Any:
    slopes = [2 * np.mean((Z @ w - y) * column) for column in Z.T]
    for j in range(1, len(w)):
        if w[j] != 0:
            slopes[j] += alpha * l1_ratio * (1 if w[j] > 0 else -1) + alpha * (1 - l1_ratio) * w[j]
    return slopes


@ELASTIC_NET_SUBGRADIENT.alternative
def _(Z: Array, y: Array, w: Array, alpha: float, l1_ratio: float) -> Any:
    A = np.diag([0] + [1] * (len(w) - 1))
    w, y = w[:, None], y[:, None]
    return 2 * (Z.T @ Z @ w - Z.T @ y) / len(y) + alpha * A @ (l1_ratio * np.sign(w) + (1 - l1_ratio) * w)


# With no absolute tolerance, here and in the fit, only an exact zero matches an expected zero.
SOFT_THRESHOLD = Exercise(
    soft_threshold,
    visible=[
        Case(v=[3, -0.5, 1, -4, 0], t=1),
        Case(v=[0.2, -0.75, 2.5, -0.5], t=0.5),
        Case(v=[2, 0, -1.5], t=0),
        Case(v=[-2.7, 0.4, 3.1, -1.2], t=1.4),
        Case(v=[2.3], t=0.6),
        Case(v=[1, 2.8, 2.7, -2.5], t=2.1),
        Case(v=[1.3], t=1.5),
        Case(v=[2.9, 0.4, 2.2], t=0),
    ],
    hidden=_vectors,
    atol=0,
)


@SOFT_THRESHOLD.mistake(
    "hard_threshold",
    "The small entries are zeroed, but the others have not moved. That is a hard threshold; a soft one shrinks "
    "them too.",
)
def _(v: Array, t: float) -> Any:
    return np.where(np.abs(v) > t, v, 0)


@SOFT_THRESHOLD.mistake(
    "overshoots", "An entry smaller than t is carried through zero and out the other side. It should stop there."
)
def _(v: Array, t: float) -> Any:
    return v - t * np.sign(v)


@SOFT_THRESHOLD.mistake(
    "sign_lost", "The sizes are right, but the negative entries came back positive. Give each its sign again."
)
def _(v: Array, t: float) -> Any:
    return np.maximum(np.abs(v) - t, 0)


@SOFT_THRESHOLD.mistake(
    "negatives_zeroed",
    "Every negative entry becomes zero, however large. Compare an entry's size with t, and not its value.",
)
def _(v: Array, t: float) -> Any:
    return np.sign(v) * np.maximum(v - t, 0)


@SOFT_THRESHOLD.mistake(
    "largest_of_all",
    "`np.max` finds the one largest entry of an array, and reads a second argument as an axis. Another function "
    "compares entry by entry.",
)
def _(v: Array, t: float) -> Any:
    return np.sign(v) * np.max(np.abs(v) - t, 0)


@SOFT_THRESHOLD.mistake(
    "python_max",
    "An array stands where Python needs one truth value. Neither `if` nor Python's own `max` can decide for a whole "
    "array. NumPy has functions that go entry by entry.",
)
def _(v: Array, t: float) -> Any:
    return np.sign(v) * max(np.abs(v) - t, 0)


@SOFT_THRESHOLD.mistake(
    "rounding_residue",
    "The algebra is right, but terms that cancel on paper leave a speck of rounding error. "
    "A weight that is nearly zero has not been dropped: the small entries must be set to zero outright.",
)
def _(v: Array, t: float) -> Any:
    return v + (np.abs(v - t) - np.abs(v + t)) / 2


@SOFT_THRESHOLD.mistake(
    "shrunk_then_zeroed",
    "An entry between t and 2t in size comes back as zero. Do you move the entries first, and then test the moved "
    "ones? Decide each case from the original value.",
)
def _(v: Array, t: float) -> Any:
    moved = v.copy()
    moved[moved > t] -= t
    moved[moved < -t] += t
    moved[np.abs(moved) <= t] = 0
    return moved


@SOFT_THRESHOLD.alternative
def _(v: Array, t: float) -> Any:
    return v - np.clip(v, -t, t)


@SOFT_THRESHOLD.alternative
def _(v: Array, t: float) -> Any:
    return [entry - t if entry > t else entry + t if entry < -t else 0 for entry in v]


# The loose relative tolerance forgives an answer that stops early once its weights have settled.
FIT_ELASTIC_NET = Exercise(
    fit_elastic_net,
    visible=[
        Case("one step", **_TINY, alpha=1, l1_ratio=0.5, lr=0.03, n_steps=1),
        Case("two steps", **_TINY, alpha=1, l1_ratio=0.5, lr=0.03, n_steps=2),
        Case("the last weight is exactly zero", **_PLANE, alpha=2.3, l1_ratio=0.8, lr=0.1, n_steps=12),
        Case("ridge", **_PLANE, alpha=2, l1_ratio=0, lr=0.1, n_steps=3),
        Case("no penalty", **_PLANE, alpha=0, l1_ratio=1, lr=0.1, n_steps=3),
        Case("lasso, to its minimum", **_TINY, alpha=1, l1_ratio=1, lr=0.04, n_steps=500),
        Case("elastic net, to its minimum", **_TINY, alpha=1, l1_ratio=0.5, lr=0.04, n_steps=500),
        Case(**_ROUGH, alpha=0.6, l1_ratio=0.3, lr=0.15, n_steps=4),
        Case(
            Z=[[1, -0.8, -0.5], [1, -0.2, 1], [1, 0.2, 0.4], [1, 0.6, 1.6]],
            y=[2.1, 2.8, -2.1, -2.8],
            alpha=1.8,
            l1_ratio=1,
            lr=0.1,
            n_steps=4,
        ),
        Case(
            Z=[[1, 1, 1.9], [1, 1.3, 0.1], [1, 1.8, -0.8], [1, -1, -0.7]],
            y=[0.7, 0.3, 1.3, 1],
            alpha=0.9,
            l1_ratio=1,
            lr=0.1,
            n_steps=6,
        ),
        Case(
            "two weights move in opposite directions",
            Z=[[1, 1, 0], [1, -1, 0], [1, 0, 1], [1, 0, -1]],
            y=[2, -2, -2, 2],
            alpha=0.5,
            l1_ratio=0.8,
            lr=0.2,
            n_steps=3,
        ),
        Case(
            "more features than rows",
            Z=[[1, 1, 0.5, 2], [1, 3, 1, -1]],
            y=[2, 7],
            alpha=0.6,
            l1_ratio=0.5,
            lr=0.05,
            n_steps=3,
        ),
    ],
    hidden=_fits,
    rtol=1e-4,
    atol=0,
)


@FIT_ELASTIC_NET.mistake(
    "intercept_thresholded",
    "The intercept goes through the threshold with the other weights. It should take the gradient step alone.",
)
def _(Z: Array, y: Array, alpha: float, l1_ratio: float, lr: float, n_steps: int) -> Any:
    w = np.zeros(Z.shape[1])
    for _ in range(n_steps):
        w = w - lr * elastic_net_subgradient(Z, y, w, alpha * (1 - l1_ratio), 0)
        w = soft_threshold(w, lr * alpha * l1_ratio)
    return w


@FIT_ELASTIC_NET.mistake(
    "threshold_without_rate",
    "Your threshold is the full strength of the lasso's pull. It stands for one step of that pull, so it scales "
    "with the learning rate.",
)
def _(Z: Array, y: Array, alpha: float, l1_ratio: float, lr: float, n_steps: int) -> Any:
    w = np.zeros(Z.shape[1])
    for _ in range(n_steps):
        w = w - lr * elastic_net_subgradient(Z, y, w, alpha * (1 - l1_ratio), 0)
        w[1:] = soft_threshold(w[1:], alpha * l1_ratio)
    return w


@FIT_ELASTIC_NET.mistake(
    "l1_counted_twice",
    "The lasso's pull acts twice: as a sign term in the gradient, and again in the threshold. The gradient step "
    "is for the smooth part alone.",
)
def _(Z: Array, y: Array, alpha: float, l1_ratio: float, lr: float, n_steps: int) -> Any:
    w = np.zeros(Z.shape[1])
    for _ in range(n_steps):
        w = w - lr * elastic_net_subgradient(Z, y, w, alpha, l1_ratio)
        w[1:] = soft_threshold(w[1:], lr * alpha * l1_ratio)
    return w


@FIT_ELASTIC_NET.mistake(
    "subgradient_descent",
    "That is descent along the subgradient, which jumps across zero and does not stay there. Take the sign term "
    "out of the step, and let the threshold do its work.",
)
def _(Z: Array, y: Array, alpha: float, l1_ratio: float, lr: float, n_steps: int) -> Any:
    w = np.zeros(Z.shape[1])
    for _ in range(n_steps):
        w = w - lr * elastic_net_subgradient(Z, y, w, alpha, l1_ratio)
    return w


@FIT_ELASTIC_NET.mistake(
    "l1_halved",
    "Your threshold is half what it should be, so you end where steps of ½α·sign(w) would. The absolute"
    " values have no ½ in our cost.",
)
def _(Z: Array, y: Array, alpha: float, l1_ratio: float, lr: float, n_steps: int) -> Any:
    w = np.zeros(Z.shape[1])
    for _ in range(n_steps):
        w = w - lr * elastic_net_subgradient(Z, y, w, alpha * (1 - l1_ratio), 0)
        w[1:] = soft_threshold(w[1:], lr * alpha * l1_ratio / 2)
    return w


@FIT_ELASTIC_NET.mistake(
    "l2_halved",
    "The ridge part of your step is half what it should be, as if the cost halved its squares twice. It has one "
    "½, and differentiating uses that up.",
)
def _(Z: Array, y: Array, alpha: float, l1_ratio: float, lr: float, n_steps: int) -> Any:
    w = np.zeros(Z.shape[1])
    for _ in range(n_steps):
        w = w - lr * elastic_net_subgradient(Z, y, w, alpha * (1 - l1_ratio) / 2, 0)
        w[1:] = soft_threshold(w[1:], lr * alpha * l1_ratio)
    return w


@FIT_ELASTIC_NET.mistake(
    "l2_left_out",
    "That is right for pure lasso, but the ridge share of the penalty is missing. It is smooth, so it belongs in "
    "the gradient step.",
)
def _(Z: Array, y: Array, alpha: float, l1_ratio: float, lr: float, n_steps: int) -> Any:
    w = np.zeros(Z.shape[1])
    for _ in range(n_steps):
        w = w - lr * 2 / len(y) * Z.T @ (Z @ w - y)
        w[1:] = soft_threshold(w[1:], lr * alpha * l1_ratio)
    return w


@FIT_ELASTIC_NET.mistake(
    "threshold_without_share",
    "Your threshold ignores `l1_ratio`, so even ridge gets one. Only the lasso's share of α belongs in it.",
)
def _(Z: Array, y: Array, alpha: float, l1_ratio: float, lr: float, n_steps: int) -> Any:
    w = np.zeros(Z.shape[1])
    for _ in range(n_steps):
        w = w - lr * elastic_net_subgradient(Z, y, w, alpha * (1 - l1_ratio), 0)
        w[1:] = soft_threshold(w[1:], lr * alpha)
    return w


@FIT_ELASTIC_NET.mistake(
    "intercept_decayed", "The ridge part of your step shrinks the intercept too. It needs the mask A."
)
def _(Z: Array, y: Array, alpha: float, l1_ratio: float, lr: float, n_steps: int) -> Any:
    w = np.zeros(Z.shape[1])
    for _ in range(n_steps):
        w = w - lr * (2 / len(y) * Z.T @ (Z @ w - y) + alpha * (1 - l1_ratio) * w)
        w[1:] = soft_threshold(w[1:], lr * alpha * l1_ratio)
    return w


@FIT_ELASTIC_NET.mistake(
    "threshold_at_the_end",
    "Only the last threshold has any effect. Does each step threshold, and does the next one start from the result?",
)
def _(Z: Array, y: Array, alpha: float, l1_ratio: float, lr: float, n_steps: int) -> Any:
    w = np.zeros(Z.shape[1])
    for _ in range(n_steps):
        w = w - lr * elastic_net_subgradient(Z, y, w, alpha * (1 - l1_ratio), 0)
    w[1:] = soft_threshold(w[1:], lr * alpha * l1_ratio)
    return w


@FIT_ELASTIC_NET.mistake("mse_halved", "The MSE's part of your step is half what it should be. Its factor is 2/n.")
def _(Z: Array, y: Array, alpha: float, l1_ratio: float, lr: float, n_steps: int) -> Any:
    w = np.zeros(Z.shape[1])
    for _ in range(n_steps):
        w = w - lr * (Z.T @ (Z @ w - y) / len(y) + alpha * (1 - l1_ratio) * np.r_[0, w[1:]])
        w[1:] = soft_threshold(w[1:], lr * alpha * l1_ratio)
    return w


@FIT_ELASTIC_NET.mistake(
    "one_step_short", "Those are the weights one step earlier. Count how many times your loop runs."
)
def _(Z: Array, y: Array, alpha: float, l1_ratio: float, lr: float, n_steps: int) -> Any:
    w = np.zeros(Z.shape[1])
    for _ in range(1, n_steps):
        w = w - lr * elastic_net_subgradient(Z, y, w, alpha * (1 - l1_ratio), 0)
        w[1:] = soft_threshold(w[1:], lr * alpha * l1_ratio)
    return w


@FIT_ELASTIC_NET.mistake(
    "ridge_after_threshold",
    "You divide by the ridge part after the threshold. That is a sound method with the same minimum, but its "
    "steps differ. This exercise puts the ridge part in the gradient step.",
)
def _(Z: Array, y: Array, alpha: float, l1_ratio: float, lr: float, n_steps: int) -> Any:
    w = np.zeros(Z.shape[1])
    for _ in range(n_steps):
        w = w - lr * 2 / len(y) * Z.T @ (Z @ w - y)
        w[1:] = soft_threshold(w[1:], lr * alpha * l1_ratio) / (1 + lr * alpha * (1 - l1_ratio))
    return w


@FIT_ELASTIC_NET.mistake(
    "intercept_frozen",
    "Your intercept never leaves zero. It skips the threshold, but it still takes the gradient step.",
)
def _(Z: Array, y: Array, alpha: float, l1_ratio: float, lr: float, n_steps: int) -> Any:
    w = np.zeros(Z.shape[1])
    for _ in range(n_steps):
        v = w - lr * elastic_net_subgradient(Z, y, w, alpha * (1 - l1_ratio), 0)
        w[1:] = soft_threshold(v[1:], lr * alpha * l1_ratio)
    return w


@FIT_ELASTIC_NET.mistake(
    "ridge_without_share",
    "The ridge part of your step ignores `l1_ratio`, so even the lasso gets one. Only ridge's share of α belongs in "
    "it.",
)
def _(Z: Array, y: Array, alpha: float, l1_ratio: float, lr: float, n_steps: int) -> Any:
    w = np.zeros(Z.shape[1])
    for _ in range(n_steps):
        w = w - lr * elastic_net_subgradient(Z, y, w, alpha, 0)
        w[1:] = soft_threshold(w[1:], lr * alpha * l1_ratio)
    return w


@FIT_ELASTIC_NET.alternative
def _(Z: Array, y: Array, alpha: float, l1_ratio: float, lr: float, n_steps: int) -> Any:
    w = [0.0] * len(Z[0])
    for _ in range(n_steps):
        errors = [sum(a * b for a, b in zip(row, w, strict=True)) - target for row, target in zip(Z, y, strict=True)]
        for j in range(len(w)):
            slope = 2 * sum(error * row[j] for error, row in zip(errors, Z, strict=True)) / len(y)
            if j == 0:
                w[j] -= lr * slope
            else:
                v, t = w[j] - lr * (slope + alpha * (1 - l1_ratio) * w[j]), lr * alpha * l1_ratio
                w[j] = v - t if v > t else v + t if v < -t else 0
    return w


@FIT_ELASTIC_NET.alternative
def _(Z: Array, y: Array, alpha: float, l1_ratio: float, lr: float, n_steps: int) -> Any:
    n, columns = Z.shape
    A = np.diag([0] + [1] * (columns - 1))
    curvature, target = 2 / n * Z.T @ Z + alpha * (1 - l1_ratio) * A, 2 / n * Z.T @ y[:, None]
    w = np.zeros((columns, 1))
    for _ in range(n_steps):
        v = w - lr * (curvature @ w - target)
        w = v - A @ np.clip(v, -lr * alpha * l1_ratio, lr * alpha * l1_ratio)
    return w


@FIT_ELASTIC_NET.alternative
def _(Z: Array, y: Array, alpha: float, l1_ratio: float, lr: float, n_steps: int) -> Any:
    w = np.zeros(Z.shape[1])
    for _ in range(n_steps):
        v = w - lr * (elastic_net_subgradient(Z, y, w, alpha, l1_ratio) - alpha * l1_ratio * np.r_[0, np.sign(w[1:])])
        w, before = np.r_[v[0], soft_threshold(v[1:], lr * alpha * l1_ratio)], w
        if np.linalg.norm(w - before) < 1e-6:
            break
    return w


TO_SKLEARN_PARAMS = Exercise(
    to_sklearn_params,
    visible=[
        Case(alpha=1, l1_ratio=0.5),
        Case(alpha=5, l1_ratio=1),
        Case(alpha=0.3, l1_ratio=0.2),
        Case(alpha=3, l1_ratio=0),
    ],
    hidden=_settings,
)


@TO_SKLEARN_PARAMS.mistake(
    "unchanged", "The library's error term is half of ours, so the same `alpha` there is a stronger penalty."
)
def _(alpha: float, l1_ratio: float) -> Any:
    return {"alpha": alpha, "l1_ratio": l1_ratio}


@TO_SKLEARN_PARAMS.mistake(
    "backwards",
    "That turns the library's `alpha` into ours. Its error term is smaller than ours, so its penalty must be "
    "smaller too.",
)
def _(alpha: float, l1_ratio: float) -> Any:
    return {"alpha": 2 * alpha, "l1_ratio": l1_ratio}


@TO_SKLEARN_PARAMS.mistake(
    "share_halved",
    "Your `alpha` is right, but `l1_ratio` comes out halved too. It only divides the penalty between its two parts, "
    "and scaling the whole cost does not alter their proportions.",
)
def _(alpha: float, l1_ratio: float) -> Any:
    return {"alpha": alpha / 2, "l1_ratio": l1_ratio / 2}


@TO_SKLEARN_PARAMS.mistake(
    "no_keys", "The numbers are right. Return them in a dictionary, under the library's two names."
)
def _(alpha: float, l1_ratio: float) -> Any:
    return alpha / 2, l1_ratio


@TO_SKLEARN_PARAMS.alternative
def _(alpha: float, l1_ratio: float) -> Any:
    on_sizes, on_squares = alpha * l1_ratio / 2, alpha * (1 - l1_ratio) / 2
    return {"l1_ratio": on_sizes / (on_sizes + on_squares), "alpha": on_sizes + on_squares}


@TO_SKLEARN_PARAMS.alternative
def _(alpha: float, l1_ratio: float) -> Any:
    return {"alpha": 0.5 * alpha, "l1_ratio": l1_ratio, "max_iter": 10_000}
