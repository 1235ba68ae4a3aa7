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
    """One lesson's folder in one zip, and one of its notebooks. Names sort from the oldest to the newest."""

    def __init__(self, folder: Path, filename: str = "") -> None:
        self.folder, self.name = folder, folder.parent.name
        self.files = files_in(folder)
        self._filenames = [name for name in self.files if name.endswith(".ipynb") and "/" not in name]
        self.filename = filename or next(iter(self._filenames), "")

    @cached_property
    def parts(self) -> list[Edition]:
        """One for each of the folder's notebooks that can be read."""
        parts = (self if name == self.filename else Edition(self.folder, name) for name in self._filenames)
        return [part for part in parts if part.notebook["cells"]]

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
            if edition.parts:
                lessons.setdefault(edition.folder.name, []).append(edition)
    return lessons


def histories(editions: list[Edition]) -> list[list[Edition]]:
    """The editions of each of a lesson's notebooks. One may have come late, been renamed, or been withdrawn."""
    found: list[list[Edition]] = []
    for edition in editions:
        parts, waiting = list(edition.parts), list(found)
        links = [(history, part) for history in waiting for part in parts]
        for history, part in sorted(links, key=lambda link: _kinship(link[0][-1], link[1]), reverse=True):
            same = history[-1].filename == part.filename or _is_copy(part.notebook, history[-1:])
            if same and history in waiting and part in parts:
                waiting.remove(history)
                parts.remove(part)
                history.append(part)
        found += [[part] for part in parts]
    return found


def _kinship(old: Edition, new: Edition) -> tuple[bool, bool, float]:
    """The name decides, unless the text says that the notebooks were numbered afresh."""
    likeness = _likeness(old.notebook, new.notebook)
    return likeness > 0.5, old.filename == new.filename, likeness


def history_of(notebook: Notebook, filename: str, among: list[list[Edition]]) -> list[Edition]:
    """Which of a lesson's notebooks a student's file is likeliest to be. They may share ids and much of their text."""
    digest = _stamp(notebook)[1]

    def rank(edition: Edition) -> tuple[bool, bool, float, bool]:
        likeness, named = _likeness(notebook, edition.notebook), edition.filename == filename
        return edition.digest == digest, named and likeness > 0.5, likeness, named

    return max(among, key=lambda history: max(map(rank, history)))


def _likeness(one: Notebook, other: Notebook) -> float:
    """The share of the text around the answers that both have."""
    ours, theirs = ({text(cell) for cell in each["cells"] if not is_answer(cell)} for each in (one, other))
    return len(ours & theirs) / (len(ours | theirs) or 1)


def _is_copy(notebook: Notebook, editions: list[Edition]) -> bool:
    """A few cells that were pasted into a notebook of the student's own do not make it the lesson."""
    released = (edition.notebook["cells"] for edition in editions)
    return any(2 * len(pairs(notebook["cells"], cells)) > len(cells) for cells in released)


def _stamp(notebook: Notebook) -> tuple[str, str]:
    name, _, digest = str(notebook["metadata"].get(_STAMP, "")).partition(" ")
    return name, digest


def files_in(folder: Path) -> dict[str, Path]:
    found = {path.relative_to(folder).as_posix(): path for path in sorted(folder.rglob("*")) if path.is_file()}
    return {name: path for name, path in found.items() if "/." not in f"/{name}" and "__pycache__" not in name}


def digest_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]


def outdated(notebook: Notebook, editions: list[Edition]) -> Notebook | None:
    """The edition that it was begun from, if it is a copy of this lesson and there is a newer one."""
    cells, newest = notebook["cells"], editions[-1]
    name, digest = _stamp(notebook)
    if digest == newest.digest or name >= newest.name or not _is_copy(notebook, editions):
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
    for released in (part.notebook["cells"] for edition in editions for part in edition.parts):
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
