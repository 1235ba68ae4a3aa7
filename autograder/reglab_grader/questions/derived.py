"""All in a notebook that follows from its other cells."""

import re
from typing import Any

from reglab_grader.course import Course
from reglab_grader.questions.given import give
from reglab_grader.questions.tallies import tally
from reglab_grader.shipped import KIT


def uses_kit(notebook: Any) -> bool:
    code = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "code")
    return bool(re.search(rf"(?m)^\s*(import|from) {KIT}\b", code))


def derive(course: Course, notebook: Any, filename: str) -> None:
    """Doing it twice changes nothing more. A plain nbgrader notebook has its own conventions, and is left as it is."""
    if uses_kit(notebook):
        give(course, notebook)
        tally(notebook, filename)
