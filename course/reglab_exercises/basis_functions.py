"""06-basis-functions."""

import itertools
import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd
from numpy import ndarray as Array

from reglab.probes.basis_functions import with_basis
from reglab_grader import Case, Exercise
from reglab_solutions.basis_functions import (
    arctan_features,
    count_terms,
    fit_basis,
    monomial_features,
    polynomial_features,
    rbf_features,
)

from ._draws import problems, standardised


def _powers(rng: np.random.Generator) -> Iterator[Case]:
    for (label, X, _), degree in zip(problems(rng), (2, 1, 5, 4), strict=True):
        yield Case(label, x=standardised(X)[:, 0], degree=degree)
    yield Case("degree 0", x=rng.normal(size=7), degree=0)
    yield Case("one row", x=rng.normal(size=1), degree=3)


def _curves(rng: np.random.Generator) -> Iterator[Case]:
    """Low degrees on rescaled features, where every way of solving least squares agrees."""
    bases = ("1, x, x²", "1, √x", "1, sin 2πx, cos 2πx", "1, x, x², x³")
    for (label, X, y), basis in zip(problems(rng), bases, strict=True):
        x = X[:, 0]
        x = standardised(x) if "x²" in basis else (x - x.min()) / np.ptp(x)
        yield Case(label, basis=basis, x=x, y=y, x_new=rng.uniform(x.min(), x.max() + 0.5, rng.integers(6, 10)))


def _sizes(rng: np.random.Generator) -> Iterator[Case]:
    """Small enough that counting by brute force is quick. With one feature, a factorial can still outgrow 64 bits."""
    for d in rng.choice(np.arange(3, 7), 3, replace=False):
        yield Case(d=int(d), degree=int(rng.integers(3, 6)))
    yield Case(d=int(rng.integers(7, 10)), degree=2)
    yield Case(d=1, degree=int(rng.integers(25, 32)))
    yield Case(d=int(rng.integers(2, 12)), degree=0)


def _tables(rng: np.random.Generator) -> Iterator[Case]:
    for (label, X, _), degree in zip(problems(rng), (4, 3, 5, 2), strict=True):
        yield Case(label, X=standardised(X)[:13], degree=degree)
    yield Case("degree 0", X=rng.normal(size=(5, 2)), degree=0)
    yield Case("one row", X=rng.normal(size=(1, 3)), degree=1)


def _placed(argument: str) -> Callable[[np.random.Generator], Iterator[Case]]:
    """Cases for a basis whose positions, in no particular order, go by this name."""

    def cases(rng: np.random.Generator) -> Iterator[Case]:
        for (label, X, _), count in zip(problems(rng), (6, 3, 7, 1), strict=True):
            arguments: dict[str, Any] = {argument: rng.uniform(-2, 2, count), "s": float(rng.uniform(1.3, 4))}
            yield Case(label, x=standardised(X)[:, 0], **arguments)
        arguments = {argument: rng.normal(size=4), "s": float(rng.uniform(0.6, 0.9))}
        yield Case("one row", x=rng.normal(size=1), **arguments)

    return cases


MONOMIAL_FEATURES = Exercise(
    monomial_features,
    visible=[
        Case(x=[5, 3, 0, 1], degree=2),
        Case(x=[2, -0.5], degree=3),
        Case(x=[4, 7, 1], degree=0),
        Case(x=[-1.5], degree=5),
        Case(x=[0.4, -2.5, 1.2], degree=1),
    ],
    hidden=_powers,
)


@MONOMIAL_FEATURES.mistake(
    "one_degree_short",
    "The highest power is missing. Degree M needs M + 1 columns, and `range` stops before its last number.",
)
def _(x: Array, degree: int) -> Any:
    return x[:, None] ** np.arange(degree)


@MONOMIAL_FEATURES.mistake(
    "no_constant",
    "The column of ones is missing, so the curve would have no intercept. The powers start at 0.",
)
def _(x: Array, degree: int) -> Any:
    return x[:, None] ** np.arange(1, degree + 1)


@MONOMIAL_FEATURES.mistake(
    "highest_first",
    "The powers run from high to low, as some NumPy functions order them. Here they rise, so that `w[0]` "
    "is the intercept.",
)
def _(x: Array, degree: int) -> Any:
    return np.vander(x, degree + 1)


@MONOMIAL_FEATURES.mistake(
    "powers_as_rows",
    "Each power became a row. In a design matrix a row is one example, and each power is a column.",
)
def _(x: Array, degree: int) -> Any:
    return np.array([x**power for power in range(degree + 1)])


@MONOMIAL_FEATURES.mistake(
    "two_constants",
    "There are two columns of ones. The power 0 already is the constant, and a second copy makes ZᵀZ singular.",
)
def _(x: Array, degree: int) -> Any:
    return np.column_stack([np.ones(len(x))] + [x**power for power in range(degree + 1)])


@MONOMIAL_FEATURES.mistake(
    "always_has_x",
    "Degree 0 should give the ones alone, but your matrix always has a column for x. Does it begin with two "
    "columns before it looks at `degree`?",
)
def _(x: Array, degree: int) -> Any:
    return np.column_stack([np.ones(len(x)), x] + [x**power for power in range(2, degree + 1)])


@MONOMIAL_FEATURES.alternative
def _(x: Array, degree: int) -> Any:
    return [[value**power for power in range(degree + 1)] for value in x]


@MONOMIAL_FEATURES.alternative
def _(x: Array, degree: int) -> Any:
    return np.vander(x, degree + 1, increasing=True)


@MONOMIAL_FEATURES.alternative
def _(x: Array, degree: int) -> Any:
    table = pd.DataFrame({0: np.ones(len(x))})
    for power in range(1, degree + 1):
        table[power] = table[power - 1] * x
    return table


FIT_BASIS = Exercise(
    fit_basis,
    visible=[
        Case(basis="1, x²", x=[0, 1, 2], y=[1, 3, 9], x_new=[3, 0.5]),
        Case(basis="1, x, x²", x=[-1, 0, 1, 2], y=[2, 1, 4, 7], x_new=[3, 0.5]),
        Case(basis="1, x", x=[5, 3, 0], y=[10, 8, 1], x_new=[1, 2, 4]),
        Case(basis="1, x, x²", x=[0.4, -1.2, 2.1, -1.8, 0.9], y=[0.6, -2.3, 1.4, -3.5, -0.2], x_new=[1.3, -2.5, 0.2]),
        Case(basis="1, x", x=[0.2, 0.7, -1], y=[2.4, -1.1, 2.4], x_new=[-0.1, 0.7, -0.3]),
    ],
    hidden=_curves,
    probe=with_basis,
    atol=1e-7,
)


@FIT_BASIS.mistake(
    "predicts_training_rows",
    "The weights are right, but those are the predictions at `x`. The exercise asks for them at `x_new`.",
)
def _(basis: Callable, x: Array, y: Array, x_new: Array) -> Any:
    Z = basis(x)
    w = np.linalg.lstsq(Z, y)[0]
    return w, Z @ w


@FIT_BASIS.mistake(
    "two_constants",
    "There is one weight too many, and the intercept is split between two. `basis` already supplies the ones.",
)
def _(basis: Callable, x: Array, y: Array, x_new: Array) -> Any:
    w = np.linalg.lstsq(np.column_stack([np.ones(len(x)), basis(x)]), y)[0]
    return w, np.column_stack([np.ones(len(x_new)), basis(x_new)]) @ w


@FIT_BASIS.mistake(
    "new_rows_not_expanded",
    "The weights are right, but you used them as an intercept and a slope. They belong to the columns of the "
    "basis, so new inputs must pass through `basis` too.",
)
def _(basis: Callable, x: Array, y: Array, x_new: Array) -> Any:
    w = np.linalg.lstsq(basis(x), y)[0]
    return w, w[0] + w[1] * x_new


@FIT_BASIS.mistake("weights_only", "Those are the right weights, alone. Return the pair `(w, y_new)`.")
def _(basis: Callable, x: Array, y: Array, x_new: Array) -> Any:
    return np.linalg.lstsq(basis(x), y)[0]


@FIT_BASIS.mistake(
    "solve_on_tall_matrix",
    "`solve` and `inv` need a square matrix, and were given another. Is it Z, which has more rows than columns? Which "
    "matrix in the normal equation is square?",
)
def _(basis: Callable, x: Array, y: Array, x_new: Array) -> Any:
    w = np.linalg.solve(basis(x), y)
    return w, basis(x_new) @ w


@FIT_BASIS.mistake(
    "basis_ignored",
    "That is the best straight line through the raw `x`. Fit on the columns that `basis` makes, whatever they are.",
)
def _(basis: Callable, x: Array, y: Array, x_new: Array) -> Any:
    w = np.linalg.lstsq(np.column_stack([np.ones(len(x)), x]), y)[0]
    return w, w[0] + w[1] * x_new


@FIT_BASIS.alternative
def _(basis: Callable, x: Array, y: Array, x_new: Array) -> Any:
    Z = basis(x.reshape(-1, 1))
    w = np.linalg.inv(Z.T @ Z) @ Z.T @ y.reshape(-1, 1)
    return w, basis(x_new.reshape(-1, 1)) @ w


@FIT_BASIS.alternative
def _(basis: Callable, x: Array, y: Array, x_new: Array) -> Any:
    Z = basis(x)
    w = np.linalg.solve(Z.T @ Z, Z.T @ y)
    return [list(w), [basis(value) @ w for value in x_new]]


@FIT_BASIS.alternative
def _(basis: Callable, x: Array, y: Array, x_new: Array) -> Any:
    Z = basis(x)
    w = np.linalg.pinv(Z.T @ Z) @ Z.T @ y
    return pd.Series(w), (basis(x_new) * w).sum(axis=1)


COUNT_TERMS = Exercise(
    count_terms,
    visible=[
        Case(d=2, degree=2),
        Case(d=3, degree=3),
        Case(d=1, degree=4),
        Case(d=5, degree=0),
        Case(d=1, degree=24),
        Case(d=4, degree=3),
        Case(d=7, degree=2),
        Case(d=3, degree=5),
    ],
    hidden=_sizes,
)


@COUNT_TERMS.mistake("no_constant", "You are one short every time. The constant counts as a term, of degree 0.")
def _(d: int, degree: int) -> Any:
    return math.comb(d + degree, degree) - 1


@COUNT_TERMS.mistake(
    "no_brackets",
    "You divide by one factorial and then multiply by the other: Python reads `a / b * c` from left to right.",
)
def _(d: int, degree: int) -> Any:
    return math.factorial(d + degree) / math.factorial(d) * math.factorial(degree)


@COUNT_TERMS.mistake(
    "top_degree_only",
    "That counts the terms of exactly this degree. All the lower degrees belong to the model as well.",
)
def _(d: int, degree: int) -> Any:
    return math.comb(d + degree - 1, degree)


@COUNT_TERMS.mistake(
    "no_products",
    "That counts the constant and each feature's own powers, but no product of different features, such as x₁x₂.",
)
def _(d: int, degree: int) -> Any:
    return 1 + d * degree


@COUNT_TERMS.mistake(
    "overflow",
    "Small cases are right, but NumPy's integers overflow beyond 20!, without warning. Python's own integers, "
    "which `math` uses, never do.",
)
def _(d: int, degree: int) -> Any:
    top, left, right = (np.prod(np.arange(1, last + 1)) for last in (d + degree, d, degree))
    return top // left // right


@COUNT_TERMS.alternative
def _(d: int, degree: int) -> Any:
    return math.factorial(d + degree) / (math.factorial(d) * math.factorial(degree))


@COUNT_TERMS.alternative
def _(d: int, degree: int) -> Any:
    return sum(sum(powers) <= degree for powers in itertools.product(range(degree + 1), repeat=d))


POLYNOMIAL_FEATURES = Exercise(
    polynomial_features,
    visible=[
        Case(X=[[2, 3], [5, -1]], degree=2),
        Case(X=[[2, 3, 5]], degree=3),
        Case(X=[[2], [-0.5], [3]], degree=4),
        Case(X=[[2, 3], [5, -1], [0, 4]], degree=0),
        Case(X=[[0.5, -1.5], [-2.5, -0.2]], degree=3),
        Case(X=[[1.5, -0.4, 0.2]], degree=1),
        Case("a 0/1 feature equals its square, and both are kept", X=[[0, 2], [1, 3], [1, -1]], degree=2),
    ],
    hidden=_tables,
)


@POLYNOMIAL_FEATURES.mistake(
    "no_pure_powers",
    "Terms such as x₁² are missing: no feature is ever picked twice. A term may repeat a factor.",
)
def _(X: Array, degree: int) -> Any:
    terms = [t for size in range(degree + 1) for t in itertools.combinations(range(X.shape[1]), size)]
    return np.column_stack([np.prod(X[:, list(t)], axis=1) for t in terms])


@POLYNOMIAL_FEATURES.mistake(
    "no_products",
    "Each feature has its own powers, but the products of different features, such as x₁x₂, are missing.",
)
def _(X: Array, degree: int) -> Any:
    return np.column_stack([np.ones(len(X))] + [X**power for power in range(1, degree + 1)])


@POLYNOMIAL_FEATURES.mistake(
    "repeated_products",
    "x₁x₂ and x₂x₁ both appear, and they are the same column. Keep only the lists of factors that never go down.",
)
def _(X: Array, degree: int) -> Any:
    terms = [t for size in range(degree + 1) for t in itertools.product(range(X.shape[1]), repeat=size)]
    return np.column_stack([np.prod(X[:, list(t)], axis=1) for t in terms])


@POLYNOMIAL_FEATURES.mistake(
    "one_degree_short",
    "The terms of the highest degree are missing. Does your loop over the degrees reach `degree` itself?",
)
def _(X: Array, degree: int) -> Any:
    columns = [np.ones(len(X))]
    for size in range(1, degree):
        for term in itertools.combinations_with_replacement(range(X.shape[1]), size):
            columns.append(np.prod(X[:, list(term)], axis=1))
    return np.column_stack(columns)


@POLYNOMIAL_FEATURES.mistake("no_constant", "The term of degree 0 is missing. The first column holds ones.")
def _(X: Array, degree: int) -> Any:
    columns = []
    for size in range(1, degree + 1):
        for term in itertools.combinations_with_replacement(range(X.shape[1]), size):
            columns.append(np.prod(X[:, list(term)], axis=1))
    return np.array(columns).T


@POLYNOMIAL_FEATURES.mistake(
    "top_degree_only",
    "After the ones come only the terms of the highest degree. Every degree from 1 upwards has its terms too.",
)
def _(X: Array, degree: int) -> Any:
    terms = itertools.combinations_with_replacement(range(X.shape[1]), degree)
    return np.column_stack([np.ones(len(X))] + [np.prod(X[:, list(t)], axis=1) for t in terms if t])


@POLYNOMIAL_FEATURES.mistake(
    "factors_added",
    "The right factors are picked, but they are added. A term is their product, and a product of no factors is 1.",
)
def _(X: Array, degree: int) -> Any:
    features = range(X.shape[1])
    terms = [t for size in range(degree + 1) for t in itertools.combinations_with_replacement(features, size)]
    return np.column_stack([np.sum(X[:, list(t)], axis=1) for t in terms])


@POLYNOMIAL_FEATURES.alternative
def _(X: Array, degree: int) -> Any:
    rows = []
    for row in X:
        terms = latest = [(0, 1.0)]
        for _ in range(degree):
            latest = [(j, value * row[j]) for last, value in latest for j in range(last, len(row))]
            terms = terms + latest
        rows.append([value for _, value in terms])
    return rows


@POLYNOMIAL_FEATURES.alternative
def _(X: Array, degree: int) -> Any:
    powers = [p for p in itertools.product(range(degree, -1, -1), repeat=X.shape[1]) if sum(p) <= degree]
    return pd.DataFrame({str(p): (X ** np.array(p)).prod(axis=1) for p in sorted(powers, key=sum)})


RBF_FEATURES = Exercise(
    rbf_features,
    visible=[
        Case(x=[0.5, 0], centres=[0], s=0.25),
        Case(x=[0, 1, 2, 4], centres=[3, 1], s=2.0),
        Case(x=[0.4, -1.2, 2.1], centres=[0.7, -1.5, 1.6, -0.2], s=1.5),
        Case(x=[-0.6], centres=[0.3, -1.1], s=0.7),
    ],
    hidden=_placed("centres"),
)


@RBF_FEATURES.mistake("no_constant", "The bumps are right, but the column of ones in front of them is missing.")
def _(x: Array, centres: Array, s: float) -> Any:
    return np.exp(-((x[:, None] - centres) ** 2) / s)


@RBF_FEATURES.mistake(
    "gaussian_width",
    "You divide by 2s², as the normal density does. In this course the squared distance is divided by s itself.",
)
def _(x: Array, centres: Array, s: float) -> Any:
    return np.column_stack([np.ones(len(x)), np.exp(-((x[:, None] - centres) ** 2) / (2 * s**2))])


@RBF_FEATURES.mistake(
    "minus_lost",
    "Your bumps grow away from their centres. The exponent must be negative: is the minus missing, or squared away?",
)
def _(x: Array, centres: Array, s: float) -> Any:
    return np.column_stack([np.ones(len(x)), np.exp((-(x[:, None] - centres)) ** 2 / s)])


@RBF_FEATURES.mistake("width_squared", "s has been squared along with the distance. Square x − c alone, then divide.")
def _(x: Array, centres: Array, s: float) -> Any:
    return np.column_stack([np.ones(len(x)), np.exp(-(((x[:, None] - centres) / s) ** 2))])


@RBF_FEATURES.mistake(
    "divided_outside",
    "Your bumps do not reach 1 at their centres: s is changing their height. The division belongs in the exponent.",
)
def _(x: Array, centres: Array, s: float) -> Any:
    return np.column_stack([np.ones(len(x)), np.exp(-((x[:, None] - centres) ** 2)) / s])


@RBF_FEATURES.mistake("ones_last", "The ones come after the bumps. They go first, so that `w[0]` is the intercept.")
def _(x: Array, centres: Array, s: float) -> Any:
    return np.column_stack([np.exp(-((x[:, None] - centres) ** 2) / s), np.ones(len(x))])


@RBF_FEATURES.alternative
def _(x: Array, centres: Array, s: float) -> Any:
    return [[1] + [math.exp(-(value - c) * (value - c) / s) for c in centres] for value in x]


@RBF_FEATURES.alternative
def _(x: Array, centres: Array, s: float) -> Any:
    return np.insert(np.exp(-np.square(np.subtract.outer(x, centres)) / s), 0, 1, axis=1)


ARCTAN_FEATURES = Exercise(
    arctan_features,
    visible=[
        Case(x=[0.5, 0], offsets=[0], s=2.0),
        Case(x=[0, 0.5, 1, 2], offsets=[2, -1], s=3.0),
        Case(x=[0.4, -1.2, 2.1], offsets=[0.7, -1.5, 1.6, -0.2], s=1.5),
        Case(x=[-0.6], offsets=[0.3, -1.1], s=0.7),
    ],
    hidden=_placed("offsets"),
)


@ARCTAN_FEATURES.mistake(
    "offset_scaled",
    "You computed arctan(s(x − c)), which is right only for c = 0. Here s multiplies x alone.",
)
def _(x: Array, offsets: Array, s: float) -> Any:
    return np.column_stack([np.ones(len(x)), np.arctan(s * (x[:, None] - offsets))])


@ARCTAN_FEATURES.mistake(
    "no_constant",
    "The steps are right, but the column of ones is missing. Every basis has one.",
)
def _(x: Array, offsets: Array, s: float) -> Any:
    return np.arctan(s * x[:, None] - offsets)


@ARCTAN_FEATURES.mistake("offset_added", "The offset is added, which moves each step the wrong way. Check its sign.")
def _(x: Array, offsets: Array, s: float) -> Any:
    return np.column_stack([np.ones(len(x)), np.arctan(s * x[:, None] + offsets)])


@ARCTAN_FEATURES.mistake(
    "divided_by_slope",
    "You divide by s, as for the bumps. For a step, s is a slope: the larger it is, the steeper the rise.",
)
def _(x: Array, offsets: Array, s: float) -> Any:
    return np.column_stack([np.ones(len(x)), np.arctan(x[:, None] / s - offsets)])


@ARCTAN_FEATURES.mistake("tanh", "That is tanh, a similar step that levels off at ±1. The arctangent goes to ±π/2.")
def _(x: Array, offsets: Array, s: float) -> Any:
    return np.column_stack([np.ones(len(x)), np.tanh(s * x[:, None] - offsets)])


@ARCTAN_FEATURES.mistake(
    "tangent",
    "That is the tangent, which has no bounds. The step is its inverse function.",
)
def _(x: Array, offsets: Array, s: float) -> Any:
    return np.column_stack([np.ones(len(x)), np.tan(s * x[:, None] - offsets)])


@ARCTAN_FEATURES.mistake(
    "reciprocal",
    "That is 1 / tan. The arctangent, also written tan⁻¹, is the inverse function: the angle with a given tangent.",
)
def _(x: Array, offsets: Array, s: float) -> Any:
    return np.column_stack([np.ones(len(x)), 1 / np.tan(s * x[:, None] - offsets)])


@ARCTAN_FEATURES.alternative
def _(x: Array, offsets: Array, s: float) -> Any:
    return [[1] + [math.atan(s * value - c) for c in offsets] for value in x]


@ARCTAN_FEATURES.alternative
def _(x: Array, offsets: Array, s: float) -> Any:
    table = pd.DataFrame(np.arctan2(s * x.reshape(-1, 1) - offsets, 1))
    table.insert(0, "one", 1)
    return table
