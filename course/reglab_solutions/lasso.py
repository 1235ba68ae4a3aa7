"""09: the lasso and the elastic net, fitted by a method that reaches exact zeros."""

import numpy as np


def elastic_net_cost(Z: np.ndarray, y: np.ndarray, w: np.ndarray, alpha: float, l1_ratio: float) -> float:
    """The MSE plus a blend of the lasso and ridge penalties, which spares the intercept.

    Z: (n, d + 1). y: (n,). w: (d + 1,). alpha: at least 0. l1_ratio: 0 to 1. Returns one number.
    """
    errors = Z @ w - y
    lasso = np.sum(np.abs(w[1:]))
    ridge = np.sum(w[1:] ** 2) / 2
    return np.mean(errors**2) + alpha * (l1_ratio * lasso + (1 - l1_ratio) * ridge)


def elastic_net_subgradient(Z: np.ndarray, y: np.ndarray, w: np.ndarray, alpha: float, l1_ratio: float) -> np.ndarray:
    """The subgradient of the elastic net cost that takes sign(0) = 0.

    Z: (n, d + 1). y: (n,). w: (d + 1,). alpha: at least 0. l1_ratio: 0 to 1. Returns (d + 1,).
    """
    pull = alpha * (l1_ratio * np.sign(w) + (1 - l1_ratio) * w)
    pull[0] = 0
    return 2 / len(y) * Z.T @ (Z @ w - y) + pull


def soft_threshold(v: np.ndarray, t: float) -> np.ndarray:
    """Each entry moved towards zero by t, stopping at exactly zero.

    v: (m,). t: at least 0. Returns (m,).
    """
    return np.sign(v) * np.maximum(np.abs(v) - t, 0)


def fit_elastic_net(Z: np.ndarray, y: np.ndarray, alpha: float, l1_ratio: float, lr: float, n_steps: int) -> np.ndarray:
    """The weights after exactly n_steps proximal steps at the rate lr, starting from all zeros.

    Z: (n, d + 1). y: (n,). alpha: at least 0. l1_ratio: 0 to 1. n_steps: at least 1. Returns (d + 1,).
    """
    w = np.zeros(Z.shape[1])
    for _ in range(n_steps):
        gradient = 2 / len(y) * Z.T @ (Z @ w - y)
        gradient[1:] += alpha * (1 - l1_ratio) * w[1:]
        w = w - lr * gradient
        w[1:] = soft_threshold(w[1:], lr * alpha * l1_ratio)
    return w


def to_sklearn_params(alpha: float, l1_ratio: float) -> dict[str, float]:
    """The settings at which scikit-learn's ElasticNet minimises our cost.

    alpha: above 0. l1_ratio: 0 to 1. Returns a dictionary with the keys "alpha" and "l1_ratio".
    """
    return {"alpha": alpha / 2, "l1_ratio": l1_ratio}
