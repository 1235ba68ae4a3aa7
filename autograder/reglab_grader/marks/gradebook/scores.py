"""Make nbgrader's grades and comments show what counts for the answers on show. Doing it twice changes nothing."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from nbgrader import api
from sqlalchemy import insert, select, update

from reglab_grader.grading.verdict import Verdict
from reglab_grader.marks.gradebook.entries import ENTERED, remember
from reglab_grader.marks.gradebook.structure import notebook_rows
from reglab_grader.marks.gradebook.tables import write
from reglab_grader.marks.hand_marks import HandMark
from reglab_grader.marks.rubric import Rubric
from reglab_grader.marks.standing import Line, lines_of
from reglab_grader.marks.verdicts import Verdicts

_CHUNK = 200


def mirror(
    session: Any,
    stored: Verdicts,
    verdicts: Sequence[Verdict],
    marks: Mapping[str, Sequence[HandMark]],
    rubrics: Sequence[Rubric],
) -> None:
    """Entries must have been taken in. nbgrader's methods commit row by row, which is slow; this works in bulk."""
    notebooks = notebook_rows(session, stored.course, stored.assignment)
    for start in range(0, len(verdicts) if notebooks else 0, _CHUNK):
        chunk = {verdict.student: verdict for verdict in verdicts[start : start + _CHUNK]}
        found = {s: lines_of(v, marks.get(s, []), v.questions, rubrics) for s, v in chunk.items()}
        for notebook, prefix in notebooks.items():
            lines = {row: found[v.student] for row, v in _submissions(session, notebook, chunk).items()}
            graded, commented = ([*c, *notebook.task_cells] for c in (notebook.grade_cells, notebook.solution_cells))
            _fill(session, api.Grade, {cell.id: prefix + cell.name for cell in graded}, lines, _grade)
            _fill(session, api.Comment, {cell.id: prefix + cell.name for cell in commented}, lines, _comment)


def _grade(line: Line | None) -> dict[str, Any]:
    auto, given = (line.auto, line.given) if line else (None, None)
    extra = line.hand.extra if line and line.hand else 0
    unmarked = auto is None and given is None
    return {"auto_score": auto, "manual_score": given, "extra_credit": extra or None, "needs_manual_grade": unmarked}


def _comment(line: Line | None) -> dict[str, Any]:
    blank, comment = line and line.answer and line.answer.plainly_blank, line and line.hand and line.hand.comment
    return {"auto_comment": "No response." if blank else None, "manual_comment": comment or None}


def _fill(
    session: Any,
    table: Any,
    names: dict[str, str],
    lines: dict[str, dict[str, Line]],
    values_of: Callable[..., dict[str, Any]],
) -> None:
    query = select(table.id, table.cell_id, table.notebook_id, *(getattr(table, name) for name in values_of(None)))
    found = session.execute(query.where(table.cell_id.in_(names), table.notebook_id.in_(lines))).mappings()
    stored = {(row["cell_id"], row["notebook_id"]): dict(row) for row in found}
    new, changed, entries = [], [], {}
    for row_id, by_name in lines.items():
        for cell_id, name in names.items():
            values, old = values_of(by_name.get(name)), stored.get((cell_id, row_id), {})
            row = {"id": old.get("id") or api.new_uuid()} | values
            if not old:
                new.append(row | {"cell_id": cell_id, "notebook_id": row_id})
            elif not row.items() <= old.items():
                changed.append(row)
            if any(values[column] != old.get(column) for column in ENTERED[table]):
                entries[row["id"]] = {column: values[column] for column in ENTERED[table]}
    write(session, insert(table.__table__), new)
    write(session, update(table), changed)
    remember(session, entries)


def _submissions(session: Any, notebook: Any, verdicts: dict[str, Verdict]) -> dict[str, Verdict]:
    """The verdicts by the id of their row. One that was never graded gets no row, since a row reads as zero."""
    known = set(session.scalars(select(api.Student.id).where(api.Student.id.in_(verdicts))))
    write(session, insert(api.Student), [{"id": student} for student in verdicts if student not in known])
    handed, graded = api.SubmittedAssignment, api.SubmittedNotebook
    query = select(handed.student_id, handed.id).where(
        handed.assignment_id == notebook.assignment_id, handed.student_id.in_(verdicts)
    )
    ids = dict(session.execute(query).all())
    new = {s: api.new_uuid() for s, verdict in verdicts.items() if s not in ids and verdict.status == "graded"}
    values = [{"id": id, "student_id": s, "assignment_id": notebook.assignment_id} for s, id in new.items()]
    write(session, insert(handed), values)
    ids |= new
    query = select(graded.assignment_id, graded.id).where(
        graded.notebook_id == notebook.id, graded.assignment_id.in_(ids.values())
    )
    rows = dict(session.execute(query).all())
    new = {id: api.new_uuid() for id in ids.values() if id not in rows}
    write(
        session,
        insert(graded),
        [{"id": row, "assignment_id": id, "notebook_id": notebook.id} for id, row in new.items()],
    )
    rows |= new
    return {rows[id]: verdicts[student] for student, id in ids.items()}
