"""Names that tell the questions of an assignment's notebooks apart, and that last.

A question's name is its notebook's prefix and its grade id, as in `problem1/squares`. A lone notebook has no prefix.
Once an assignment has been graded, each notebook keeps its prefix, whatever is added or renamed.
"""

import contextlib
import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from reglab_grader.course import Course
from reglab_grader.errors import UnreadableError, UserError
from reglab_grader.intake.reading import read_cells
from reglab_grader.intake.template import Template
from reglab_grader.storage import write_atomically

Record = dict[str, dict[str, Any]]  # each file's prefix, and the ids of its cells; the latest last


def prefixes(course: Course, assignment: str, templates: Sequence[Template]) -> dict[str, str]:
    """By file name."""
    record = _record(course, assignment)
    found: dict[str, str] = {}
    ids = {template.filename: _ids(template) for template in templates}
    lone = len(ids) == len({entry["prefix"] for entry in record.values()}) == 1
    # A notebook is the one that had its name, or else the one that had most of its cells.
    pairs = [
        (name == old, len(own & {*entry["ids"]}) / (len(own) or 1), age, -place, name, entry["prefix"])
        for place, (name, own) in enumerate(ids.items())
        for age, (old, entry) in enumerate(record.items())
    ]
    for same_name, share, _, _, name, prefix in sorted(pairs, reverse=True):
        if (same_name or share > 0.5 or lone) and name not in found and prefix not in found.values():
            found[name] = prefix
    for name in (name for name in ids if name not in found):
        prefix = f"{Path(name).stem}/" if len(ids) > 1 or record else ""
        while prefix in (entry["prefix"] for entry in record.values()):
            prefix = f"{prefix[:-1]}+/"
        found[name] = prefix
    return {name: found[name] for name in ids}


def kept_prefixes(course: Course, assignment: str) -> dict[str, str]:
    """By every file name under which a notebook has been graded."""
    return {name: entry["prefix"] for name, entry in _record(course, assignment).items()}


def keep_prefixes(course: Course, assignment: str, templates: Mapping[str, Template]) -> None:
    """Call this before any question's name is stored."""
    latest = {t.filename: {"prefix": prefix, "ids": sorted(_ids(t))} for prefix, t in templates.items()}
    earlier = {name: entry for name, entry in _record(course, assignment).items() if name not in latest}
    write_atomically(_path(course, assignment), json.dumps(earlier | latest))


def carry_prefixes(old: Course, new: Course, assignment: str) -> None:
    """For a course that takes over another's rubrics, which go by these names."""
    write_atomically(_path(new, assignment), json.dumps(_record(old, assignment)))


def _ids(template: Template) -> set[str]:
    return {name for slot in template.slots for name in (slot.grade_id, slot.cell.get("id")) if name}


def _path(course: Course, assignment: str) -> Path:
    return course.state / "notebooks" / f"{assignment}.json"


def _record(course: Course, assignment: str) -> Record:
    try:
        return json.loads((path := _path(course, assignment)).read_bytes())
    except FileNotFoundError:
        return _lone_notebook(course, assignment)
    except ValueError as error:
        raise UserError(f"{path} is damaged. It says which notebook each mark is for; restore it.") from error


def _lone_notebook(course: Course, assignment: str) -> Record:
    """Verdicts with no record are from a release in which an assignment had one notebook."""
    for verdict in sorted(course.results(assignment).glob("*.json")):
        graded = course.folder("autograded", verdict.stem, assignment).glob("*.ipynb")
        for path in sorted(graded, key=lambda path: -path.stat().st_mtime):
            with contextlib.suppress(UnreadableError):
                cells = read_cells(path.name, path.read_bytes())
                return {path.name: {"prefix": "", "ids": [name for c in cells for name in (c.grade_id, c.id) if name]}}
    return {}
