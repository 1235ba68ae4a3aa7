"""The changes that would move a mark. They wait for a course in which the assignment has not been handed in."""

from dataclasses import replace
from typing import Any

from reglab_grader.authoring.upgrading.bases import Base
from reglab_grader.cells import grade_id, marking
from reglab_grader.course import Course
from reglab_grader.grading.verdict import Question
from reglab_grader.intake.template import Slot
from reglab_grader.marks.guides import Guide, guides
from reglab_grader.marks.rubric import Rubric, up_to_date


def without_moving_marks(course: Course, assignment: str, base: Base, new: Base) -> tuple[Base, list[str]]:
    """As much of the new edition as can be taken, and why the rest waits."""
    if base.cells == new.cells or not course.submitters(assignment):
        return new, []
    if _points(base) != _points(new):
        return base, ["The new edition has other questions or points, and work has been handed in."]
    before, after = _guides(base), _guides(new)
    reweighted = {name for name in before.keys() & after.keys() if _moves(before[name], after[name])}
    held = reweighted and reweighted & _marked_by_rubric(course, assignment)
    old = {grade_id(cell): cell for cell in base.cells}
    cells = [old[grade_id(cell)] if grade_id(cell) in held else cell for cell in new.cells]
    return replace(new, cells=cells), [f"`{name}` has a new marking guide, and is marked by the old." for name in held]


def _points(edition: Base) -> dict[str, Any]:
    return {grade_id(cell): marking(cell)["points"] for cell in edition.cells if marking(cell).get("points")}


def _guides(edition: Base) -> dict[str, Guide]:
    return guides([Slot(cell, cell.source, cell.source) for cell in edition.cells], {})


def _moves(before: Guide, after: Guide) -> bool:
    """Whether an item of the old guide is worth something else under the new one."""
    question = Question("", "", "written", 1, "")
    old = up_to_date(Rubric("", "", 1), before, question)
    worth = [{tick.key: tick.points for tick in each.ticks((), 1)} for each in (old, up_to_date(old, after, question))]
    return any(worth[1].get(key, 0) != points for key, points in worth[0].items())


def _marked_by_rubric(course: Course, assignment: str) -> set[str]:
    from reglab_grader.marks.gradebook import reading_gradebook
    from reglab_grader.marks.gradebook.rubrics import stored_rubrics

    with reading_gradebook(course.root) as session:
        return {rubric.grade_id for rubric in stored_rubrics(session, assignment)}
