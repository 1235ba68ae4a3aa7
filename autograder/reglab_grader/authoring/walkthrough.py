"""Run an instructor's own notebook in this process, to get at the figures and explorers that it shows."""

import ast
import contextlib
from collections.abc import Iterator
from typing import Any

from IPython.utils.capture import capture_output

from reglab_grader.cells import EXPLORER_TAG, Cell, role, tags


def walk(notebook: Any, namespace: dict[str, Any] | None = None) -> Iterator[tuple[Cell, Any]]:
    """Run the code cells, but for the tests, and yield each with the value of its last line."""
    namespace = {} if namespace is None else namespace
    namespace["__name__"] = "__main__"
    for cell in notebook["cells"]:
        if cell["cell_type"] == "code" and role(cell) != "test" and "nbval-skip" not in tags(cell):
            with capture_output(), contextlib.suppress(NotImplementedError):
                value = None
                value = run_cell(cell["source"], namespace)
            yield cell, value


def explorers(notebook: Any) -> dict[str, Any]:
    """The notebook's explorers, by the call that shows each."""
    return {cell["source"].splitlines()[-1]: value for cell, value in walk(notebook) if EXPLORER_TAG in tags(cell)}


def run_cell(source: str, namespace: dict[str, Any]) -> Any:
    """Run a cell, and give the value of its last line."""
    tree = ast.parse(source)
    last = tree.body.pop() if tree.body and isinstance(tree.body[-1], ast.Expr) else None
    exec(compile(tree, "<cell>", "exec"), namespace)
    if isinstance(last, ast.Expr):
        return eval(compile(ast.Expression(last.value), "<cell>", "eval"), namespace)
    return None
