"""Inputs that many exercises' hidden cases share."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from reglab import datasets

Problem = tuple[str, np.ndarray, np.ndarray]


def with_ones(X: np.ndarray) -> np.ndarray:
    return np.column_stack([np.ones(len(X)), X])


def standardised(X: np.ndarray) -> np.ndarray:
    return (X - X.mean(axis=0)) / X.std(axis=0)


def some_rows(rng: np.random.Generator, table: pd.DataFrame, most: int = 60) -> np.ndarray:
    """A secret choice of the table's rows, so that an answer for the whole table cannot be looked up."""
    count = min(most, len(table) * 4 // 5) - rng.integers(4)
    return table.to_numpy(dtype=float)[rng.choice(len(table), count, replace=False)]


def problems(rng: np.random.Generator) -> Iterator[Problem]:
    """A label, X and y for housing, advertising, sin(2πx) and a random problem, with 2, 3, 1 and 4 features."""
    for label, table in (("house prices", datasets.housing()), ("advertising", datasets.advertising())):
        rows = some_rows(rng, table)
        yield label, rows[:, :-1], rows[:, -1]
    rows = datasets.sine(int(rng.integers(15, 25)), seed=int(rng.integers(2**31))).to_numpy()
    yield "sin(2πx)", rows[:, :1], rows[:, 1]
    X = rng.normal(size=(rng.integers(26, 33), 4))
    yield "random data", X, 2 + X @ rng.normal(0, 2, 4) + rng.normal(size=len(X))
