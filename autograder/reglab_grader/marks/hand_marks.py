"""What a person gave to one particular answer, and how it is found again after the notebook has been edited."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol, TypeVar

from reglab_grader.grading.verdict import Question, Verdict


@dataclass(frozen=True)
class HandMark:
    """All that a person had entered for one cell. On a test, its points are an override.

    None is ever deleted: a later one for the same answer takes its place, and one with nothing in it withdraws it.
    """

    student: str
    grade_id: str
    cell_id: str
    digest: str  # of the answer that was on show
    points: float | None = None
    extra: float = 0
    comment: str = ""
    max_points: float | None = None  # at that time
    test_share: float | None = None  # the part of its points that the test gave at that time
    answer: str = ""  # how that answer began
    marker: str = ""
    noted: str = ""  # when it was taken in
    submission: str = ""  # the digest of the files, for a mark from format 1, whose answer's digest is less sure
    items: str | None = None  # the keys of the rubric's items that it met, if it was marked by the rubric
    adjustment: float = 0  # beside those items, out of `max_points`
    id: int | None = None  # once it is stored

    def is_for(self, digest: str, verdict: Verdict) -> bool:
        return self.digest == digest or (bool(self.submission) and self.submission == verdict.digest)


class _Cell(Protocol):
    @property
    def grade_id(self) -> str: ...
    @property
    def cell_id(self) -> str: ...


_Found = TypeVar("_Found", bound=_Cell)


def counterpart(cell: _Cell, questions: Sequence[_Found]) -> _Found | None:
    """The same cell among other questions. Create Assignment changes a grade id, and leaves the cell's own id."""
    same_cell = (q for q in questions if q.cell_id and q.cell_id == cell.cell_id)
    return next(same_cell, None) or next((q for q in questions if q.grade_id == cell.grade_id), None)


def question_of(mark: HandMark, verdict: Verdict, questions: Sequence[Question]) -> Question | None:
    """The question that a mark is on. If both its ids have changed, the very same written answer still shows it."""
    if found := counterpart(mark, questions):
        return found
    answers = {name for name, a in verdict.answers.items() if a.written and a.attempted and a.digest == mark.digest}
    same = [question for question in verdict.questions if question.grade_id in answers]
    return counterpart(same[0], questions) if len(same) == 1 else None
