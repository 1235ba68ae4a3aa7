"""02-least-squares."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from numpy import ndarray as Array

from reglab.probes.least_squares import any_answer
from reglab_grader import Case, Exercise
from reglab_solutions.least_squares import (
    best_by_likelihood,
    fit_normal_equation,
    fit_simple,
    gaussian_log_likelihood,
    mse_gradient,
)

from ._draws import problems, with_ones
from ._editions import FIRST_SETUP

# With so few rows a product of densities does not underflow, a demand that is marked on its own.
_FEW = 12


def _scatters(rng: np.random.Generator) -> Iterator[Case]:
    for label, X, y in problems(rng):
        yield Case(label, x=X[:, 0], y=y)


def _constant_or_not(rng: np.random.Generator) -> Iterator[Case]:
    level = float(rng.integers(2, 50))
    yield Case("one x that differs", x=level + (np.arange(8) == 5), y=rng.normal(size=8))
    yield Case("constant y", x=rng.permutation(7) + level, y=np.full(7, level))
    for n, value in ((5, level), (9, -level - 1), (6, 0.0)):
        yield Case("constant x", raises=ValueError, x=np.full(n, value), y=rng.normal(size=n))
    tenths = [value for value in np.arange(1, 90) / 10 if np.full(6, value).std() > 0]
    yield Case("a rounded mean", raises=ValueError, x=np.full(6, rng.choice(tenths)), y=rng.normal(size=6))


def _guesses(rng: np.random.Generator) -> Iterator[Case]:
    for label, X, y in problems(rng):
        yield Case(label, Z=with_ones(X), y=y, w=rng.normal(size=X.shape[1] + 1))


def _designs(rng: np.random.Generator) -> Iterator[Case]:
    for label, X, y in problems(rng):
        yield Case(label, Z=with_ones(X), y=y)


def _forecasts(rng: np.random.Generator) -> Iterator[Case]:
    for label, _, y in problems(rng):
        n, sigma = _FEW - rng.integers(5), y.std() * rng.uniform(0.3, 0.9)
        yield Case(label, y_true=y[:n], y_pred=y[:n] + sigma * rng.normal(0.3, 1, n), sigma=sigma)


def _unlikely_forecasts(rng: np.random.Generator) -> Iterator[Case]:
    for label, n, miss in (("one wild row", 7, rng.uniform(50, 90)), ("many rows", int(rng.integers(280, 320)), 0)):
        y, sigma = rng.normal(300, 100, n).round(), rng.uniform(20, 40)
        errors = sigma * (rng.normal(size=n) + miss * (np.arange(n) == 2))
        yield Case(label, y_true=y, y_pred=(y + errors).round(), sigma=sigma)


def _contests(rng: np.random.Generator) -> Iterator[Case]:
    """Each model misses by a chosen RMSE and claims a chosen σ, which keeps the winner well clear.

    The winner is the first row. Of the others, the first has the smallest errors and the second the largest σ,
    and the third wins if the errors count double.
    One problem is in units so large that its errors are tiny and its best log-likelihoods positive.
    """
    misses = np.array([1.3, 1.05, 1.5, 1.15, 3, 1.9, 2.2])
    claims = np.array([1.3, 0.55, 6, 2.1, 2, 1.9, 3])
    for index, (label, X, y) in enumerate(problems(rng)):
        Z, y = with_ones(X[:_FEW]), y[:_FEW]
        best = np.linalg.lstsq(Z, y)[0]
        floor = np.sqrt(np.mean((Z @ best - y) ** 2))
        if index == 2:
            y, best, floor = y * 0.02 / floor, best * 0.02 / floor, 0.02
        for shared in (False, True):
            order = rng.permutation(int(rng.integers(6, 8)))
            if not shared and index % 2:
                order = np.roll(order, 1 + rng.integers(4) - np.argmin(order))
            steps = rng.normal(size=(len(order), Z.shape[1])) / (1 + np.abs(Z).mean(axis=0))
            lengths = floor * np.sqrt((misses[order] ** 2 - 1) / np.mean((steps @ Z.T) ** 2, axis=1))
            sigmas = floor * (np.full(len(order), 2.0) if shared else claims[order])
            yield Case(label, Z=Z, y=y, candidates=best + lengths[:, None] * steps, sigmas=sigmas)


_TINY_Z, _TINY_Y = [[1, 5], [1, 3], [1, 0]], [10, 8, 1]
_PLANE_Z, _PLANE_Y = [[1, 0, 1], [1, 1, 0], [1, 2, 2], [1, 3, 1], [1, 4, 3]], [1, 4, 3, 8, 6]
_ROUGH_Z = [[1, 0.4, -1.5], [1, -1.2, 0.7], [1, 2.1, -0.3], [1, -1.8, -0.6]]
_ROUGH_Y = [0.6, -2.3, 1.4, -3.5]
_LINE_FITTERS = ("sklearn", "scipy", "numpy.polyfit")

FIT_SIMPLE = Exercise(
    fit_simple,
    visible=[
        Case(x=[5, 3, 0], y=[10, 8, 1]),
        Case(x=[1, 2, 3, 6], y=[7, 4, 5, 0]),
        Case(x=[0.4, -1.2, 0.7, -0.6, -0.1], y=[-0.9, -2.3, 0.4, -1.5, -1.6]),
        Case(x=[0.3, 0.1, 0.6], y=[0.4, 0.9, 0.3]),
        Case(x=[0, -1.5, 2.4, 1.2], y=[0.7, 1.6, -3.1, -0.4]),
        Case(x=[3, 2, 3, 2, 4, 5], y=[2104, 1416, 1534, 852, 3000, 3890]),
    ],
    hidden=_scatters,
    rtol=1e-5,
    atol=1e-7,
    without=(*_LINE_FITTERS, "numpy.linalg.lstsq"),
)


@FIT_SIMPLE.mistake("slope_first", "Both numbers are right, in the wrong order. The intercept w₀ comes first.")
def _(x: Array, y: Array) -> Any:
    w1 = np.sum((x - x.mean()) * (y - y.mean())) / np.sum((x - x.mean()) ** 2)
    return w1, y.mean() - w1 * x.mean()


@FIT_SIMPLE.mistake(
    "not_centred",
    "That slope belongs to a line forced through the origin. Measure x and y from their means before you multiply.",
)
def _(x: Array, y: Array) -> Any:
    w1 = np.sum(x * y) / np.sum(x**2)
    return y.mean() - w1 * x.mean(), w1


@FIT_SIMPLE.mistake(
    "mixed_divisors",
    "The slope is too steep by n/(n − 1). `np.cov` divides by n − 1 and `np.var` by n, so the two do not cancel.",
)
def _(x: Array, y: Array) -> Any:
    w1 = np.cov(x, y)[0, 1] / np.var(x)
    return y.mean() - w1 * x.mean(), w1


@FIT_SIMPLE.mistake(
    "intercept_sign",
    "The slope is right, but your line misses the point (x̄, ȳ). Look at the sign in the intercept.",
)
def _(x: Array, y: Array) -> Any:
    w1 = np.sum((x - x.mean()) * (y - y.mean())) / np.sum((x - x.mean()) ** 2)
    return y.mean() + w1 * x.mean(), w1


@FIT_SIMPLE.mistake(
    "spread_of_y",
    "You divided by the spread of y. A slope is in units of y per unit of x: which spread leaves those units?",
)
def _(x: Array, y: Array) -> Any:
    w1 = np.sum((x - x.mean()) * (y - y.mean())) / np.sum((y - y.mean()) ** 2)
    return y.mean() - w1 * x.mean(), w1


@FIT_SIMPLE.alternative
def _(x: Array, y: Array) -> Any:
    n, products = len(x), sum(a * b for a, b in zip(x, y, strict=True))
    slope = (products - sum(x) * sum(y) / n) / (sum(a * a for a in x) - sum(x) ** 2 / n)
    return [(sum(y) - slope * sum(x)) / n, slope]


@FIT_SIMPLE.alternative
def _(x: Array, y: Array) -> Any:
    slope = pd.Series(x).cov(pd.Series(y)) / pd.Series(x).var()
    return np.array([[y.mean() - slope * x.mean()], [slope]])


CONSTANT_X = Exercise(
    fit_simple,
    name="fit_simple_constant_x",
    visible=[
        Case(x=[3, 3, 4, 3], y=[1, 2, 6, 3]),
        Case(raises=ValueError, x=[3, 3, 3], y=[10, 8, 1]),
        Case(raises=ValueError, x=[0, 0], y=[1, 2]),
        Case(x=[1, 2, 6], y=[4, 4, 4]),
        Case(raises=ValueError, x=[0.1, 0.1, 0.1], y=[7, 0, 14]),
        Case(raises=ValueError, x=[-2.5, -2.5, -2.5, -2.5], y=[0.6, -2.3, 1.4, -3.5]),
        Case(x=[-0.3, -0.3, -0.2], y=[0.6, -2.3, 1.4]),
        Case(x=[0.7, -0.5, -2.7], y=[-2.2, 0, 1.5]),
        Case(raises=ValueError, x=[7.1] * 6, y=[4, 1, 9, 0, 5, 3]),
    ],
    hidden=_constant_or_not,
    without=_LINE_FITTERS,
    rule=any_answer,
)
# Every mean was exact there.
CONSTANT_X.earlier(FIRST_SETUP, visible=CONSTANT_X.visible[:4], hidden=lambda rng: list(_constant_or_not(rng))[:-1])


@CONSTANT_X.mistake(
    "no_test",
    "A constant x gets through to the division: is the test missing, or never true? NumPy turns 0/0 into NaN and "
    "raises nothing, so `try` will not catch it. Look at x before you divide.",
)
def _(x: Array, y: Array) -> Any:
    w1 = np.sum((x - x.mean()) * (y - y.mean())) / np.sum((x - x.mean()) ** 2)
    return y.mean() - w1 * x.mean(), w1


@CONSTANT_X.mistake(
    "spread_tested",
    "Some constant x are refused, but not this one, whose mean is rounded. Do you test for a spread of 0? The "
    "computed spread is tiny but not 0. Ask whether the values are all equal.",
)
def _(x: Array, y: Array) -> Any:
    if (spread := np.sum((x - x.mean()) ** 2)) == 0:
        raise ValueError
    w1 = np.sum((x - x.mean()) * (y - y.mean())) / spread
    return y.mean() - w1 * x.mean(), w1


@CONSTANT_X.mistake(
    "only_printed",
    "For a constant x the caller gets `None` and carries on. Printing or returning does not stop it; `raise` does.",
)
def _(x: Array, y: Array) -> Any:
    if np.ptp(x) == 0:
        print("x is constant")
        return None
    w1 = np.sum((x - x.mean()) * (y - y.mean())) / np.sum((x - x.mean()) ** 2)
    return y.mean() - w1 * x.mean(), w1


@CONSTANT_X.mistake(
    "flat_line",
    "A flat line fits these points no better than any other through (x̄, ȳ). Refuse, and do not choose one.",
)
def _(x: Array, y: Array) -> Any:
    w1 = np.sum((x - x.mean()) * (y - y.mean())) / np.sum((x - x.mean()) ** 2) if np.ptp(x) else 0
    return y.mean() - w1 * x.mean(), w1


@CONSTANT_X.mistake(
    "refuses_flat_y",
    "You also refuse a constant y. That has a perfectly good best line, of slope 0; only the denominator matters.",
)
def _(x: Array, y: Array) -> Any:
    if np.ptp(x) == 0 or np.ptp(y) == 0:
        raise ValueError
    w1 = np.sum((x - x.mean()) * (y - y.mean())) / np.sum((x - x.mean()) ** 2)
    return y.mean() - w1 * x.mean(), w1


@CONSTANT_X.mistake(
    "refuses_repeats",
    "Some equal values of x are no trouble: two different ones are enough to fix a slope. Are they *all* equal?",
)
def _(x: Array, y: Array) -> Any:
    if len(set(x)) < len(x):
        raise ValueError
    w1 = np.sum((x - x.mean()) * (y - y.mean())) / np.sum((x - x.mean()) ** 2)
    return y.mean() - w1 * x.mean(), w1


@CONSTANT_X.alternative
def _(x: Array, y: Array) -> Any:
    spread = sum((value - x.mean()) ** 2 for value in x)
    if len(set(x)) == 1:
        raise ValueError("no slope")
    slope = (x - x.mean()) @ y / spread
    return [y.mean() - slope * x.mean(), slope]


@CONSTANT_X.alternative
def _(x: Array, y: Array) -> Any:
    if np.isclose(np.std(x), 0):
        raise ValueError("no slope")
    return np.linalg.lstsq(np.vander(x, 2, increasing=True), y)[0]


MSE_GRADIENT = Exercise(
    mse_gradient,
    visible=[
        Case(Z=_TINY_Z, y=_TINY_Y, w=[5, 3]),
        Case(Z=_PLANE_Z, y=_PLANE_Y, w=[1, 2, -1]),
        Case(Z=_ROUGH_Z, y=_ROUGH_Y, w=[-0.7, 1.6, 0.3]),
    ],
    hidden=_guesses,
)


@MSE_GRADIENT.mistake(
    "halved",
    "That is exactly half: the gradient of a cost with 2n below the line. Ours has n, so the square's 2 survives.",
)
def _(Z: Array, y: Array, w: Array) -> Any:
    return Z.T @ (Z @ w - y) / len(y)


@MSE_GRADIENT.mistake("summed", "That is the gradient of the SSE. The MSE is a mean, and so is its gradient.")
def _(Z: Array, y: Array, w: Array) -> Any:
    return 2 * Z.T @ (Z @ w - y)


@MSE_GRADIENT.mistake(
    "downhill",
    "That points downhill, and a gradient points uphill. Here an error is prediction minus truth.",
)
def _(Z: Array, y: Array, w: Array) -> Any:
    return 2 / len(y) * Z.T @ (y - Z @ w)


@MSE_GRADIENT.mistake(
    "broadcast",
    "A column of predictions minus the flat `y` is an n × n table, which pairs every row with every other. "
    "Keep both flat.",
)
def _(Z: Array, y: Array, w: Array) -> Any:
    return 2 / len(y) * Z.T @ (Z @ w.reshape(-1, 1) - y)


@MSE_GRADIENT.mistake(
    "divided_by_columns",
    "You divided by the number of weights. The mean is over the n rows: check which length you took.",
)
def _(Z: Array, y: Array, w: Array) -> Any:
    return 2 / len(w) * Z.T @ (Z @ w - y)


@MSE_GRADIENT.alternative
def _(Z: Array, y: Array, w: Array) -> Any:
    gradient = [0.0] * len(w)
    for row, actual in zip(Z, y, strict=True):
        error = sum(value * weight for value, weight in zip(row, w, strict=True)) - actual
        for j, value in enumerate(row):
            gradient[j] += 2 * error * value / len(y)
    return gradient


@MSE_GRADIENT.alternative
def _(Z: Array, y: Array, w: Array) -> Any:
    return 2 * (Z.T @ Z @ w[:, None] - Z.T @ y[:, None]) / len(Z)


FIT_NORMAL_EQUATION = Exercise(
    fit_normal_equation,
    visible=[Case(Z=_TINY_Z, y=_TINY_Y), Case(Z=_PLANE_Z, y=_PLANE_Y), Case(Z=_ROUGH_Z, y=_ROUGH_Y)],
    hidden=_designs,
    rtol=1e-5,
    atol=1e-6,
)


@FIT_NORMAL_EQUATION.mistake(
    "entrywise_inverse",
    "`** -1` and `1 / A` take the reciprocal of each entry, which is not the inverse of a matrix. "
    "Treat the equation as a linear system.",
)
def _(Z: Array, y: Array) -> Any:
    return (Z.T @ Z) ** -1 @ Z.T @ y


@FIT_NORMAL_EQUATION.mistake(
    "divided",
    "`/` divides entry by entry, and there is no dividing by a matrix. Which function solves a linear system?",
)
def _(Z: Array, y: Array) -> Any:
    return (Z.T @ y) / (Z.T @ Z)


@FIT_NORMAL_EQUATION.mistake(
    "not_square",
    "A matrix that you solve with or invert is not square. Is it `Z`? That has more rows than columns, so Zw = y has "
    "no exact solution. Which matrix in the normal equation is square?",
)
def _(Z: Array, y: Array) -> Any:
    return np.linalg.solve(Z, y)


@FIT_NORMAL_EQUATION.mistake(
    "not_solved",
    "That is the right-hand side multiplied by ZᵀZ. That matrix multiplies w, so it has to be undone, and only once: "
    "inverting it and then solving undoes it twice.",
)
def _(Z: Array, y: Array) -> Any:
    return Z.T @ Z @ Z.T @ y


@FIT_NORMAL_EQUATION.mistake(
    "no_intercept",
    "One weight is missing, and the rest describe a fit through the origin. The column of ones gets a weight too.",
)
def _(Z: Array, y: Array) -> Any:
    return np.linalg.solve(Z[:, 1:].T @ Z[:, 1:], Z[:, 1:].T @ y)


@FIT_NORMAL_EQUATION.mistake(
    "whole_tuple",
    "`lstsq` returns four things, and the weights are only one of them. Its help says which.",
)
def _(Z: Array, y: Array) -> Any:
    return np.linalg.lstsq(Z, y)


@FIT_NORMAL_EQUATION.alternative
def _(Z: Array, y: Array) -> Any:
    return np.linalg.inv(Z.T @ Z) @ Z.T @ y.reshape(-1, 1)


@FIT_NORMAL_EQUATION.alternative
def _(Z: Array, y: Array) -> Any:
    return list(np.linalg.pinv(Z.T @ Z).dot(Z.T).dot(y))


@FIT_NORMAL_EQUATION.alternative
def _(Z: Array, y: Array) -> Any:
    return np.linalg.lstsq(Z, y)[0]


LOG_LIKELIHOOD = Exercise(
    gaussian_log_likelihood,
    visible=[
        Case(y_true=[1, 2, 4], y_pred=[2, 2, 2], sigma=1.0),
        Case(y_true=[10, 8, 1], y_pred=[20, 14, 5], sigma=4.0),
        Case(y_true=[3, -1], y_pred=[3, -0.9], sigma=0.1),
        Case(y_true=[0.6, -2.3, 1.4, -3.5], y_pred=[1.3, -0.8, -0.2, -3.9], sigma=1.5),
    ],
    hidden=_forecasts,
)


@LOG_LIKELIHOOD.mistake(
    "sigma_as_variance",
    "That is right only at σ = 1. `sigma` is the standard deviation, and the formula has its square in two places.",
)
def _(y_true: Array, y_pred: Array, sigma: float) -> Any:
    return -len(y_true) / 2 * np.log(2 * np.pi * sigma) - np.sum((y_pred - y_true) ** 2) / (2 * sigma)


@LOG_LIKELIHOOD.mistake(
    "first_term_once",
    "The term with the logarithm is counted once. Every row has its own density, and brings a copy of it.",
)
def _(y_true: Array, y_pred: Array, sigma: float) -> Any:
    return -np.log(2 * np.pi * sigma**2) / 2 - np.sum((y_pred - y_true) ** 2) / (2 * sigma**2)


@LOG_LIKELIHOOD.mistake(
    "no_brackets",
    "The SSE is multiplied by σ² where it should be divided. Python reads `a / 2 * b` as `(a / 2) * b`.",
)
def _(y_true: Array, y_pred: Array, sigma: float) -> Any:
    return -len(y_true) / 2 * np.log(2 * np.pi * sigma**2) - np.sum((y_pred - y_true) ** 2) / 2 * sigma**2


@LOG_LIKELIHOOD.mistake(
    "first_term_dropped",
    "The term with the logarithm is missing. It does not depend on the weights, but it is part of the value.",
)
def _(y_true: Array, y_pred: Array, sigma: float) -> Any:
    return -np.sum((y_pred - y_true) ** 2) / (2 * sigma**2)


@LOG_LIKELIHOOD.mistake("mse_for_sse", "You averaged the squared errors. Log-densities add up, so it is the SSE.")
def _(y_true: Array, y_pred: Array, sigma: float) -> Any:
    return -len(y_true) / 2 * np.log(2 * np.pi * sigma**2) - np.mean((y_pred - y_true) ** 2) / (2 * sigma**2)


@LOG_LIKELIHOOD.mistake(
    "negated",
    "That is the negative log-likelihood, which many libraries use as a cost. Here a better fit scores higher.",
)
def _(y_true: Array, y_pred: Array, sigma: float) -> Any:
    return len(y_true) / 2 * np.log(2 * np.pi * sigma**2) + np.sum((y_pred - y_true) ** 2) / (2 * sigma**2)


@LOG_LIKELIHOOD.alternative
def _(y_true: Array, y_pred: Array, sigma: float) -> Any:
    densities = np.exp(-((y_pred - y_true) ** 2) / (2 * sigma**2)) / np.sqrt(2 * np.pi * sigma**2)
    return np.log(np.prod(densities))


@LOG_LIKELIHOOD.alternative
def _(y_true: Array, y_pred: Array, sigma: float) -> Any:
    standard = ((y_true - y_pred) / sigma).reshape(-1, 1)
    return -(standard.T @ standard + len(standard) * np.log(2 * np.pi)) / 2 - len(standard) * np.log(sigma)


NO_UNDERFLOW = Exercise(
    gaussian_log_likelihood,
    name="log_likelihood_no_underflow",
    visible=[
        Case(y_true=[1, 2, 100], y_pred=[1, 2, 0], sigma=2.0),
        Case("250 rows that each miss by 10, with σ = 10", y_true=[10] * 250, y_pred=[0] * 250, sigma=10.0),
        Case(y_true=[30.5, -120, 4.2, 8], y_pred=[-7, 15.5, 3, 9.4], sigma=1.5),
    ],
    hidden=_unlikely_forecasts,
)


@NO_UNDERFLOW.mistake(
    "product_first",
    "The result is −∞, the logarithm of 0. Do you multiply the densities first? Their product rounds to 0, so work "
    "with logarithms throughout.",
)
def _(y_true: Array, y_pred: Array, sigma: float) -> Any:
    return np.log(np.prod(np.exp(-((y_pred - y_true) ** 2) / (2 * sigma**2)) / np.sqrt(2 * np.pi * sigma**2)))


@NO_UNDERFLOW.mistake(
    "exp_then_log",
    "Adding logarithms copes with many rows, but one wild row's density is 0 by itself. "
    "Cancel the logarithm against the exponential on paper.",
)
def _(y_true: Array, y_pred: Array, sigma: float) -> Any:
    return np.sum(np.log(np.exp(-((y_pred - y_true) ** 2) / (2 * sigma**2)) / np.sqrt(2 * np.pi * sigma**2)))


@NO_UNDERFLOW.alternative
def _(y_true: Array, y_pred: Array, sigma: float) -> Any:
    total = 0
    for actual, predicted in zip(y_true, y_pred, strict=True):
        total -= np.log(sigma * np.sqrt(2 * np.pi)) + ((actual - predicted) / sigma) ** 2 / 2
    return total


BEST_BY_LIKELIHOOD = Exercise(
    best_by_likelihood,
    visible=[
        Case(Z=_TINY_Z, y=_TINY_Y, candidates=[[5, 3], [0, 2], [1, 2], [6, 0]], sigmas=[2, 2, 2, 2]),
        Case(Z=_TINY_Z, y=_TINY_Y, candidates=[[1, 2], [0, 2], [2, 2], [5, 3]], sigmas=[0.25, 1, 5, 7]),
        Case(Z=_TINY_Z, y=_TINY_Y, candidates=[[2, 2], [1, 2], [0, 2]], sigmas=[2.4, 0.4, 1]),
        Case(Z=_PLANE_Z, y=_PLANE_Y, candidates=[[2, 2, -1], [0, 1, 1]], sigmas=[1, 3]),
        Case(Z=_TINY_Z, y=[11, 7, 1], candidates=[[0, 2], [1.1, 2], [1.2, 2]], sigmas=[1, 0.1, 0.3]),
        Case(
            Z=[[1, 1], [1, 0.9], [1, 2.3]],
            y=[0.7, 0.6, -0.6],
            candidates=[[1.7, -0.9], [1.6, -0.9], [1.7, -1], [1.6, -0.9], [1.6, -0.9]],
            sigmas=[0.18, 0.35, 0.42, 0.26, 0.22],
        ),
        Case(
            Z=[[1, 1.1, -0.2], [1, -0.3, 1.9], [1, -0.2, 0], [1, 1.7, -0.9]],
            y=[0.2, -0.6, 1.5, 0.6],
            candidates=[[1.3, -1, -1], [1.3, -0.9, -1.1], [1.2, -1.1, -1.1], [1.1, -1, -0.9], [1.3, -1.1, -1.2]],
            sigmas=[0.13, 0.29, 0.12, 0.57, 0.23],
        ),
        Case(
            Z=[[1, -1.6], [1, 2.5], [1, -2.4], [1, -2.2]],
            y=[2.3, 0.1, 2.2, 1.6],
            candidates=[[1.3, -0.1], [0.8, -0.2], [1.4, 0]],
            sigmas=[0.6, 0.5, 1.2],
        ),
        Case(
            "large units",
            Z=_PLANE_Z,
            y=[1e4, 4e4, 3e4, 8e4, 6e4],
            candidates=[[0, 1e4, 1e4], [2e4, 2e4, -1e4], [3e4, 0, 0], [2e4, 2e4, 0]],
            sigmas=[2e4, 1e4, 9e3, 4e4],
        ),
    ],
    hidden=_contests,
)


@BEST_BY_LIKELIHOOD.mistake(
    "smallest",
    "That is the least likely model. Is a sign or a comparison the wrong way round? A log-likelihood is not a cost: "
    "−3 is better than −30.",
)
def _(Z: Array, y: Array, candidates: Array, sigmas: Array) -> Any:
    return np.argmin([gaussian_log_likelihood(y, Z @ w, sigmas[k]) for k, w in enumerate(candidates)])


@BEST_BY_LIKELIHOOD.mistake(
    "least_error",
    "That model has the smallest squared error, which decides only when the models share their σ. Is each model "
    "scored with its own entry of `sigmas`, and no other?",
)
def _(Z: Array, y: Array, candidates: Array, sigmas: Array) -> Any:
    return np.argmin([np.sum((Z @ w - y) ** 2) for w in candidates])


@BEST_BY_LIKELIHOOD.mistake(
    "started_at_zero",
    "You return 0 whenever all the scores are negative. If your best score so far starts at 0, none can beat it.",
)
def _(Z: Array, y: Array, candidates: Array, sigmas: Array) -> Any:
    best, highest = 0, 0.0
    for k, w in enumerate(candidates):
        score = gaussian_log_likelihood(y, Z @ w, sigmas[k])
        if score > highest:
            best, highest = k, score
    return best


@BEST_BY_LIKELIHOOD.mistake("the_score", "That is the winner's log-likelihood. The exercise asks for its position.")
def _(Z: Array, y: Array, candidates: Array, sigmas: Array) -> Any:
    return max(gaussian_log_likelihood(y, Z @ w, sigmas[k]) for k, w in enumerate(candidates))


@BEST_BY_LIKELIHOOD.mistake("the_weights", "Those are the winner's weights. Return the number of their row.")
def _(Z: Array, y: Array, candidates: Array, sigmas: Array) -> Any:
    return candidates[np.argmax([gaussian_log_likelihood(y, Z @ w, sigmas[k]) for k, w in enumerate(candidates)])]


@BEST_BY_LIKELIHOOD.mistake(
    "first_term_dropped",
    "Those are the winners when the term in ln σ² is left out, or is the same for all. A model can then excuse any "
    "error by claiming a huge σ. Compare whole log-likelihoods.",
)
def _(Z: Array, y: Array, candidates: Array, sigmas: Array) -> Any:
    return np.argmax([-np.sum((Z @ w - y) ** 2) / (2 * sigmas[k] ** 2) for k, w in enumerate(candidates)])


@BEST_BY_LIKELIHOOD.mistake(
    "nearest_zero",
    "You chose the log-likelihood nearest to 0. With a small σ it can be positive, and higher is still better.",
)
def _(Z: Array, y: Array, candidates: Array, sigmas: Array) -> Any:
    return np.argmin([abs(gaussian_log_likelihood(y, Z @ w, sigmas[k])) for k, w in enumerate(candidates)])


@BEST_BY_LIKELIHOOD.mistake(
    "errors_count_double",
    "The errors count for too much against the term in ln σ². Check each 2, or call your `gaussian_log_likelihood`.",
)
def _(Z: Array, y: Array, candidates: Array, sigmas: Array) -> Any:
    sse = np.sum((candidates @ Z.T - y) ** 2, axis=1)
    return np.argmax(-len(y) * np.log(sigmas) - sse / sigmas**2)


@BEST_BY_LIKELIHOOD.mistake(
    "mse_for_sse",
    "The errors count for too little against the term in ln σ². Did you average them? The formula has the SSE.",
)
def _(Z: Array, y: Array, candidates: Array, sigmas: Array) -> Any:
    mse = np.mean((candidates @ Z.T - y) ** 2, axis=1)
    return np.argmax(-len(y) * np.log(sigmas) - mse / (2 * sigmas**2))


@BEST_BY_LIKELIHOOD.alternative
def _(Z: Array, y: Array, candidates: Array, sigmas: Array) -> Any:
    sse = ((candidates @ Z.T - y) ** 2).sum(axis=1)
    return (len(y) * np.log(sigmas) + sse / (2 * sigmas**2)).argmin()


@BEST_BY_LIKELIHOOD.alternative
def _(Z: Array, y: Array, candidates: Array, sigmas: Array) -> Any:
    likelihoods = [
        np.prod(np.exp(-(((Z @ w - y) / sigma) ** 2) / 2) / sigma) for w, sigma in zip(candidates, sigmas, strict=True)
    ]
    return likelihoods.index(max(likelihoods))
