"""11: softmax regression, which shares one unit of probability among K classes."""

import numpy as np


def softmax(S: np.ndarray) -> np.ndarray:
    """Each row of scores as a row of probabilities.

    S: (n, K). Returns (n, K), with rows that add up to 1.
    """
    powers = np.exp(S - S.max(axis=1, keepdims=True))
    return powers / powers.sum(axis=1, keepdims=True)


def predict_softmax(Z: np.ndarray, W: np.ndarray) -> np.ndarray:
    """The most probable class of each row.

    Z: (n, d + 1). W: (d + 1, K). Returns (n,) class numbers, from 0 to K - 1.
    """
    return np.argmax(Z @ W, axis=1)


def cross_entropy(Z: np.ndarray, Y: np.ndarray, W: np.ndarray, alpha: float) -> float:
    """Mean cross entropy, plus the L2 penalty on all weights but the intercepts.

    Z: (n, d + 1). Y: (n, K), one-hot. W: (d + 1, K), with the intercepts in row 0. Returns one number.
    """
    S = Z @ W
    shifted = S - S.max(axis=1, keepdims=True)
    log_P = shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True))
    return -np.sum(Y * log_P) / len(Z) + alpha / 2 * np.sum(W[1:] ** 2)


def softmax_gradient(Z: np.ndarray, Y: np.ndarray, W: np.ndarray, alpha: float) -> np.ndarray:
    """The gradient of `cross_entropy` with respect to W.

    Z: (n, d + 1). Y: (n, K), one-hot. W: (d + 1, K), with the intercepts in row 0. Returns (d + 1, K).
    """
    gradient = Z.T @ (softmax(Z @ W) - Y) / len(Z)
    gradient[1:] += alpha * W[1:]
    return gradient


def fit_softmax(Z: np.ndarray, Y: np.ndarray, alpha: float, lr: float, epochs: int) -> np.ndarray:
    """The weights after `epochs` steps of batch gradient descent from W = 0.

    Z: (n, d + 1). Y: (n, K), one-hot. Returns (d + 1, K).
    """
    W = np.zeros((Z.shape[1], Y.shape[1]))
    for _ in range(epochs):
        W = W - lr * softmax_gradient(Z, Y, W, alpha)
    return W
