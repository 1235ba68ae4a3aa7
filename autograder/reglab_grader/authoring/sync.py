"""Bring all that is derived in source/ up to date: answer cells, visible checks, and a notebook's own figures."""

import contextlib
import copy
import json
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from reglab.checking.compare import Tolerance, same
from reglab.checking.spec import Check, check_text
from reglab.files import CHECKS, FOLDER
from reglab_grader.authoring.answer_cells import Filler
from reglab_grader.authoring.upgrading.bases import as_bytes, read_as_saved
from reglab_grader.cells import read_source
from reglab_grader.course import Course
from reglab_grader.questions.catalogue import Catalogue, Definition
from reglab_grader.questions.derived import derive
from reglab_grader.questions.exercise import blamed_on
from reglab_grader.questions.withheld import questions_of
from reglab_grader.storage import write_atomically

Changes = dict[Path, str | None]  # a file's new text, or None if it is to go


def exercises_of(course: Course, assignment: str) -> list[Definition]:
    catalogue = Catalogue(course.exercise_folders)
    found = (each for path in course.sources(assignment) for each in questions_of(read_source(path), catalogue))
    return list({question.name: question for question in found}.values())


def stale(course: Course, assignment: str, filler: Filler | None = None) -> Changes:
    """Pass a `filler` to have its notes and records."""
    with contextlib.chdir(course.root):
        exercises, checks = exercises_of(course, assignment), []
        for exercise in exercises:
            with blamed_on(exercise):
                checks.append(exercise.routed(exercise.visible_check(), course.checks(assignment)))
    rewritten: Changes = {}
    for path in course.sources(assignment):
        typed = saved if (saved := read_as_saved(path)).nbformat == 4 else read_source(path)
        notebook = copy.deepcopy(typed)
        (filler or Filler(course)).fill(path, notebook, exercises)
        derive(course, notebook, path.name)
        rewritten |= {path: as_bytes(notebook).decode()} if notebook != typed else {}
    return rewritten | stale_checks(course, assignment, checks)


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


def write(changes: Mapping[Path, str | None]) -> None:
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
