"""The forms in which an assignment has been released. With them, old wording is never taken for a student's."""

import contextlib
import hashlib
from collections.abc import Sequence
from dataclasses import replace

from reglab_grader.cells import asks_anything, read_source
from reglab_grader.course import Course
from reglab_grader.errors import UnreadableError
from reglab_grader.intake.reading import SubmittedCell, read_cells
from reglab_grader.intake.template import Slot, Template, likeliest
from reglab_grader.storage import write_atomically


def with_editions(course: Course, assignment: str, templates: Sequence[Template]) -> list[Template]:
    """Give it all the assignment's notebooks, so that each edition goes to its own."""
    found: dict[str, list[list[SubmittedCell]]] = {template.filename: [] for template in templates}
    for folder in (course.state / "editions" / assignment, course.release_folder(assignment)):
        for path in sorted(folder.glob("*.ipynb")):
            with contextlib.suppress(UnreadableError):
                cells = read_cells(path.name, path.read_bytes())
                for name in (
                    [path.name] if path.name in found else [t.filename for t in likeliest(templates, "", cells)]
                ):
                    found[name].append(cells)
    return [replace(template, editions=found[template.filename]) for template in templates]


def to_hand_in(templates: Sequence[Template]) -> list[Template]:
    """Those that ask anything. If none does, the first stands for the assignment."""
    return [t for t in templates if asks_anything({"cells": [slot.cell for slot in t.slots]})] or [templates[0]]


def keep_edition(course: Course, assignment: str) -> None:
    """Call this before `release/` is written again."""
    for path in course.release_folder(assignment).glob("*.ipynb"):
        data = path.read_bytes()
        write_atomically(
            course.state / "editions" / assignment / f"{hashlib.sha256(data).hexdigest()[:16]}.ipynb", data
        )


def outlines(course: Course, assignment: str) -> list[Template]:
    """Enough of each template to recognise the assignment's notebooks by, without nbgrader's slow import."""
    templates = [
        Template(path.name, {}, [Slot(cell, cell.source, cell.source) for cell in read_source(path).cells])
        for path in course.sources(assignment)
    ]
    return to_hand_in(with_editions(course, assignment, templates))
