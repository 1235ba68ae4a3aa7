"""Whether a value is the expected one: shape before value, and never by broadcasting."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd


@dataclass(frozen=True)
class Tolerance:
    rtol: float = 1e-6
    atol: float = 1e-9


DEFAULT = Tolerance()


def numbers(value: Any) -> np.ndarray | None:
    """`value` as a float array with no axes of length one, or None if it is not a block of numbers."""
    try:
        array = np.asarray(value)
    except ValueError:
        if not isinstance(value, list | tuple):
            return None
        # Ragged only through spare axes, as in (array([1.4]), 1.8), is still a block.
        parts = [numbers(item) for item in value]
        shapes = {None if part is None else part.shape for part in parts}
        return np.array(parts).squeeze() if len(shapes) == 1 and None not in shapes else None
    if array.dtype.kind == "O" and all(isinstance(item, int | float) for item in array.flat):
        array = array.astype(float)
    return array.astype(float).squeeze() if array.dtype.kind in "biuf" else None


def parts(value: Any, count: int) -> list[Any] | None:
    """The items of a sequence that has `count` of them, or None."""
    if isinstance(value, pd.Series | pd.DataFrame):
        value = value.to_numpy()
    if isinstance(value, np.ndarray):
        value = np.atleast_1d(value if value.shape[:1] == (count,) else value.squeeze())
    elif not isinstance(value, list | tuple):
        return None
    return list(value) if len(value) == count else None


def same(got: Any, expected: Any, tolerance: Tolerance = DEFAULT) -> bool:
    """Compare two decoded values. Lists, arrays and pandas objects that hold the same numbers are the same."""
    if expected is None:
        return got is None
    if type(got) is type(expected) is float and math.isfinite(expected):
        return abs(got - expected) <= tolerance.atol + tolerance.rtol * abs(expected)
    if _is_floats(got) and _is_floats(expected):
        return _close(got.squeeze(), expected.squeeze(), tolerance)
    if isinstance(expected, str):
        return isinstance(got, str) and got == expected
    if isinstance(expected, dict):
        got = got.to_dict() if isinstance(got, pd.Series) else got
        return isinstance(got, dict) and all(
            key in got and same(got[key], value, tolerance) for key, value in expected.items()
        )
    if not isinstance(expected, list | tuple):
        wanted = numbers(expected)
        if wanted is not None:
            whole = np.asarray(expected).dtype.kind in "biu"
            return _close(numbers(got), wanted, Tolerance(0, 1e-6) if whole else tolerance)
        if not isinstance(expected, np.ndarray | pd.Series | pd.DataFrame):
            return False
        expected = np.atleast_1d(expected).tolist()
    items = parts(got, len(expected))
    return items is not None and all(same(a, b, tolerance) for a, b in zip(items, expected, strict=True))


def _is_floats(value: Any) -> bool:
    return type(value) is np.ndarray and value.dtype == np.float64


def _close(got: np.ndarray | None, wanted: np.ndarray, tolerance: Tolerance) -> bool:
    if got is None or got.shape != wanted.shape:
        return False
    with np.errstate(all="ignore"):
        # The first test is much the quicker, and settles it for all but NaN and infinity.
        if (np.abs(got - wanted) - tolerance.rtol * np.abs(wanted) <= tolerance.atol).all():
            return True
        return bool(np.isclose(got, wanted, tolerance.rtol, tolerance.atol, equal_nan=True).all())
