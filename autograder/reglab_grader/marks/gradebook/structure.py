"""Keep the gradebook's cells in step with the instructor's notebook, even after submissions have been marked.

nbgrader's own step refuses to add or remove a cell once there are submissions.
"""

import json
from typing import Any

from nbformat import from_dict
from nbgrader import api, utils

from reglab_grader.course import Course
from reglab_grader.intake.template import Template
from reglab_grader.storage import write_atomically

_BY_HAND = {api.Grade: ("manual_score", "extra_credit"), api.Comment: ("manual_comment",)}


def register(course: Course, gradebook: Any, assignment: str, template: Template) -> None:
    """Add, update and remove cells in one transaction. Manual marks on a withdrawn cell return if it does."""
    session = gradebook.db
    owner = gradebook.update_or_create_assignment(assignment)
    name = template.filename.removesuffix(".ipynb")
    known = sorted(owner.notebooks, key=lambda notebook: notebook.name != name)
    notebook = known[0] if known else api.Notebook(name=name, assignment=owner)
    notebook.name, notebook.kernelspec = name, json.dumps(template.metadata.get("kernelspec", {}))
    session.add(notebook)

    existing = {(type(c), c.name): c for c in (*notebook._base_cells, *notebook.source_cells)}
    wanted = _cells(template)
    path = course.state / "withdrawn" / f"{assignment}.json"
    withdrawn = json.loads(path.read_bytes()) if path.is_file() else {}
    gone = [cell for key, cell in existing.items() if key not in wanted]
    for cell in gone:
        for row in _rows(cell):
            if by_hand := {k: v for k in _BY_HAND[type(row)] if (v := getattr(row, k)) is not None}:
                withdrawn.setdefault(cell.name, {}).setdefault(row.student.id, {}).update(by_hand)
            session.delete(row)
        session.delete(cell)
    if gone:
        write_atomically(path, json.dumps(withdrawn))

    for (kind, grade_id), values in wanted.items():
        cell = existing.get((kind, grade_id))
        if cell is None:
            session.add(cell := kind(name=grade_id, notebook=notebook, **values))
            _add_rows(session, cell, notebook, withdrawn.get(grade_id, {}))
        for key, value in values.items():
            setattr(cell, key, value)
    session.commit()
    if any([withdrawn.pop(grade_id, None) for _, grade_id in wanted.keys() - existing.keys()]):  # noqa: C419
        write_atomically(path, json.dumps(withdrawn))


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


def _rows(cell: Any) -> list[Any]:
    return [*(getattr(cell, "grades", None) or []), *(getattr(cell, "comments", None) or [])]


def _add_rows(session: Any, cell: Any, notebook: Any, by_student: dict[str, dict[str, Any]]) -> None:
    session.flush()
    kinds = {api.GradeCell: [api.Grade], api.SolutionCell: [api.Comment], api.TaskCell: [api.Grade, api.Comment]}
    for kind in kinds.get(type(cell), []):
        for submitted in notebook.submissions:
            kept = by_student.get(submitted.student.id, {}) if by_student else {}
            values = {key: kept.get(key) for key in _BY_HAND[kind]}
            session.add(kind(cell_id=cell.id, notebook_id=submitted.id, **values))
