"""The record of what `sync` has written into answer cells, which tells our text from a person's."""

import contextlib
import re
from pathlib import Path

from reglab_grader.cells import exercises_named, grade_id, role, text_digest
from reglab_grader.course import Course
from reglab_grader.questions.answers import solution_cell
from reglab_grader.questions.catalogue import Catalogue
from reglab_grader.questions.stages import Stages
from reglab_grader.questions.stated import Stated

RECORD = ".synced"


def record_places(course: Course) -> list[Path]:
    """Beside the definitions, it goes wherever they go: into git, and on to next term."""
    return [course.root / "exercises" / RECORD, course.state / RECORD]


def synced(course: Course) -> dict[str, str]:
    """Answers' names, by the digest of their text."""
    texts = [path.read_text(encoding="utf-8", errors="replace") for path in record_places(course) if path.is_file()]
    return dict(re.findall(r"(?m)^(\w+) (\w+)$", "\n".join(texts)))


def with_current_keys(course: Course, notebooks: Stages) -> Stages:
    """A corrected value or choice, or one that rests on new data, is graded without waiting for `sync`.

    One whose options or form have changed is left as it is, since students were asked something else.
    """
    record, named, catalogue = synced(course), exercises_named(notebooks.solved), Catalogue(course.exercise_folders)
    for cell in notebooks.solved.cells:
        if role(cell) == "answer" and (name := grade_id(cell)) in named and text_digest(cell.source) in record:
            with contextlib.chdir(course.root):
                question = catalogue[name]
            if isinstance(question, Stated) and cell.source.startswith(f"{(key := question.reference).comment}###"):
                cell.source = solution_cell(key)
    return notebooks
