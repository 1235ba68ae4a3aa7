"""One line in place of a traceback, for cells and explorers that lean on a student's unfinished code."""

import contextlib
import copy
import functools
from collections.abc import Callable
from types import FrameType, TracebackType
from typing import Any

import numpy as np
import pandas as pd
from IPython.display import display

from reglab.cell_code import analyse
from reglab.checking.cards import Card
from reglab.checking.compare import numbers
from reglab.checking.names import globals_of
from reglab.checking.trial import Printed, notebook_frames
from reglab.checking.visible import check_on, examine

_CONTAINERS = (np.ndarray, pd.DataFrame, pd.Series, list, tuple, dict, set)
_NOTEBOOKS_FAULT = "the fault is in the notebook itself. Tell your instructor."


class your_code:
    """`with your_code():` runs a block, and says in one line why it could not finish."""

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, trace: TracebackType | None) -> bool:
        if isinstance(error, Exception) and trace:
            display(_explain_block(error, trace.tb_frame))
        return isinstance(error, Exception)


def explain(error: Exception) -> Card:
    """Name the student's function that is unwritten or that raised."""
    name = next(reversed(_functions_in(error)), None)
    if isinstance(error, NotImplementedError):
        return Card("idle", f"This needs `{name or 'your answer'}`. Write it, run its cell, then run this cell again.")
    if name:
        return Card("bad", f"Your `{name}` raised {_cause(error)}. Get its check to pass, then run this cell again.")
    advice = "Get the checks above to pass first."
    return Card("bad", f"This could not use what your code returned ({_cause(error)}). {advice}")


def _explain_block(error: Exception, block: FrameType) -> Card:
    """An answer is blamed only if it raised the error, or if the block rests on it and it is wrong."""
    answers = [name for name in _functions_in(error) if check_on(name)]
    outcome = functools.cache(lambda name: examine(name, block.f_globals).outcome)
    if isinstance(error, NotImplementedError) or any(outcome(name) != "passed" for name in answers):
        return explain(error)
    if answers:
        return Card(
            "bad",
            f"`{answers[-1]}` passes its check, but raised {_cause(error)} here. Does it work for every input that "
            f"the exercise allows? If so, {_NOTEBOOKS_FAULT}",
        )
    history = [analyse(source) for source in block.f_globals.get("_ih", [])]
    if isinstance(error, NameError):
        missing = str(error.name)
        if check_on(missing) or any(missing in cell.binds for cell in history[:-1]):
            return Card("idle", f"This needs `{missing}`, from a cell above that has not run to its end yet.")
        return Card("idle", f"`{missing}` is not defined. Run the cells above. If they all ran, {_NOTEBOOKS_FAULT}")
    used = set(globals_of(block.f_code))
    for cell in reversed(history):
        used |= cell.reads if cell.binds & used else set()
    of_a_library = isinstance(error, ImportError) or isinstance(getattr(error, "obj", None), type(np))
    for name in [] if of_a_library else sorted(used & block.f_globals.keys()):
        if callable(block.f_globals[name]) and check_on(name) and outcome(name) not in ("passed", "not_attempted"):
            advice = "Get its check to pass first."
            return Card("bad", f"This could not use what your `{name}` returned ({_cause(error)}). {advice}")
    return Card("bad", f"This cell raised {_cause(error)}. No failing answer is behind it, so {_NOTEBOOKS_FAULT}")


def _functions_in(error: Exception) -> list[str]:
    """The notebook's functions and classes that the error passed through, outermost first."""
    names = (frame.f_code.co_qualname.partition(".")[0] for frame, _ in notebook_frames(error))
    return [name for name in names if not name.startswith("<")]


def _cause(error: Exception) -> str:
    return f"{type(error).__name__}: {' '.join(str(error).split())[:120]}"


def yours(function: Callable[..., Any]) -> Callable[..., Any]:
    """Wrap a student's function for an explorer: it gets copies, prints nothing, and its numbers come back tidy.

    A list, a column or a pandas object becomes an array with no spare axis, and a lone number a float,
    so every style that a check accepts can be drawn. A tuple's items are tidied one by one.
    """

    @functools.wraps(function)
    def wrapper(*arguments: Any, **named: Any) -> Any:
        with contextlib.redirect_stdout(Printed()):
            result = function(*map(_copied, arguments), **{name: _copied(value) for name, value in named.items()})
        if result is None:
            raise TypeError(f"`{function.__name__}` returned nothing")
        return tuple(map(_tidy, result)) if isinstance(result, tuple) else _tidy(result)

    return wrapper


def _copied(value: Any) -> Any:
    return copy.deepcopy(value) if isinstance(value, _CONTAINERS) else value


def _tidy(value: Any) -> Any:
    array = numbers(value)
    return value if array is None else array if array.ndim else array[()]
