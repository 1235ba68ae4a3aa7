"""Formgrader's Generate, Autograde and Generate Feedback, and the `nbgrader` commands behind them, in a course of ours.

nbgrader_config.json, which is installed among Jupyter's settings, names these classes as the converters' exporters.
A converter makes its exporter just before it starts to delete and write, which is earlier than its hooks run.
In any other nbgrader course they are the stock exporters, but for assignments that we have graded.
"""

import subprocess
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from nbconvert.exporters import HTMLExporter, NotebookExporter
from nbgrader.apps.api import NbGraderAPI
from nbgrader.converters import Autograde, GenerateAssignment, GenerateFeedback, NbGraderException

from reglab_grader.course import SETTINGS, Course


class Notebooks(NotebookExporter):
    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        _take_over(self.parent)


class Pages(HTMLExporter):
    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        _take_over(self.parent)


def _take_over(converter: Any) -> None:
    commands = {GenerateAssignment: "release", Autograde: "grade", GenerateFeedback: "feedback"}
    command = next((name for kind, name in commands.items() if isinstance(converter, kind)), None)
    if command and _is_ours(converter):
        ours = partial(_run, converter, command)
        # A script may call `nbgrader autograde` for its own kernel or preprocessors, so that still runs them first.
        scripted = command == "grade" and not isinstance(converter.parent, NbGraderAPI)
        stock = partial(type(converter).convert_notebooks, converter)
        converter.convert_notebooks = partial(_after, stock, ours) if scripted else ours


def _is_ours(converter: Any) -> bool:
    """Once we have graded an assignment, stock's grading would put other answers on show than our verdicts record."""
    course = Course(Path(converter.coursedir.root))
    graded = [course.results(Path(folder).name).is_dir() for folder in converter.assignments]
    return (course.root / SETTINGS).is_file() or (bool(graded) and all(graded))


def _after(stock: Callable[[], None], ours: Callable[[], None]) -> None:
    try:
        stock()
    finally:
        ours()


def _run(converter: Any, command: str) -> None:
    folders, settings = sorted(map(Path, converter.assignments)), converter.coursedir
    arguments = [*dict.fromkeys(folder.name for folder in folders)]
    if command != "release" and (settings.student_id != "*" or settings.student_id_exclude):
        students = {folder.parent.name for folder in folders} - set(settings.student_id_exclude.split(","))
        if not students:
            return
        arguments += [f"--student={student}" for student in sorted(students)]
    program = [sys.executable, "-X", "utf8", "-m", "reglab_grader", command, *arguments]
    done = subprocess.run(program, cwd=settings.root, capture_output=True, encoding="utf-8", errors="replace")
    said = f"reglab {command}:\n{done.stdout}{done.stderr}"
    if done.returncode:
        converter.log.error("%s", said)
        raise NbGraderException(said)
    converter.log.warning("%s", said) if done.stderr else converter.log.info("%s", said)
