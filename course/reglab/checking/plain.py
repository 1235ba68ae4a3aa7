"""Values as size-capped JSON data, the only form in which they are stored or cross between processes."""

import itertools
from collections.abc import Callable, Iterator, KeysView, Mapping, ValuesView
from dataclasses import dataclass
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from reglab.checking.drawings import Plot, is_artist, plot_of

MAX_ITEMS = 300_000
MAX_DEPTH = 12
_DTYPES = {"b": bool, "i": np.int64, "u": np.int64, "f": np.float64}
_ARRAYS = (np.ndarray, pd.Index, pd.api.extensions.ExtensionArray)


@dataclass(frozen=True)
class Opaque:
    """Stands for a value that is not plain data. It matches no expected value."""

    description: str


class _TooLargeError(Exception):
    pass


def encode(value: Any, other: Callable[[Any], Any] | None = None) -> Any:
    """Turn `value` into JSON data. `other` encodes what is not plain data, which is otherwise opaque."""
    try:
        return _Encoder(other).encode(value, 0)
    except _TooLargeError:
        return {"opaque": "a value far larger than the answer"}


def decode(data: Any, other: Callable[[Any], Any] | None = None) -> Any:
    """Rebuild what `encode` was given. Malformed data raises ValueError, TypeError or KeyError."""
    if isinstance(data, list):
        return [decode(item, other) if isinstance(item, (list, dict)) else item for item in data]
    if not isinstance(data, dict):
        return data
    match data:
        case {"array": list(items), "shape": list(shape), "kind": kind}:
            if kind in _DTYPES:
                return np.array(items, dtype=_DTYPES[kind]).reshape(shape)
            cells = np.fromiter(decode(items, other), dtype=object, count=len(items))
            return cells.reshape(shape)
        case {"tuple": list(items)}:
            return tuple(decode(items, other))
        case {"dict": list(pairs)}:
            return dict(decode(pairs, other))
        case {"series": values, "index": index, "name": name}:
            return pd.Series(decode(values), index=_labels(index), name=decode(name)).infer_objects()
        case {"frame": list(values), "index": index, "columns": columns}:
            table = pd.DataFrame(dict(enumerate(decode(values))), index=_labels(index))
            table.columns = _labels(columns)
            return table.infer_objects()
        case {"set": list(items)}:
            return set(decode(items))
        case {"plot": list(panels)}:
            return Plot.of(decode(panels))
        case {"opaque": str(description)}:
            return Opaque(description[:80])
    if other is None:
        raise ValueError("not plain data")
    return other(data)


def _labels(data: Any) -> Any:
    """0, 1, 2 and so on only count the rows, unless they are marked as labels."""
    items = data["array"] if isinstance(data, dict) else data
    counted = items[:1] == [0] and type(items[0]) is int and items == list(range(len(items)))
    return pd.RangeIndex(len(items)) if counted and not (isinstance(data, dict) and "labels" in data) else decode(data)


def has_table(data: Any) -> bool:
    """Whether encoded data holds a Series or a DataFrame."""
    if isinstance(data, dict):
        return "index" in data or has_table(data.get("tuple") or data.get("dict"))
    return isinstance(data, list) and any(map(has_table, data))


def form_of(data: Any) -> Any:
    """Encoded data's containers, shapes and types, without its numbers."""
    match data:
        case {"tuple": items}:
            return tuple(map(form_of, items))
        case {"array": _}:
            return data["shape"], data["kind"]
    return list(data) if isinstance(data, dict) else type(data)


def _label(label: Any) -> Any:
    """A date or an interval goes as its text."""
    if isinstance(label, tuple):
        return tuple(map(_label, label))
    return label if isinstance(label, str | Real | np.generic | None) or label is pd.NA else str(label)


class _Encoder:
    def __init__(self, other: Callable[[Any], Any] | None) -> None:
        self.other = other
        self.room = MAX_ITEMS

    def encode(self, value: Any, depth: int) -> Any:
        self.spend(1)
        if depth > MAX_DEPTH:
            raise _TooLargeError
        depth += 1
        if isinstance(value, np.generic):
            value = value.item()
        if isinstance(value, str):
            self.spend(len(value) // 16)
            return str(value)
        if value is None or value is pd.NA:
            return None
        if type(value) is float or isinstance(value, bool):
            return value
        if isinstance(value, int):
            return int(value) if value.bit_length() < 1000 else float("inf")
        if isinstance(value, _ARRAYS):
            return self.array(np.asarray(value), depth)
        if isinstance(value, tuple):
            return {"tuple": self.items(value, depth)}
        if isinstance(value, list):
            return self.items(value, depth)
        if isinstance(value, pd.Series):
            values, index = self.array(value.to_numpy(), depth), self.labels(value.index, depth)
            return {"series": values, "index": index, "name": self.encode(value.name, depth)}
        if isinstance(value, pd.DataFrame):
            columns = [self.array(column.to_numpy(), depth) for _, column in value.items()]
            index, names = self.labels(value.index, depth), self.labels(value.columns, depth)
            names = names if "labels" in names else names["array"]
            return {"frame": columns, "index": index, "columns": names}
        # Abstract classes come last, since they are slow to ask about.
        if isinstance(value, dict | Mapping):
            return {"dict": [self.items(pair, depth) for pair in value.items()]}
        if isinstance(value, Real | Decimal) or (isinstance(value, complex) and value.imag == 0):
            return float(value.real)
        if isinstance(value, range | Iterator | KeysView | ValuesView):
            return self.items(value, depth)
        if type(value).__module__.startswith("scipy.sparse"):
            self.spend(int(np.prod(value.shape)))
            return self.array(value.toarray(), depth)
        if self.other is not None:
            return self.other(value)
        if isinstance(value, set | frozenset):
            return {"set": sorted(self.items(value, depth), key=repr)}
        if isinstance(value, Plot) or is_artist(value):
            panels = (value if isinstance(value, Plot) else plot_of(value)).panels
            return {"plot": self.items(panels, 0)}
        if isinstance(value, Opaque):
            return {"opaque": value.description}
        return {"opaque": f"an object of type {type(value).__name__}"}

    def labels(self, index: pd.Index, depth: int) -> dict[str, Any]:
        if index.dtype.kind in _DTYPES and isinstance(index.dtype, np.dtype):
            data = self.array(index.to_numpy(), depth)
        else:
            data = {"array": self.items(map(_label, index.tolist()), depth), "shape": [len(index)], "kind": "O"}
        counts = not isinstance(index, pd.RangeIndex) and len(index) and data["array"] == list(range(len(index)))
        return data | {"labels": True} if counts else data

    def items(self, values: Any, depth: int) -> list[Any]:
        return [self.encode(item, depth) for item in itertools.islice(values, MAX_ITEMS + 1)]

    def array(self, array: np.ndarray, depth: int) -> dict[str, Any]:
        self.spend(array.size)
        kind = array.dtype.kind
        if kind in _DTYPES:
            items = array.astype(_DTYPES[kind], copy=False).ravel().tolist()
        else:
            kind, items = "O", self.items(array.flat, depth)
        return {"array": items, "shape": list(array.shape), "kind": kind}

    def spend(self, items: int) -> None:
        self.room -= items
        if self.room < 0:
            raise _TooLargeError
