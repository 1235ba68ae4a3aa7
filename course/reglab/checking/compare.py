"""Whether a value is the expected one: shape before value, and never by broadcasting."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from reglab.checking.drawings import Plot
from reglab.checking.labels import MismatchError, Table, arrangements
from reglab.checking.plots import plot_difference
from reglab.checking.wording import show, show_apart


@dataclass(frozen=True)
class Tolerance:
    """With `labels`, a bare array will not do for a table. With `ordered`, nor will its rows in another order."""

    rtol: float = 1e-6
    atol: float = 1e-9
    labels: bool = False
    ordered: bool = False


DEFAULT = Tolerance()
DESCRIBED = (pd.Series, pd.DataFrame, Plot)  # what `difference` takes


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
    """Compare two decoded values. An expected table goes by label; otherwise any block of the same numbers will do."""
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
        if isinstance(expected, DESCRIBED):
            return difference(got, expected, tolerance) is None
        if isinstance(expected, set):
            return isinstance(got, set) and got == expected
        wanted = numbers(expected)
        if wanted is not None:
            whole = np.asarray(expected).dtype.kind in "biu"
            return _close(numbers(got), wanted, Tolerance(0, 1e-6) if whole else tolerance)
        if not isinstance(expected, np.ndarray):
            return False
        expected = np.atleast_1d(expected).tolist()
    items = parts(got, len(expected))
    return items is not None and all(same(a, b, tolerance) for a, b in zip(items, expected, strict=True))


def difference(got: Any, expected: Table | Plot, tolerance: Tolerance, quoting: bool = True) -> str | None:
    """How a table or a plot differs, as a clause. A table's has no subject, and is only `quoting` the right entry."""
    if isinstance(expected, Plot):
        return plot_difference(got, expected, lambda a, b: same(a, b, tolerance))
    tried = []
    try:
        for pair in arrangements(got, expected, tolerance.labels, tolerance.ordered):
            if same(*pair, tolerance):
                return None
            tried.append(pair)
    except MismatchError as error:
        return str(error)
    entries, wanted = tried[0]
    for place in np.ndindex(wanted.shape) if getattr(entries, "shape", None) == wanted.shape else ():
        theirs, ours = (np.asarray(block[place]).tolist() for block in (entries, wanted))
        if not same(theirs, ours, tolerance):
            where = ", ".join(show(labels.tolist()[n]) for labels, n in zip(expected.axes, place, strict=True))
            yours, right = show_apart(theirs, ours)
            return f"has {yours} at {where}" + (f"; expected {right}" if quoting else ", which is wrong")
    return f"is {show(got)}" + (f"; expected {show(expected)}" if quoting else ", which is wrong")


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
