"""Probes and rules for 12-capstone, where many answers are right.

Leakage is found by asking about the same row twice, in company and alone: a row's result may depend on the
training rows, but not on the other test rows.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from reglab.probes import Fault, Tolerance, numbers, parts, same

LONE_ROWS = 6
SEEN_ROWS = 100
# Loose enough for models that compute in single precision.
_CLOSE = Tolerance(1e-4, 1e-5)
# How scikit-learn says that a model was fitted to other columns than it is now given.
_WRONG_COLUMNS = ("feature names should match", "features, but")


def prepare_twice(candidate: Callable[..., Any], /, train: pd.DataFrame, test: pd.DataFrame) -> Any:
    """The result for the whole of `test`, and for its first row alone."""
    again = train.copy(), test.iloc[:1].copy()
    together = candidate(train, test)
    return None if together is None else {"together": together, **_alone(lambda: candidate(*again))}


def fit_and_predict(candidate: Callable[..., Any], /, X: pd.DataFrame, y: pd.Series, X_new: pd.DataFrame) -> Any:
    """One fitted model's predictions for the new rows, for some of them one at a time, and for some training rows."""
    seen = X.iloc[:SEEN_ROWS].copy()
    model = candidate(X, y)
    predict = getattr(model, "predict", model)
    if not callable(predict):
        return None if model is None else {"instead": type(model).__name__}
    try:
        together = predict(X_new.copy())
    except ValueError as error:
        if any(words in str(error) for words in _WRONG_COLUMNS):
            return {"refused": True}
        raise
    return {
        "together": together,
        "seen": predict(seen),
        **_alone(lambda: [predict(X_new.iloc[[row]].copy()) for row in range(LONE_ROWS)]),
    }


def with_fitter(candidate: Callable[..., Any], /, fit: str, **tables: Any) -> Any:
    """Call the candidate with the function that `fit` names, and then the tables."""
    from sklearn.linear_model import LinearRegression
    from sklearn.neighbors import KNeighborsRegressor

    make = {"least squares": LinearRegression, "nearest neighbour": lambda: KNeighborsRegressor(1)}[fit]
    return candidate(lambda X, y: make().fit(X, y), *tables.values())


def _alone(ask: Callable[[], Any]) -> dict[str, Any]:
    try:
        return {"alone": ask()}
    except Exception as error:
        return {"raised": type(error).__name__}


def same_features(got: Any, expected: Any, case: dict[str, Any]) -> Fault | None:
    """The reference's columns in any order, less at most one level of each text column."""
    n, m = len(case["train"]), len(case["test"])
    pair = _matrices(got["together"], n, m)
    if pair is None:
        return Fault(f"the result is not a pair of tables of numbers, with {n} and {m} rows")
    train, test = pair
    if train.shape[1] != test.shape[1]:
        return Fault(f"the two results have {train.shape[1]} and {test.shape[1]} columns", "separate_levels")
    if "raised" in got:
        return Fault(f"your code raised {got['raised']} when `test` was cut down to one row", "own_statistics")
    alone = _matrices(got["alone"], n, 1)
    if alone is None:
        return Fault("the result is not a pair of tables when `test` is cut down to one row")
    if not same(alone[0], train, _CLOSE):
        return Fault("the training features changed when `test` was cut down to one row", "pooled")
    if not same(alone[1], test[:1], _CLOSE):
        return Fault("the first test row's features changed when the other test rows were removed", "own_statistics")
    return _columns_fault(np.vstack(pair), np.vstack(expected["together"]), case["train"])


def _matrices(value: Any, *heights: int) -> list[np.ndarray] | None:
    found = []
    for item, height in zip(parts(value, 2) or (None, None), heights, strict=True):
        array = numbers(item)
        if array is not None and array.ndim < 2:
            array = array.reshape((1, -1) if height == 1 else (-1, 1))
        if array is None or array.ndim != 2 or len(array) != height:
            return None
        found.append(array)
    return found


def _columns_fault(got: np.ndarray, expected: np.ndarray, train: pd.DataFrame) -> Fault | None:
    """`expected` holds the numeric columns, then every level of each text column."""
    numeric = list(train.select_dtypes("number"))
    owners = np.array(numeric + [name for name in train if name not in numeric for _ in set(train[name])])
    present = np.zeros(len(owners), dtype=bool)
    alike = np.isclose(got.T[:, None], expected.T, _CLOSE.rtol, _CLOSE.atol, equal_nan=True).all(axis=2)
    for place, (column, matches) in enumerate(zip(got.T, alike, strict=True)):
        present |= matches
        if matches.any() or (column == 1).all():
            continue
        if not np.isfinite(column).all():
            return Fault(f"column {place} of the result holds NaN or infinity", "gaps")
        for name, wanted in zip(owners, expected.T, strict=True):
            if not np.isclose(np.corrcoef(column, wanted)[0, 1], 1, rtol=0, atol=1e-9):
                continue
            if name not in numeric:
                return Fault(f"a column for `{name}` holds values other than 0 and 1", "scaled_indicators")
            sample = same(column, wanted * np.sqrt(1 - 1 / len(train)), _CLOSE)
            return Fault(f"`{name}` is not standardised as asked", "sample_deviation" if sample else "not_standardised")
        for name, wanted in zip(owners, expected.T, strict=True):
            if same(column[: len(train)], wanted[: len(train)], _CLOSE):
                cause = "statistics_lost" if name in numeric else "levels_misread"
                return Fault(f"`{name}` is right in the training rows, but wrong in the test rows", cause)
        return Fault(f"column {place} of the result is neither a z-score nor one level's indicator", "level_codes")
    for name in train:
        if np.sum(~present[owners == name]) > (name not in numeric):
            return Fault(f"`{name}` is missing from the result, in whole or in part", "column_lost")
    return None


def weighs_well(got: Any, expected: Any, case: dict[str, Any]) -> Fault | None:
    """A held-out RMSE of at most `_margin` times the reference's."""
    from sklearn.metrics import root_mean_squared_error as error

    truth = case["_y_new"]
    if fault := _form_fault(got, len(truth)):
        return fault
    masses = numbers(got["together"])
    if masses is None or not np.isfinite(masses).all():
        return Fault("the predictions are not all finite numbers")
    if fault := _company_fault(got, lambda lone: same(lone, masses[:LONE_ROWS], _CLOSE)):
        return fault
    yours, reference = error(truth, masses), error(truth, expected["together"])
    if yours <= case["_margin"] * reference:
        return None
    if yours > 1.2 * truth.std():
        cause = "other_data"
    elif yours > 0.9 * truth.std():
        cause = "mean_only"
    else:
        cause = "memorised" if error(case["y"].iloc[:SEEN_ROWS], _flat(got["seen"])) < yours / 2 else "too_simple"
    return Fault(
        f"your RMSE on new birds is {yours:.0f}, which is {yours / reference:.2f} times the reference's "
        f"{reference:.0f}; the limit is {case['_margin']:g} times",
        cause,
    )


def names_well(got: Any, expected: Any, case: dict[str, Any]) -> Fault | None:
    """A held-out accuracy of at most `_margin` below the reference's."""
    truth = case["_y_new"]
    if fault := _form_fault(got, len(truth)):
        return fault
    names = _flat(got["together"])
    if not set(names) <= set(case["y"]):
        return Fault("the predictions are not all names that occur in `y`", "codes")
    if fault := _company_fault(got, lambda lone: lone == names[:LONE_ROWS]):
        return fault
    yours, reference = (np.mean(truth == np.array(guess)) for guess in (names, expected["together"]))
    if yours >= reference - case["_margin"]:
        return None
    return Fault(
        f"you name {yours:.1%} of new birds correctly and the reference {reference:.1%}; "
        f"the check asks for {reference - case['_margin']:.1%}",
        "commonest_only" if len(set(names)) == 1 else "too_weak",
    )


def _flat(value: Any) -> list[Any]:
    return np.asarray(value, dtype=object).ravel().tolist()


def _form_fault(got: Any, rows: int) -> Fault | None:
    if "instead" in got:
        return Fault(f"you returned a value of type `{got['instead']}`, which cannot predict", "not_a_model")
    if "refused" in got:
        return Fault("your model refuses the new birds, because it was fitted to different columns", "other_columns")
    if (count := len(_flat(got["together"]))) != rows:
        return Fault(f"your model gave {count} values for {rows} birds", "not_one_each")
    return None


def _company_fault(got: Any, agrees: Callable[[list[Any]], bool]) -> Fault | None:
    if "raised" in got:
        return Fault(f"your model predicts for many birds, but raised {got['raised']} for one alone", "needs_company")
    if not agrees([item for result in got["alone"] for item in _flat(result)]):
        return Fault("a bird's prediction changed when it was asked about alone", "leak")
    return None
