"""The function of an exercise that was cut is given ready-made, for as long as the rest of the notebook needs it."""

import builtins
import contextlib
import re
from collections.abc import Iterator, Sequence
from typing import Any

import nbformat

from reglab.cell_code import UNKNOWN_NAMES, analyse
from reglab_grader.cells import Cell, calls, exercise_name, grade_id, read_only, role, tags, text_digest
from reglab_grader.course import Course
from reglab_grader.errors import UserError
from reglab_grader.questions.answers import solution_cell, without_markers
from reglab_grader.questions.catalogue import Catalogue
from reglab_grader.questions.headings import headings
from reglab_grader.shipped import shipped_functions

GIVEN_TAG = "given"
_STAMP = "reglab_given"  # the digest of what we wrote
_NOTE = "# This is given to you, ready-made. Run the cell."
_PREDEFINED = {*vars(builtins), "display", "get_ipython"}


def given_in(notebook: Any) -> list[str]:
    return [grade_id(cell) for cell in notebook["cells"] if GIVEN_TAG in tags(cell) and grade_id(cell)]


def give(course: Course, notebook: Any) -> None:
    """A given cell that a person has edited, or taken the tag from, is theirs and stays."""
    tagged = [cell for cell in notebook.cells if GIVEN_TAG in tags(cell)]
    ours = {grade_id(cell): cell for cell in tagged if cell.metadata.get(_STAMP) == text_digest(cell.source)}
    texts = _missing(course, [cell for cell in notebook.cells if ours.get(grade_id(cell)) is not cell])
    cells = [cell for cell in notebook.cells if grade_id(cell) in texts or ours.get(grade_id(cell)) is not cell]
    for name, text in texts.items():
        if name not in ours:
            ours[name] = _cell(name, notebook)
            cells.insert(_place(name, cells), ours[name])
        ours[name].source, ours[name].metadata[_STAMP] = text, text_digest(text)
    notebook.cells = cells


def _missing(course: Course, cells: list[Cell]) -> dict[str, str]:
    """The code for each exercise that is wanted and that no cell defines, callers first."""
    sources = [cell["source"] for cell in cells if cell["cell_type"] == "code"]
    # Only this lesson's own, or a slip of the pen could publish the solution to any other.
    topics = re.findall(r"reglab\.lessons(?: import |\.)(\w+)", "\n".join(sources))
    lessons = {name for topic in topics for name in shipped_functions(topic)}
    taken = {*_PREDEFINED, *map(grade_id, cells), *(name for source in sources for name in analyse(source).binds)}
    # One that is still tested has only lost its answer cell, and would be free marks.
    taken |= {name for source in sources for name in _tested(source)}
    read = {name for source in sources if analyse(source).parses for name in analyse(source).reads}
    pending = sorted(read | (lessons & {name for _, names in _recommended(cells) for name in names}))
    texts: dict[str, str] = {}
    while pending and UNKNOWN_NAMES not in taken:
        if (name := pending.pop(0)) not in taken:
            taken.add(name)
            with contextlib.suppress(UserError):
                exercise = Catalogue(course.exercise_folders[: None if name in lessons else 1])[name]
                if exercise.target == name and callable(exercise.reference):  # a value or a choice is never told
                    code = without_markers(solution_cell(exercise.reference))
                    texts[name] = f"{_NOTE}\n{code}"
                    pending += sorted(analyse(code).reads)
    return texts


def _tested(source: str) -> Iterator[str]:
    yield from map(exercise_name, calls(source, "check"))
    for call in calls(source, "grade"):
        yield from (exercise_name(call), *(getattr(argument, "id", "") for argument in call.args[1:]))


def _recommended(cells: Sequence[Cell]) -> Iterator[tuple[int, list[str]]]:
    """What each exercise's text names as code. A student may call that, even where the reference does not."""
    for heading in headings(cells):
        if heading.function and heading.cells:
            text = "\n".join(cells[heading.place]["source"].split("\n")[heading.line :])
            yield heading.place, re.findall(r"(?<!exercise on )`(\w+)[`(]", text)


def _place(name: str, cells: list[Cell]) -> int:
    """Under what is left of its own text, or else above the first cell that needs it and that cell's introduction."""
    code = [(place, cell) for place, cell in enumerate(cells) if cell["cell_type"] == "code"]
    readers = [place for place, cell in code if name in analyse(cell["source"]).reads]
    needs = readers + [place + 1 for place, names in _recommended(cells) if name in names]
    first = min(needs, default=len(cells))
    own = [heading.place + 1 for heading in headings(cells) if heading.function == name and heading.place < first]
    return own[0] if own else first - (first > 0 and role(cells[first - 1]) == "prose")


def _cell(name: str, notebook: Any) -> Any:
    """It has the answer's grade id, so that it also stands in for that answer in a copy from before the cut."""
    cell = nbformat.v4.new_code_cell(metadata={"nbgrader": read_only(name), "tags": [GIVEN_TAG]})
    cell.id = re.sub(r"[^\w-]", "-", f"given-{name}", flags=re.A)[:64]
    if notebook.nbformat_minor < 5:
        del cell["id"]
    return cell
