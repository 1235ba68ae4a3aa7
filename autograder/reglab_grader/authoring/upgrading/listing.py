"""What an upgrade did, in words."""

import difflib
import json
import textwrap
from collections import Counter
from collections.abc import Iterator
from typing import Any

from reglab_grader.authoring.upgrading.merging import Outcome
from reglab_grader.authoring.upgrading.upgrade import Lesson
from reglab_grader.cells import grade_id

_COUNTED = {"updated": "updated", "merged": "merged with your edits", "inserted": "inserted", "removed": "removed"}
_COUNTED |= {"moved": "moved", "cut": "left cut", "conflict": "in conflict"}


def summary(lesson: Lesson) -> Iterator[str]:
    """Nothing, for a lesson that was up to date."""
    counts = Counter[str](outcome.kind for outcome in lesson.outcomes)
    parts = [f"{_counted(counts[kind], 'cell')} {words}" for kind, words in _COUNTED.items() if counts[kind]]
    parts += [f"{_counted(lesson.checks, 'check')} updated"] * bool(lesson.checks)
    if parts or lesson.waiting:
        yield f"{_place(lesson)} ({lesson.base.lesson}): {', '.join(parts) or 'as it was'}."
    for outcome in lesson.outcomes:
        if outcome.kind == "conflict":
            yield f"  Conflict in {_named(outcome)}: {outcome.reason}. Yours is kept."
        elif outcome.kind == "merged":
            yield f"  Merged with your edit: {_named(outcome)}."
        elif outcome.kind == "cut" and outcome.base is None:
            yield f"  Left out {_named(outcome)}: {outcome.reason}."
    yield from (f"  Waits, so that no mark moves: {reason} Upgrade again next term." for reason in lesson.waiting)


def conflicts(lessons: list[Lesson]) -> str:
    """Each change that was not taken, to be copied across by hand."""
    parts = []
    for lesson in lessons:
        for outcome in lesson.outcomes:
            if outcome.kind == "conflict" or (outcome.kind == "cut" and outcome.base is None):
                parts.append(f"{'=' * 80}\n{_place(lesson)}, {_named(outcome)}: {outcome.reason}.")
                if outcome.base and outcome.new:
                    changes = [*difflib.unified_diff(_lines(outcome.base), _lines(outcome.new), lineterm="", n=1)]
                    parts.append("\n".join(["What the new edition changes:", "", *changes[2:]]))
                if outcome.new:
                    parts.append(f"The new edition's cell, whole:\n\n{outcome.new.source}")
    return "".join(f"{part}\n\n" for part in parts)


def _lines(cell: Any) -> list[str]:
    return [*cell.source.splitlines(), *json.dumps(cell.metadata, indent=1, sort_keys=True).splitlines()]


def _place(lesson: Lesson) -> str:
    return "/".join(lesson.path.parts[-3:])


def _named(outcome: Outcome) -> str:
    cell = outcome.mine or outcome.new
    opening = textwrap.shorten(cell.source, 50, placeholder="…")
    return f"the cell `{grade_id(cell)}`" if grade_id(cell) else f"the cell that begins “{opening}”"


def _counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"
