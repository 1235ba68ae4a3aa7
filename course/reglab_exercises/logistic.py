"""10-logistic."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from numpy import ndarray as Array

from reglab.probes.logistic import uncapped_loss
from reglab_grader import Case, Exercise
from reglab_solutions.logistic import (
    decision_boundary,
    fit_logistic,
    log_loss,
    log_loss_gradient,
    predict_class,
    sigmoid,
)

from ._draws import problems, standardised, with_ones


def _classified(rng: np.random.Generator) -> Iterator[tuple[str, Array, Array]]:
    """A label, Z and y, where class 1 is the third of the rows with the largest response."""
    for (label, X, y), n in zip(problems(rng), (17, 19, 13, 23), strict=True):
        rows = rng.permutation(len(y))[:n]
        ranks = y[rows].argsort().argsort()
        yield f"{label}, high or low", with_ones(standardised(X)[rows]), (ranks >= 2 * n / 3).astype(float)


def _weights(rng: np.random.Generator, Z: Array) -> Array:
    """Weights that keep each probability above 0.02, where a small constant in a logarithm does not show."""
    w = rng.choice([-1, 1], Z.shape[1]) * rng.uniform(0.4, 1, Z.shape[1])
    return w * 3.5 / np.abs(Z @ w).max()


def _scores(rng: np.random.Generator) -> Iterator[Case]:
    for n, size in ((9, 3), (1, 3), (14, 30)):
        yield Case(t=rng.uniform(-size, size, n))


def _extreme_scores(rng: np.random.Generator) -> Iterator[Case]:
    yield Case(t=rng.permutation([995, -995, 800, -800, 100, -100, 0, 1]) + rng.uniform(-1, 1, 8))


def _models(rng: np.random.Generator) -> Iterator[Case]:
    for label, Z, _ in _classified(rng):
        w = _weights(rng, Z)
        yield Case(label, Z=Z[np.abs(Z @ w) > 1e-3], w=w)
    # Eighths are exact in binary, so one score is exactly zero however it is added up.
    middle = int(rng.integers(1, 9))
    yield Case("a tie", Z=with_ones(middle + rng.permutation(9) - 4.0), w=np.array([-middle, 1]) / 8)


def _costs(rng: np.random.Generator) -> Iterator[Case]:
    for (label, Z, y), strength in zip(_classified(rng), (1, 2, 0, 1), strict=True):
        yield Case(label, Z=Z, y=y, w=_weights(rng, Z), alpha=strength * rng.uniform(0.3, 0.8))


def _extreme_costs(rng: np.random.Generator) -> Iterator[Case]:
    Z = with_ones(np.array([995, -995, 900, -900, 50, -50, 0]) + rng.uniform(-1, 1, 7))
    for y in ([0, 1, 1, 0, 0, 1, 1], [1, 0, 1, 0, 1, 0, 0]):
        yield Case(Z=Z, y=y, w=[rng.uniform(-2, 2), 1], alpha=0.0)


def _fits(rng: np.random.Generator) -> Iterator[Case]:
    for (label, Z, y), strength, size in zip(_classified(rng), (1, 2, 1, 0), (5, 19, 1, 4), strict=True):
        orders = np.array([rng.permutation(len(y)) for _ in range(rng.integers(2, 5))])
        alpha, lr = strength * rng.uniform(0.1, 0.3), rng.uniform(0.2, 0.5)
        yield Case(label, Z=Z, y=y, alpha=alpha, lr=lr, batch_size=size, orders=orders)
    yield Case("an oversized batch", Z=Z, y=y, alpha=0.1, lr=0.3, batch_size=32, orders=orders)


def _lines(rng: np.random.Generator) -> Iterator[Case]:
    for m, sign in ((5, 1), (1, -1), (8, -1)):
        yield Case(w=[rng.uniform(1, 5), rng.uniform(-3, -1), sign * rng.uniform(1.2, 3)], x1=rng.uniform(-5, 5, m))


_THREE: dict[str, Any] = {"Z": [[1, -1], [1, 0], [1, 2]], "y": [0, 1, 1]}
_FIVE: dict[str, Any] = {"Z": [[1, 2, 0], [1, 0, 1], [1, -1, 1], [1, 1, -2], [1, 1, 1]], "y": [1, 0, 1, 0, 0]}

_ROUGH: dict[str, Any] = {"Z": [[1, 0.4, -1.5], [1, -1.2, 0.7], [1, 2.1, -0.3], [1, -1.8, -0.6]], "y": [1, 0, 0, 0]}
SIGMOID = Exercise(
    sigmoid,
    # No case has just one score: `math.exp` takes an array of one in some versions of NumPy, and not in others.
    visible=[Case(t=[-1, 0, 2]), Case(t=[-30, -5, 5, 30]), Case(t=[0.4, -2.5, 1.3])],
    hidden=_scores,
    atol=1e-6,
)


@SIGMOID.mistake(
    "mirrored",
    "Your curve falls where it should rise: those are the probabilities of class 0. Check the sign in the exponent.",
)
def _(t: Array) -> Any:
    return 1 / (1 + np.exp(t))


@SIGMOID.mistake("no_brackets", "Python divides before it adds. The whole denominator needs brackets round it.")
def _(t: Array) -> Any:
    return 1 / 1 + np.exp(-t)


@SIGMOID.mistake("minus_in_denominator", "Your denominator subtracts, so it is zero at t = 0. It should exceed 1.")
def _(t: Array) -> Any:
    return 1 / (1 - np.exp(-t))


@SIGMOID.mistake(
    "one_number_at_a_time",
    "Something that takes a single number, as `math.exp` and `float` do, was given an array. `t` is a whole array, "
    "and NumPy's functions work on every entry.",
)
def _(t: Array) -> Any:
    import math

    return 1 / (1 + math.exp(-t))


@SIGMOID.alternative
def _(t: Array) -> Any:
    return [np.e**score / (1 + np.e**score) for score in t]


@SIGMOID.alternative
def _(t: Array) -> Any:
    return pd.Series((1 + np.tanh(t / 2)) / 2)


SIGMOID_STABLE = Exercise(
    sigmoid,
    name="sigmoid_stable",
    visible=[
        Case(t=[-1000, 0, 1000]),
        Case(t=[-800, 2]),
        Case(t=[900, -0.6, -750, 1.3, 100]),
        Case(t=[800, 0.4]),
        Case(t=[900, -0.3, 750, 2.9, 100]),
    ],
    hidden=_extreme_scores,
    atol=1e-6,
)


@SIGMOID_STABLE.mistake(
    "infinity_over_infinity",
    "A large score gives NaN. Do the top and the bottom of a fraction both overflow? ∞/∞ is NaN, and so is 0 × ∞. Use "
    "a form whose top stays finite.",
)
def _(t: Array) -> Any:
    return np.exp(t) / (1 + np.exp(t))


@SIGMOID_STABLE.mistake(
    "math_overflows",
    "`math.exp` raises an error where `np.exp` returns infinity. Use NumPy's, or never pass it a positive number.",
)
def _(t: Array) -> Any:
    import math

    return [1 / (1 + math.exp(-score)) for score in t]


@SIGMOID_STABLE.mistake(
    "nan_replaced",
    "A score of 1000 gets probability 0. If you replace NaN by zero, you hide the overflow and keep a wrong answer.",
)
def _(t: Array) -> Any:
    return np.nan_to_num(np.exp(t) / (1 + np.exp(t)))


@SIGMOID_STABLE.alternative
def _(t: Array) -> Any:
    small = np.exp(-np.abs(t))
    return np.where(t >= 0, 1, small) / (1 + small)


@SIGMOID_STABLE.alternative
def _(t: Array) -> Any:
    return 1 / (1 + np.exp(-np.clip(t, -30, 30)))


PREDICT_CLASS = Exercise(
    predict_class,
    visible=[
        Case(Z=_FIVE["Z"], w=[-0.75, 1, 0.5]),
        Case("the middle row is a tie", Z=_THREE["Z"], w=[0, 1]),
        Case(Z=[[1, 1], [1, 2], [1, 4]], w=[1.25, -1]),
        Case(Z=_ROUGH["Z"], w=[-0.3, -0.4, -0.45]),
        Case(Z=[[1, -2.2, 1.4], [1, -2.3, -0.3], [1, 0.5, 1.2], [1, -0.7, 1.5]], w=[-1.1, -0.5, -1.3]),
        Case(Z=[[1, 2.1, 2.4], [1, 1.6, 1.1], [1, -0.3, 1.6], [1, -0.7, 0.7]], w=[1.2, 0.2, -0.4]),
    ],
    hidden=_models,
)


@PREDICT_CLASS.mistake(
    "score_against_half",
    "You compare the score with 0.5, but that is the threshold for the probability. Which score gives p = 0.5?",
)
def _(Z: Array, w: Array) -> Any:
    return Z @ w >= 0.5


@PREDICT_CLASS.mistake(
    "tie_to_zero",
    "A probability of exactly 0.5 counts as class 1, and you give it class 0. `>`, rounding and `argmax` all do that.",
)
def _(Z: Array, w: Array) -> Any:
    return sigmoid(Z @ w) > 0.5


@PREDICT_CLASS.mistake("probabilities", "Those are the probabilities. Go one step further, and decide: 0 or 1.")
def _(Z: Array, w: Array) -> Any:
    return sigmoid(Z @ w)


@PREDICT_CLASS.mistake(
    "probability_against_zero",
    "Every row comes out as class 1. Do you compare a probability with 0, which is the threshold for scores? Or do "
    "you write the 0s first, and then test the array that you have just changed?",
)
def _(Z: Array, w: Array) -> Any:
    return sigmoid(Z @ w) >= 0


@PREDICT_CLASS.alternative
def _(Z: Array, w: Array) -> Any:
    return [1 if p >= 0.5 else 0 for p in sigmoid(Z @ w)]


@PREDICT_CLASS.alternative
def _(Z: Array, w: Array) -> Any:
    return np.exp(-np.logaddexp(0, -Z @ w.reshape(-1, 1))) >= 0.5


_COSTS = [
    Case(**_THREE, w=[0, 1], alpha=0.0),
    Case(**_THREE, w=[0, 1], alpha=0.2),
    Case(**_FIVE, w=[-1, 0.5, 1.5], alpha=0.5),
    Case(**_ROUGH, w=[-0.7, 0.6, -1.3], alpha=1.5),
    Case(Z=_ROUGH["Z"], y=[0, 1, 1, 1], w=[0.4, -0.9, 0.8], alpha=2.3),
]

LOG_LOSS = Exercise(
    log_loss,
    visible=[
        *_COSTS,
        Case(
            Z=[[1, 1, -1.8], [1, -0.8, -2.4], [1, 2.6, -0.4], [1, 0, -0.4]], y=[1, 1, 0, 1], w=[-0.2, 1.5, 0], alpha=1.6
        ),
    ],
    hidden=_costs,
    rtol=2e-4,
)


@LOG_LOSS.mistake(
    "sign",
    "The logarithm of a probability is negative, and a loss must not be. Look for the minus sign in the formula.",
)
def _(Z: Array, y: Array, w: Array, alpha: float) -> Any:
    p = sigmoid(Z @ w)
    return np.mean(y * np.log(p) + (1 - y) * np.log(1 - p)) + alpha / 2 * np.sum(w[1:] ** 2)


@LOG_LOSS.mistake(
    "sign_of_one_term",
    "Rows of class 0 lower your loss instead of raising it. The minus sign in front applies to both terms.",
)
def _(Z: Array, y: Array, w: Array, alpha: float) -> Any:
    p = sigmoid(Z @ w)
    return np.mean(-y * np.log(p) + (1 - y) * np.log(1 - p)) + alpha / 2 * np.sum(w[1:] ** 2)


@LOG_LOSS.mistake("summed", "You added up the rows' costs. The loss is their mean.")
def _(Z: Array, y: Array, w: Array, alpha: float) -> Any:
    p = sigmoid(Z @ w)
    return -np.sum(y * np.log(p) + (1 - y) * np.log(1 - p)) + alpha / 2 * np.sum(w[1:] ** 2)


@LOG_LOSS.mistake(
    "class_one_only",
    "Rows of class 0 cost you nothing, so calling everything class 1 would be perfect. They have a term of their own.",
)
def _(Z: Array, y: Array, w: Array, alpha: float) -> Any:
    return -np.mean(y * np.log(sigmoid(Z @ w))) + alpha / 2 * np.sum(w[1:] ** 2)


@LOG_LOSS.mistake("intercept_penalised", "Your penalty includes `w[0]`. Its sum starts at j = 1.")
def _(Z: Array, y: Array, w: Array, alpha: float) -> Any:
    p = sigmoid(Z @ w)
    return -np.mean(y * np.log(p) + (1 - y) * np.log(1 - p)) + alpha / 2 * np.sum(w**2)


@LOG_LOSS.mistake("no_half", "The loss is right, but the penalty is twice too large. Its factor is α/2.")
def _(Z: Array, y: Array, w: Array, alpha: float) -> Any:
    p = sigmoid(Z @ w)
    return -np.mean(y * np.log(p) + (1 - y) * np.log(1 - p)) + alpha * np.sum(w[1:] ** 2)


@LOG_LOSS.mistake(
    "penalty_over_n",
    "Your penalty is divided by n, as in some other courses. Here it stands outside the mean.",
)
def _(Z: Array, y: Array, w: Array, alpha: float) -> Any:
    p = sigmoid(Z @ w)
    return -np.mean(y * np.log(p) + (1 - y) * np.log(1 - p)) + alpha / (2 * len(y)) * np.sum(w[1:] ** 2)


@LOG_LOSS.mistake("no_penalty", "That is the loss alone. `alpha` is not always zero: add the penalty.")
def _(Z: Array, y: Array, w: Array, alpha: float) -> Any:
    p = sigmoid(Z @ w)
    return -np.mean(y * np.log(p) + (1 - y) * np.log(1 - p))


@LOG_LOSS.mistake(
    "largest_of_all",
    "`np.max(t, 0)` is the one largest score: it reads the 0 as an axis. Another function compares each score with 0.",
)
def _(Z: Array, y: Array, w: Array, alpha: float) -> Any:
    t = Z @ w
    return np.mean(np.max(t, 0) + np.log(1 + np.exp(-np.abs(t))) - y * t) + alpha / 2 * np.sum(w[1:] ** 2)


@LOG_LOSS.mistake(
    "size_forgotten",
    "Rows with a negative score pay too much. In the safe form, the exponent is minus the size of the score.",
)
def _(Z: Array, y: Array, w: Array, alpha: float) -> Any:
    t = Z @ w
    return np.mean(np.maximum(t, 0) + np.log(1 + np.exp(-t)) - y * t) + alpha / 2 * np.sum(w[1:] ** 2)


@LOG_LOSS.alternative
def _(Z: Array, y: Array, w: Array, alpha: float) -> Any:
    p = np.clip(sigmoid(Z @ w), 1e-15, 1 - 1e-15)
    return -(y @ np.log(p) + (1 - y) @ np.log(1 - p)) / len(y) + alpha * (w[1:] @ w[1:]) / 2


@LOG_LOSS.alternative
def _(Z: Array, y: Array, w: Array, alpha: float) -> Any:
    total = 0
    for p, label in zip(sigmoid(Z @ w), y, strict=True):
        total -= np.log((p if label == 1 else 1 - p) + 1e-6)
    return total / len(y) + 0.5 * alpha * sum(weight**2 for weight in w[1:])


LOG_LOSS_STABLE = Exercise(
    log_loss,
    name="log_loss_stable",
    visible=[
        Case("sure and wrong", Z=[[1, 1000]], y=[0], w=[0, 1], alpha=0.0),
        Case("sure and wrong", Z=[[1, -1000]], y=[1], w=[0, 1], alpha=0.0),
        Case("sure and right", Z=[[1, 1000], [1, -1000], [1, 0]], y=[1, 0, 1], w=[0, 1], alpha=0.0),
        Case(
            "some right and some wrong",
            Z=[[1, 900.5], [1, -800.4], [1, 0.3], [1, -50]],
            y=[0, 1, 1, 0],
            w=[-1.4, 1],
            alpha=0.0,
        ),
        Case(
            "mostly wrong",
            Z=[[1, -700], [1, 2.5], [1, 950], [1, -0.4], [1, 60]],
            y=[1, 1, 0, 0, 0],
            w=[0.6, 1],
            alpha=0.0,
        ),
        Case(Z=[[1, -1000], [1, 1000], [1, 1.6]], y=[1, 0, 1], w=[1, 0], alpha=0.0),
    ],
    hidden=_extreme_costs,
    rule=uncapped_loss,
)


@LOG_LOSS_STABLE.mistake(
    "log_of_zero",
    "The loss is not finite. Has a number become 0 or ∞ before you take its logarithm? Even a stable sigmoid rounds "
    "to exactly 0 or 1. Work from the score, without forming p.",
)
def _(Z: Array, y: Array, w: Array, alpha: float) -> Any:
    p = sigmoid(Z @ w)
    return -np.mean(y * np.log(p) + (1 - y) * np.log(1 - p)) + alpha / 2 * np.sum(w[1:] ** 2)


@LOG_LOSS_STABLE.mistake(
    "clipped",
    "The loss is finite, but far below its true value. Is there a clip, or a small constant inside the logarithm? "
    "That was fine for ordinary scores. Here, work from the score itself, unclipped.",
)
def _(Z: Array, y: Array, w: Array, alpha: float) -> Any:
    p = np.clip(sigmoid(Z @ w), 1e-15, 1 - 1e-15)
    return -np.mean(y * np.log(p) + (1 - y) * np.log(1 - p)) + alpha / 2 * np.sum(w[1:] ** 2)


@LOG_LOSS_STABLE.mistake(
    "exponential_overflows",
    "Something has become infinite, as the exponential of 1000 does before its logarithm can be taken. "
    "Use the form whose exponent is never positive.",
)
def _(Z: Array, y: Array, w: Array, alpha: float) -> Any:
    t = Z @ w
    return np.mean(np.log(1 + np.exp(t)) - y * t) + alpha / 2 * np.sum(w[1:] ** 2)


@LOG_LOSS_STABLE.mistake(
    "largest_of_all",
    "`np.max(t, 0)` is the one largest score: it reads the 0 as an axis. Another function compares each score with 0.",
)
def _(Z: Array, y: Array, w: Array, alpha: float) -> Any:
    t = Z @ w
    return np.mean(np.max(t, 0) + np.log(1 + np.exp(-np.abs(t))) - y * t) + alpha / 2 * np.sum(w[1:] ** 2)


@LOG_LOSS_STABLE.alternative
def _(Z: Array, y: Array, w: Array, alpha: float) -> Any:
    costs = [max(t, 0) + np.log1p(np.exp(-abs(t))) - label * t for t, label in zip(Z @ w, y, strict=True)]
    return sum(costs) / len(costs) + alpha / 2 * np.sum(w[1:] ** 2)


@LOG_LOSS_STABLE.alternative
def _(Z: Array, y: Array, w: Array, alpha: float) -> Any:
    margins = (2 * y - 1) * (Z @ w)
    return np.logaddexp(0, -margins).mean() + alpha / 2 * np.sum(w[1:] ** 2)


LOG_LOSS_GRADIENT = Exercise(
    log_loss_gradient,
    visible=[*_COSTS, Case("one row", Z=[[1, 2]], y=[0], w=[-1, 0.5], alpha=0.2)],
    hidden=_costs,
    atol=1e-6,
)


@LOG_LOSS_GRADIENT.mistake("factor_two", "The 2 in the MSE's gradient came from a square. The log loss has none.")
def _(Z: Array, y: Array, w: Array, alpha: float) -> Any:
    return 2 * Z.T @ (sigmoid(Z @ w) - y) / len(y) + alpha * np.r_[0, w[1:]]


@LOG_LOSS_GRADIENT.mistake(
    "intercept_penalised",
    "Only the first entry is wrong: you add the penalty to the intercept too. The mask A is there to leave it out.",
)
def _(Z: Array, y: Array, w: Array, alpha: float) -> Any:
    return Z.T @ (sigmoid(Z @ w) - y) / len(y) + alpha * w


@LOG_LOSS_GRADIENT.mistake("sign", "The errors have the wrong sign. An error is prediction minus truth.")
def _(Z: Array, y: Array, w: Array, alpha: float) -> Any:
    return Z.T @ (y - sigmoid(Z @ w)) / len(y) + alpha * np.r_[0, w[1:]]


@LOG_LOSS_GRADIENT.mistake("summed", "The part that comes from the data is n times too large. The loss is a mean.")
def _(Z: Array, y: Array, w: Array, alpha: float) -> Any:
    return Z.T @ (sigmoid(Z @ w) - y) + alpha * np.r_[0, w[1:]]


@LOG_LOSS_GRADIENT.mistake("raw_scores", "You compare the scores with `y`. Turn them into probabilities first.")
def _(Z: Array, y: Array, w: Array, alpha: float) -> Any:
    return Z.T @ (Z @ w - y) / len(y) + alpha * np.r_[0, w[1:]]


@LOG_LOSS_GRADIENT.mistake(
    "hard_predictions",
    "Your errors use the predicted class, so a row that is only just right stops pulling. Use its probability.",
)
def _(Z: Array, y: Array, w: Array, alpha: float) -> Any:
    return Z.T @ (predict_class(Z, w) - y) / len(y) + alpha * np.r_[0, w[1:]]


@LOG_LOSS_GRADIENT.mistake(
    "half_kept",
    "The penalty's part is half what it should be. Differentiating a square brings down a 2, which cancels the ½.",
)
def _(Z: Array, y: Array, w: Array, alpha: float) -> Any:
    return Z.T @ (sigmoid(Z @ w) - y) / len(y) + alpha / 2 * np.r_[0, w[1:]]


@LOG_LOSS_GRADIENT.mistake(
    "intercept_erased",
    "To mask the intercept you set it to zero in the caller's own `w`. A new name is not a new array: make a copy.",
)
def _(Z: Array, y: Array, w: Array, alpha: float) -> Any:
    gradient = Z.T @ (sigmoid(Z @ w) - y) / len(y)
    masked = w
    masked[0] = 0
    return gradient + alpha * masked


@LOG_LOSS_GRADIENT.mistake(
    "penalty_summed",
    "Every slope gets the same penalty, from the sum of the weights. The cost has a sum; in the gradient, each "
    "weight answers for itself.",
)
def _(Z: Array, y: Array, w: Array, alpha: float) -> Any:
    gradient = Z.T @ (sigmoid(Z @ w) - y) / len(y)
    gradient[1:] += alpha * np.sum(w[1:])
    return gradient


@LOG_LOSS_GRADIENT.mistake(
    "first_entry_zeroed",
    "Your first entry is zero, so the intercept could never learn. Mask the penalty alone: the data still pull on it.",
)
def _(Z: Array, y: Array, w: Array, alpha: float) -> Any:
    return np.r_[0, (Z.T @ (sigmoid(Z @ w) - y) / len(y) + alpha * w)[1:]]


@LOG_LOSS_GRADIENT.alternative
def _(Z: Array, y: Array, w: Array, alpha: float) -> Any:
    errors = sigmoid(Z @ w) - y
    return [np.mean(errors * Z[:, j]) + (alpha * w[j] if j else 0) for j in range(len(w))]


@LOG_LOSS_GRADIENT.alternative
def _(Z: Array, y: Array, w: Array, alpha: float) -> Any:
    column, A = w.reshape(-1, 1), np.diag([0] + [1] * (len(w) - 1))
    return Z.T @ (1 / (1 + np.exp(-Z @ column)) - y.reshape(-1, 1)) / len(Z) + alpha * A @ column


_TWO_EPOCHS = np.array([[3, 0, 4, 1, 2], [1, 2, 0, 4, 3]])

FIT_LOGISTIC = Exercise(
    fit_logistic,
    visible=[
        Case("one batch", **_THREE, alpha=0.0, lr=0.6, batch_size=3, orders=np.array([[2, 0, 1]])),
        Case("a short last batch", **_THREE, alpha=0.0, lr=0.6, batch_size=2, orders=np.array([[2, 0, 1]])),
        Case("an oversized batch", **_THREE, alpha=0.0, lr=0.6, batch_size=8, orders=np.array([[0, 1, 2]])),
        Case("single rows", **_THREE, alpha=0.5, lr=0.6, batch_size=1, orders=np.array([[2, 0, 1], [1, 2, 0]])),
        Case("two epochs", **_FIVE, alpha=0.2, lr=0.5, batch_size=2, orders=_TWO_EPOCHS),
        Case(
            "three epochs",
            **_ROUGH,
            alpha=0.3,
            lr=0.4,
            batch_size=3,
            orders=np.array([[2, 0, 3, 1], [1, 3, 0, 2], [3, 2, 1, 0]]),
        ),
        Case(
            Z=[[1, 0.9], [1, 1.8], [1, -2]],
            y=[0, 1, 1],
            alpha=1.6,
            lr=0.6,
            batch_size=1,
            orders=np.array([[2, 0, 1], [1, 2, 0]]),
        ),
        Case("a short last batch", **_FIVE, alpha=0.2, lr=0.5, batch_size=3, orders=_TWO_EPOCHS),
    ],
    hidden=_fits,
    atol=1e-6,
)


@FIT_LOGISTIC.mistake(
    "orders_ignored",
    "You take the rows as they stand in `Z`. Each epoch should visit them in the order that its row of `orders` gives.",
)
def _(Z: Array, y: Array, alpha: float, lr: float, batch_size: int, orders: Array) -> Any:
    w = np.zeros(Z.shape[1])
    for _ in orders:
        for i in range(0, len(y), batch_size):
            w -= lr * log_loss_gradient(Z[i : i + batch_size], y[i : i + batch_size], w, alpha)
    return w


@FIT_LOGISTIC.mistake(
    "last_batch_dropped",
    "Rows that do not fill a whole batch are never used. Keep the short last batch, even when it is the only one.",
)
def _(Z: Array, y: Array, alpha: float, lr: float, batch_size: int, orders: Array) -> Any:
    w = np.zeros(Z.shape[1])
    for order in orders:
        for i in range(len(y) // batch_size):
            rows = order[i * batch_size : (i + 1) * batch_size]
            w -= lr * log_loss_gradient(Z[rows], y[rows], w, alpha)
    return w


@FIT_LOGISTIC.mistake(
    "whole_table_each_step",
    "You make the right number of updates, but each uses every row. Pass the gradient only the batch's rows.",
)
def _(Z: Array, y: Array, alpha: float, lr: float, batch_size: int, orders: Array) -> Any:
    w = np.zeros(Z.shape[1])
    for _ in orders:
        for _first in range(0, len(y), batch_size):
            w -= lr * log_loss_gradient(Z, y, w, alpha)
    return w


@FIT_LOGISTIC.mistake(
    "batch_size_ignored",
    "That is batch descent, with one update an epoch. Smaller batches should give one update each.",
)
def _(Z: Array, y: Array, alpha: float, lr: float, batch_size: int, orders: Array) -> Any:
    w = np.zeros(Z.shape[1])
    for _ in orders:
        w -= lr * log_loss_gradient(Z, y, w, alpha)
    return w


@FIT_LOGISTIC.mistake(
    "labels_left_behind",
    "You reorder the rows of `Z` but not `y`, so the rows get each other's labels. Pick both with the same numbers.",
)
def _(Z: Array, y: Array, alpha: float, lr: float, batch_size: int, orders: Array) -> Any:
    w = np.zeros(Z.shape[1])
    for order in orders:
        for i in range(0, len(y), batch_size):
            w -= lr * log_loss_gradient(Z[order][i : i + batch_size], y[i : i + batch_size], w, alpha)
    return w


@FIT_LOGISTIC.mistake(
    "shuffles_pile_up",
    "Your first epoch is right, but the second reorders a table that you had already reordered. "
    "The numbers in `orders` always mean rows of the original `Z` and `y`.",
)
def _(Z: Array, y: Array, alpha: float, lr: float, batch_size: int, orders: Array) -> Any:
    w = np.zeros(Z.shape[1])
    for order in orders:
        Z, y = Z[order], y[order]
        for i in range(0, len(y), batch_size):
            w -= lr * log_loss_gradient(Z[i : i + batch_size], y[i : i + batch_size], w, alpha)
    return w


@FIT_LOGISTIC.mistake(
    "divided_by_batch_size",
    "A short batch is averaged as if it were full. Divide by the number of rows that it really has.",
)
def _(Z: Array, y: Array, alpha: float, lr: float, batch_size: int, orders: Array) -> Any:
    w = np.zeros(Z.shape[1])
    for order in orders:
        for i in range(0, len(y), batch_size):
            rows = order[i : i + batch_size]
            w -= lr * (Z[rows].T @ (sigmoid(Z[rows] @ w) - y[rows]) / batch_size + alpha * np.r_[0, w[1:]])
    return w


@FIT_LOGISTIC.mistake("no_penalty", "That is the fit with no penalty. Does `alpha` reach the gradient?")
def _(Z: Array, y: Array, alpha: float, lr: float, batch_size: int, orders: Array) -> Any:
    w = np.zeros(Z.shape[1])
    for order in orders:
        for i in range(0, len(y), batch_size):
            rows = order[i : i + batch_size]
            w -= lr * log_loss_gradient(Z[rows], y[rows], w, 0)
    return w


@FIT_LOGISTIC.mistake(
    "last_batch_only",
    "Only the last batch of each epoch moves the weights. Is the update outside the loop over batches? Or does every "
    "batch step from the weights that the epoch began with?",
)
def _(Z: Array, y: Array, alpha: float, lr: float, batch_size: int, orders: Array) -> Any:
    w = np.zeros(Z.shape[1])
    for order in orders:
        for i in range(0, len(y), batch_size):
            rows = order[i : i + batch_size]
        w -= lr * log_loss_gradient(Z[rows], y[rows], w, alpha)
    return w


@FIT_LOGISTIC.alternative
def _(Z: Array, y: Array, alpha: float, lr: float, batch_size: int, orders: Array) -> Any:
    w = [0.0] * len(Z[0])
    for epoch in range(len(orders)):
        waiting = list(orders[epoch])
        while waiting:
            batch, waiting = waiting[:batch_size], waiting[batch_size:]
            pull = np.mean([(1 / (1 + np.exp(-np.dot(Z[i], w))) - y[i]) * Z[i] for i in batch], axis=0)
            w = [w[j] - lr * (pull[j] + (alpha * w[j] if j else 0)) for j in range(len(w))]
    return w


@FIT_LOGISTIC.alternative
def _(Z: Array, y: Array, alpha: float, lr: float, batch_size: int, orders: Array) -> Any:
    w = np.zeros_like(Z[0])
    for order in orders:
        for rows in np.split(order, range(batch_size, len(order), batch_size)):
            w -= lr * log_loss_gradient(Z[rows], y[rows], w, alpha)
    return w.reshape(-1, 1)


DECISION_BOUNDARY = Exercise(
    decision_boundary,
    visible=[
        Case(w=[-6, 1, 2], x1=[0, 2, 6]),
        Case(w=[1, 3, -4], x1=[-1, 5]),
        Case(w=[2.6, -1.5, -0.4], x1=[1.3, -2.5, 0.2, 4.1]),
        Case(w=[-0.7, -2.2, 1.6], x1=[0.5]),
        Case(w=[1.3, 0.6, 2.5], x1=[-0.4, 3.2]),
    ],
    hidden=_lines,
)


@DECISION_BOUNDARY.mistake("sign", "Every value has the wrong sign. Terms change sign as they cross the equals sign.")
def _(w: Array, x1: Array) -> Any:
    return (w[0] + w[1] * x1) / w[2]


@DECISION_BOUNDARY.mistake(
    "sign_of_one_term",
    "The line starts in the right place but slopes the wrong way. Check the sign of the term in x₁: both terms cross "
    "the equals sign.",
)
def _(w: Array, x1: Array) -> Any:
    return (-w[0] + w[1] * x1) / w[2]


@DECISION_BOUNDARY.mistake(
    "features_exchanged",
    "You solved for the first feature. Its values are given, and it is the second that is unknown.",
)
def _(w: Array, x1: Array) -> Any:
    return -(w[0] + w[2] * x1) / w[1]


@DECISION_BOUNDARY.mistake(
    "score_of_half",
    "That is the line where the score is 0.5. On the boundary it is the probability that is 0.5.",
)
def _(w: Array, x1: Array) -> Any:
    return (0.5 - w[0] - w[1] * x1) / w[2]


@DECISION_BOUNDARY.mistake("intercept_not_divided", "The slope is right, but w₀ escaped the division. Use brackets.")
def _(w: Array, x1: Array) -> Any:
    return -w[0] - w[1] * x1 / w[2]


@DECISION_BOUNDARY.alternative
def _(w: Array, x1: Array) -> Any:
    intercept, slope = -w[0] / w[2], -w[1] / w[2]
    return [intercept + slope * value for value in x1]


@DECISION_BOUNDARY.alternative
def _(w: Array, x1: Array) -> Any:
    return np.polyval(w[1::-1], x1) / -w[2]
