"""12: a whole study, from a raw table to one test score. The two models are what students' are measured against."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler


def prepare_features(train: pd.DataFrame, test: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """Both tables as numbers, by a recipe that is learned from `train` alone.

    train: n rows. test: m rows, with the same columns. Returns arrays of shapes (n, p) and (m, p).
    """
    numeric = list(train.select_dtypes("number"))
    known = train[numeric].to_numpy(dtype=float)
    levels = [(name, level) for name in train if name not in numeric for level in sorted(set(train[name]))]

    def features(table: pd.DataFrame) -> np.ndarray:
        z = (table[numeric].to_numpy(dtype=float) - known.mean(axis=0)) / known.std(axis=0)
        return np.column_stack([z, *(table[name].to_numpy() == level for name, level in levels)])

    return features(train), features(test)


def select_model(scores: dict[str, np.ndarray]) -> str:
    """The simplest model whose mean error is within one standard error of the best model's.

    scores: each model's name, simplest first, and its k errors, of shape (k,). Returns a name.
    """
    best = min(scores.values(), key=np.mean)
    limit = best.mean() + best.std() / np.sqrt(len(best))
    return next(name for name, errors in scores.items() if errors.mean() <= limit)


def fit_mass_model(X: pd.DataFrame, y: pd.Series) -> Any:
    """A fitted model whose `predict` takes a table like X and gives a body mass for each row.

    X: n rows of species, island, bill_length_mm, bill_depth_mm, flipper_length_mm, sex. y: n masses.
    """
    encode = make_column_transformer(
        (OneHotEncoder(drop="first"), ["species", "island", "sex"]),
        remainder=StandardScaler(),
    )
    return make_pipeline(encode, LinearRegression()).fit(X, y)


def fit_species_model(X: pd.DataFrame, y: pd.Series) -> Any:
    """A fitted model whose `predict` takes a table like X and gives a species' name for each row.

    X: n rows of bill_length_mm, bill_depth_mm, flipper_length_mm, body_mass_g. y: n names.
    """
    return make_pipeline(StandardScaler(), LogisticRegression()).fit(X, y)


def evaluate(
    fit: Callable[..., Any], X_train: pd.DataFrame, y_train: pd.Series, X_test: pd.DataFrame, y_test: pd.Series
) -> dict[str, float]:
    """Fit on the training rows, and return three RMSEs under the keys "train", "test" and "baseline".

    fit(X, y) returns a model that has `predict`. X_train, y_train: n rows. X_test, y_test: m rows.
    """
    model = fit(X_train, y_train)
    errors = {
        "train": model.predict(X_train) - y_train,
        "test": model.predict(X_test) - y_test,
        "baseline": y_train.mean() - y_test,
    }
    return {name: np.sqrt(np.mean(e**2)) for name, e in errors.items()}
