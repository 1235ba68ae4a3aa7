"""What is shown to students from a solved notebook, as pictures or as the preview, is made without its stated answers."""

import copy
from collections.abc import Iterable
from dataclasses import replace

from reglab.cell_code import analyse
from reglab_grader.cells import exercises_named, role
from reglab_grader.course import Course
from reglab_grader.errors import UserError
from reglab_grader.questions.catalogue import Catalogue
from reglab_grader.questions.stages import Stages
from reglab_grader.questions.stated import Choice, Stated


def withheld(course: Course, notebooks: Stages) -> Stages:
    """With each cell that sets a value or a choice as it is released."""
    catalogue = Catalogue(course.exercise_folders)
    questions = map(catalogue.__getitem__, exercises_named(notebooks.solved))
    names = {question.name for question in questions if isinstance(question, Stated) and not question.reveal}
    if not names:
        return notebooks
    solved = copy.deepcopy(notebooks.solved)
    for cell, released in zip(solved.cells, notebooks.released.cells, strict=True):
        if role(cell) == "answer" and analyse(cell.source).binds & names:
            cell.source = released.source
    return replace(notebooks, solved=solved)


def check_released(questions: Iterable[object], notebooks: Stages) -> None:
    """Students must see the options that they are marked by, and no answer."""
    cells = [cell.source for cell in notebooks.released.cells if role(cell) == "answer"]
    for question in questions:
        if isinstance(question, Choice) and not any(question.reference.comment in f"{cell}\n" for cell in cells):
            raise UserError(f"The answer cell `{question.name}` does not show its options. Run `reglab sync`.")
