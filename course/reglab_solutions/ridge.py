"""08: norms, and least squares with a price on the squared weights."""

import numpy as np


def p_norm(v: np.ndarray, p: float) -> float:
    """The p-norm of a vector.

    v: (m,). p: at least 1, and possibly np.inf. Returns one number.
    """
    if p == np.inf:
        return np.max(np.abs(v))
    return np.sum(np.abs(v) ** p) ** (1 / p)


def ridge_cost(Z: np.ndarray, y: np.ndarray, w: np.ndarray, alpha: float) -> float:
    """The MSE plus the ridge penalty, which spares the intercept.

    Z: (n, d + 1). y: (n,). w: (d + 1,). alpha: at least 0. Returns one number.
    """
    errors = Z @ w - y
    return np.mean(errors**2) + alpha / 2 * np.sum(w[1:] ** 2)


def ridge_gradient(Z: np.ndarray, y: np.ndarray, w: np.ndarray, alpha: float) -> np.ndarray:
    """The gradient of the ridge cost with respect to w.

    Z: (n, d + 1). y: (n,). w: (d + 1,). alpha: at least 0. Returns (d + 1,).
    """
    A = np.eye(len(w))
    A[0, 0] = 0
    return 2 / len(y) * Z.T @ (Z @ w - y) + alpha * A @ w


def fit_ridge(Z: np.ndarray, y: np.ndarray, alpha: float) -> np.ndarray:
    """The weights that minimise the ridge cost.

    Z: (n, d + 1). y: (n,). alpha: at least 0. Returns (d + 1,).
    """
    n, columns = Z.shape
    A = np.eye(columns)
    A[0, 0] = 0
    return np.linalg.solve(Z.T @ Z + n * alpha / 2 * A, Z.T @ y)


def to_sklearn_ridge(alpha: float, n: int) -> float:
    """The `alpha` at which scikit-learn's Ridge, fitted to n rows, minimises our cost.

    alpha: our penalty strength. n: the number of rows. Returns one number.
    """
    return n * alpha / 2
