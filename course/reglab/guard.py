"""One line in place of a traceback, for cells and explorers that lean on a student's unfinished code."""

import contextlib
import copy
import functools
import io
import sys
from collections.abc import Callable
from types import TracebackType
from typing import Any, TextIO

import numpy as np
import pandas as pd
from IPython.display import display

from reglab.checking.cards import Card
from reglab.checking.compare import numbers
from reglab.checking.trial import Printed, notebook_frames


class your_code:
    """`with your_code():` runs a block, and says in one line why it could not finish."""

    def __enter__(self) -> None:
        self._redirect = contextlib.redirect_stdout(_CellOutput(sys.stdout))
        self._redirect.__enter__()

    def __exit__(self, kind: object, error: BaseException | None, trace: TracebackType | None) -> bool:
        self._redirect.__exit__(None, None, None)
        if isinstance(error, Exception):
            display(explain(error))
        return isinstance(error, Exception)


class _CellOutput(io.StringIO):
    """Passes on what the cell prints, but not the debugging prints of the notebook's functions, which would bury it."""

    def __init__(self, stream: TextIO) -> None:
        super().__init__()
        self.stream = stream

    def write(self, text: str) -> int:
        frame = sys._getframe(1)
        debugging = frame.f_globals.get("__name__") == "__main__" and not frame.f_code.co_name.startswith("<")
        return len(text) if debugging else self.stream.write(text)


def explain(error: Exception) -> Card:
    """Name the student's function that is unwritten or that raised."""
    functions = [frame.f_code.co_qualname.partition(".")[0] for frame, _ in notebook_frames(error)]
    name = next((function for function in reversed(functions) if not function.startswith("<")), None)
    cause = f"{type(error).__name__}: {' '.join(str(error).split())[:120]}"
    if isinstance(error, NotImplementedError):
        return Card("idle", f"This needs `{name or 'your answer'}`. Write it, run its cell, then run this cell again.")
    if name:
        return Card("bad", f"Your `{name}` raised {cause}. Get its check to pass, then run this cell again.")
    if isinstance(error, NameError):
        return Card("idle", f"This needs `{error.name}`, from a cell above that has not run to its end yet.")
    return Card("bad", f"This could not use what your code returned ({cause}). Get the checks above to pass first.")


def yours(function: Callable[..., Any]) -> Callable[..., Any]:
    """Wrap a student's function for an explorer: it gets copies, prints nothing, and its numbers come back tidy.

    A list, a column or a pandas object becomes an array with no spare axis, and a lone number a float,
    so every style that a check accepts can be drawn. A tuple's items are tidied one by one.
    """

    @functools.wraps(function)
    def wrapper(*arguments: Any, **named: Any) -> Any:
        data = (np.ndarray, pd.DataFrame, pd.Series, list)
        with contextlib.redirect_stdout(Printed()):
            result = function(*(copy.deepcopy(a) if isinstance(a, data) else a for a in arguments), **named)
        if result is None:
            raise TypeError(f"`{function.__name__}` returned nothing")
        return tuple(map(_tidy, result)) if isinstance(result, tuple) else _tidy(result)

    return wrapper


def _tidy(value: Any) -> Any:
    array = numbers(value)
    return value if array is None else array if array.ndim else array[()]
