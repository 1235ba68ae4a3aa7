"""Run an instructor's own notebook in this process, to get at the figures and explorers that it shows."""

import ast
import contextlib
import io
import sys
from collections.abc import Iterator
from typing import Any
from unittest import mock

from IPython.display import display
from IPython.utils.capture import capture_output

from reglab_grader.cells import EXPLORER_TAG, Cell, role, tags


class _Transcript(io.TextIOBase):
    """What a cell printed, as text, among what it displayed."""

    def __init__(self) -> None:
        self.shown: list[Any] = []

    def write(self, text: str) -> int:
        self.shown.append(self.shown.pop() + text if self.shown and isinstance(self.shown[-1], str) else text)
        return len(text)


def _display(*values: Any, **options: Any) -> None:
    if isinstance(sys.stdout, _Transcript):
        sys.stdout.shown += values
    else:
        display(*values, **options)


def transcripts(
    notebook: Any, namespace: dict[str, Any] | None = None, excused: tuple[type[Exception], ...] = ()
) -> Iterator[tuple[Cell, list[Any], Any]]:
    """Run the code cells, but for the tests. Yield each with what it showed, and the value of its last line."""
    namespace = {} if namespace is None else namespace
    namespace |= {"__name__": "__main__", "display": _display}
    for cell in notebook["cells"]:
        if cell["cell_type"] == "code" and role(cell) != "test" and "nbval-skip" not in tags(cell):
            transcript: Any = _Transcript()
            with (
                capture_output(),
                contextlib.redirect_stdout(transcript),
                mock.patch("IPython.display.display", _display),
                contextlib.suppress(NotImplementedError, *excused),
            ):
                value = None
                value = run_cell(cell["source"], namespace)
            yield cell, transcript.shown, value


def walk(notebook: Any, namespace: dict[str, Any] | None = None) -> Iterator[tuple[Cell, Any]]:
    return ((cell, value) for cell, _, value in transcripts(notebook, namespace))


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
