"""08-ridge."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy import ndarray as Array

from reglab_grader import Case, Exercise
from reglab_solutions.ridge import fit_ridge, p_norm, ridge_cost, ridge_gradient, to_sklearn_ridge

from ._draws import problems, standardised, with_ones


def _vectors(rng: np.random.Generator) -> Iterator[Case]:
    for size, p in ((5, 1), (4, 2), (7, 3), (3, rng.uniform(1.2, 4)), (6, np.inf), (1, 2)):
        v = rng.normal(0, 3, size)
        v[rng.integers(size)] = -np.abs(v).max() - 1
        yield Case(v=v, p=p)
    yield Case(v=rng.uniform(0.1, 0.9, 8), p=np.inf)
    yield Case(v=np.zeros(3), p=1.5)


def _designs(rng: np.random.Generator) -> Iterator[tuple[str, Array, Array, float]]:
    """Features of unit spread, for conditioning, but off centre, so that the intercept is tied to the slopes."""
    for label, X, y in problems(rng):
        Z = with_ones(standardised(X) + rng.uniform(0.5, 1.5, X.shape[1]))
        yield label, Z, y, rng.uniform(0.1, 3)
    yield "no penalty", with_ones(rng.normal(1, 2, (14, 2))), rng.normal(3, 2, 14), 0.0
    yield "more features than rows", with_ones(rng.normal(1, 2, (5, 7))), rng.normal(3, 2, 5), rng.uniform(0.5, 2)


def _fits(rng: np.random.Generator) -> Iterator[Case]:
    for label, Z, y, alpha in _designs(rng):
        yield Case(label, Z=Z, y=y, alpha=alpha)


def _models(rng: np.random.Generator) -> Iterator[Case]:
    for label, Z, y, alpha in _designs(rng):
        yield Case(label, Z=Z, y=y, w=rng.normal(0, y.std(), Z.shape[1]), alpha=alpha)


def _strengths(rng: np.random.Generator) -> Iterator[Case]:
    for odd in (0, 1, 0, 1):
        yield Case(alpha=10 ** rng.uniform(-2, 1), n=2 * int(rng.integers(3, 250)) + odd)


_TINY: dict[str, Any] = {"Z": [[1, 5], [1, 3], [1, 0]], "y": [10, 8, 1]}
_PLANE: dict[str, Any] = {"Z": [[1, 2, 1], [1, 0, -1], [1, 1, 3], [1, -1, 0], [1, 3, 1]], "y": [4, 1, 0, -2, 6]}
_ROUGH: dict[str, Any] = {
    "Z": [[1, 0.4, -1.5], [1, -1.2, 0.7], [1, 2.1, -0.3], [1, -1.8, -0.6]],
    "y": [0.6, -2.3, 1.4, -3.5],
}
_MODELS = [
    Case(**_TINY, w=[5, 3], alpha=1),
    Case(**_PLANE, w=[1, 2, -0.5], alpha=0.3),
    Case("no penalty", **_TINY, w=[5, 3], alpha=0),
    Case(**_ROUGH, w=[-0.7, 1.6, -2.3], alpha=1.5),
    Case(**_ROUGH, w=[0.4, -0.9, 0.6], alpha=2.7),
]

P_NORM = Exercise(
    p_norm,
    visible=[
        Case(v=[3, -4], p=1),
        Case(v=[3, -4], p=2),
        Case(v=[3, -4], p=3),
        Case(v=[3, -4], p=np.inf),
        Case(v=[1, 0, -4, 9], p=1.5),
        Case(v=[0, 0, 0], p=2),
        Case(v=[0.4, -1.5, 0.7], p=2.5),
        Case(v=[0.2, 0.7, 0.4], p=np.inf),
        Case(v=[-0.6], p=2),
        Case(v=[-0.7, 0.2, 0.4], p=np.inf),
    ],
    hidden=_vectors,
    without=("sklearn", "scipy", "numpy.linalg.norm", "numpy.linalg.vector_norm"),
)


@P_NORM.mistake(
    "no_absolute",
    "A negative entry keeps its sign under an odd power, and has no fractional power at all. "
    "Take each entry's size before you raise it to p.",
)
def _(v: Array, p: float) -> Any:
    return np.max(np.abs(v)) if p == np.inf else np.sum(v**p) ** (1 / p)


@P_NORM.mistake(
    "infinity_in_formula",
    "With p = ∞ the general formula ends in a power of 0, which gives 1 for any vector. "
    "The limit needs a branch of its own.",
)
def _(v: Array, p: float) -> Any:
    return np.sum(np.abs(v) ** p) ** (1 / p)


@P_NORM.mistake("no_root", "That is the norm to the power p. Doubling a vector should only double its length.")
def _(v: Array, p: float) -> Any:
    return np.max(np.abs(v)) if p == np.inf else np.sum(np.abs(v) ** p)


@P_NORM.mistake(
    "root_unbracketed",
    "The sum is divided by p, where its p-th root is wanted. `**` binds more tightly than `/`: check your brackets.",
)
def _(v: Array, p: float) -> Any:
    return np.max(np.abs(v)) if p == np.inf else np.sum(np.abs(v) ** p) ** 1 / p


@P_NORM.mistake("square_root", "You take a square root whatever p is. The root must undo the power.")
def _(v: Array, p: float) -> Any:
    return np.max(np.abs(v)) if p == np.inf else np.sqrt(np.sum(np.abs(v) ** p))


@P_NORM.mistake(
    "signed_maximum",
    "For p = ∞ you pick the largest entry, sign and all. The largest in size may be negative, so take the sizes "
    "before you compare.",
)
def _(v: Array, p: float) -> Any:
    return np.max(v) if p == np.inf else np.sum(np.abs(v) ** p) ** (1 / p)


@P_NORM.mistake(
    "absolute_too_late",
    "You take the size of the sum, when positive and negative entries have already cancelled. Take each entry's "
    "size first.",
)
def _(v: Array, p: float) -> Any:
    return np.max(np.abs(v)) if p == np.inf else np.abs(np.sum(v**p)) ** (1 / p)


@P_NORM.alternative
def _(v: Array, p: float) -> Any:
    sizes = [abs(entry) for entry in v]
    return max(sizes) if p == float("inf") else pow(sum(size**p for size in sizes), 1 / p)


@P_NORM.alternative
def _(v: Array, p: float) -> Any:
    largest = np.abs(v).max()
    if largest == 0 or np.isinf(p):
        return largest
    return largest * np.power(np.abs(v / largest), p).sum() ** (1 / p)


RIDGE_COST = Exercise(ridge_cost, visible=_MODELS, hidden=_models)


@RIDGE_COST.mistake("intercept_penalised", "Your penalty charges for `w[0]` too. Its sum starts at j = 1.")
def _(Z: Array, y: Array, w: Array, alpha: float) -> Any:
    return np.mean((Z @ w - y) ** 2) + alpha / 2 * np.sum(w**2)


@RIDGE_COST.mistake(
    "penalty_doubled",
    "The MSE is right, and the penalty is twice too large. Some books write α times the sum; ours has a ½.",
)
def _(Z: Array, y: Array, w: Array, alpha: float) -> Any:
    return np.mean((Z @ w - y) ** 2) + alpha * np.sum(w[1:] ** 2)


@RIDGE_COST.mistake(
    "mse_halved",
    "The penalty is right, and the error term is half the MSE. In this course the ½ belongs to the penalty alone.",
)
def _(Z: Array, y: Array, w: Array, alpha: float) -> Any:
    return np.mean((Z @ w - y) ** 2) / 2 + alpha / 2 * np.sum(w[1:] ** 2)


@RIDGE_COST.mistake("errors_summed", "The error term is the SSE, which grows with n. Our cost starts from the MSE.")
def _(Z: Array, y: Array, w: Array, alpha: float) -> Any:
    return np.sum((Z @ w - y) ** 2) + alpha / 2 * np.sum(w[1:] ** 2)


@RIDGE_COST.mistake(
    "norm_not_squared",
    "Your penalty uses the length of the weights. Ridge charges for the squared length, so there is no root.",
)
def _(Z: Array, y: Array, w: Array, alpha: float) -> Any:
    return np.mean((Z @ w - y) ** 2) + alpha / 2 * np.sqrt(np.sum(w[1:] ** 2))


@RIDGE_COST.mistake(
    "penalty_over_n",
    "Your penalty is divided by the number of rows, as in some other courses. Here only the errors are averaged.",
)
def _(Z: Array, y: Array, w: Array, alpha: float) -> Any:
    return np.mean((Z @ w - y) ** 2) + alpha / (2 * len(y)) * np.sum(w[1:] ** 2)


@RIDGE_COST.mistake(
    "sum_then_square",
    "You add the weights and then square the total, so opposite signs cancel. Square each weight first.",
)
def _(Z: Array, y: Array, w: Array, alpha: float) -> Any:
    return np.mean((Z @ w - y) ** 2) + alpha / 2 * np.sum(w[1:]) ** 2


@RIDGE_COST.alternative
def _(Z: Array, y: Array, w: Array, alpha: float) -> Any:
    return p_norm(Z @ w - y, 2) ** 2 / len(y) + 0.5 * alpha * p_norm(w[1:], 2) ** 2


@RIDGE_COST.alternative
def _(Z: Array, y: Array, w: Array, alpha: float) -> Any:
    total = 0
    for row, target in zip(Z, y, strict=True):
        total += (sum(row * w) - target) ** 2 / len(y)
    for weight in w[1:]:
        total += alpha * weight * weight / 2
    return total


RIDGE_GRADIENT = Exercise(ridge_gradient, visible=_MODELS, hidden=_models)


@RIDGE_GRADIENT.mistake(
    "penalty_halved",
    "The penalty's part is half what it should be. It is easy to keep the ½ in the gradient, "
    "but differentiating the square brings down a 2. What is left of the two together?",
)
def _(Z: Array, y: Array, w: Array, alpha: float) -> Any:
    return 2 / len(y) * Z.T @ (Z @ w - y) + alpha / 2 * np.r_[0, w[1:]]


@RIDGE_GRADIENT.mistake(
    "intercept_penalised",
    "Only the first entry is wrong. The penalty does not contain w₀, so it adds nothing to that derivative.",
)
def _(Z: Array, y: Array, w: Array, alpha: float) -> Any:
    return 2 / len(y) * Z.T @ (Z @ w - y) + alpha * w


@RIDGE_GRADIENT.mistake(
    "halved_and_unmasked",
    "You added ½αw. It is not the gradient of our penalty, for two reasons: "
    "the ½ does not survive differentiation, and the intercept is not penalised.",
)
def _(Z: Array, y: Array, w: Array, alpha: float) -> Any:
    return 2 / len(y) * Z.T @ (Z @ w - y) + alpha / 2 * w


@RIDGE_GRADIENT.mistake(
    "penalty_doubled",
    "The penalty's part is twice too large. You brought down the 2 from the square; the cost has a ½ to meet it.",
)
def _(Z: Array, y: Array, w: Array, alpha: float) -> Any:
    return 2 / len(y) * Z.T @ (Z @ w - y) + 2 * alpha * np.r_[0, w[1:]]


@RIDGE_GRADIENT.mistake(
    "mse_halved",
    "The penalty's part is right, and the MSE's is half what it should be. The MSE has no ½ to cancel its 2.",
)
def _(Z: Array, y: Array, w: Array, alpha: float) -> Any:
    return Z.T @ (Z @ w - y) / len(y) + alpha * np.r_[0, w[1:]]


@RIDGE_GRADIENT.mistake("errors_summed", "The first part is the gradient of the SSE. Where did the division by n go?")
def _(Z: Array, y: Array, w: Array, alpha: float) -> Any:
    return 2 * Z.T @ (Z @ w - y) + alpha * np.r_[0, w[1:]]


@RIDGE_GRADIENT.mistake(
    "penalty_summed",
    "You added one total to every entry. The derivative of the penalty with respect to a weight "
    "involves that weight alone, so this part is a vector too.",
)
def _(Z: Array, y: Array, w: Array, alpha: float) -> Any:
    return 2 / len(y) * Z.T @ (Z @ w - y) + alpha * np.sum(w[1:])


@RIDGE_GRADIENT.mistake(
    "mask_in_place",
    "The gradient is right, but the caller's `w` was changed. Setting `w[0]` to zero, even under a second name or in "
    "a slice, wipes the caller's intercept. Mask a copy.",
)
def _(Z: Array, y: Array, w: Array, alpha: float) -> Any:
    gradient = 2 / len(y) * Z.T @ (Z @ w - y)
    masked = w
    masked[0] = 0
    return gradient + alpha * masked


@RIDGE_GRADIENT.mistake(
    "mask_of_ones",
    "Your A is full of ones, so every weight pulls on every other. Off its diagonal, the mask is zero.",
)
def _(Z: Array, y: Array, w: Array, alpha: float) -> Any:
    A = np.ones((len(w), len(w)))
    A[0, 0] = 0
    return 2 / len(y) * Z.T @ (Z @ w - y) + alpha * A @ w


@RIDGE_GRADIENT.mistake(
    "predictions_masked",
    "The intercept is missing from your predictions too. Only the penalty ignores it; the errors use all of `w`.",
)
def _(Z: Array, y: Array, w: Array, alpha: float) -> Any:
    masked = np.r_[0, w[1:]]
    return 2 / len(y) * Z.T @ (Z @ masked - y) + alpha * masked


@RIDGE_GRADIENT.alternative
def _(Z: Array, y: Array, w: Array, alpha: float) -> Any:
    errors = Z @ w - y
    return [2 * np.mean(errors * Z[:, j]) + (alpha * w[j] if j else 0) for j in range(len(w))]


@RIDGE_GRADIENT.alternative
def _(Z: Array, y: Array, w: Array, alpha: float) -> Any:
    w, y = w.reshape(-1, 1), y.reshape(-1, 1)
    gradient = -2 * Z.T.dot(y - Z.dot(w)) / len(Z)
    gradient[1:] += alpha * w[1:]
    return gradient


FIT_RIDGE = Exercise(
    fit_ridge,
    visible=[
        Case(**_TINY, alpha=1),
        Case(**_PLANE, alpha=0.3),
        Case("no penalty", **_TINY, alpha=0),
        Case("more features than rows", Z=[[1, 1, 0, 2], [1, 3, 1, -1]], y=[2, 6], alpha=2),
        Case(**_ROUGH, alpha=1.5),
    ],
    hidden=_fits,
)


@FIT_RIDGE.mistake(
    "alpha_unscaled",
    "You added αA, as many books do. That minimises SSE + αΣw², which is another cost. "
    "See what happens to α when the derivation clears the 2/n from the gradient.",
)
def _(Z: Array, y: Array, alpha: float) -> Any:
    A = np.diag([0] + [1] * (Z.shape[1] - 1))
    return np.linalg.solve(Z.T @ Z + alpha * A, Z.T @ y)


@FIT_RIDGE.mistake(
    "intercept_penalised",
    "You used the whole identity matrix, which shrinks the intercept too. Look at the top left entry of A.",
)
def _(Z: Array, y: Array, alpha: float) -> Any:
    return np.linalg.solve(Z.T @ Z + len(y) * alpha / 2 * np.eye(Z.shape[1]), Z.T @ y)


@FIT_RIDGE.mistake(
    "textbook_identity",
    "That is the textbook's ZᵀZ + αI. It belongs to a cost that sums the errors and penalises the intercept. "
    "Ours needs another matrix than I, and another factor than α.",
)
def _(Z: Array, y: Array, alpha: float) -> Any:
    return np.linalg.solve(Z.T @ Z + alpha * np.eye(Z.shape[1]), Z.T @ y)


@FIT_RIDGE.mistake(
    "penalty_halved",
    "Those are the right weights for half this α. It is where a gradient with ½αAw vanishes, "
    "but the ½ of the cost is used up in differentiating the square.",
)
def _(Z: Array, y: Array, alpha: float) -> Any:
    A = np.diag([0] + [1] * (Z.shape[1] - 1))
    return np.linalg.solve(2 / len(y) * Z.T @ Z + alpha / 2 * A, 2 / len(y) * Z.T @ y)


@FIT_RIDGE.mistake(
    "penalty_doubled",
    "Those are the right weights for twice this α. You cleared the n from the gradient's 2/n; what about the 2?",
)
def _(Z: Array, y: Array, alpha: float) -> Any:
    A = np.diag([0] + [1] * (Z.shape[1] - 1))
    return np.linalg.solve(Z.T @ Z + len(y) * alpha * A, Z.T @ y)


@FIT_RIDGE.mistake(
    "columns_for_rows",
    "The factor in front of A uses the number of columns. That is the size of A, but n counts the rows.",
)
def _(Z: Array, y: Array, alpha: float) -> Any:
    n = Z.shape[1]
    return np.linalg.solve(Z.T @ Z + n * alpha / 2 * np.diag([0] + [1] * (n - 1)), Z.T @ y)


@FIT_RIDGE.mistake(
    "mask_too_small",
    "Two arrays that you combine differ in size by one. Has A a row and column for each feature, and none for the "
    "intercept? It must be as large as ZᵀZ.",
)
def _(Z: Array, y: Array, alpha: float) -> Any:
    return np.linalg.solve(Z.T @ Z + len(y) * alpha / 2 * np.eye(Z.shape[1] - 1), Z.T @ y)


@FIT_RIDGE.mistake(
    "mask_of_fixed_size",
    "That works for one feature only. Is your A always 2 × 2, as in the worked example? Take its size from the number "
    "of columns of `Z`.",
)
def _(Z: Array, y: Array, alpha: float) -> Any:
    return np.linalg.solve(Z.T @ Z + len(y) * alpha / 2 * np.diag([0, 1]), Z.T @ y)


@FIT_RIDGE.alternative
def _(Z: Array, y: Array, alpha: float) -> Any:
    A = np.diag([0] + [1] * (Z.shape[1] - 1))
    return np.linalg.inv(Z.T @ Z + 0.5 * len(Z) * alpha * A) @ Z.T @ y.reshape(-1, 1)


@FIT_RIDGE.alternative
def _(Z: Array, y: Array, alpha: float) -> Any:
    invented_rows = np.sqrt(len(y) * alpha / 2) * np.eye(Z.shape[1])[1:]
    return np.linalg.lstsq(np.vstack([Z, invented_rows]), np.r_[y, np.zeros(len(invented_rows))])[0]


@FIT_RIDGE.alternative
def _(Z: Array, y: Array, alpha: float) -> Any:
    means = Z[:, 1:].mean(axis=0)
    X = Z[:, 1:] - means
    slopes = np.linalg.pinv(X.T @ X / len(y) + alpha / 2 * np.eye(len(means))) @ X.T @ y / len(y)
    return [y.mean() - means @ slopes, *slopes]


TO_SKLEARN_RIDGE = Exercise(
    to_sklearn_ridge,
    visible=[
        Case(alpha=1, n=3),
        Case(alpha=0.2, n=100),
        Case(alpha=0, n=7),
        Case(alpha=2.5, n=15),
        Case(alpha=0.03, n=8),
    ],
    hidden=_strengths,
)


@TO_SKLEARN_RIDGE.mistake(
    "unchanged",
    "The two share a name and not a meaning. The library weighs its penalty against a sum of errors; we use a mean.",
)
def _(alpha: float, n: int) -> Any:
    return alpha


@TO_SKLEARN_RIDGE.mistake(
    "half_left_out", "That allows for the sum. Our penalty also has a ½, and the library's has not."
)
def _(alpha: float, n: int) -> Any:
    return n * alpha


@TO_SKLEARN_RIDGE.mistake("rows_left_out", "That allows for the ½. `Ridge` also sums its errors, where we average.")
def _(alpha: float, n: int) -> Any:
    return alpha / 2


@TO_SKLEARN_RIDGE.mistake(
    "backwards",
    "That turns the library's number into ours. Going our way, more rows make a larger SSE, "
    "which needs a larger penalty to match it.",
)
def _(alpha: float, n: int) -> Any:
    return 2 * alpha / n


@TO_SKLEARN_RIDGE.mistake(
    "divided_by_rows",
    "You divide by n. The library's sum of errors is n times our mean, so its penalty must grow with n to keep up.",
)
def _(alpha: float, n: int) -> Any:
    return alpha / (2 * n)


@TO_SKLEARN_RIDGE.alternative
def _(alpha: float, n: int) -> Any:
    return np.array([0.5, alpha, n]).prod()
