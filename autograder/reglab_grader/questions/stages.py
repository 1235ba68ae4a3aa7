"""nbgrader's own release steps, run in memory and under the course's nbgrader_config.py."""

import copy
import logging
import re
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from reglab_grader.course import Course
from reglab_grader.errors import UserError
from reglab_grader.nbgrader_settings import nbgrader_config
from reglab_grader.questions.blanks import quieten_blanks
from reglab_grader.questions.derived import derive
from reglab_grader.questions.originals import original
from reglab_grader.questions.units import in_course_units


@dataclass(frozen=True)
class Stages:
    """One notebook three ways. `master` has blank answers and its hidden tests: it is what the gradebook knows."""

    solved: Any
    master: Any
    released: Any
    filename: str


def all_stages(course: Course, assignment: str) -> list[Stages]:
    return [stages(course, assignment, path) for path in course.sources(assignment)]


def stages(course: Course, assignment: str, path: Path | None = None) -> Stages:
    """Of the notebook at `path`, or of the assignment's only one."""
    from nbformat import ValidationError
    from nbgrader import preprocessors as p
    from nbgrader.nbgraderformat.common import SchemaMismatchError

    log = logging.Logger("nbgrader", logging.CRITICAL)

    def through(notebook: Any, *steps: Any) -> Any:
        notebook = copy.deepcopy(notebook)
        for step in steps:
            notebook, _ = step(config=nbgrader_config(course.root), log=log).preprocess(notebook, {})
        return notebook

    path = path or course.source(assignment)
    try:
        solved = through(original(course, path, log), p.ClearOutput)
        solved = in_course_units(course, solved)
        derive(course, solved, path.name)
        solved = through(solved, p.CheckCellMetadata)
        master = through(quieten_blanks(through(solved, p.LockCells, p.ClearSolutions)), p.ComputeChecksums)
        # nbgrader refuses a picture in a marking guide. We leave it out, with any other that the text no longer shows.
        guides = partial(p.ClearMarkScheme, check_attachment_leakage=False)
        released = through(master, p.ClearHiddenTests, guides, p.ComputeChecksums)
    except (RuntimeError, ValueError, ValidationError, SchemaMismatchError, OSError) as error:
        cause = str(error.__context__ or error).splitlines()[0]
        raise UserError(f"nbgrader cannot release source/{assignment}/{path.name}: {cause}") from error
    for cell in (*master.cells, *released.cells):
        drop_unshown_pictures(cell)
    return Stages(solved, master, released, path.name)


def drop_unshown_pictures(cell: Any) -> None:
    text = unquote(cell.source)
    pictures = cell.pop("attachments", {}).items()
    if shown := {
        name: data for name, data in pictures if re.search(rf"attachment:{re.escape(unquote(name))}(?![\w.-])", text)
    }:
        cell.attachments = shown
