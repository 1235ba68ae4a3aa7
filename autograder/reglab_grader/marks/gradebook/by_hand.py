"""Read what people have entered in Formgrader."""

from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from nbgrader import api
from sqlalchemy import or_, select


@dataclass
class ByHand:
    score: float | None = None
    extra: float = 0
    flagged: bool = False  # nbgrader's "needs manual grade"
    comment: str = ""


def marks_by_hand(session: Any, assignment: str) -> dict[str, dict[str, ByHand]]:
    """By student, then by grade id."""
    handed, graded, grade, comment = api.SubmittedAssignment, api.SubmittedNotebook, api.Grade, api.Comment

    def rows(table: Any, condition: Any, *columns: Any) -> Any:
        query = select(handed.student_id, api.BaseCell.name, *columns).select_from(table)
        query = query.join(graded, graded.id == table.notebook_id).join(handed, handed.id == graded.assignment_id)
        query = query.join(api.BaseCell, api.BaseCell.id == table.cell_id)
        query = query.join(api.Assignment, api.Assignment.id == handed.assignment_id)
        return session.execute(query.where(api.Assignment.name == assignment, condition))

    found: dict[str, dict[str, ByHand]] = {}
    entered = or_(grade.manual_score.is_not(None), grade.extra_credit.is_not(None))
    for student, cell, score, extra, flagged in rows(
        grade, entered, grade.manual_score, grade.extra_credit, grade.needs_manual_grade
    ):
        found.setdefault(student, {})[cell] = ByHand(score, extra or 0, flagged)
    for student, cell, text in rows(comment, comment.manual_comment.is_not(None), comment.manual_comment):
        found.setdefault(student, {}).setdefault(cell, ByHand()).comment = text
    return found


def extensions(session: Any, assignment: str) -> dict[str, timedelta]:
    """Those granted through nbgrader, by student."""
    handed = api.SubmittedAssignment
    query = select(handed.student_id, handed.extension).join(api.Assignment).where(api.Assignment.name == assignment)
    return {student: extension for student, extension in session.execute(query) if extension}


def people(session: Any) -> dict[str, tuple[str, str, str]]:
    """Each student's first name, last name and email."""
    student = api.Student
    rows = session.execute(select(student.id, student.first_name, student.last_name, student.email))
    return {id: (first or "", last or "", email or "") for id, first, last, email in rows}
