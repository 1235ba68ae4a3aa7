"""Notebooks as plain JSON, and which cells of two of them are the same cells."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from reglab.checksum import is_as_released

Cell = dict[str, Any]
Notebook = dict[str, Any]


def read(path: Path) -> Notebook | None:
    """None if it is missing or damaged."""
    try:
        notebook = json.loads(path.read_text(encoding="utf-8-sig"))
        notebook["metadata"] = {**notebook.get("metadata", {})}
        for cell in notebook["cells"]:
            cell["source"], cell["metadata"] = "".join(cell["source"]), {**cell.get("metadata", {})}
            names = (cell.get("id", ""), grade_id(cell), marking(cell).get("checksum", ""))
            if cell["cell_type"] not in ("code", "markdown", "raw") or not all(isinstance(n, str) for n in names):
                return None
        return notebook if isinstance(notebook["cells"], list) else None
    except (OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return None


def as_bytes(notebook: Notebook) -> bytes:
    cells = [{**cell, "source": cell["source"].splitlines(keepends=True)} for cell in notebook["cells"]]
    text = json.dumps({**notebook, "cells": cells}, indent=1, ensure_ascii=False)
    return f"{text}\n".encode("utf-8", "backslashreplace")


def marking(cell: Cell) -> dict[str, Any]:
    return cell["metadata"].get("nbgrader", {})


def grade_id(cell: Cell) -> str:
    return marking(cell).get("grade_id", "")


def is_answer(cell: Cell) -> bool:
    return bool(marking(cell).get("solution"))


def is_written(cell: Cell) -> bool:
    return is_answer(cell) and bool(marking(cell).get("grade"))


def text(cell: Cell) -> tuple[str, str]:
    return cell["cell_type"], cell["source"].strip().replace("\r\n", "\n")


def is_edited(cell: Cell, released: Cell) -> bool:
    # A student may have worked in the original itself, so an answer is blank only by its checksum.
    if is_answer(released) and not is_as_released(released):
        return not is_as_released(cell)
    pasted = cell.get("attachments", {}).keys() - released.get("attachments", {}).keys()
    return text(cell) != text(released) or bool(pasted)


def pairs(ours: Sequence[Cell], theirs: Sequence[Cell]) -> dict[int, int]:
    """For each of our cells that is among theirs, its place there. As with the grader, a cell's id comes first."""
    found: dict[int, int] = {}

    def match(key: Callable[[Cell], object]) -> None:
        free: dict[object, list[int]] = {}
        for place in sorted(set(range(len(theirs))) - set(found.values())):
            free.setdefault(key(theirs[place]), []).append(place)
        for index, cell in enumerate(ours):
            if index not in found and key(cell) and free.get(key(cell)):
                found[index] = free[key(cell)].pop(0)

    match(lambda cell: grade_id(cell) and cell.get("id") and (cell["id"], is_answer(cell)))
    match(grade_id)
    match(lambda cell: cell.get("id") and (cell["id"], text(cell)))
    # Every blank written answer has the same text.
    match(lambda cell: not is_written(cell) and text(cell))
    match(lambda cell: cell.get("id"))
    match(lambda cell: is_answer(cell) and tuple(re.findall(r"(?m)^(?:def|class) +(\w+)", cell["source"])[:1]))
    for index, cell in enumerate(ours):
        # A written answer with neither id left is known by the question above it.
        place = found.get(index - 1, len(theirs)) + 1
        both_free = index not in found and place < len(theirs) and place not in found.values()
        if both_free and is_written(cell) and is_written(theirs[place]):
            found.update({index: place} if text(ours[index - 1]) == text(theirs[place - 1]) else {})
    return found
