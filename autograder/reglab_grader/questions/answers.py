"""A reference or a variant as the text of an answer cell."""

import ast
import inspect
import re
import textwrap
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd


@dataclass(frozen=True, eq=False)
class Given:
    """A value or a choice, where an exercise has a function. Students are `told` of the right one's form."""

    value: Any
    name: str = ""
    told: str = ""

    @property
    def comment(self) -> str:
        return "".join(f"# {line}\n" for line in self.told.splitlines())


def solution_cell(reference: Callable[..., Any] | Given) -> str:
    """The reference's source, with nbgrader's solution markers around each body, below its docstring."""
    if isinstance(reference, Given):
        return f"{reference.comment}### BEGIN SOLUTION\n{as_answer(reference, reference.name)}\n### END SOLUTION"
    source = textwrap.dedent(inspect.getsource(reference))
    lines = source.splitlines()
    top = ast.parse(source).body[0]
    for function in reversed(top.body if isinstance(top, ast.ClassDef) else [top]):
        if isinstance(function, ast.FunctionDef):
            first = function.body[0]
            start = first.end_lineno if ast.get_docstring(function) else first.lineno - 1
            indent = " " * first.col_offset
            assert start is not None and function.end_lineno is not None
            lines.insert(function.end_lineno, f"{indent}### END SOLUTION")
            lines.insert(start, f"{indent}### BEGIN SOLUTION")
    return "\n".join(lines)


def without_markers(cell: str) -> str:
    """A solution cell as a student may be shown it."""
    return re.sub(r"(?m)^.*### (BEGIN|END) SOLUTION.*\n?", "", cell).rstrip()


def as_answer(variant: Callable[..., Any] | Given, target: str) -> str:
    """A variant as a student would type it: under the exercise's name, with no decorator or annotations."""
    if isinstance(variant, Given):
        library = {np.ndarray: "numpy as np", pd.Series: "pandas as pd", pd.DataFrame: "pandas as pd"}
        imported = library.get(type(variant.value))
        return f"import {imported}\n\n" * bool(imported) + f"{target} = {_literal(variant.value)}"
    top = ast.parse(textwrap.dedent(inspect.getsource(variant))).body[0]
    assert isinstance(top, ast.FunctionDef | ast.ClassDef)
    top.name, top.decorator_list = target, []
    for node in ast.walk(top):
        if isinstance(node, ast.FunctionDef):
            node.returns = None
        elif isinstance(node, ast.arg):
            node.annotation = None
    return ast.unparse(top)


def _literal(value: Any) -> str:
    """Code that gives the value."""
    if isinstance(value, pd.Series | pd.DataFrame):
        axes = zip(("index", "columns"), value.axes, strict=False)
        labels = "".join(f", {name}={_literal(a.tolist())}" for name, a in axes if not isinstance(a, pd.RangeIndex))
        return f"pd.{type(value).__name__}({_literal(value.to_numpy(object).tolist())}{labels})"
    if isinstance(value, np.ndarray):
        return f"np.array({_literal(value.tolist())})"
    if isinstance(value, set) and value:
        return f"{{{', '.join(sorted(map(_literal, value)))}}}"
    if isinstance(value, list | tuple):
        items = ", ".join(map(_literal, value))
        return f"[{items}]" if isinstance(value, list) else f"({items}{',' * (len(value) == 1)})"
    if isinstance(value, float):
        return repr(value) if np.isfinite(value) else f'float("{value}")'
    return repr(value)
