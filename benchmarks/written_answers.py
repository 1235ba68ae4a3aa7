"""Model-written answers to the shipped exercises, and a notebook's namespace to try each in."""

import ast
import contextlib
import itertools
import linecache
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from reglab_grader.cells import exercises_named, read_source, role
from reglab_grader.course import Course
from reglab_grader.questions.catalogue import Catalogue

FOLDER = Path(__file__).parent / "answers"
MARK = "# FAULT"
_cells = itertools.count()


@dataclass(frozen=True)
class Written:
    """`faulty` has the lines of each statement that the writer marked."""

    key: str
    assignment: str
    target: str
    kind: str
    cause: str
    code: str
    faulty: frozenset[int]


def written(pattern: str) -> list[Written]:
    """The answers of the sets whose names match."""
    found = []
    for path in sorted(FOLDER.glob(f"{pattern}/*.toml")):
        for number, entry in enumerate(tomllib.loads(path.read_text(encoding="utf-8"))["answer"]):
            lines = entry["code"].splitlines()
            code = "\n".join(line.partition(MARK)[0].rstrip() for line in lines)
            marked = {index for index, line in enumerate(lines, start=1) if MARK in line}
            faulty = frozenset(marked.union(*(rows for rows in _statement_lines(code) if marked & {*rows})))
            key = f"{path.parent.name}/{path.stem[:2]}/{number}"
            found.append(Written(key, path.stem, entry["target"], entry["kind"], entry.get("cause", ""), code, faulty))
    return found


def _statement_lines(code: str) -> Iterator[range]:
    for node in ast.walk(ast.parse(code)):
        if isinstance(node, ast.stmt) and not hasattr(node, "body"):
            yield range(node.lineno, (node.end_lineno or 0) + 1)


def run_cell(text: str, namespace: dict[str, Any]) -> None:
    """As IPython does, which keeps the text for tracebacks."""
    name = f"<cell {next(_cells)}>"
    linecache.cache[name] = (len(text), None, text.splitlines(keepends=True), name)
    exec(compile(text, name, "exec"), namespace)


@cache
def _cells_of(assignment: str) -> list[str]:
    cells = read_source(Course.shipped().source(assignment)).cells
    plain = (line for cell in cells if role(cell) == "setup" for line in cell.source.splitlines())
    return ["\n".join(line for line in plain if line[:1] != "%"), *(c.source for c in cells if role(c) == "answer")]


@cache
def checks_of(assignment: str, target: str) -> list[str]:
    shipped = Course.shipped()
    catalogue = Catalogue(shipped.exercise_folders)
    names = exercises_named(read_source(shipped.source(assignment)))
    return [name for name in names if catalogue[name].target == target]


@contextlib.contextmanager
def notebook_with(assignment: str, code: str) -> Iterator[dict[str, Any]]:
    """The solved notebook's namespace after this cell has run too, in the notebook's folder."""
    with contextlib.chdir(Course.shipped().source(assignment).parent):
        namespace = {"__name__": "__main__"}
        for text in (*_cells_of(assignment), code):
            run_cell(text, namespace)
        yield namespace
