"""A cell as its top-level statements, so that an answer can be run without the scratch code around it."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from reglab.cell_code import IMPORTS, UNPARSABLE, Code, analyse, parse

Kind = Literal["definition", "import", "alias", "call", "data", "deletion"]
_MOST_JOINED = 12  # unindented lines in one statement of a cell that does not parse


@dataclass(frozen=True)
class Statement:
    """`at_once` are the names that it reads as it runs, and not later when it is called. `calls` are those it calls."""

    text: str
    line: int
    kind: Kind
    code: Code
    at_once: frozenset[str] = frozenset()
    calls: frozenset[str] = frozenset()
    parameters: tuple[str, ...] = ()

    @property
    def source(self) -> str:
        """The text on the line where it stands in its cell, so that an error gives the student's own line."""
        return "#\n" * (self.line - 1) + self.text


@lru_cache(maxsize=512)
def statements(source: str) -> tuple[Statement, ...]:
    try:
        return tuple(_parsed(source, 0))
    except UNPARSABLE:
        return tuple(_salvaged(source))


def _parsed(source: str, offset: int) -> Iterator[Statement]:
    python, tree = parse(source)
    lines = python.encode("utf-8", "replace").splitlines()
    for node in tree.body:
        first = min([node.lineno, *(decorator.lineno for decorator in getattr(node, "decorator_list", []))])
        own = lines[first - 1 : node.end_lineno]
        own[-1] = own[-1][: node.end_col_offset]
        text = b"\n".join(own)[node.col_offset :].decode()
        code, nodes = analyse(text), list(ast.walk(node))
        calls = {n.func.id for n in nodes if isinstance(n, ast.Call) and isinstance(n.func, ast.Name)}
        parameters = tuple(arg.arg for arg in node.args.args) if isinstance(node, ast.FunctionDef) else ()
        yield Statement(
            text, first + offset, _kind(node, code), code, _at_once(node, code), frozenset(calls), parameters
        )


def _salvaged(source: str) -> Iterator[Statement]:
    """What can be read of a cell with a syntax error. A part that cannot still counts as defining its function."""
    tops = re.split(r"(?m)^(?=[^\s#)\]}])(?!(?:else|elif|except|finally)\b)", source)
    blocks, offset = [part for block in tops for part in _without_stray_lines(block)], 0
    while blocks:
        joined = ("".join(blocks[:count]) for count in range(1, min(len(blocks), _MOST_JOINED) + 1))
        count, text = next(((n, text) for n, text in enumerate(joined, 1) if analyse(text).parses), (1, blocks[0]))
        code = analyse(text)
        yield from _parsed(text, offset) if code.parses else [Statement(text, offset + 1, "definition", code)]
        offset += text.count("\n")
        del blocks[:count]


def _without_stray_lines(block: str) -> list[str]:
    """A block, cut at the first line that is indented, but by less than the body above it."""
    indents = [] if analyse(block).parses else list(re.finditer(r"(?m)^[ \t]+(?=[^\s#])", block))
    stray = next((indent.start() for indent in indents if len(indent[0]) < len(indents[0][0])), None)
    return [block] if stray is None else [block[:stray], block[stray:]]


def _kind(node: ast.stmt, code: Code) -> Kind:
    if code.defines:
        return "definition"
    if isinstance(node, IMPORTS) or (isinstance(node, ast.Try) and isinstance(node.body[0], IMPORTS)):
        return "import"
    if isinstance(node, ast.Assign) and isinstance(node.value, ast.Name | ast.Attribute):
        return "alias"
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
        return "call"
    return "deletion" if isinstance(node, ast.Delete) else "data"


def _at_once(node: ast.stmt, code: Code) -> frozenset[str]:
    if isinstance(node, ast.FunctionDef):
        header = [*node.decorator_list, node.args, *filter(None, [node.returns])]
        return frozenset(n.id for part in header for n in ast.walk(part) if isinstance(n, ast.Name))
    updated = (n.target for n in ast.walk(node) if isinstance(n, ast.AugAssign))
    return code.reads | {target.id for target in updated if isinstance(target, ast.Name)}
