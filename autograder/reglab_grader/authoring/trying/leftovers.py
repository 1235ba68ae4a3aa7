"""What an edit has left behind or given away, as far as reading the notebook can tell."""

import re
from collections.abc import Iterator
from pathlib import Path

from reglab.cell_code import UNKNOWN_NAMES, analyse
from reglab_grader.authoring.trying.naming import cell_named
from reglab_grader.cells import calls, exercise_name, grade_id, read_source, role
from reglab_grader.course import Course
from reglab_grader.errors import UserError
from reglab_grader.questions.catalogue import Catalogue
from reglab_grader.questions.derived import uses_kit
from reglab_grader.questions.given import GIVEN_TAG, given_in
from reglab_grader.questions.headings import NOT_SET, headings
from reglab_grader.questions.stages import Stages
from reglab_grader.questions.tallies import OMITTED


def leftovers(course: Course, path: Path, notebooks: Stages) -> list[str]:
    """Warnings. What must not go out is refused."""
    _require_answer_cells(course, path, notebooks)
    if uses_kit(notebooks.solved):
        _require_public_names(path, notebooks)
    require_none_given_away(course, path, notebooks)
    return list(_warnings(path, notebooks))


def require_none_given_away(course: Course, path: Path, notebooks: Stages) -> None:
    """The order of assignments is not known, so any other may be still to come."""
    given = given_in(notebooks.solved)
    for other in sorted((course.root / "source").glob("[!.]*/[!.]*.ipynb")) if given else []:
        asked = {grade_id(cell) for cell in read_source(other).cells if role(cell) == "answer"}
        for name in sorted(asked.intersection(given)):
            code = [(place, cell) for place, cell in enumerate(notebooks.solved.cells) if cell.cell_type == "code"]
            readers = [place for place, cell in code if name in analyse(cell.source).reads and grade_id(cell) != name]
            needs = cell_named(path, notebooks.solved, readers[0]) if readers else f"source/{path.parent.name}"
            raise UserError(
                f"`{name}` is needed by {needs}. Giving it to students would publish the solution to an exercise of "
                f"source/{other.parent.name}. Delete what needs it, or put the exercise back. To give it anyway, run "
                f"`reglab sync` and take the tag `{GIVEN_TAG}` off its cell."
            )


def _require_answer_cells(course: Course, path: Path, notebooks: Stages) -> None:
    code = [(place, cell) for place, cell in enumerate(notebooks.solved.cells) if cell.cell_type == "code"]
    known = {name for _, cell in code for name in (grade_id(cell), *analyse(cell.source).binds)}
    catalogue = Catalogue(course.exercise_folders)
    for place, cell in code if UNKNOWN_NAMES not in known else []:
        for name in map(exercise_name, calls(cell.source, "check")):
            if (target := catalogue[name].target) not in known:
                raise UserError(
                    f"`{target}` has no answer cell, but is checked by {cell_named(path, notebooks.solved, place)}. "
                    "Delete that cell too, or put the answer cell back."
                )


def _require_public_names(path: Path, notebooks: Stages) -> None:
    """A right answer need not have the helpers and imports of the instructor's solution."""
    answers = [cell for cell in notebooks.solved.cells if cell.cell_type == "code" and role(cell) == "answer"]
    private = {name: grade_id(cell) for cell in answers for name in analyse(cell.source).binds - {grade_id(cell)}}
    shown = {place: cell for place, cell in enumerate(notebooks.released.cells) if role(cell) in ("setup", "display")}
    told = [cell.source for place, cell in enumerate(notebooks.released.cells) if place not in shown]
    told += [comment for cell in shown.values() for comment in re.findall(r"#.*", cell.source)]
    public = {*re.findall(r"\w+", "\n".join(told)), *(n for cell in shown.values() for n in analyse(cell.source).binds)}
    for place, cell in shown.items() if UNKNOWN_NAMES not in public else ():
        for name in sorted(analyse(cell.source).reads & private.keys() - public):
            raise UserError(
                f"`{name}` is needed by {cell_named(path, notebooks.solved, place)}. Only your solution to "
                f"`{private[name]}` defines it. Define it outside the solution, or ask students for it by name."
            )


def _warnings(path: Path, notebooks: Stages) -> Iterator[str]:
    solved = notebooks.solved
    for name in given_in(solved):
        yield (
            f"source/{path.parent.name} needs `{name}`, which is no longer an exercise there. "
            "Students are given it ready-made, which publishes that solution."
        )
    for heading in headings(solved.cells):
        if heading.parts["tail"] == NOT_SET and heading.function not in given_in(solved):
            yield f"“{heading.text}” has no cell to answer in. See {cell_named(path, solved, heading.place)}."
    for place, cell in enumerate(solved.cells):
        if cell.cell_type == "markdown" and re.search(rf"(?i)\b{OMITTED} (exercise|question|one)\b", cell.source):
            yield f"The text refers to {OMITTED} exercise. Reword {cell_named(path, solved, place)}."
    listing = [
        place for place, cell in enumerate(solved.cells) if role(cell) != "prose" and calls(cell.source, "progress")
    ]
    if listing and any(role(cell) == "test" and calls(cell.source, "check") for cell in solved.cells[listing[-1] :]):
        yield f"Progress lists only the checks above it. To list all, move {cell_named(path, solved, listing[-1])}."
