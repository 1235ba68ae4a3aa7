"""11-softmax. The grader's speed is measured on it, so its cases are small and none needs scikit-learn."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from numpy import ndarray as Array

from reglab.probes.logistic import uncapped_loss
from reglab_grader import Case, Exercise
from reglab_solutions.softmax import cross_entropy, fit_softmax, predict_softmax, softmax, softmax_gradient

from ._draws import problems, standardised, with_ones

_LIBRARIES = ("sklearn", "scipy")


def _classified(rng: np.random.Generator) -> Iterator[tuple[str, Array, Array]]:
    """A label, Z and one-hot Y. The response is cut into K bands of unequal size; n, d + 1 and K all differ."""
    for (label, X, y), K in zip(problems(rng), (4, 3, 5, 2), strict=True):
        rows = rng.permutation(len(y))[: rng.integers(11, 16)]
        ranks = y[rows].argsort().argsort()
        bands = (K * (ranks / len(rows)) ** 1.5).astype(int)
        yield f"{label} in {K} bands", with_ones(standardised(X)[rows]), np.eye(K)[bands]


def _weights(rng: np.random.Generator, Z: Array, K: int, spread: float) -> Array:
    """Weights under which the scores of a row lie at most `spread` apart."""
    W = rng.choice([-1, 1], (Z.shape[1], K)) * rng.uniform(0.3, 1, (Z.shape[1], K))
    W[:, 0] = -np.sign(W[:, 1]) * np.abs(W[:, 0])
    return W * spread / np.ptp(Z @ W, axis=1).max()


def _scores(rng: np.random.Generator) -> Iterator[Case]:
    for n, K, size in ((7, 4, 3), (1, 5, 3), (6, 2, 3), (3, 6, 20)):
        yield Case(S=rng.uniform(-size, size, (n, K)))


def _extreme_scores(rng: np.random.Generator) -> Iterator[Case]:
    yield Case("rows far apart", S=np.array([[995], [-995], [0], [850], [-900]]) + rng.uniform(-3, 3, (5, 4)))
    yield Case("classes far apart", S=rng.permuted([[995, 995, -995, -995, -995]] * 3, axis=1) + rng.random((3, 5)))


def _models(rng: np.random.Generator) -> Iterator[Case]:
    for label, Z, Y in _classified(rng):
        W = _weights(rng, Z, Y.shape[1], 6)
        scores = np.sort(Z @ W, axis=1)
        yield Case(label, Z=Z[scores[:, -1] - scores[:, -2] > 1e-3], W=W)


def _costs(rng: np.random.Generator) -> Iterator[Case]:
    # No probability comes near zero, so a small constant inside the logarithm stays within the tolerance.
    for (label, Z, Y), strength in zip(_classified(rng), (1, 2, 0, 1), strict=True):
        yield Case(label, Z=Z, Y=Y, W=_weights(rng, Z, Y.shape[1], 3), alpha=strength * rng.uniform(0.3, 0.8))


def _extreme_costs(rng: np.random.Generator) -> Iterator[Case]:
    for K in (3, 4):
        Z = with_ones(np.array([995, -995, 900, -900, 0]) + rng.uniform(-1, 1, 5))
        Y = np.eye(K)[[K - 1, 0, 0, 1, 1]]
        yield Case("classes far apart", Z=Z, Y=Y, W=np.array([rng.uniform(-2, 2, K), np.linspace(1, -1, K)]), alpha=0.0)
    yield Case("rows far apart", Z=Z, Y=Y, W=np.array([rng.uniform(-2, 2, K), np.ones(K)]), alpha=0.0)


def _fits(rng: np.random.Generator) -> Iterator[Case]:
    for (label, Z, Y), strength, epochs in zip(_classified(rng), (1, 0, 2, 1), (5, 8, 3, 12), strict=True):
        yield Case(label, Z=Z, Y=Y, alpha=strength * rng.uniform(0.1, 0.3), lr=rng.uniform(0.2, 0.5), epochs=epochs)


_Z = [[1, -2], [1, -1], [1, 1], [1, 2]]
_Y = [[1, 0, 0], [0, 1, 0], [0, 1, 0], [0, 0, 1]]
_W = [[0, 1.5, 0.5], [-1, 0.25, 1]]
_TWO_CLASSES: dict[str, Any] = {
    "Z": [[1, 2, 0], [1, 0, 1], [1, -1, 1], [1, 1, -2]],
    "Y": [[0, 1], [1, 0], [1, 0], [1, 0]],
}

_ROUGH: dict[str, Any] = {
    "Z": [[1, 0.4], [1, -1.2], [1, 2.1], [1, -1.8], [1, 0.7]],
    "Y": [[0, 0, 1], [1, 0, 0], [0, 1, 0], [1, 0, 0], [1, 0, 0]],
}
_ROUGH_W = [[-0.7, 0.4, -0.2], [0.6, -1.3, 0.3]]
SOFTMAX = Exercise(
    softmax,
    visible=[
        Case(S=[[1, 2, 3], [0, 0, 0]]),
        Case(S=[[2, 0], [-1, 1], [5, 4]]),
        Case("one row", S=[[0, 1, -1, 2]]),
        Case(S=[[0.4, -1.5, 2.2, -0.3], [-2.6, -0.7, -1.1, -3.4], [1.3, 0.2, 0.8, 9.5]]),
        Case(S=[[12, -15, 18, 9], [-14, -11, -19, -13]]),
    ],
    hidden=_scores,
    atol=1e-6,
    without=_LIBRARIES,
)


@SOFTMAX.mistake(
    "whole_matrix",
    "Your whole table adds up to 1, so the flowers compete with each other. Each row must add up to 1 by itself: "
    "give the sum an axis.",
)
def _(S: Array) -> Any:
    return np.exp(S) / np.sum(np.exp(S))


@SOFTMAX.mistake(
    "wrong_axis",
    "Your columns add up to 1, and it should be the rows. `axis=0` runs down the examples; the classes lie across.",
)
def _(S: Array) -> Any:
    return np.exp(S) / np.sum(np.exp(S), axis=0)


@SOFTMAX.mistake(
    "lost_axis",
    "Two shapes do not fit together. Is a sum or maximum for each row left flat, with shape (n,)? NumPy lines that up "
    "with the K columns. It needs the shape (n, 1).",
)
def _(S: Array) -> Any:
    return np.exp(S) / np.sum(np.exp(S), axis=1)


@SOFTMAX.mistake(
    "whole_matrix_shifted",
    "You shifted each row by itself, but then divided by one total for the whole table. Each row has its own total.",
)
def _(S: Array) -> Any:
    powers = np.exp(S - S.max(axis=1, keepdims=True))
    return powers / powers.sum()


@SOFTMAX.mistake(
    "no_exponential",
    "Those are shares of the raw scores, which may be negative or add up to zero. Make them positive first.",
)
def _(S: Array) -> Any:
    return S / S.sum(axis=1, keepdims=True)


@SOFTMAX.mistake(
    "minus_sign",
    "The lowest score gets the most probability. The sigmoid has a minus sign in its exponent; softmax has none.",
)
def _(S: Array) -> Any:
    return np.exp(-S) / np.exp(-S).sum(axis=1, keepdims=True)


@SOFTMAX.mistake(
    "sigmoid_of_each",
    "That is the sigmoid of each score by itself, so a row need not add up to 1. The classes share one denominator.",
)
def _(S: Array) -> Any:
    return 1 / (1 + np.exp(-S))


@SOFTMAX.mistake(
    "half_shifted",
    "The top of your fraction is shifted and the bottom is not, so the rows do not add up to 1. Shift both alike.",
)
def _(S: Array) -> Any:
    return np.exp(S - S.max(axis=1, keepdims=True)) / np.exp(S).sum(axis=1, keepdims=True)


@SOFTMAX.alternative
def _(S: Array) -> Any:
    return [[np.exp(score) / sum(np.exp(other) for other in row) for score in row] for row in S]


@SOFTMAX.alternative
def _(S: Array) -> Any:
    powers = np.exp(pd.DataFrame(S))
    return powers.div(powers.sum(axis=1), axis=0)


SOFTMAX_STABLE = Exercise(
    softmax,
    name="softmax_stable",
    visible=[
        Case(S=[[998, 999, 1000], [-1000, -999, -998]]),
        Case(S=[[1000, -1000, 0], [1, 2, 3]]),
        Case(S=[[-1000, -1000]]),
        Case(S=[[900.4, 898.5, -900, 901.2], [-0.6, 1.3, 0.2, -2.5], [-850.5, -849.2, -852, -850]]),
        Case(S=[[900.4, 898.5, 900, -901.2], [0.1, 2.7, 1.3, 2.5], [-850.5, 849.2, 852, -850]]),
    ],
    hidden=_extreme_scores,
    atol=1e-6,
    without=_LIBRARIES,
)


@SOFTMAX_STABLE.mistake(
    "not_shifted",
    "The result is NaN, as ∞/∞ and 0/0 are when the exponentials overflow or vanish. Are the scores shifted before "
    "they reach `np.exp`?",
)
def _(S: Array) -> Any:
    return np.exp(S) / np.exp(S).sum(axis=1, keepdims=True)


@SOFTMAX_STABLE.mistake(
    "one_shift_for_all",
    "A row far below the others becomes NaN. Do you shift by the largest score in the whole table? That makes such a "
    "row 0/0. Each row needs its own shift.",
)
def _(S: Array) -> Any:
    powers = np.exp(S - S.max())
    return powers / powers.sum(axis=1, keepdims=True)


@SOFTMAX_STABLE.mistake(
    "scores_clipped",
    "Clipping makes 998 and 1000 the same score, and the probabilities depend on their difference. "
    "Move the scores in a way that keeps the differences.",
)
def _(S: Array) -> Any:
    powers = np.exp(np.clip(S, -500, 500))
    return powers / powers.sum(axis=1, keepdims=True)


@SOFTMAX_STABLE.mistake(
    "shifted_by_mean",
    "Centring a row is not enough when its scores are far apart: one can still be 1000 above the mean. "
    "Which shift leaves no score above zero?",
)
def _(S: Array) -> Any:
    powers = np.exp(S - S.mean(axis=1, keepdims=True))
    return powers / powers.sum(axis=1, keepdims=True)


@SOFTMAX_STABLE.alternative
def _(S: Array) -> Any:
    rows = [np.exp(row - max(row)) for row in S]
    return [row / sum(row) for row in rows]


@SOFTMAX_STABLE.alternative
def _(S: Array) -> Any:
    return 1 / np.exp(S[:, None, :] - S[:, :, None]).sum(axis=2)


PREDICT_SOFTMAX = Exercise(
    predict_softmax,
    visible=[
        Case(Z=[[1, -2], [1, 0], [1, 1], [1, 2]], W=_W),
        Case(Z=[[1, 2, 0]], W=[[1, 0], [-1, 1], [3, 2]]),
        Case("no class reaches one half", Z=[[1, 1], [1, -1]], W=[[0, 0, 0], [0, 0.25, -0.25]]),
        Case(Z=_ROUGH["Z"], W=_ROUGH_W),
    ],
    hidden=_models,
    without=_LIBRARIES,
)


@PREDICT_SOFTMAX.mistake(
    "wrong_axis",
    "That is the best row for each class. You want the best class for each row, so look along the other axis.",
)
def _(Z: Array, W: Array) -> Any:
    return np.argmax(Z @ W, axis=0)


@PREDICT_SOFTMAX.mistake(
    "no_axis", "That is the place of the largest entry in the whole table. Each row needs a class."
)
def _(Z: Array, W: Array) -> Any:
    return np.argmax(Z @ W)


@PREDICT_SOFTMAX.mistake(
    "probabilities", "Those are the probabilities. Go one step further, and name each row's winner."
)
def _(Z: Array, W: Array) -> Any:
    return softmax(Z @ W)


@PREDICT_SOFTMAX.mistake("best_score", "That is how large the best score is. The class is the column where it stands.")
def _(Z: Array, W: Array) -> Any:
    return np.max(Z @ W, axis=1)


@PREDICT_SOFTMAX.mistake(
    "counted_from_one", "Every class is one too high. Classes are numbered from 0, as columns are."
)
def _(Z: Array, W: Array) -> Any:
    return np.argmax(Z @ W, axis=1) + 1


@PREDICT_SOFTMAX.mistake(
    "needs_a_majority",
    "A row in which no class reaches one half comes out as class 0. Do you round, or compare with 0.5? With three "
    "classes or more there may be no majority: the largest wins anyway.",
)
def _(Z: Array, W: Array) -> Any:
    return np.argmax(softmax(Z @ W) > 0.5, axis=1)


@PREDICT_SOFTMAX.alternative
def _(Z: Array, W: Array) -> Any:
    return [max(range(W.shape[1]), key=lambda k: row @ W[:, k]) for row in Z]


@PREDICT_SOFTMAX.alternative
def _(Z: Array, W: Array) -> Any:
    return pd.DataFrame(softmax(Z @ W)).idxmax(axis=1)


_COSTS = [
    Case(Z=[[1, 1]], Y=[[0, 0, 1]], W=[[1, 1, 1], [0, 1, 2]], alpha=0.2),
    Case(Z=_Z, Y=_Y, W=[[0, 0, 0], [0, 0, 0]], alpha=0.0),
    Case(Z=_Z, Y=_Y, W=_W, alpha=0.5),
    Case(**_TWO_CLASSES, W=[[0.5, -0.5], [0, 1], [1, 0.5]], alpha=0.1),
    Case(**_ROUGH, W=_ROUGH_W, alpha=1.5),
]

CROSS_ENTROPY = Exercise(cross_entropy, visible=_COSTS, hidden=_costs, rtol=2e-4, without=_LIBRARIES)


@CROSS_ENTROPY.mistake(
    "mean_of_all_entries",
    "Your loss is K times too small: a mean over the whole table divides by n × K. Each row has one cost, "
    "and there are n rows.",
)
def _(Z: Array, Y: Array, W: Array, alpha: float) -> Any:
    return -np.mean(Y * np.log(softmax(Z @ W))) + alpha / 2 * np.sum(W[1:] ** 2)


@CROSS_ENTROPY.mistake(
    "sign",
    "The logarithm of a probability is negative, and a loss must not be. Look for the minus sign in the formula.",
)
def _(Z: Array, Y: Array, W: Array, alpha: float) -> Any:
    return np.sum(Y * np.log(softmax(Z @ W))) / len(Z) + alpha / 2 * np.sum(W[1:] ** 2)


@CROSS_ENTROPY.mistake("summed", "You added up the rows' costs. The loss is their mean.")
def _(Z: Array, Y: Array, W: Array, alpha: float) -> Any:
    return -np.sum(Y * np.log(softmax(Z @ W))) + alpha / 2 * np.sum(W[1:] ** 2)


@CROSS_ENTROPY.mistake("intercepts_penalised", "Your penalty includes row 0 of `W`. The K intercepts go free.")
def _(Z: Array, Y: Array, W: Array, alpha: float) -> Any:
    return -np.sum(Y * np.log(softmax(Z @ W))) / len(Z) + alpha / 2 * np.sum(W**2)


@CROSS_ENTROPY.mistake(
    "first_class_spared",
    "Your penalty leaves out column 0 of `W`, which is the first class. The intercepts are a row.",
)
def _(Z: Array, Y: Array, W: Array, alpha: float) -> Any:
    return -np.sum(Y * np.log(softmax(Z @ W))) / len(Z) + alpha / 2 * np.sum(W[:, 1:] ** 2)


@CROSS_ENTROPY.mistake("no_half", "The loss is right, but the penalty is twice too large. Its factor is α/2.")
def _(Z: Array, Y: Array, W: Array, alpha: float) -> Any:
    return -np.sum(Y * np.log(softmax(Z @ W))) / len(Z) + alpha * np.sum(W[1:] ** 2)


@CROSS_ENTROPY.mistake("no_penalty", "That is the loss alone. `alpha` is not always zero: add the penalty.")
def _(Z: Array, Y: Array, W: Array, alpha: float) -> Any:
    return -np.sum(Y * np.log(softmax(Z @ W))) / len(Z)


@CROSS_ENTROPY.mistake(
    "log_loss_of_each_class",
    "You also charge ln(1 − P) for the wrong classes, as in the log loss. Here only the true class is charged: "
    "whatever the others get is already missing from it.",
)
def _(Z: Array, Y: Array, W: Array, alpha: float) -> Any:
    P = softmax(Z @ W)
    return -np.sum(Y * np.log(P) + (1 - Y) * np.log(1 - P)) / len(Z) + alpha / 2 * np.sum(W[1:] ** 2)


@CROSS_ENTROPY.mistake(
    "half_shifted",
    "The scores inside the logarithm are shifted, but the true class's score is not. Both terms need the same shift.",
)
def _(Z: Array, Y: Array, W: Array, alpha: float) -> Any:
    S = Z @ W
    totals = np.exp(S - S.max(axis=1, keepdims=True)).sum(axis=1)
    return np.mean(np.log(totals) - (Y * S).sum(axis=1)) + alpha / 2 * np.sum(W[1:] ** 2)


@CROSS_ENTROPY.mistake(
    "matrix_norm",
    "For a matrix, `np.linalg.norm(…, 2)` is not the root of the summed squares. The penalty squares every entry "
    "below row 0, and adds them up.",
)
def _(Z: Array, Y: Array, W: Array, alpha: float) -> Any:
    return -np.sum(Y * np.log(softmax(Z @ W))) / len(Z) + alpha / 2 * np.linalg.norm(W[1:], 2) ** 2


@CROSS_ENTROPY.alternative
def _(Z: Array, Y: Array, W: Array, alpha: float) -> Any:
    P = np.clip(softmax(Z @ W), 1e-12, 1)
    return -np.log(P[Y == 1]).mean() + alpha * np.linalg.norm(W[1:]) ** 2 / 2


@CROSS_ENTROPY.alternative
def _(Z: Array, Y: Array, W: Array, alpha: float) -> Any:
    total = 0
    for row, truth in zip(softmax(Z @ W), Y, strict=True):
        total -= np.log(row[list(truth).index(1)] + 1e-6)
    return total / len(Y) + 0.5 * alpha * sum(weight**2 for row in W[1:] for weight in row)


CROSS_ENTROPY_STABLE = Exercise(
    cross_entropy,
    name="cross_entropy_stable",
    visible=[
        Case("sure and wrong", Z=[[1, 1000]], Y=[[0, 0, 1]], W=[[0, 0, 0], [1, 0, -1]], alpha=0.0),
        Case("sure and right", Z=[[1, 1000]], Y=[[1, 0, 0]], W=[[0, 0, 0], [1, 0, -1]], alpha=0.0),
        Case("rows far apart", Z=[[1, 997], [1, -1000]], Y=[[0, 0, 1], [1, 0, 0]], W=[[1, 2, 3], [1, 1, 1]], alpha=0.0),
        Case(
            "some right and some wrong",
            Z=[[1, 900.5], [1, -800.4], [1, 0.3], [1, -50]],
            Y=[[0, 1, 0], [1, 0, 0], [0, 0, 1], [0, 0, 1]],
            W=[[-0.7, 1.4, 0.2], [1, 0.3, -1]],
            alpha=0.0,
        ),
        Case(Z=[[1, 1000]], Y=[[1, 0, 0]], W=[[2.4, 0, 3], [-0.9, 0, -0.1]], alpha=0.0),
        Case(
            Z=[[1, 900.5], [1, 800.4], [1, 2.9], [1, -50]],
            Y=[[0, 0, 1], [1, 0, 0], [0, 1, 0], [0, 0, 1]],
            W=[[-2.4, 0.3, -0.8], [0.2, -1, -0.7]],
            alpha=0.0,
        ),
    ],
    hidden=_extreme_costs,
    rule=uncapped_loss,
    without=_LIBRARIES,
)


@CROSS_ENTROPY_STABLE.mistake(
    "log_of_zero",
    "The loss is not finite. Has a number become 0 or ∞ before you take its logarithm? Even a stable softmax rounds a "
    "tiny probability to 0. Work out ln P from the shifted scores, without forming P.",
)
def _(Z: Array, Y: Array, W: Array, alpha: float) -> Any:
    return -np.sum(Y * np.log(softmax(Z @ W))) / len(Z) + alpha / 2 * np.sum(W[1:] ** 2)


@CROSS_ENTROPY_STABLE.mistake(
    "clipped",
    "The loss is finite, but far below its true value. Is there a clip, or a small constant inside the logarithm? "
    "That was fine for ordinary scores. Here, get ln P from the scores themselves.",
)
def _(Z: Array, Y: Array, W: Array, alpha: float) -> Any:
    return -np.sum(Y * np.log(np.clip(softmax(Z @ W), 1e-15, 1))) / len(Z) + alpha / 2 * np.sum(W[1:] ** 2)


@CROSS_ENTROPY_STABLE.mistake(
    "not_shifted",
    "Something has become infinite, as a sum of exponentials does before its logarithm can be taken. "
    "Shift each row first, as in `softmax`.",
)
def _(Z: Array, Y: Array, W: Array, alpha: float) -> Any:
    S = Z @ W
    return np.mean(np.log(np.exp(S).sum(axis=1)) - (Y * S).sum(axis=1)) + alpha / 2 * np.sum(W[1:] ** 2)


@CROSS_ENTROPY_STABLE.mistake(
    "half_shifted",
    "The scores inside the logarithm are shifted, but the true class's score is not. Both terms need the same shift.",
)
def _(Z: Array, Y: Array, W: Array, alpha: float) -> Any:
    S = Z @ W
    totals = np.exp(S - S.max(axis=1, keepdims=True)).sum(axis=1)
    return np.mean(np.log(totals) - (Y * S).sum(axis=1)) + alpha / 2 * np.sum(W[1:] ** 2)


@CROSS_ENTROPY_STABLE.alternative
def _(Z: Array, Y: Array, W: Array, alpha: float) -> Any:
    S = Z @ W
    return np.mean(np.logaddexp.reduce(S, axis=1) - S[Y == 1]) + alpha / 2 * np.sum(W[1:] ** 2)


@CROSS_ENTROPY_STABLE.alternative
def _(Z: Array, Y: Array, W: Array, alpha: float) -> Any:
    total = 0
    for scores, truth in zip(Z @ W, Y, strict=True):
        top = max(scores)
        total += top + np.log(sum(np.exp(score - top) for score in scores)) - scores @ truth
    return total / len(Z) + alpha / 2 * np.sum(W[1:] ** 2)


SOFTMAX_GRADIENT = Exercise(softmax_gradient, visible=_COSTS[1:], hidden=_costs, atol=1e-6, without=_LIBRARIES)


@SOFTMAX_GRADIENT.mistake(
    "intercepts_penalised",
    "Only row 0 is wrong: you add the penalty to the intercepts too. The mask A is there to leave them out.",
)
def _(Z: Array, Y: Array, W: Array, alpha: float) -> Any:
    return Z.T @ (softmax(Z @ W) - Y) / len(Z) + alpha * W


@SOFTMAX_GRADIENT.mistake("summed", "The part that comes from the data is n times too large. The loss is a mean.")
def _(Z: Array, Y: Array, W: Array, alpha: float) -> Any:
    return Z.T @ (softmax(Z @ W) - Y) + alpha * np.vstack([0 * W[0], W[1:]])


@SOFTMAX_GRADIENT.mistake("sign", "The errors have the wrong sign. An error is prediction minus truth.")
def _(Z: Array, Y: Array, W: Array, alpha: float) -> Any:
    return Z.T @ (Y - softmax(Z @ W)) / len(Z) + alpha * np.vstack([0 * W[0], W[1:]])


@SOFTMAX_GRADIENT.mistake("factor_two", "The 2 in the MSE's gradient came from a square. The cross entropy has none.")
def _(Z: Array, Y: Array, W: Array, alpha: float) -> Any:
    return 2 * Z.T @ (softmax(Z @ W) - Y) / len(Z) + alpha * np.vstack([0 * W[0], W[1:]])


@SOFTMAX_GRADIENT.mistake("raw_scores", "You compare the scores with `Y`. Turn them into probabilities first.")
def _(Z: Array, Y: Array, W: Array, alpha: float) -> Any:
    return Z.T @ (Z @ W - Y) / len(Z) + alpha * np.vstack([0 * W[0], W[1:]])


@SOFTMAX_GRADIENT.mistake(
    "first_class_spared",
    "You kept the penalty off column 0, which is the first class. The intercepts are row 0.",
)
def _(Z: Array, Y: Array, W: Array, alpha: float) -> Any:
    gradient = Z.T @ (softmax(Z @ W) - Y) / len(Z)
    gradient[:, 1:] += alpha * W[:, 1:]
    return gradient


@SOFTMAX_GRADIENT.mistake(
    "intercepts_erased",
    "To mask the intercepts you set them to zero in the caller's own `W`. A new name is not a new array: make a copy.",
)
def _(Z: Array, Y: Array, W: Array, alpha: float) -> Any:
    gradient = Z.T @ (softmax(Z @ W) - Y) / len(Z)
    masked = W
    masked[0] = 0
    return gradient + alpha * masked


@SOFTMAX_GRADIENT.mistake(
    "first_row_zeroed",
    "Your row 0 is all zeros, so the intercepts could never learn. Mask the penalty alone: the data still pull on "
    "them.",
)
def _(Z: Array, Y: Array, W: Array, alpha: float) -> Any:
    gradient = Z.T @ (softmax(Z @ W) - Y) / len(Z) + alpha * W
    gradient[0] = 0
    return gradient


@SOFTMAX_GRADIENT.mistake(
    "half_kept",
    "The penalty's part is half what it should be. Differentiating a square brings down a 2, which cancels the ½.",
)
def _(Z: Array, Y: Array, W: Array, alpha: float) -> Any:
    return Z.T @ (softmax(Z @ W) - Y) / len(Z) + alpha / 2 * np.vstack([0 * W[0], W[1:]])


@SOFTMAX_GRADIENT.alternative
def _(Z: Array, Y: Array, W: Array, alpha: float) -> Any:
    errors = softmax(Z @ W) - Y
    return [
        [np.mean(Z[:, j] * errors[:, k]) + (alpha * W[j, k] if j else 0) for k in range(W.shape[1])]
        for j in range(len(W))
    ]


@SOFTMAX_GRADIENT.alternative
def _(Z: Array, Y: Array, W: Array, alpha: float) -> Any:
    A = np.diag([0] + [1] * (len(W) - 1))
    return sum(np.outer(z, error) for z, error in zip(Z, softmax(Z @ W) - Y, strict=True)) / len(Z) + alpha * A @ W


FIT_SOFTMAX = Exercise(
    fit_softmax,
    visible=[
        Case(Z=_Z, Y=_Y, alpha=0.0, lr=0.6, epochs=1),
        Case(Z=_Z, Y=_Y, alpha=0.5, lr=0.6, epochs=2),
        Case(**_TWO_CLASSES, alpha=0.1, lr=0.5, epochs=4),
        Case(**_ROUGH, alpha=0.3, lr=0.4, epochs=3),
        Case(
            Z=[[1, -1.9, 2.7], [1, -0.4, -2], [1, -1, 0.6], [1, 2.7, 1.8]],
            Y=[[1, 0], [1, 0], [1, 0], [0, 1]],
            alpha=1.0,
            lr=0.5,
            epochs=4,
        ),
        Case(
            "four classes, of which two do not occur",
            Z=[[1, -1], [1, 2]],
            Y=[[0, 0, 1, 0], [1, 0, 0, 0]],
            alpha=0.2,
            lr=0.5,
            epochs=2,
        ),
    ],
    hidden=_fits,
    atol=1e-6,
    without=_LIBRARIES,
)


@FIT_SOFTMAX.mistake("uphill", "You step along the gradient, which points uphill. Descent goes against it.")
def _(Z: Array, Y: Array, alpha: float, lr: float, epochs: int) -> Any:
    W = np.zeros((Z.shape[1], Y.shape[1]))
    for _ in range(epochs):
        W += lr * softmax_gradient(Z, Y, W, alpha)
    return W


@FIT_SOFTMAX.mistake(
    "one_step_only",
    "Those are the weights after one step, however many are asked for. Is `return` inside the loop? Or does every "
    "step begin from zero, because `W` is reset or never takes the new weights?",
)
def _(Z: Array, Y: Array, alpha: float, lr: float, epochs: int) -> Any:
    W = np.zeros((Z.shape[1], Y.shape[1]))
    for _ in range(epochs):
        W -= lr * softmax_gradient(Z, Y, W, alpha)
        return W


@FIT_SOFTMAX.mistake(
    "stale_gradient",
    "Every step repeats the first. The gradient changes as `W` moves, so it must be computed again each time.",
)
def _(Z: Array, Y: Array, alpha: float, lr: float, epochs: int) -> Any:
    W = np.zeros((Z.shape[1], Y.shape[1]))
    gradient = softmax_gradient(Z, Y, W, alpha)
    for _ in range(epochs):
        W -= lr * gradient
    return W


@FIT_SOFTMAX.mistake("no_penalty", "That is the fit with no penalty. Does `alpha` reach the gradient?")
def _(Z: Array, Y: Array, alpha: float, lr: float, epochs: int) -> Any:
    W = np.zeros((Z.shape[1], Y.shape[1]))
    for _ in range(epochs):
        W -= lr * softmax_gradient(Z, Y, W, 0)
    return W


@FIT_SOFTMAX.mistake("one_step_short", "You take one step too few. Count the values in your `range`.")
def _(Z: Array, Y: Array, alpha: float, lr: float, epochs: int) -> Any:
    W = np.zeros((Z.shape[1], Y.shape[1]))
    for _ in range(1, epochs):
        W -= lr * softmax_gradient(Z, Y, W, alpha)
    return W


@FIT_SOFTMAX.mistake(
    "three_classes_only",
    "That works for three classes only. Is a 3 written where K belongs? One of the arguments has a column for each "
    "class.",
)
def _(Z: Array, Y: Array, alpha: float, lr: float, epochs: int) -> Any:
    W = np.zeros((Z.shape[1], 3))
    for _ in range(epochs):
        W -= lr * softmax_gradient(Z, Y, W, alpha)
    return W


@FIT_SOFTMAX.alternative
def _(Z: Array, Y: Array, alpha: float, lr: float, epochs: int) -> Any:
    by_class = np.zeros((Y.shape[1], Z.shape[1]))
    while epochs > 0:
        powers = np.exp(by_class @ Z.T)
        errors = powers / powers.sum(axis=0) - Y.T
        by_class[:, 1:] *= 1 - lr * alpha
        by_class -= lr * errors @ Z / len(Z)
        epochs -= 1
    return by_class.T.tolist()


@FIT_SOFTMAX.alternative
def _(Z: Array, Y: Array, alpha: float, lr: float, epochs: int) -> Any:
    path = [np.zeros_like(Z.T @ Y)]
    for _ in range(epochs):
        path.append(path[-1] - lr * softmax_gradient(Z, Y, path[-1], alpha))
    return pd.DataFrame(path[-1])
