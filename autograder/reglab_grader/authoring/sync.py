"""Bring what derives from an exercise's definition up to date: its answer cell and its visible check."""

import contextlib
import json
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

import nbformat

from reglab.checking.compare import Tolerance, same
from reglab.checking.spec import Check, check_text
from reglab.files import CHECKS, FOLDER
from reglab_grader.cells import grade_id, read_source, role
from reglab_grader.course import Course
from reglab_grader.questions.answers import solution_cell
from reglab_grader.questions.catalogue import Catalogue, Definition
from reglab_grader.questions.exercise import blamed_on
from reglab_grader.questions.withheld import questions_of
from reglab_grader.storage import write_atomically

Changes = dict[Path, str | None]  # a file's new text, or None if it is to go


def exercises_of(course: Course, assignment: str) -> list[Definition]:
    catalogue = Catalogue(course.exercise_folders)
    found = (each for path in course.sources(assignment) for each in questions_of(read_source(path), catalogue))
    return list({question.name: question for question in found}.values())


def stale(course: Course, assignment: str) -> Changes:
    with contextlib.chdir(course.root):
        exercises, checks = exercises_of(course, assignment), []
        for exercise in exercises:
            with blamed_on(exercise):
                checks.append(exercise.routed(exercise.visible_check(), course.checks(assignment)))
    rewritten: Changes = {}
    for path in course.sources(assignment):
        notebook = read_source(path)
        answers = stale_answers(notebook, exercises)
        for cell in notebook.cells:
            cell.source = answers.get(grade_id(cell), cell.source)
        rewritten |= {path: nbformat.writes(notebook) + "\n"} if answers else {}
    return rewritten | stale_checks(course, assignment, checks)


def stale_answers(notebook: Any, exercises: Iterable[Definition]) -> dict[str, str]:
    """The text that each answer cell should have, where it has another."""
    references = {exercise.target: exercise.reference for exercise in exercises}
    cells = {grade_id(c): c.source for c in notebook.cells if role(c) == "answer" and grade_id(c) in references}
    return {name: text for name, source in cells.items() if (text := solution_cell(references[name])) != source}


def stale_checks(course: Course, assignment: str, checks: Iterable[Check]) -> Changes:
    """What makes the assignment's folder hold these visible checks, and no other."""
    folder = course.checks(assignment)
    # Format 1 kept a course's own checks at its top, where they would stand in for any that a notebook lacks.
    changes: Changes = dict.fromkeys([*folder.glob("*.json"), *(course.root / FOLDER / CHECKS).glob("*.json")])
    for check in checks:
        path, text = folder / f"{check.name}.json", check_text(replace(check, topic=assignment))
        changes[path] = text
        with contextlib.suppress(OSError, ValueError):
            if _alike(json.loads(path.read_bytes()), json.loads(text)):
                del changes[path]
    return changes


def write(changes: Changes) -> None:
    for path, text in changes.items():
        if text is None:
            path.unlink(missing_ok=True)
        else:
            write_atomically(path, text)


def _alike(old: Any, new: Any) -> bool:
    """Equal, but for the last digits and what varies more between machines: error messages, and routes."""
    if isinstance(old, dict) and isinstance(new, dict):
        return old.keys() == new.keys() and all(_alike(old[k], new[k]) for k in old if k not in ("message", "route"))
    if isinstance(old, list) and isinstance(new, list):
        return len(old) == len(new) and all(map(_alike, old, new))
    if isinstance(old, float) and isinstance(new, float):
        return same(old, new, Tolerance(1e-7, 1e-11))
    return old == new
