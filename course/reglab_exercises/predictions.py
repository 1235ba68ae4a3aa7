"""01-predictions."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from numpy import ndarray as Array

from reglab_grader import Case, Exercise
from reglab_solutions.predictions import add_intercept, mae, mse, predict, r2, rmse

from ._draws import problems, with_ones


def _tables(rng: np.random.Generator) -> Iterator[Case]:
    for label, X, _ in problems(rng):
        yield Case(label, X=X)
    yield Case("one row", X=rng.normal(size=(1, 3)))


def _models(rng: np.random.Generator) -> Iterator[Case]:
    for label, X, _ in problems(rng):
        yield Case(label, Z=with_ones(X), w=rng.normal(size=X.shape[1] + 1))


def _forecasts(rng: np.random.Generator) -> Iterator[Case]:
    for label, _, y in problems(rng):
        for spread in (0.4, 2):
            yield Case(label, y_true=y, y_pred=y + spread * y.std() * rng.normal(0.3, 1, len(y)))


_FORECASTS = [
    Case(y_true=[1, 2, 4], y_pred=[2, 2, 2]),
    Case(y_true=[10, 8, 1], y_pred=[20, 14, 5]),
    Case(y_true=[3, -1, 2, 7], y_pred=[2.5, 0, 2, 4]),
    Case(y_true=[0.4, -2.3, 1.6, -3.1, 0.9], y_pred=[-0.7, -1.2, 2.8, -2.6, 0.2]),
    Case(y_true=[0.3, -0.4, 0.2], y_pred=[0.1, -0.3, 0.25]),
]

ADD_INTERCEPT = Exercise(
    add_intercept,
    visible=[Case(X=[[5], [3], [0]]), Case(X=[[2.5, 4], [7, -1], [0, 3], [6, 8]]), Case(X=[[0.4, -2.5, 1.2]])],
    hidden=_tables,
)


@ADD_INTERCEPT.mistake(
    "ones_last",
    "The ones are in the last column. They go first, so that `w[0]` is the intercept.",
)
def _(X: Array) -> Any:
    return np.hstack([X, np.ones((len(X), 1))])


@ADD_INTERCEPT.mistake(
    "zeros",
    "The new column holds zeros, which would switch the intercept off. What must w₀ be multiplied by?",
)
def _(X: Array) -> Any:
    return np.hstack([np.zeros((len(X), 1)), X])


@ADD_INTERCEPT.mistake(
    "row_of_ones",
    "You added a row, which is an extra house. The constant is an extra feature, so it is a column.",
)
def _(X: Array) -> Any:
    return np.vstack([np.ones(X.shape[1]), X])


@ADD_INTERCEPT.mistake(
    "block_of_ones",
    "That works for one feature, but adds a column of ones for every feature. One is enough, whatever d is.",
)
def _(X: Array) -> Any:
    return np.hstack([np.ones_like(X), X])


@ADD_INTERCEPT.mistake(
    "flat_ones",
    "The pieces that you join have different numbers of axes. Are the ones a flat vector of shape (n,)? Beside a "
    "table they need the shape (n, 1).",
)
def _(X: Array) -> Any:
    return np.hstack([np.ones(len(X)), X])


@ADD_INTERCEPT.mistake(
    "flattened",
    "The result is flat, with a single 1 in front. Without an `axis`, `np.insert` and `np.append` flatten the table "
    "first. Every row needs a 1 of its own.",
)
def _(X: Array) -> Any:
    return np.insert(X, 0, 1)


@ADD_INTERCEPT.alternative
def _(X: Array) -> Any:
    return [[1, *row] for row in X]


@ADD_INTERCEPT.alternative
def _(X: Array) -> Any:
    table = pd.DataFrame(X)
    table.insert(0, "one", 1)
    return table


PREDICT = Exercise(
    predict,
    visible=[
        Case(Z=[[1, 5], [1, 3], [1, 0]], w=[5, 3]),
        Case(Z=[[1, 2, 4], [1, 7, -1], [1, 0, 3], [1, 6, 8]], w=[0.5, 2, -1]),
        Case(Z=[[1, 0.4, -2.5], [1, -1.3, 0.6]], w=[-1.5, 0.7, -0.4]),
    ],
    hidden=_models,
)


@PREDICT.mistake(
    "not_summed",
    "Each feature is multiplied by its weight, but the products in a row are never added up. "
    "`*` works entry by entry; you want the matrix product.",
)
def _(Z: Array, w: Array) -> Any:
    return Z * w


@PREDICT.mistake(
    "no_intercept",
    "Every prediction is short by exactly w₀. The sum starts at j = 0, with the column of ones.",
)
def _(Z: Array, w: Array) -> Any:
    return Z[:, 1:] @ w[1:]


@PREDICT.mistake(
    "intercept_twice",
    "w₀ is counted twice. `Z` already has its column of ones, so the product includes the intercept.",
)
def _(Z: Array, w: Array) -> Any:
    return w[0] + Z @ w


@PREDICT.mistake(
    "one_feature_only",
    "That is right for a line, but it ignores every feature after the first. `Z` may have any number of columns.",
)
def _(Z: Array, w: Array) -> Any:
    return w[0] + w[1] * Z[:, 1]


@PREDICT.alternative
def _(Z: Array, w: Array) -> Any:
    return [sum(value * weight for value, weight in zip(row, w, strict=True)) for row in Z]


@PREDICT.alternative
def _(Z: Array, w: Array) -> Any:
    return Z @ w.reshape(-1, 1)


MSE = Exercise(mse, visible=_FORECASTS, hidden=_forecasts)


@MSE.mistake("halved", "That is exactly half. Some courses divide by 2n; this one divides by n.")
def _(y_true: Array, y_pred: Array) -> Any:
    return np.sum((y_pred - y_true) ** 2) / (2 * len(y_true))


@MSE.mistake("summed", "That is the SSE, which grows with every extra row. The M in MSE stands for mean.")
def _(y_true: Array, y_pred: Array) -> Any:
    return np.sum((y_pred - y_true) ** 2)


@MSE.mistake(
    "squared_last",
    "You averaged first and squared afterwards, so errors of opposite sign cancel. Square each error first.",
)
def _(y_true: Array, y_pred: Array) -> Any:
    return np.mean(y_pred - y_true) ** 2


@MSE.mistake(
    "broadcast",
    "That compares every prediction with every target, and not just with its own. Two nested loops do this, and so "
    "does a column of shape (n, 1) minus a flat vector.",
)
def _(y_true: Array, y_pred: Array) -> Any:
    return np.mean((y_pred.reshape(-1, 1) - y_true) ** 2)


@MSE.mistake("not_reduced", "Those are the n squared errors. The MSE is one number: their mean.")
def _(y_true: Array, y_pred: Array) -> Any:
    return (y_pred - y_true) ** 2


@MSE.mistake(
    "norm_not_squared",
    "That is the norm of the errors over n. A norm ends with a square root, and the formula squares it again.",
)
def _(y_true: Array, y_pred: Array) -> Any:
    return np.linalg.norm(y_pred - y_true) / len(y_true)


@MSE.mistake(
    "variance",
    "That is the variance of the errors, which forgives predictions that are all too high. Square the errors as "
    "they are.",
)
def _(y_true: Array, y_pred: Array) -> Any:
    return np.var(y_pred - y_true)


@MSE.alternative
def _(y_true: Array, y_pred: Array) -> Any:
    total = 0
    for actual, predicted in zip(y_true, y_pred, strict=True):
        total += (actual - predicted) ** 2
    return total / len(y_true)


@MSE.alternative
def _(y_true: Array, y_pred: Array) -> Any:
    errors = (y_pred - y_true).reshape(-1, 1)
    return errors.T @ errors / len(errors)


RMSE = Exercise(rmse, visible=_FORECASTS, hidden=_forecasts)


@RMSE.mistake("no_root", "That is the MSE, still in squared units. The R stands for root.")
def _(y_true: Array, y_pred: Array) -> Any:
    return np.mean((y_pred - y_true) ** 2)


@RMSE.mistake(
    "root_first",
    "The root of each square is just the error's size, so this is the MAE. Take one root, after the mean.",
)
def _(y_true: Array, y_pred: Array) -> Any:
    return np.mean(np.sqrt((y_pred - y_true) ** 2))


@RMSE.mistake("divided_outside", "That is √n times too small. Divide by n once only, and do it under the root.")
def _(y_true: Array, y_pred: Array) -> Any:
    return np.sqrt(np.sum((y_pred - y_true) ** 2)) / len(y_true)


@RMSE.mistake(
    "halved",
    "That is half the MSE, and not its root. If you wrote a power, Python reads `a ** 1 / 2` as `(a ** 1) / 2`.",
)
def _(y_true: Array, y_pred: Array) -> Any:
    return np.mean((y_pred - y_true) ** 2) ** 1 / 2


@RMSE.alternative
def _(y_true: Array, y_pred: Array) -> Any:
    return np.linalg.norm(y_pred - y_true) / len(y_true) ** 0.5


MAE = Exercise(mae, visible=_FORECASTS, hidden=_forecasts)


@MAE.mistake("signed", "The errors kept their signs, so too high cancels too low. Average their sizes.")
def _(y_true: Array, y_pred: Array) -> Any:
    return np.mean(y_pred - y_true)


@MAE.mistake(
    "absolute_last",
    "The errors had already cancelled when you took the absolute value. Take it of each error, then average.",
)
def _(y_true: Array, y_pred: Array) -> Any:
    return abs(np.mean(y_pred - y_true))


@MAE.mistake("summed", "That is the total absolute error. The MAE is the error per row.")
def _(y_true: Array, y_pred: Array) -> Any:
    return np.sum(np.abs(y_pred - y_true))


@MAE.mistake(
    "absolute_first",
    "You took absolute values before subtracting, so the errors still have signs. The bars go round the error.",
)
def _(y_true: Array, y_pred: Array) -> Any:
    return np.mean(np.abs(y_pred) - np.abs(y_true))


@MAE.alternative
def _(y_true: Array, y_pred: Array) -> Any:
    return (pd.Series(y_true) - pd.Series(y_pred)).abs().mean()


R2 = Exercise(r2, visible=_FORECASTS, hidden=_forecasts)


@R2.mistake(
    "swapped",
    "Your baseline measures the spread of the predictions. It should measure the spread of `y_true`: "
    "unlike the MSE, R² is not symmetric.",
)
def _(y_true: Array, y_pred: Array) -> Any:
    return 1 - np.sum((y_pred - y_true) ** 2) / np.sum((y_pred - y_pred.mean()) ** 2)


@R2.mistake("ratio_only", "That is the share of the error that remains. R² is the share that is removed.")
def _(y_true: Array, y_pred: Array) -> Any:
    return np.sum((y_pred - y_true) ** 2) / np.sum((y_true - y_true.mean()) ** 2)


@R2.mistake(
    "mean_over_sum",
    "The top of your fraction is a mean and the bottom is a sum. Use two sums, or two means.",
)
def _(y_true: Array, y_pred: Array) -> Any:
    return 1 - np.mean((y_pred - y_true) ** 2) / np.sum((y_true - y_true.mean()) ** 2)


@R2.mistake("clipped", "You stop at zero, but R² is negative for a model that is worse than the mean.")
def _(y_true: Array, y_pred: Array) -> Any:
    return max(0, 1 - np.sum((y_pred - y_true) ** 2) / np.sum((y_true - y_true.mean()) ** 2))


@R2.mistake(
    "correlation",
    "That is the squared correlation, which equals R² only for a least-squares fit on its own data. "
    "It forgives predictions that are all too high.",
)
def _(y_true: Array, y_pred: Array) -> Any:
    return np.corrcoef(y_true, y_pred)[0, 1] ** 2


@R2.mistake(
    "mixed_divisors",
    "The top of your fraction divides by n, and the bottom by n − 1, as the `var` of pandas does. Two plain sums "
    "need no divisor.",
)
def _(y_true: Array, y_pred: Array) -> Any:
    return 1 - np.mean((y_pred - y_true) ** 2) / pd.Series(y_true).var()


@R2.alternative
def _(y_true: Array, y_pred: Array) -> Any:
    return 1 - mse(y_true, y_pred) / np.var(y_true)
