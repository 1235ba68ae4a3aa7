"""The text behind running code. IPython keeps each cell's in `linecache`."""

import ast
import linecache
from functools import lru_cache
from types import CodeType

from IPython.core.getipython import get_ipython


def text_of(code: CodeType) -> str:
    """The cell or file that `code` came from. It is empty if that is not known."""
    return "".join(linecache.getlines(code.co_filename))


@lru_cache(maxsize=32)
def parsed(text: str) -> ast.Module:
    """A shared tree, which must not be changed. It is empty if the text does not parse."""
    try:
        return ast.parse(text)
    except (SyntaxError, ValueError, RecursionError):
        return ast.Module([], [])


def around(code: CodeType, line: int) -> list[ast.stmt]:
    """The statements that hold this line of the code's cell, outermost first."""
    found: list[ast.stmt] = []
    pending: list[ast.AST] = [*parsed(text_of(code)).body]
    for node in pending:
        if not isinstance(node, ast.stmt) or _first_line(node) <= line <= (node.end_lineno or 0):
            found += [node] if isinstance(node, ast.stmt) else []
            pending += [child for child in ast.iter_child_nodes(node) if not isinstance(child, ast.expr)]
    return found


def _first_line(node: ast.stmt) -> int:
    return min(part.lineno for part in (node, *getattr(node, "decorator_list", ())))


def blank_lines_above(text: str) -> int:
    """IPython drops a cell's leading blank lines before it numbers the rest, but an editor counts them."""
    return text[: len(text) - len(text.lstrip())].count("\n")


def as_typed(text: str) -> str:
    """A cell with its leading blank lines back, where the shell's history has them."""
    history = getattr(get_ipython(), "history_manager", None)
    pairs = zip(history.input_hist_parsed, history.input_hist_raw, strict=False) if history else ()
    typed = [raw for ran, raw in pairs if ran.strip() == text.strip()]
    return "\n" * (blank_lines_above(typed[-1]) - blank_lines_above(text)) + text if typed else text


def line_as_typed(code: CodeType, line: int) -> int:
    text = text_of(code)
    return line + len(as_typed(text)) - len(text)


def is_docstring(node: ast.AST) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant) and isinstance(node.value.value, str)
