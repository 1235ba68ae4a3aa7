"""07: measuring a model on rows that it has not seen, and choosing a degree by the result."""

import numpy as np


def train_val_split(x: np.ndarray, y: np.ndarray, n_val: int, seed: int) -> tuple[np.ndarray, ...]:
    """Set aside `n_val` rows at random. The same seed always sets aside the same rows.

    x, y: (n,). Returns (x_train, x_val, y_train, y_val), of lengths n - n_val, n_val, n - n_val and n_val.
    """
    order = np.random.default_rng(seed).permutation(len(x))
    val, train = order[:n_val], order[n_val:]
    return x[train], x[val], y[train], y[val]


def degree_errors(
    x_train: np.ndarray, y_train: np.ndarray, x_val: np.ndarray, y_val: np.ndarray, degrees: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The training and the validation RMSE of a least-squares polynomial of each degree.

    x_train, y_train: (n,). x_val, y_val: (n_val,). degrees: whole numbers.
    Returns (train_rmse, val_rmse), each with one entry for each of `degrees`.
    """
    train_rmse, val_rmse = [], []
    for degree in degrees:
        w = np.polyfit(x_train, y_train, degree)
        train_rmse.append(np.sqrt(np.mean((np.polyval(w, x_train) - y_train) ** 2)))
        val_rmse.append(np.sqrt(np.mean((np.polyval(w, x_val) - y_val) ** 2)))
    return np.array(train_rmse), np.array(val_rmse)


def learning_curve(
    x_train: np.ndarray, y_train: np.ndarray, x_val: np.ndarray, y_val: np.ndarray, degree: int, sizes: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For each m in `sizes`, fit the first m training rows; score on those rows, and on all validation rows.

    x_train, y_train: (n,). x_val, y_val: (n_val,). sizes: whole numbers.
    Returns (train_rmse, val_rmse), each with one entry for each of `sizes`.
    """
    train_rmse, val_rmse = [], []
    for m in sizes:
        train, val = degree_errors(x_train[:m], y_train[:m], x_val, y_val, np.array([degree]))
        train_rmse.append(train[0])
        val_rmse.append(val[0])
    return np.array(train_rmse), np.array(val_rmse)


def kfold_rmse(x: np.ndarray, y: np.ndarray, degree: int, k: int) -> np.ndarray:
    """The RMSE on each of k consecutive folds, of a polynomial fitted to all the other rows.

    x, y: (n,). The first n % k folds have one row more than the rest. Returns (k,).
    """
    scores = []
    for fold in np.array_split(np.arange(len(x)), k):
        _, val = degree_errors(np.delete(x, fold), np.delete(y, fold), x[fold], y[fold], np.array([degree]))
        scores.append(val[0])
    return np.array(scores)


def choose_degree(degrees: np.ndarray, errors: np.ndarray, slack: float) -> int:
    """The lowest degree whose error is at most (1 + slack) times the smallest error.

    degrees, errors: one entry for each candidate, in any order. slack: 0 or more. Returns one of `degrees`.
    """
    good_enough = errors <= (1 + slack) * errors.min()
    return degrees[good_enough].min()
