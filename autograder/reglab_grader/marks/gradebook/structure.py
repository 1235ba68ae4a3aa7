"""Keep the gradebook's cells in step with the instructor's notebooks, even after submissions have been marked.

nbgrader's own step refuses to add or remove a cell once there are submissions.
"""

import json
from typing import Any

from nbformat import from_dict
from nbgrader import api, utils
from sqlalchemy import select

from reglab_grader.course import Course
from reglab_grader.grading.plan import Plan
from reglab_grader.intake.naming import kept_prefixes
from reglab_grader.intake.template import Template


def has_submissions(session: Any, assignment: str) -> bool:
    query = select(api.SubmittedAssignment.id).join(api.Assignment).where(api.Assignment.name == assignment)
    return session.scalar(query.limit(1)) is not None


def notebook_rows(session: Any, course: Course, assignment: str) -> dict[Any, str]:
    """The assignment's notebooks in the gradebook, each with the prefix that our names for its cells have."""
    rows = session.scalars(select(api.Notebook).join(api.Assignment).where(api.Assignment.name == assignment)).all()
    known = kept_prefixes(course, assignment)
    if len(rows) == 1 and len(lone := {*known.values()} or {""}) == 1:
        return {rows[0]: lone.pop()}
    return {row: known.get(f"{row.name}.ipynb", f"{row.name}/") for row in rows}


def register(session: Any, course: Course, plan: Plan, course_id: str) -> None:
    """Add, update and remove notebooks and cells. Whatever was entered on one that goes must have been taken in."""
    owner = session.scalar(select(api.Assignment).where(api.Assignment.name == plan.assignment))
    session.add(owner := owner or api.Assignment(name=plan.assignment, course_id=course_id))
    rows, names = notebook_rows(session, course, plan.assignment), {p.stem for p in course.sources(plan.assignment)}
    by_name = {row.name: row for row in rows}
    gone = [row for row in rows if row.name not in names]
    for prefix, part in plan.parts.items():
        name = part.template.filename.removesuffix(".ipynb")
        if name not in by_name and (renamed := next((row for row in gone if rows[row] == prefix), None)):
            gone.remove(renamed)
            renamed.name, by_name[name] = name, renamed
    for row in gone:
        _register_cells(session, row, {})
        for each in (*row.submissions, row):
            session.delete(each)
    session.flush()
    templates = {part.template.filename.removesuffix(".ipynb"): part.template for part in plan.parts.values()}
    for name in sorted(names):
        session.add(notebook := by_name.get(name) or api.Notebook(name=name, assignment=owner))
        if template := templates.get(name):
            notebook.kernelspec = json.dumps(template.metadata.get("kernelspec", {}))
            _register_cells(session, notebook, _cells(template))
        else:
            notebook.kernelspec = notebook.kernelspec or "{}"
            if notebook.grade_cells or notebook.task_cells:
                _register_cells(session, notebook, {})
    session.flush()


def _register_cells(session: Any, notebook: Any, wanted: dict[tuple[type, str], dict[str, Any]]) -> None:
    existing = {(type(c), c.name): c for c in (*notebook._base_cells, *notebook.source_cells)}
    for cell in (cell for key, cell in existing.items() if key not in wanted):
        for row in (*(getattr(cell, "grades", None) or []), *(getattr(cell, "comments", None) or []), cell):
            session.delete(row)
    session.flush()
    for (kind, grade_id), values in wanted.items():
        cell = existing.get((kind, grade_id))
        if cell is None:
            session.add(cell := kind(name=grade_id, notebook=notebook, **values))
            _add_rows(session, cell, notebook)
        for key, value in values.items():
            setattr(cell, key, value)
    session.flush()
    session.expire_all()


def _cells(template: Template) -> dict[tuple[type, str], dict[str, Any]]:
    cells: dict[tuple[type, str], dict[str, Any]] = {}
    for slot in template.slots:
        cell: Any = from_dict(slot.cell)
        marking = cell.metadata.get("nbgrader", {})
        for kind, applies in ((api.GradeCell, utils.is_grade), (api.TaskCell, utils.is_task)):
            if applies(cell):
                cells[kind, slot.grade_id] = {"max_score": float(marking["points"]), "cell_type": cell.cell_type}
        if utils.is_solution(cell):
            cells[api.SolutionCell, slot.grade_id] = {}
        if any(applies(cell) for applies in (utils.is_grade, utils.is_solution, utils.is_locked, utils.is_task)):
            cells[api.SourceCell, slot.grade_id] = {
                "cell_type": cell.cell_type,
                "locked": utils.is_locked(cell),
                "source": cell.source,
                "checksum": marking.get("checksum"),
            }
    return cells


def _add_rows(session: Any, cell: Any, notebook: Any) -> None:
    session.flush()
    kinds = {api.GradeCell: [api.Grade], api.SolutionCell: [api.Comment], api.TaskCell: [api.Grade, api.Comment]}
    for kind in kinds.get(type(cell), []):
        session.add_all(kind(cell_id=cell.id, notebook_id=submitted.id) for submitted in notebook.submissions)
