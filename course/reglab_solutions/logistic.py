"""10: logistic regression, which turns a linear score into the probability of a class."""

import numpy as np


def sigmoid(t: np.ndarray) -> np.ndarray:
    """The logistic function of each score.

    t: (n,). Returns (n,), between 0 and 1.
    """
    return 1 / (1 + np.exp(-t))


def predict_class(Z: np.ndarray, w: np.ndarray) -> np.ndarray:
    """Class 1 where its probability is at least one half, and class 0 elsewhere.

    Z: (n, d + 1). w: (d + 1,). Returns (n,), of 0s and 1s.
    """
    return (Z @ w >= 0).astype(int)


def log_loss(Z: np.ndarray, y: np.ndarray, w: np.ndarray, alpha: float) -> float:
    """Mean log loss, plus the L2 penalty on all weights but the intercept.

    Z: (n, d + 1). y: (n,), of 0.0s and 1.0s. w: (d + 1,). Returns one number.
    """
    t = Z @ w
    return np.mean(np.logaddexp(0, t) - y * t) + alpha / 2 * np.sum(w[1:] ** 2)


def log_loss_gradient(Z: np.ndarray, y: np.ndarray, w: np.ndarray, alpha: float) -> np.ndarray:
    """The gradient of `log_loss` with respect to w.

    Z: (n, d + 1). y: (n,), of 0.0s and 1.0s. w: (d + 1,). Returns (d + 1,).
    """
    gradient = Z.T @ (sigmoid(Z @ w) - y) / len(y)
    gradient[1:] += alpha * w[1:]
    return gradient


def fit_logistic(
    Z: np.ndarray, y: np.ndarray, alpha: float, lr: float, batch_size: int, orders: np.ndarray
) -> np.ndarray:
    """The weights after descent from w = 0, with one epoch for each row of `orders`.

    Z: (n, d + 1). y: (n,), of 0.0s and 1.0s.
    orders: (epochs, n) integers, each row a shuffle of 0 to n - 1. Returns (d + 1,).
    """
    w = np.zeros(Z.shape[1])
    for order in orders:
        for first in range(0, len(y), batch_size):
            rows = order[first : first + batch_size]
            w = w - lr * log_loss_gradient(Z[rows], y[rows], w, alpha)
    return w


def decision_boundary(w: np.ndarray, x1: np.ndarray) -> np.ndarray:
    """For each value of the first feature, the value of the second at which the probability is one half.

    w: (3,), with w[2] not zero. x1: (m,). Returns (m,).
    """
    return -(w[0] + w[1] * x1) / w[2]
