"""Copy verdicts into the gradebook. Doing it twice changes nothing, and no manual mark or comment is touched."""

from dataclasses import replace
from typing import Any

from nbgrader import api
from sqlalchemy import insert, select, update

from reglab_grader.course import Course
from reglab_grader.grading.verdict import Verdict
from reglab_grader.marks.verdicts import save_verdict

_CHUNK = 200


def record(course: Course, gradebook: Any, assignment: str, verdicts: list[Verdict]) -> None:
    """nbgrader's methods commit row by row, which would take longer than the grading; this works in bulk."""
    (notebook, *_) = gradebook.find_assignment(assignment).notebooks
    for start in range(0, len(verdicts), _CHUNK):
        chunk = {verdict.student: verdict for verdict in verdicts[start : start + _CHUNK]}
        rows = _submissions(gradebook.db, notebook, chunk)
        _grades(gradebook.db, notebook, rows)
        _comments(gradebook.db, notebook, rows)
        gradebook.db.commit()
        for verdict in chunk.values():
            if not verdict.changes_flagged:
                save_verdict(course.state, replace(verdict, changes_flagged=True))


def _submissions(session: Any, notebook: Any, verdicts: dict[str, Verdict]) -> dict[str, Verdict]:
    """The verdicts by the id of their row. One that was never graded gets no row, since a row reads as zero."""
    known = set(session.scalars(select(api.Student.id).where(api.Student.id.in_(verdicts))))
    _write(session, insert(api.Student), [{"id": student} for student in verdicts if student not in known])
    handed, graded = api.SubmittedAssignment, api.SubmittedNotebook
    query = select(handed.student_id, handed.id).where(
        handed.assignment_id == notebook.assignment_id, handed.student_id.in_(verdicts)
    )
    ids = dict(session.execute(query).all())
    new = {s: api.new_uuid() for s, verdict in verdicts.items() if s not in ids and verdict.status == "graded"}
    values = [{"id": id, "student_id": s, "assignment_id": notebook.assignment_id} for s, id in new.items()]
    _write(session, insert(handed), values)
    ids |= new
    query = select(graded.assignment_id, graded.id).where(
        graded.notebook_id == notebook.id, graded.assignment_id.in_(ids.values())
    )
    rows = dict(session.execute(query).all())
    new = {id: api.new_uuid() for id in ids.values() if id not in rows}
    _write(
        session,
        insert(graded),
        [{"id": row, "assignment_id": id, "notebook_id": notebook.id} for id, row in new.items()],
    )
    rows |= new
    return {rows[id]: verdicts[student] for student, id in ids.items()}


def _grades(session: Any, notebook: Any, verdicts: dict[str, Verdict]) -> None:
    cells = {cell.id: cell.name for cell in (*notebook.grade_cells, *notebook.task_cells)}
    stored = _stored(session, api.Grade, cells, verdicts, "auto_score", "manual_score", "needs_manual_grade")
    new, changed = [], []
    for row_id, verdict in verdicts.items():
        marks = {mark.cell: mark for mark in verdict.exercises.values()}
        for cell_id, name in cells.items():
            old = stored.get((cell_id, row_id))
            answer, mark = verdict.answers.get(name), marks.get(name)
            blank = answer is not None and answer.plainly_blank
            auto = mark.points if mark else 0 if blank else None
            by_hand = old is not None and old.manual_score is not None
            # A mark given to an answer that has since been replaced stands, but asks to be looked at again.
            stale = by_hand and (mark.answer if mark else name) in verdict.changed
            again = stale and (not verdict.changes_flagged or (old is not None and old.needs_manual_grade))
            values = {"auto_score": auto, "needs_manual_grade": again or (auto is None and not by_hand)}
            if old is None:
                new.append(values | {"cell_id": cell_id, "notebook_id": row_id, "id": api.new_uuid()})
            elif [old.auto_score, old.needs_manual_grade] != list(values.values()):
                changed.append(values | {"id": old.id})
    _write(session, insert(api.Grade.__table__), new)
    _write(session, update(api.Grade), changed)


def _comments(session: Any, notebook: Any, verdicts: dict[str, Verdict]) -> None:
    cells = {cell.id: cell.name for cell in (*notebook.solution_cells, *notebook.task_cells)}
    stored = _stored(session, api.Comment, cells, verdicts, "auto_comment")
    new, changed = [], []
    for row_id, verdict in verdicts.items():
        for cell_id, name in cells.items():
            answer = verdict.answers.get(name)
            text = "No response." if answer and answer.plainly_blank else None
            if (old := stored.get((cell_id, row_id))) is None:
                new.append({"auto_comment": text, "cell_id": cell_id, "notebook_id": row_id, "id": api.new_uuid()})
            elif old.auto_comment != text:
                changed.append({"auto_comment": text, "id": old.id})
    _write(session, insert(api.Comment.__table__), new)
    _write(session, update(api.Comment), changed)


def _stored(session: Any, table: Any, cells: Any, rows: Any, *columns: str) -> dict[tuple[str, str], Any]:
    query = select(table.id, table.cell_id, table.notebook_id, *(getattr(table, name) for name in columns))
    found = session.execute(query.where(table.cell_id.in_(cells), table.notebook_id.in_(rows)))
    return {(row.cell_id, row.notebook_id): row for row in found}


def _write(session: Any, statement: Any, rows: list[dict[str, Any]]) -> None:
    if rows:
        session.execute(statement, rows)
