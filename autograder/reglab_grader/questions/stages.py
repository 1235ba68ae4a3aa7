"""nbgrader's own release steps, run in memory and under the course's nbgrader_config.py."""

import copy
import logging
import re
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from traitlets.config import Config
from traitlets.config.loader import ConfigFileNotFound, PyFileConfigLoader

from reglab_grader.cells import read_source
from reglab_grader.course import Course
from reglab_grader.errors import UserError


@dataclass(frozen=True)
class Stages:
    """One notebook three ways. `master` has blank answers and its hidden tests: it is what the gradebook knows."""

    solved: Any
    master: Any
    released: Any


@cache
def nbgrader_config(root: Path) -> Config:
    try:
        return PyFileConfigLoader("nbgrader_config.py", str(root)).load_config()
    except ConfigFileNotFound:
        return Config()
    except Exception as error:
        raise UserError(f"nbgrader_config.py does not load: {type(error).__name__}: {error}") from error


def stages(course: Course, assignment: str) -> Stages:
    from nbformat import ValidationError
    from nbgrader import preprocessors as p

    log = logging.Logger("nbgrader", logging.CRITICAL)

    def through(notebook: Any, *steps: Any) -> Any:
        notebook = copy.deepcopy(notebook)
        for step in steps:
            notebook, _ = step(config=nbgrader_config(course.root), log=log).preprocess(notebook, {})
        return notebook

    path = course.source(assignment)
    try:
        solved = through(read_source(path), p.IncludeHeaderFooter, p.ClearOutput, p.CheckCellMetadata)
        master = through(solved, p.LockCells, p.ClearSolutions, p.ComputeChecksums)
        # nbgrader refuses a picture in a marking guide. We leave it out, with any other that the text no longer shows.
        guides = partial(p.ClearMarkScheme, check_attachment_leakage=False)
        released = through(master, p.ClearHiddenTests, guides, p.ComputeChecksums)
    except (RuntimeError, ValueError, ValidationError, OSError) as error:
        cause = str(error.__context__ or error).splitlines()[0]
        raise UserError(f"nbgrader cannot release source/{assignment}/{path.name}: {cause}") from error
    for cell in (*master.cells, *released.cells):
        drop_unshown_pictures(cell)
    return Stages(solved, master, released)


def drop_unshown_pictures(cell: Any) -> None:
    text = unquote(cell.source)
    pictures = cell.pop("attachments", {}).items()
    if shown := {
        name: data for name, data in pictures if re.search(rf"attachment:{re.escape(unquote(name))}(?![\w.-])", text)
    }:
        cell.attachments = shown
