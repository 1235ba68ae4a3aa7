"""An assignment's notebooks as one: each is graded alone, and its names then take its prefix."""

from collections.abc import Mapping
from dataclasses import replace

from reglab_grader.grading.verdict import Question, Verdict
from reglab_grader.intake.template import Slot


def prefixed_slot(prefix: str, slot: Slot) -> Slot:
    if not slot.grade_id:
        return slot
    metadata = slot.cell["metadata"]
    marking = metadata["nbgrader"] | {"grade_id": prefix + slot.grade_id}
    return replace(slot, cell=slot.cell | {"metadata": metadata | {"nbgrader": marking}})


def prefixed_question(prefix: str, question: Question) -> Question:
    """A notebook that began as a copy of another has the same cell ids too."""
    cell_id = question.cell_id and prefix + question.cell_id
    return replace(question, grade_id=prefix + question.grade_id, cell_id=cell_id, answer=prefix + question.answer)


def joined_verdict(whole: Verdict, parts: Mapping[str, Verdict]) -> Verdict:
    """`whole` with the findings of each notebook, which are given by its prefix."""
    return replace(
        whole,
        exercises={
            prefix + name: replace(mark, cell=prefix + mark.cell, answer=mark.answer and prefix + mark.answer)
            for prefix, part in parts.items()
            for name, mark in part.exercises.items()
        },
        answers={prefix + name: answer for prefix, part in parts.items() for name, answer in part.answers.items()},
        notes=[
            f"{name}: {note}" if len(parts) > 1 and not note.startswith(name) else note
            for part in parts.values()
            for name in part.notebooks
            for note in part.notes
        ],
        lacking=sorted({package for part in parts.values() for package in part.lacking}),
        limits_hit={name: limit for part in parts.values() for name, limit in part.limits_hit.items()},
        notebooks={name: text for part in parts.values() for name, text in part.notebooks.items()},
    )
