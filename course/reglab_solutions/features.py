"""03: categories as numbers, columns on a common scale, and scikit-learn's estimator interface."""

import numpy as np
import pandas as pd
from sklearn.linear_model import LinearRegression


def encode_binary(values: np.ndarray, positive: str) -> np.ndarray:
    """1 where a value is the level `positive`, and 0 elsewhere.

    values: (n,), strings. Returns (n,).
    """
    return (values == positive).astype(float)


def one_hot(values: np.ndarray, levels: list[str], drop_first: bool = False) -> np.ndarray:
    """A 0/1 column for each level, in the order of `levels`.

    values: (n,), strings. levels: a list of K strings. Returns (n, K), or (n, K - 1) with drop_first.
    """
    kept = levels[1:] if drop_first else levels
    return np.column_stack([values == level for level in kept]).astype(float)


def minmax_scale(X_train: np.ndarray, X_new: np.ndarray, lo: float = 0.0, hi: float = 1.0) -> np.ndarray:
    """X_new, under the map that takes each column of X_train onto [lo, hi].

    X_train: (n, d). X_new: (m, d). Returns (m, d). A range of 0 is replaced by 1.
    """
    smallest, largest = X_train.min(axis=0), X_train.max(axis=0)
    span = np.where(largest == smallest, 1, largest - smallest)
    return lo + (hi - lo) * (X_new - smallest) / span


def zscore_scale(X_train: np.ndarray, X_new: np.ndarray) -> np.ndarray:
    """X_new, under the map that gives each column of X_train mean 0 and standard deviation 1.

    X_train: (n, d). X_new: (m, d). Returns (m, d). A column whose values are all equal is divided by 1.
    """
    constant = np.ptp(X_train, axis=0) == 0
    sigma = np.where(constant, 1, X_train.std(axis=0))
    return (X_new - X_train.mean(axis=0)) / sigma


def decimal_scale(X_train: np.ndarray, X_new: np.ndarray) -> np.ndarray:
    """X_new / 10**j, with the smallest j >= 0 for each column that puts X_train strictly between -1 and 1.

    X_train: (n, d). X_new: (m, d). Returns (m, d).
    """
    largest = np.abs(X_train).max(axis=0)
    j = np.floor(np.log10(np.maximum(largest, 0.5))) + 1
    return X_new / 10**j


def describe_fit(
    model: LinearRegression,
    params: dict,
    X: pd.DataFrame | np.ndarray,
    y: np.ndarray,
    sample_weight: np.ndarray | None,
    X_new: pd.DataFrame | np.ndarray,
) -> dict:
    """Give `model` the parameters, fit it, and report on it.

    X: (n, d). y: (n,) or (n, targets). sample_weight: (n,) or None. X_new: (m, d).
    Returns a dict with the keys "params", "coef_", "intercept_", "rank_", "singular_",
    "n_features_in_", "feature_names_in_", "predictions" and "score".
    """
    model.set_params(**params).fit(X, y, sample_weight=sample_weight)
    attributes = ["coef_", "intercept_", "rank_", "singular_", "n_features_in_", "feature_names_in_"]
    return {
        "params": model.get_params(),
        **{name: getattr(model, name, None) for name in attributes},
        "predictions": model.predict(X_new),
        "score": model.score(X, y, sample_weight=sample_weight),
    }


class LinearModel:
    """Least squares behind scikit-learn's interface."""

    def __init__(self, fit_intercept: bool = True) -> None:
        """Remember the parameter."""
        self.fit_intercept = fit_intercept

    def fit(self, X: np.ndarray, y: np.ndarray) -> "LinearModel":
        """Learn `coef_`, of shape (d,), and the number `intercept_`.

        X: (n, d), with no column of ones. y: (n,). Returns the model itself.
        """
        Z = np.column_stack([np.ones(len(X)), X]) if self.fit_intercept else X
        w = np.linalg.lstsq(Z, y)[0]
        self.intercept_ = w[0] if self.fit_intercept else 0.0
        self.coef_ = w[1:] if self.fit_intercept else w
        return self

    def predict(self, X: np.ndarray) -> np.ndarray:
        """X: (m, d). Returns (m,)."""
        return self.intercept_ + X @ self.coef_

    def score(self, X: np.ndarray, y: np.ndarray) -> float:
        """R² on these rows. X: (m, d). y: (m,), not constant. Returns one number."""
        return 1 - np.sum((self.predict(X) - y) ** 2) / np.sum((y - np.mean(y)) ** 2)
