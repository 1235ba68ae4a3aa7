"""The forms in which a lesson has reached a student, and which of them a notebook was begun from."""

from __future__ import annotations

import hashlib
import json
from functools import cached_property
from pathlib import Path

from reglab.checksum import is_as_released
from reglab.starting.notebooks import Cell, Notebook, grade_id, is_answer, is_edited, marking, pairs, read, text

# In a notebook's metadata, so that it goes with every copy: the edition's name and digest.
_STAMP = "reglab_edition"


class Edition:
    """One lesson's folder in one zip. Names sort from the oldest to the newest."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.name = folder, folder.parent.name
        self.files = files_in(folder)
        self.filename = next((name for name in self.files if name.endswith(".ipynb") and "/" not in name), "")

    @cached_property
    def notebook(self) -> Notebook:
        """It has no cells if it cannot be read."""
        return read(self.folder / self.filename) or {"cells": []}

    @cached_property
    def digest(self) -> str:
        return digest_of(json.dumps(self.notebook["cells"], sort_keys=True).encode())

    def stamped(self, notebook: Notebook) -> Notebook:
        return {**notebook, "metadata": {**notebook["metadata"], _STAMP: f"{self.name} {self.digest}"}}


def lessons_in(originals: list[Path]) -> dict[str, list[Edition]]:
    lessons: dict[str, list[Edition]] = {}
    for folder in sorted(originals, key=lambda folder: folder.name):
        for edition in map(Edition, sorted(filter(Path.is_dir, folder.glob("[!.]*")))):
            if edition.notebook["cells"]:
                lessons.setdefault(edition.folder.name, []).append(edition)
    return lessons


def files_in(folder: Path) -> dict[str, Path]:
    found = {path.relative_to(folder).as_posix(): path for path in sorted(folder.rglob("*")) if path.is_file()}
    return {name: path for name, path in found.items() if "/." not in f"/{name}" and "__pycache__" not in name}


def digest_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]


def outdated(notebook: Notebook, editions: list[Edition]) -> Notebook | None:
    """The edition that it was begun from, if it is a copy of this lesson and there is a newer one."""
    cells, newest = notebook["cells"], editions[-1]
    name, _, digest = str(notebook["metadata"].get(_STAMP, "")).partition(" ")
    if digest == newest.digest or name >= newest.name:
        return None
    # A few cells that were pasted into a notebook of the student's own do not make it the lesson.
    if not any(2 * len(pairs(cells, each.notebook["cells"])) > len(each.notebook["cells"]) for each in editions):
        return None
    if digest:
        stamped = (each.notebook for each in editions if each.digest == digest)
        return next(stamped, None) or _guessed(cells, newest.notebook["cells"])
    marks = set(map(_mark, cells))
    nearest = min(editions, key=lambda each: len(marks ^ set(map(_mark, each.notebook["cells"]))))
    return None if nearest.digest == newest.digest else nearest.notebook


def is_untouched(notebook: Notebook, editions: list[Edition]) -> bool:
    """Whether it holds nothing of the student's."""
    cells = [cell for cell in notebook["cells"] if cell["source"].strip()]
    for released in (edition.notebook["cells"] for edition in editions):
        found = pairs(cells, released)
        if len(found) == len(cells) and not any(is_edited(cells[a], released[b]) for a, b in found.items()):
            return True
    return False


def _mark(cell: Cell) -> object:
    """What tells editions apart. An answer keeps its edition's checksum, whatever is written in it."""
    return cell.get("id"), grade_id(cell), marking(cell).get("checksum"), None if is_answer(cell) else text(cell)


def _guessed(cells: list[Cell], newest: list[Cell]) -> Notebook:
    """For an edition that was deleted. Only a cell with a checksum can be seen to have been changed."""
    found, guess = pairs(cells, newest), []
    for index, cell in enumerate(cells):
        known = newest[found[index]] if index in found else None
        if is_as_released(cell) or (known and not grade_id(known)):
            guess.append(cell)
        elif known and marking(known).get("checksum") == marking(cell).get("checksum") and grade_id(cell):
            guess.append(known)
        elif known:
            guess.append({**cell, "source": ""})
    return {"cells": guess}
