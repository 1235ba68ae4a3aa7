"""06: new columns that let a linear model draw curves, and the one fit that serves them all."""

import itertools
import math
from collections.abc import Callable

import numpy as np


def monomial_features(x: np.ndarray, degree: int) -> np.ndarray:
    """The design matrix with columns 1, x, x², …, up to the power `degree`.

    x: (n,). degree: 0 or more. Returns (n, degree + 1).
    """
    return np.column_stack([x**power for power in range(degree + 1)])


def fit_basis(basis: Callable, x: np.ndarray, y: np.ndarray, x_new: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Least-squares weights for y on the columns of basis(x), and the predictions at x_new.

    basis: turns (n,) into a design matrix (n, m), ones included. x, y: (n,). x_new: (n_new,).
    Returns (w, y_new), of shapes (m,) and (n_new,).
    """
    w = np.linalg.lstsq(basis(x), y)[0]
    return w, basis(x_new) @ w


def count_terms(d: int, degree: int) -> int:
    """How many terms of at most this degree there are in d features, the constant included.

    d: 1 or more. degree: 0 or more. Returns one whole number.
    """
    return math.comb(d + degree, degree)


def polynomial_features(X: np.ndarray, degree: int) -> np.ndarray:
    """Every product of at most `degree` features: lowest degree first, then in dictionary order.

    X: (n, d). degree: 0 or more. Returns (n, number of terms), with the ones first.
    """
    columns = []
    for size in range(degree + 1):
        for factors in itertools.combinations_with_replacement(range(X.shape[1]), size):
            columns.append(np.prod(X[:, list(factors)], axis=1))
    return np.column_stack(columns)


def rbf_features(x: np.ndarray, centres: np.ndarray, s: float) -> np.ndarray:
    """A column of ones, then the bump exp(-(x - c)² / s) for each centre c.

    x: (n,). centres: (k,). s: positive. Returns (n, k + 1).
    """
    bumps = [np.exp(-((x - c) ** 2) / s) for c in centres]
    return np.column_stack([np.ones(len(x)), *bumps])


def arctan_features(x: np.ndarray, offsets: np.ndarray, s: float) -> np.ndarray:
    """A column of ones, then the step arctan(s x - c) for each offset c.

    x: (n,). offsets: (k,). s: positive. Returns (n, k + 1).
    """
    steps = [np.arctan(s * x - c) for c in offsets]
    return np.column_stack([np.ones(len(x)), *steps])
