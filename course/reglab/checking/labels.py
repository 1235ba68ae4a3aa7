"""A table's entries, put in the order of another's by their labels."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from reglab.checking.plain import Opaque
from reglab.checking.wording import show

Table: TypeAlias = pd.Series | pd.DataFrame
_AXES = ("label", "column")


class MismatchError(Exception):
    """Its text is a clause, such as "has no column 'price'"."""


def arrangements(got: Any, expected: Table, demanded: bool, ordered: bool) -> Iterator[tuple[Any, np.ndarray]]:
    """Pairs of `got`'s entries and `expected`'s, any of which may show them the same. Raises MismatchError.

    An axis that is only numbered from 0 has no labels, and goes by position, unless labels are `demanded`.
    """
    table, wanted = _as_table(got, expected), expected.to_numpy()
    if table is None:
        if demanded and any(map(_is_named, expected.axes)):
            kind = type(expected).__name__
            raise MismatchError(f"has no labels, where a {kind} with them is asked for")
        yield got, wanted
        return
    if table.shape == expected.shape and all(map(_is_counted, expected.axes)):
        yield table.to_numpy(), wanted
    orders = [_order(table.axes[n], expected.axes[n], _AXES[n], demanded) for n in range(expected.ndim)]
    if ordered and any(order != sorted(order) for order in orders):
        raise MismatchError("has the right labels, in another order than is asked for")
    entries = table.to_numpy()[np.ix_(*orders)]
    yield entries, wanted
    if ordered:
        return
    if table.shape == expected.shape and table.ndim == 2 and _is_counted(expected.index):
        yield (rows := table.to_numpy()[:, orders[1]]), wanted
        if keys := _key_columns(expected):
            yield _by_keys(rows, keys), _by_keys(wanted, keys)
    for axis, labels in enumerate(expected.axes):
        if labels.has_duplicates:
            yield _twins_sorted(entries, labels, axis), _twins_sorted(wanted, labels, axis)


def _as_table(got: Any, expected: Table) -> Table | None:
    if isinstance(got, dict):
        try:
            got = pd.Series(got) if expected.ndim == 1 or not _has_columns(got) else pd.DataFrame(got)
        except (ValueError, TypeError):
            raise MismatchError("is a dictionary that does not make a table") from None
    if not isinstance(got, Table):
        return None
    if got.ndim == expected.ndim:
        return got
    if isinstance(got, pd.DataFrame) and 1 in got.shape:
        across = len(got) == 1 and (got.shape[1] != 1 or got.columns[0] in expected.index)
        return got.iloc[0] if across else got.iloc[:, 0]
    if isinstance(got, pd.Series) and 1 in expected.shape:
        return got.to_frame(expected.columns[0]) if expected.shape[1] == 1 else got.to_frame(expected.index[0]).T
    raise MismatchError(f"is a {type(got).__name__}, where a {type(expected).__name__} is asked for")


def _has_columns(got: dict[Any, Any]) -> bool:
    return any(isinstance(item, dict | list | tuple | np.ndarray | pd.Series) for item in got.values())


def _is_counted(labels: pd.Index) -> bool:
    return isinstance(labels, pd.RangeIndex) or any(isinstance(label, Opaque) for label in labels[:1])


def _is_named(labels: pd.Index) -> bool:
    """Whole numbers may be no more than the rows' numbers in some larger table."""
    return not _is_counted(labels) and labels.dtype.kind not in "iu"


def _key_columns(table: Any) -> int:
    """How many of the first columns name the rows, as after `reset_index`. Columns of 0 and 1 name nothing."""
    for count, (_, column) in enumerate(table.items(), 1):
        if column.dtype.kind != "O" and (column.dtype.kind != "i" or column.isin((0, 1)).all()):
            break
        if len({repr(row) for row in table.iloc[:, :count].to_numpy().tolist()}) == len(table):
            return count
    return 0


def _by_keys(rows: np.ndarray, keys: int) -> np.ndarray:
    names = rows[:, :keys].tolist()
    return rows[sorted(range(len(rows)), key=lambda n: sort_key(names[n]))]


def _order(got: pd.Index, expected: pd.Index, word: str, demanded: bool) -> list[int]:
    """The place in `got` of each expected label."""
    theirs, ours = _keys(got), _keys(expected)
    if Counter(theirs) == Counter(ours):
        places: dict[Any, list[int]] = defaultdict(list)
        for place, key in reversed(list(enumerate(theirs))):
            places[key].append(place)
        return [places[key].pop() for key in ours]
    bare = isinstance(got, pd.RangeIndex) and not (demanded and _is_named(expected))
    if bare or _is_counted(expected):
        if len(got) != len(expected):
            raise MismatchError(f"has {len(got)} {'rows' if word == _AXES[0] else 'columns'}, and not {len(expected)}")
        return list(range(len(got)))
    if lacking := Counter(ours) - Counter(theirs):
        key = next(iter(lacking))
        raise MismatchError(f"has {'too few of the' if key in theirs else 'no'} {word} {show(key)}")
    raise MismatchError(f"has a {word} too many: {show(next(iter(Counter(theirs) - Counter(ours))))}")


def _keys(labels: pd.Index) -> list[Any]:
    return [_key(label) for label in labels.tolist()]


def _key(label: Any) -> Any:
    """Equal for labels that differ only by rounding, and for those that are missing."""
    if isinstance(label, tuple | list):
        return tuple(map(_key, label)) if len(label) != 1 else _key(label[0])
    if isinstance(label, float):
        return None if np.isnan(label) else label if label.is_integer() else float(f"{label:.12g}")
    return label if isinstance(label, int | str | None) else repr(label)


def sort_key(row: Any) -> list[tuple[int, Any]]:
    """Orders rows of numbers and text, whatever their last digits."""
    return [
        (0, float(f"{round(item, 9):.7g}")) if isinstance(item, int | float) and item == item else (1, str(item))
        for item in row
    ]


def _twins_sorted(entries: np.ndarray, labels: pd.Index, axis: int) -> np.ndarray:
    """Nothing tells apart two rows with one label, so they may come in either order."""
    rows, keys = np.moveaxis(entries, axis, 0).reshape(len(labels), -1).tolist(), list(map(repr, _keys(labels)))
    return entries.take(sorted(range(len(rows)), key=lambda n: (keys[n], sort_key(rows[n]))), axis)
