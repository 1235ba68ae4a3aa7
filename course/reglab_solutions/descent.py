"""05: training a linear model by batch, mini-batch and stochastic gradient descent."""

import numpy as np


def gradient_step(Z: np.ndarray, y: np.ndarray, w: np.ndarray, lr: float) -> np.ndarray:
    """The weights after one step of gradient descent on the MSE of these rows.

    Z: (n, d + 1). y: (n,). w: (d + 1,). Returns a new array, (d + 1,).
    """
    errors = Z @ w - y
    gradient = 2 / len(y) * (Z.T @ errors)
    return w - lr * gradient


def fit_batch_gd(
    Z: np.ndarray, y: np.ndarray, start: np.ndarray, lr: float, tol: float, max_iter: int
) -> tuple[np.ndarray, int]:
    """Batch descent, until a step is shorter than tol or max_iter steps have been taken.

    Z: (n, d + 1). y: (n,). start: (d + 1,).
    Returns (w, steps): the last weights, (d + 1,), and the number of steps taken.
    Raises OverflowError if a step makes any weight infinite or NaN.
    """
    w = start
    for steps in range(1, max_iter + 1):
        previous, w = w, gradient_step(Z, y, w, lr)
        if not np.isfinite(w).all():
            raise OverflowError(f"diverged at step {steps}: try a smaller learning rate")
        if np.linalg.norm(w - previous) < tol:
            return w, steps
    return w, max_iter


def max_stable_lr(Z: np.ndarray) -> float:
    """The learning rate below which batch descent on the MSE converges.

    Z: (n, d + 1). Returns one number.
    """
    hessian = 2 / len(Z) * (Z.T @ Z)
    return 2 / np.linalg.eigvalsh(hessian).max()


def make_batches(n: int, batch_size: int, rng: np.random.Generator) -> list[np.ndarray]:
    """One epoch's batches: the row numbers 0 to n - 1, shuffled with rng and cut into pieces.

    Returns a list of integer arrays. Each holds batch_size rows, except that the last may hold fewer.
    """
    order = rng.permutation(n)
    return [order[first : first + batch_size] for first in range(0, n, batch_size)]


def fit_minibatch_gd(
    Z: np.ndarray, y: np.ndarray, start: np.ndarray, lr: float, epochs: list[list[np.ndarray]]
) -> np.ndarray:
    """Mini-batch descent: one step for each batch of each epoch, in the order given.

    Z: (n, d + 1). y: (n,). start: (d + 1,). epochs: E lists of batches, each batch an array of row numbers.
    Returns (E + 1, d + 1): the start, then the weights at the end of each epoch.
    """
    w = start
    history = [w]
    for batches in epochs:
        for rows in batches:
            w = gradient_step(Z[rows], y[rows], w, lr)
        history.append(w)
    return np.array(history)
