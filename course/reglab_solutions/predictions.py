"""01: a linear model's predictions, and four ways to measure their errors."""

import numpy as np


def add_intercept(X: np.ndarray) -> np.ndarray:
    """The design matrix Z = [1, X].

    X: (n, d). Returns (n, d + 1).
    """
    ones = np.ones((len(X), 1))
    return np.hstack([ones, X])


def predict(Z: np.ndarray, w: np.ndarray) -> np.ndarray:
    """The model's prediction for each row of the design matrix.

    Z: (n, d + 1). w: (d + 1,). Returns (n,).
    """
    return Z @ w


def mse(y_true: np.ndarray, y_pred: np.ndarray) -> float:
    """Mean squared error.

    y_true, y_pred: (n,). Returns one number.
    """
    errors = y_pred - y_true
    return np.mean(errors**2)


def rmse(y_true: np.ndarray, y_pred: np.ndarray) -> float:
    """Root mean squared error, in the units of y.

    y_true, y_pred: (n,). Returns one number.
    """
    return np.sqrt(mse(y_true, y_pred))


def mae(y_true: np.ndarray, y_pred: np.ndarray) -> float:
    """Mean absolute error.

    y_true, y_pred: (n,). Returns one number.
    """
    errors = y_pred - y_true
    return np.mean(np.abs(errors))


def r2(y_true: np.ndarray, y_pred: np.ndarray) -> float:
    """The share of the baseline's squared error that the predictions remove.

    y_true, y_pred: (n,), with y_true not constant. Returns one number, at most 1.
    """
    model_error = np.sum((y_pred - y_true) ** 2)
    baseline_error = np.sum((y_true - np.mean(y_true)) ** 2)
    return 1 - model_error / baseline_error
