"""A value or a choice is what its own cell sets, as that cell ends.

The cell is run between two lines of ours. For that time, any value that the name had from elsewhere is moved among
the built-in names: the cell can still read it, but only what the cell itself assigns is in the notebook's namespace.
"""

import builtins
import sys
from collections.abc import Collection
from typing import Any

from reglab.checking.plain import decode, encode

KEPT = "_reglab_answers"
_CALL = f"__import__({__name__!r}, fromlist=['']).{{}}({{!r}})"
_NOTHING = object()
_moved: dict[str, tuple[Any, Any]] = {}  # by name: its value in the notebook, and among the built-in names


def around(source: str, names: Collection[str]) -> list[str]:
    """The cells to run for one that states these answers."""
    return [_CALL.format("begin", sorted(names)), source, _CALL.format("end", sorted(names))] if names else [source]


def kept(name: str) -> str:
    """The expression that gives the answer afterwards."""
    return f"{KEPT}[{name!r}]"


def only_own_cell(name: str) -> str:
    return f"The answer's own cell does not set `{name}`, and only that cell counts."


def begin(names: list[str]) -> None:
    namespace = sys._getframe(1).f_globals
    for name in names:
        if name in namespace:
            _moved[name] = namespace[name], vars(builtins).get(name, _NOTHING)
            vars(builtins)[name] = namespace.pop(name)


def end(names: list[str]) -> None:
    namespace = sys._getframe(1).f_globals
    answers = namespace.setdefault(KEPT, {})
    for name in names:
        own = name in namespace or name in answers  # the second half of a split cell may only fill the value in
        if name in _moved:
            value, built_in = _moved.pop(name)
            namespace.setdefault(name, value)
            vars(builtins).pop(name, None)
            vars(builtins).update({} if built_in is _NOTHING else {name: built_in})
        if own and name in namespace:
            answers[name] = decode(encode(namespace[name]))
