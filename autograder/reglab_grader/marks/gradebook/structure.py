"""Keep the gradebook's cells in step with the instructor's notebook, even after submissions have been marked.

nbgrader's own step refuses to add or remove a cell once there are submissions.
"""

import json
from typing import Any

from nbformat import from_dict
from nbgrader import api, utils
from sqlalchemy import select

from reglab_grader.intake.template import Template


def has_submissions(session: Any, assignment: str) -> bool:
    query = select(api.SubmittedAssignment.id).join(api.Assignment).where(api.Assignment.name == assignment)
    return session.scalar(query.limit(1)) is not None


def register(session: Any, assignment: str, template: Template, course_id: str) -> None:
    """Add, update and remove cells. Whatever was entered on one that goes must have been taken in."""
    owner = session.scalar(select(api.Assignment).where(api.Assignment.name == assignment))
    owner = owner or api.Assignment(name=assignment, course_id=course_id)
    name = template.filename.removesuffix(".ipynb")
    known = sorted(owner.notebooks, key=lambda notebook: notebook.name != name)
    notebook = known[0] if known else api.Notebook(name=name, assignment=owner)
    notebook.name, notebook.kernelspec = name, json.dumps(template.metadata.get("kernelspec", {}))
    session.add(notebook)

    existing = {(type(c), c.name): c for c in (*notebook._base_cells, *notebook.source_cells)}
    wanted = _cells(template)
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
