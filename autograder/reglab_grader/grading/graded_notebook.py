"""The notebook that goes to `autograded/`, for a person to read or for nbval to run again."""

import json
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from reglab_grader.cells import Cell, grade_id, tags
from reglab_grader.course import Course
from reglab_grader.grading.plan import Plan
from reglab_grader.intake.answers import pictures_lifted
from reglab_grader.intake.rebuild import Step
from reglab_grader.intake.template import Template

_STUDENTS = "students-own"  # a tag
# Whatever Markdown could take for HTML: a tag, a comment, a link in brackets, or an open tag that begins a line.
_TAG = re.compile(
    r"""<(?=[!?]|[A-Za-z][\w+.-]*:|/?[A-Za-z][\w-]*(?:\s*/?>|(?:[\s>]+[A-Za-z_:][\w.:-]*){1,99}?[\s>]*(?:=|/?>)))"""
    r"""|^[ \t>*+\-\d.):]*<(?=[A-Za-z/])|<(?=/?[A-Za-z][\w-]*(?:[\s>]+[A-Za-z_:][\w.:-]*){99})""",
    re.M,
)


@dataclass(frozen=True)
class GradedCell:
    source: str
    is_code: bool
    students: bool
    attachments: dict[str, dict[str, str]] = field(default_factory=dict)
    grade_id: str = ""
    outputs: list[dict[str, Any]] = field(default_factory=list)


def graded_notebook(template: Template, steps: list[Step], outputs: dict[Step, list[dict[str, Any]]]) -> str:
    cells = [_cell(step, index, outputs.get(step)) for index, step in enumerate(steps)]
    return json.dumps({"cells": cells, "metadata": template.metadata, "nbformat": 4, "nbformat_minor": 5})


def _cell(step: Step, index: int, outputs: list[dict[str, Any]] | None) -> Cell:
    cell = dict(step.slot.cell) if step.slot else {"cell_type": "code" if step.is_code else "markdown", "metadata": {}}
    cell |= {"id": cell.get("id", f"{'given' if step.slot else 'cell'}-{index}"), "source": step.source}
    kept, extra = [tag for tag in tags(cell) if not tag.startswith("nbval-")], []
    if step.is_code:
        cell |= {"outputs": outputs or [], "execution_count": None if outputs is None else index + 1}
        # Under nbval only the test cells should fail, so what was not run, or carries no marks and broke, is skipped.
        broke = any(output["output_type"] == "error" for output in outputs or [])
        skipped = outputs is None or (broke and step.role != "test" and outputs[-1]["ename"] == "Stopped")
        extra = ["nbval-skip"] if skipped else ["nbval-raises-exception"] if broke and step.role != "test" else []
    elif step.students:
        cell["source"] = _inert(step.source)
        cell |= {"attachments": cell.get("attachments", {}) | step.attachments} if step.attachments else {}
    cell["metadata"] = cell["metadata"] | {"tags": kept + extra + [_STUDENTS] * step.students}
    return cell


def _inert(markdown: str) -> str:
    """Formgrader renders Markdown's HTML. A space after `<` makes a tag text, and `$a<b$` is no tag."""
    return re.sub(r"(?i)(?<=\]\()\s*(javascript|vbscript):", r"\1 :", _TAG.sub(r"\g<0> ", markdown))


def graded_path(course: Course, plan: Plan, student: str, name: str) -> Path:
    """The notebook that has the question or answer of this name."""
    part = plan.parts.get("".join(name.rpartition("/")[:2])) or next(iter(plan.parts.values()))
    return course.folder("autograded", student, plan.assignment) / part.template.filename


def graded_cells(path: Path) -> list[GradedCell]:
    try:
        cells = json.loads(path.read_bytes())["cells"]
    except (FileNotFoundError, ValueError):
        return []
    found, tagged = [], any(_STUDENTS in tags(cell) for cell in cells)
    for cell in cells:
        source, is_code = "".join(cell["source"]), cell["cell_type"] == "code"
        source, lifted = (source, {}) if is_code else pictures_lifted(source)
        # A notebook that was graded in format 1 has no tag, but its added cells are numbered.
        students = _STUDENTS in tags(cell) if tagged else bool(re.fullmatch(r"cell-\d+", cell.get("id", "")))
        pictures = cell.get("attachments", {}) | lifted
        found.append(GradedCell(source, is_code, students, pictures, grade_id(cell), cell.get("outputs", [])))
    return found


def pictures_of(path: Path, name: str, text: str) -> dict[str, dict[str, str]]:
    """Those that were pasted into the answer with this grade id and this text."""
    cells = graded_cells(path) if "attachment:" in text else []
    return next((cell.attachments for cell in cells if cell.grade_id == name.rpartition("/")[2]), {})
