"""Values as short text for a hint."""

from typing import Any

import numpy as np
import pandas as pd

from reglab.checking.drawings import Plot
from reglab.checking.plain import Opaque

MAX_SHOWN = 24


def show(value: Any, digits: int = 4) -> str:
    if isinstance(value, Opaque):
        return value.description
    if isinstance(value, Plot):
        return "a plot"
    if isinstance(value, set):
        return _brief(sorted(show(item, digits) for item in value), "{}")
    if isinstance(value, np.ndarray | pd.Series | pd.DataFrame):
        if value.size > MAX_SHOWN or max(value.shape, default=0) > MAX_SHOWN:
            kind = "a table" if isinstance(value, pd.DataFrame) else "an array"
            return f"{kind} of shape {value.shape}"
        if isinstance(value, pd.Series) and not isinstance(value.index, pd.RangeIndex):
            pairs = zip(value.index.tolist(), value.tolist(), strict=True)
            return _brief([f"{show(label)}: {show(item, digits)}" for label, item in pairs], "{}")
        return show(np.asarray(value).tolist(), digits)
    if isinstance(value, dict):
        return _brief([f"{show(key)}: {show(item, digits)}" for key, item in value.items()], "{}")
    if isinstance(value, list | tuple):
        items = [show(item, digits) for item in value[: MAX_SHOWN + 1]]
        return _brief(items, "[]" if isinstance(value, list) else "()")
    if isinstance(value, float):
        return f"{value:.0f}" if 10**digits <= abs(value) < 1e9 else f"{value + 0.0:.{digits}g}"
    return repr(value).replace("`", "'")[:60]


def show_apart(got: Any, expected: Any) -> tuple[str, str]:
    """Two values, with enough digits to tell them apart."""
    for digits in (4, 7, 10):
        if (pair := (show(got, digits), show(expected, digits)))[0] != pair[1]:
            return pair
    return show(got), show(expected)


def show_case(label: str, arguments: dict[str, Any]) -> str:
    """A case as the start of a sentence: its arguments if they are short, or else its label."""
    public = {name: _without_row_numbers(value) for name, value in arguments.items() if not name.startswith("_")}
    listed = ", ".join(f"`{name}={show(value, 6)}`" for name, value in public.items())
    if label and (len(listed) > 220 or " of shape " in listed or not listed):
        return f"For {label}"
    return f"For {listed} ({label})" if label else f"For {listed}"


def _without_row_numbers(value: Any) -> Any:
    return value.to_numpy() if isinstance(value, pd.Series) and value.index.dtype.kind == "i" else value


def _brief(items: list[str], brackets: str) -> str:
    text = ", ".join(items[:MAX_SHOWN])
    cut = len(items) > MAX_SHOWN or len(text) > 300
    return brackets[0] + text[:300] + (" …" if cut else "") + brackets[1]
