"""The edition of a shipped lesson that a course's notebook started from.

A course keeps it beside the notebook. For a notebook that has none, it is found among all the editions that we have
shipped. `python -m reglab_grader.authoring.upgrading.bases` adds today's to those.
"""

import json
import lzma
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import nbformat
from packaging.version import Version

from reglab import __version__
from reglab_grader.authoring.upgrading.text import gist, lines_of
from reglab_grader.course import Course
from reglab_grader.errors import UserError
from reglab_grader.storage import write_atomically

# A base holds solutions. Stock nbgrader hands out every file of an assignment, even a hidden one, but for `*.ipynb`.
BASES = ".shipped"
_FEWEST = 5  # cells in common: a notebook of one's own may well borrow a lesson's first and last few


@dataclass(frozen=True)
class Base:
    lesson: str
    cells: list[Any]
    version: str = "0"

    @property
    def name(self) -> str:
        return f"{BASES}/{self.lesson}.ipynb"

    @property
    def data(self) -> bytes:
        metadata = {"regression_lab": self.version}
        return as_bytes({"cells": self.cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5})


def read_as_saved(path: Path) -> Any:
    """With no repair, since nbformat would make up an id for a cell that has none. Its format may be too old."""
    try:
        notebook = nbformat.reader.reads(path.read_text(encoding="utf-8-sig"))
        if not all(isinstance(cell.source, str) and cell.cell_type for cell in notebook.get("cells", [])):
            raise ValueError("a cell has no text")
        return notebook
    except (ValueError, nbformat.ValidationError, AttributeError, TypeError) as error:
        raise UserError(f"{path} is not a readable notebook: {error}") from error


def as_bytes(notebook: Any) -> bytes:
    return (nbformat.v4.writes(nbformat.from_dict(notebook)) + "\n").encode()


def current(shipped: Course, lesson: str) -> Base:
    return Base(lesson, read_as_saved(shipped.source(lesson)).cells, __version__)


def editions(shipped: Course, lesson: str) -> list[list[Any]]:
    """The cells of each, oldest first."""
    path = _archive(shipped, lesson)
    return list(nbformat.from_dict(json.loads(lzma.decompress(path.read_bytes())))) if path.is_file() else []


def remember(shipped: Course, lesson: str, cells: list[Any]) -> None:
    if cells not in (known := editions(shipped, lesson)):
        write_atomically(_archive(shipped, lesson), lzma.compress(json.dumps([*known, cells]).encode()))


def _archive(shipped: Course, lesson: str) -> Path:
    return shipped.root / "source" / ".editions" / f"{lesson}.json.xz"


class Finder:
    """Tells lessons by their text, since files get renamed and cells lose their ids."""

    def __init__(self, shipped: Course) -> None:
        self.shipped = shipped

    def base_of(self, path: Path, cells: list[Any]) -> Base | None:
        kept = [_stored(each) for each in sorted((path.parent / BASES).glob("[!.]*.ipynb"))]
        # Where the folder has no other notebook, the base can only be this one's, however much has been rewritten.
        alone = [*path.parent.glob("[!.]*.ipynb")] == [path]
        found = _nearest(cells, self._editions)
        own = [base for base in kept if not found or base.lesson == found.lesson]
        return _nearest(cells, own, 1 if alone and not found else None) or found

    @cached_property
    def _editions(self) -> list[Base]:
        return [
            Base(lesson, cells)
            for lesson in self.shipped.assignments()
            for cells in (*editions(self.shipped, lesson), current(self.shipped, lesson).cells)
        ]


def _stored(path: Path) -> Base:
    notebook = read_as_saved(path)
    version = notebook.metadata.get("regression_lab", "0")
    if Version(version) > Version(__version__):
        raise UserError(
            f"source/{path.parent.parent.name} is from Regression Lab {version}, and this is {__version__}. "
            "Install the newer one; nothing was changed."
        )
    return Base(path.stem, notebook.cells, version)


def _nearest(cells: list[Any], bases: list[Base], fewest: int | None = None) -> Base | None:
    """Of two that are as near it is the older, so that a doubt is listed as a conflict and no correction is lost."""
    texts, lines = _texts(cells), _lines(cells)

    def nearness(base: Base) -> tuple[int, int]:
        theirs = _lines(base.cells)
        return len(texts & _texts(base.cells)), 4 * len(lines & theirs) - len(theirs - lines)

    best = max(bases, key=nearness, default=None)
    enough = best and nearness(best)[0] >= (fewest or max(_FEWEST, min(len(texts), len(best.cells)) / 3))
    return best if enough else None


def _texts(cells: list[Any]) -> set[str]:
    return {gist(cell.source) for cell in cells} - {""}


def _lines(cells: list[Any]) -> set[str]:
    return {line for cell in cells for line in lines_of(gist(cell.source))}


if __name__ == "__main__":
    for name in (ours := Course.shipped()).assignments():
        remember(ours, name, current(ours, name).cells)
