"""04: gradients, convexity, and descent on any function."""

from collections.abc import Callable

import numpy as np


def bowl_gradient(w: np.ndarray) -> np.ndarray:
    """The gradient of f(x, y) = 0.5 x² + y² at the point w = (x, y).

    w: (2,). Returns (2,).
    """
    x, y = w
    return np.array([x, 2 * y])


def numerical_gradient(f: Callable, w: np.ndarray, h: float) -> np.ndarray:
    """The gradient of f at w, estimated by central differences.

    f: takes one point, (d,), and returns a number. w: (d,). Returns (d,).
    """
    nudges = h * np.eye(len(w))
    return np.array([(f(w + nudge) - f(w - nudge)) / (2 * h) for nudge in nudges])


def violates_convexity(f: Callable, a: float, b: float, ts: np.ndarray, tol: float) -> bool:
    """Whether f is more than tol above its chord at the point t a + (1 - t) b, for any t in ts.

    f: takes a number and returns a number. ts: (m,), between 0 and 1. Returns True or False.
    """
    return any(f(t * a + (1 - t) * b) > t * f(a) + (1 - t) * f(b) + tol for t in ts)


def gradient_descent(gradient: Callable, start: np.ndarray, lr: float, tol: float, max_iter: int) -> np.ndarray:
    """Walk downhill until a point is not finite, a step is shorter than tol, or max_iter steps have been taken.

    gradient: takes a point, (d,), and returns the gradient there, (d,). start: (d,).
    Returns the path, (k + 1, d): the start, then the point after each of the k steps.
    """
    path = [start]
    for _ in range(max_iter):
        w = path[-1]
        new = w - lr * gradient(w)
        path.append(new)
        if not np.isfinite(new).all() or np.linalg.norm(new - w) < tol:
            break
    return np.array(path)


def chain_gradient(slopes: np.ndarray) -> np.ndarray:
    """The derivative of a chain's final output with respect to the input of each layer.

    slopes: (L,), first layer first. Returns (L,), in the same order.
    """
    return np.cumprod(slopes[::-1])[::-1]
