"""A reference or a variant as the text of an answer cell."""

import ast
import inspect
import textwrap
from collections.abc import Callable
from typing import Any


def solution_cell(reference: Callable[..., Any]) -> str:
    """The reference's source, with nbgrader's solution markers around each body, below its docstring."""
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


def as_answer(variant: Callable[..., Any], target: str) -> str:
    """A variant as a student would type it: under the exercise's name, with no decorator or annotations."""
    top = ast.parse(textwrap.dedent(inspect.getsource(variant))).body[0]
    assert isinstance(top, ast.FunctionDef | ast.ClassDef)
    top.name, top.decorator_list = target, []
    for node in ast.walk(top):
        if isinstance(node, ast.FunctionDef):
            node.returns = None
        elif isinstance(node, ast.arg):
            node.annotation = None
    return ast.unparse(top)
