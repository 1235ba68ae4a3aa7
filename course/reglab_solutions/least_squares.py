"""02: the weights with the least squared error, and the noise model that makes them the most likely."""

import numpy as np


def fit_simple(x: np.ndarray, y: np.ndarray) -> tuple[float, float]:
    """The least-squares line through the points (x, y).

    x, y: (n,). Returns (w0, w1), the intercept and then the slope. Raises ValueError if x is constant.
    """
    if np.all(x == x[0]):
        raise ValueError("x is constant, so the slope is undefined")
    dx, dy = x - np.mean(x), y - np.mean(y)
    w1 = np.sum(dx * dy) / np.sum(dx**2)
    w0 = np.mean(y) - w1 * np.mean(x)
    return w0, w1


def mse_gradient(Z: np.ndarray, y: np.ndarray, w: np.ndarray) -> np.ndarray:
    """The gradient of the mean squared error at the weights w.

    Z: (n, d + 1), with its column of ones. y: (n,). w: (d + 1,). Returns (d + 1,).
    """
    errors = Z @ w - y
    return 2 / len(y) * Z.T @ errors


def fit_normal_equation(Z: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The weights with the least squared error.

    Z: (n, d + 1), with its column of ones and no redundant column. y: (n,). Returns (d + 1,).
    """
    return np.linalg.solve(Z.T @ Z, Z.T @ y)


def gaussian_log_likelihood(y_true: np.ndarray, y_pred: np.ndarray, sigma: float) -> float:
    """The log-likelihood of y_true, if it is y_pred plus independent Gaussian noise.

    y_true, y_pred: (n,). sigma: the noise's standard deviation, above 0. Returns one number.
    """
    n = len(y_true)
    sse = np.sum((y_pred - y_true) ** 2)
    return -n / 2 * np.log(2 * np.pi * sigma**2) - sse / (2 * sigma**2)


def best_by_likelihood(Z: np.ndarray, y: np.ndarray, candidates: np.ndarray, sigmas: np.ndarray) -> int:
    """The position, counting from 0, of the model under which y is most likely.

    Z: (n, d + 1). y: (n,). candidates: (m, d + 1), one model's weights in each row.
    sigmas: (m,), each model's noise level. Returns one integer.
    """
    scores = [gaussian_log_likelihood(y, Z @ w, sigma) for w, sigma in zip(candidates, sigmas, strict=True)]
    return int(np.argmax(scores))
