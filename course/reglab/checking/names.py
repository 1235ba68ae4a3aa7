"""Which of the notebook's names a function leans on, directly or through the functions that it calls."""

import dis
import inspect
import random
import re
import types
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

_DATA = (np.ndarray, np.generic, pd.DataFrame, pd.Series, int, float, list)
_GENERATORS = (np.random.Generator, np.random.RandomState, random.Random)
CHANGEABLE = (np.ndarray, pd.DataFrame, pd.Series, list, dict, set, *_GENERATORS)
_LOADS = ("LOAD_GLOBAL", "LOAD_NAME")


def names_read(candidate: Any, roughly: bool = False) -> dict[str, Any]:
    """The global names that `candidate` reads, with their values. An unbound or built-in name has None."""
    found: dict[str, Any] = {}
    pending = [candidate]
    while pending:
        for function in _functions(pending.pop()):
            for name in (names_in if roughly else globals_of)(function.__code__):
                if name not in found:
                    found[name] = function.__globals__.get(name)
                    pending.append(found[name])
    return found


def data_read(candidate: Any) -> list[str]:
    """The notebook variables that `candidate` reads, leaving out constants named in capitals."""
    read = names_read(candidate).items()
    return [name for name, value in read if isinstance(value, _DATA) and not (name.isupper() and name[1:])]


def arguments_unused(candidate: Any) -> list[str]:
    return list(_unused(candidate.__code__)) if inspect.isfunction(candidate) else []


@lru_cache(maxsize=256)
def _unused(code: types.CodeType) -> tuple[str, ...]:
    loads = [
        step.argval
        for step in dis.get_instructions(code)
        if re.match("LOAD_(FAST|DEREF|CLOSURE)|.*_LOAD_FAST", step.opname)
    ]
    read = {name for value in loads for name in (value if isinstance(value, tuple) else [value])}
    return tuple(
        name for name in code.co_varnames[: code.co_argcount] if name not in read and "locals" not in code.co_names
    )


def _functions(value: Any) -> list[types.FunctionType]:
    members = vars(value).values() if inspect.isclass(value) else [value]
    return [m for m in members if inspect.isfunction(m) and m.__globals__.get("__name__") == "__main__"]


@lru_cache(maxsize=256)
def globals_of(code: types.CodeType) -> tuple[str, ...]:
    own = (step.argval for step in dis.get_instructions(code) if step.opname in _LOADS)
    inner = (constant for constant in code.co_consts if isinstance(constant, types.CodeType))
    return (*own, *(name for part in inner for name in globals_of(part)))


def names_in(code: types.CodeType) -> tuple[str, ...]:
    """Its global names, and its attributes' too, which is far quicker than telling them apart."""
    inner = (constant for constant in code.co_consts if isinstance(constant, types.CodeType))
    return (*code.co_names, *(name for part in inner for name in names_in(part)))
