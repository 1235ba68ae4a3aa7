"""Values and choices in a notebook: students must see their options, and nothing that is made from their answers."""

import copy
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from reglab.cell_code import analyse
from reglab_grader.cells import exercises_named, grade_id, role
from reglab_grader.course import Course
from reglab_grader.errors import UserError
from reglab_grader.questions.catalogue import Catalogue, Definition
from reglab_grader.questions.stages import Stages
from reglab_grader.questions.stated import Choice, Stated


def questions_of(notebook: Any, catalogue: Catalogue) -> list[Definition]:
    """A value for one lesson must not take the place of another's function that has the same name."""
    questions = [catalogue[name] for name in exercises_named(notebook)]
    functions = {
        grade_id(c) for c in notebook.cells if role(c) == "answer" and grade_id(c) in analyse(c.source).defines
    }
    for name in (
        question.name for question in questions if isinstance(question, Stated) and question.name in functions
    ):
        raise UserError(
            f"`{name}` is a value or a choice, but its answer cell defines a function. Rename it, or empty the cell."
        )
    return questions


def withheld(course: Course, notebooks: Stages) -> Stages:
    """For pictures and the preview: solved, but with each cell that sets a value or a choice as it is released."""
    questions = questions_of(notebooks.solved, Catalogue(course.exercise_folders))
    names = {question.name for question in questions if isinstance(question, Stated) and not question.reveal}
    if not names:
        return notebooks
    solved = copy.deepcopy(notebooks.solved)
    for cell, released in zip(solved.cells, notebooks.released.cells, strict=True):
        if role(cell) == "answer" and analyse(cell.source).binds & names:
            cell.source = released.source
    return replace(notebooks, solved=solved)


def check_released(questions: Iterable[object], notebooks: Iterable[Stages]) -> None:
    """A stale list of options would have students marked by letters that mean something else."""
    cells = [cell.source for each in notebooks for cell in each.released.cells if role(cell) == "answer"]
    for question in questions:
        if isinstance(question, Choice) and not any(question.reference.comment in f"{cell}\n" for cell in cells):
            raise UserError(f"The answer cell `{question.name}` lacks its options. Empty it, and run `reglab sync`.")
