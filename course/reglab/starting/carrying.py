"""Carry a student's work from the edition that they began into a corrected one."""

from __future__ import annotations

import difflib
import itertools

from reglab.checksum import is_as_released
from reglab.starting.notebooks import Cell, Notebook, grade_id, is_answer, is_edited, marking, pairs, text


def carried(theirs: Notebook, begun: Notebook, corrected: Notebook) -> tuple[Notebook, list[str]]:
    """The corrected notebook with their work in it, and what they should be told. No answer's text is changed."""
    old, new = begun["cells"], corrected["cells"]
    was, becomes = pairs(theirs["cells"], old), pairs(old, new)
    renamed = {grade_id(old[a]): marking(new[b]) for a, b in becomes.items() if is_answer(old[a]) and is_answer(new[b])}
    # Each group is one of the course's cells, and the student's own that follow it.
    groups: dict[int, list[Cell]] = {-1: [], **{place: [cell] for place, cell in enumerate(new)}}
    has_own = any(cell["source"].strip() for index, cell in enumerate(theirs["cells"]) if index not in was)
    for index, place in becomes.items():
        # A blank answer that came back could undo one that they wrote in its stead.
        if index not in was.values() and is_answer(old[index]) and is_answer(new[place]) and has_own:
            groups[place] = []
    notes: list[str] = []
    anchor = -1
    for index, cell in enumerate(theirs["cells"]):
        released = old[was[index]] if index in was else None
        if released is None:
            again = renamed.get(grade_id(cell))
            groups[anchor].append(
                {**cell, "metadata": {**cell["metadata"], "nbgrader": again}} if again else _own(cell)
            )
        elif was[index] in becomes:
            anchor = becomes[was[index]]
            groups[anchor] = _brought(cell, released, new[anchor], notes)
        elif is_edited(cell, released):
            groups[anchor].append(_own(cell))
            notes.append(
                f"{_named(released)} is no longer in the lesson. What you wrote there is in a cell of your own."
            )
    asked = {place for index, place in becomes.items() if is_answer(old[index])}
    added = [cell for place, cell in enumerate(new) if is_answer(cell) and place not in asked]
    notes += [f"{_named(cell)} is new." for cell in added]
    cells = _valid([cell for group in groups.values() for cell in group], corrected)
    return {**corrected, "metadata": {**corrected["metadata"], **theirs["metadata"]}, "cells": cells}, notes


def with_answers(notebook: Notebook, other: Notebook) -> Notebook:
    """`notebook`, with each of its blank answers taken from another copy of it."""
    cells = list(notebook["cells"])
    for index, place in pairs(cells, other["cells"]).items():
        if is_answer(cells[index]) and is_as_released(cells[index]) and not is_as_released(other["cells"][place]):
            cells[index] = _in_place_of(cells[index], other["cells"][place])
    return {**notebook, "cells": _valid(cells, notebook)}


def _brought(cell: Cell, released: Cell, corrected: Cell, notes: list[str]) -> list[Cell]:
    if not is_edited(cell, released):
        # Outputs are worth keeping while the code that made them stands.
        same = cell["cell_type"] == "code" and text(cell) == text(corrected)
        return [_in_place_of(corrected, cell) if same else corrected]
    if is_answer(released) and not is_answer(corrected):
        # Theirs goes first, so that what follows uses the course's function, as it does when it is graded.
        notes.append(f"{_named(released)} is no longer asked for. What you wrote is just above the course's own.")
        return [_own(cell), corrected]
    if text(released) == text(corrected) or text(cell) == text(corrected):
        return [_in_place_of(corrected, cell)]
    if is_answer(corrected):
        given = "".join(f"\n    {line}" for line in corrected["source"].splitlines())
        notes.append(f"{_named(corrected)} is as you wrote it, but the lines given for it were corrected to:{given}")
        return [_in_place_of(corrected, cell)]
    source = _merged(released["source"], cell["source"], corrected["source"])
    if source is not None and cell["cell_type"] == corrected["cell_type"]:
        return [_in_place_of(corrected, {**cell, "source": source})]
    notes.append(f"{_named(corrected)} was corrected where you had changed it. Yours is in the cell below it.")
    if cell["cell_type"] == "code":
        return [corrected, _own(cell)]
    lines = [line for line in cell["source"].splitlines() if line not in released["source"].splitlines()]
    return [corrected, _own({**cell, "source": "\n".join(lines)})]


def _merged(released: str, *edits: str) -> str | None:
    """Both sets of changes, unless they touch the same line."""
    lines, changes = released.splitlines(), []
    for edit in map(str.splitlines, edits):
        steps = difflib.SequenceMatcher(None, lines, edit, autojunk=False).get_opcodes()
        changes += [(start, end, edit[first:last]) for kind, start, end, first, last in steps if kind != "equal"]
    limit = len(lines)
    for start, end, replacement in sorted(changes, reverse=True):
        if end > limit:
            return None
        lines[start:end], limit = replacement, start
    return "\n".join(lines) if released else None


def _in_place_of(course: Cell, cell: Cell) -> Cell:
    pictures = {**cell.get("attachments", {}), **course.get("attachments", {})}
    metadata = {**_own(cell)["metadata"], **course["metadata"]}
    return {**cell, "id": course.get("id"), "metadata": metadata, "attachments": pictures}


def _own(cell: Cell) -> Cell:
    locks = ("nbgrader", "editable", "deletable")
    return {**cell, "id": None, "metadata": {key: value for key, value in cell["metadata"].items() if key not in locks}}


def _named(cell: Cell) -> str:
    first = cell["source"].strip().partition("\n")[0][:40]
    return f"The answer `{grade_id(cell)}`" if is_answer(cell) else f"The cell that begins `{first}`"


def _valid(cells: list[Cell], notebook: Notebook) -> list[Cell]:
    """Each with just the fields that nbformat allows its type, and an id of its own."""
    ids = [cell.get("id") for cell in cells]
    fresh = (name for name in map("own-{}".format, itertools.count()) if name not in ids)
    made = []
    for index, cell in enumerate(cells):
        kept = {key: cell[key] for key in ("cell_type", "metadata", "source")}
        if cell["cell_type"] == "code":
            kept.update(execution_count=cell.get("execution_count"), outputs=cell.get("outputs", []))
        elif cell.get("attachments"):
            kept["attachments"] = cell["attachments"]
        if notebook["nbformat_minor"] >= 5:
            kept["id"] = ids[index] if ids[index] and ids[index] not in ids[:index] else next(fresh)
        made.append(kept)
    return made
