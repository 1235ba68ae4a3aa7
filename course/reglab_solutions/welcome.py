"""00: practice with shapes, the matrix product, axes and broadcasting."""

import numpy as np


def bills(orders: np.ndarray, prices: np.ndarray, delivery: np.ndarray) -> np.ndarray:
    """What each customer owes, for goods and delivery together.

    orders: (n, d). prices: (d,). delivery: (n, 1), a column. Returns (n,).
    """
    return orders @ prices + delivery.ravel()


def row_shares(table: np.ndarray) -> np.ndarray:
    """Each entry as a fraction of its own row's total.

    table: (n, d), with every row's total above zero. Returns (n, d).
    """
    return table / table.sum(axis=1, keepdims=True)
