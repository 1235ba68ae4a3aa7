"""The forms in which an assignment has been released. With them, old wording is never taken for a student's."""

import contextlib
import hashlib

from reglab_grader.cells import read_source
from reglab_grader.course import Course
from reglab_grader.errors import UnreadableError
from reglab_grader.intake.reading import SubmittedCell, read_cells
from reglab_grader.intake.template import Slot, Template
from reglab_grader.storage import write_atomically


def editions(course: Course, assignment: str) -> list[list[SubmittedCell]]:
    found = []
    for folder in (course.state / "editions" / assignment, course.root / "release" / assignment):
        for path in sorted(folder.glob("*.ipynb")):
            with contextlib.suppress(UnreadableError):
                found.append(read_cells(path.name, path.read_bytes()))
    return found


def keep_edition(course: Course, assignment: str) -> None:
    """Call this before `release/` is written again."""
    for path in (course.root / "release" / assignment).glob("*.ipynb"):
        data = path.read_bytes()
        write_atomically(
            course.state / "editions" / assignment / f"{hashlib.sha256(data).hexdigest()[:16]}.ipynb", data
        )


def outline(course: Course, assignment: str) -> Template:
    """Enough of a template to recognise the assignment's notebook by, without nbgrader's slow import."""
    slots = [Slot(cell, cell.source, cell.source) for cell in read_source(course.source(assignment)).cells]
    return Template(course.source(assignment).name, {}, slots, editions(course, assignment))
