"""Bring what derives from an exercise's definition up to date: its answer cell and its visible check."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

import nbformat

from reglab.checking.compare import Tolerance, same
from reglab.checking.spec import BUILT_IN
from reglab.files import FOLDER
from reglab_grader.authoring.answers import solution_cell
from reglab_grader.catalogue import Catalogue
from reglab_grader.cells import exercises_named, grade_id, read_source, role
from reglab_grader.course import Course
from reglab_grader.storage import write_atomically


def stale_answers(course: Course, assignment: str) -> dict[Path, str]:
    """The notebook with its answer cells rewritten from the references, if that changes it."""
    path = course.source(assignment)
    notebook = read_source(path)
    catalogue = Catalogue(course.root)
    references = {(e := catalogue[name]).target: e.reference for name in exercises_named(notebook)}
    changed = False
    for cell in notebook.cells:
        if role(cell) == "answer" and grade_id(cell) in references:
            text = solution_cell(references[grade_id(cell)])
            changed |= text != cell.source
            cell.source = text
    return {path: nbformat.writes(notebook) + "\n"} if changed else {}


def stale_checks(course: Course, assignment: str) -> dict[Path, str]:
    """The visible checks that differ from their definitions.

    A course's own go to its `reglab_files`. The built-in ones are written only in a checkout of the project.
    """
    catalogue = Catalogue(course.root)
    stale = {}
    for name in exercises_named(read_source(course.source(assignment))):
        if name in catalogue.own:
            path = course.root / FOLDER / "checks" / f"{name}.json"
        elif course.root / "course" / "reglab" / "checks" == BUILT_IN:
            path = BUILT_IN / f"{name}.json"
        else:
            continue
        text = check_text(asdict(catalogue[name].visible_check()))
        if not path.is_file() or not _alike(json.loads(path.read_text(encoding="utf-8")), json.loads(text)):
            stale[path] = text
    return stale


def write(files: dict[Path, str]) -> None:
    for path, text in files.items():
        write_atomically(path, text)


def check_text(check: dict[str, Any]) -> str:
    """JSON with a line for each example and each mistake, which keeps a diff readable."""

    def entry(value: Any) -> str:
        if isinstance(value, list) and value and isinstance(value[0], dict):
            return "[\n" + ",\n".join(f"  {json.dumps(item)}" for item in value) + "\n ]"
        return json.dumps(value)

    return "{\n" + ",\n".join(f' "{key}": {entry(value)}' for key, value in check.items()) + "\n}\n"


def _alike(old: Any, new: Any) -> bool:
    """Equal, but for the last digits and the libraries' error messages, which vary between machines."""
    if isinstance(old, dict) and isinstance(new, dict):
        return old.keys() == new.keys() and all(_alike(old[k], new[k]) for k in old if k != "message")
    if isinstance(old, list) and isinstance(new, list):
        return len(old) == len(new) and all(map(_alike, old, new))
    if isinstance(old, float) and isinstance(new, float):
        return same(old, new, Tolerance(1e-7, 1e-11))
    return old == new
