"""What grading found, and its store. The gradebook's automatic scores are copied from these files."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Literal

from reglab_grader.course import Course
from reglab_grader.errors import UserError
from reglab_grader.storage import write_atomically

FORMAT = 1
Status = Literal["graded", "unreadable", "grader_error"]


@dataclass(frozen=True)
class Mark:
    """One test cell's verdict. `cell` and `answer` are the grade ids of the test and of what it tests."""

    outcome: str
    points: float
    max_points: float
    cell: str
    answer: str | None = None
    misconception: str | None = None
    happened: str = ""
    advice: str = ""

    @property
    def hint(self) -> str:
        return f"{self.happened} {self.advice}".strip()


@dataclass(frozen=True)
class Answer:
    """What the student put in an answer cell. `unsure` means that a person should see if more was meant."""

    text: str
    attempted: bool
    written: bool = False
    unsure: bool = False

    @property
    def plainly_blank(self) -> bool:
        """Whether it can be given no points without a person looking."""
        return not self.attempted and not self.unsure


@dataclass(frozen=True)
class Result:
    """One submission's verdict. If it is not `graded`, the notes give the cause."""

    student: str
    assignment: str
    status: Status
    max_score: float
    exercises: dict[str, Mark] = field(default_factory=dict)
    answers: dict[str, Answer] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    digest: str = ""  # of the submitted files
    fingerprint: str = ""  # of the tests
    limits_hit: dict[str, float] = field(default_factory=dict)  # the limits in force, if any was reached
    confined: bool = True
    last_score: float | None = None  # the score before this one, however many failures lie between
    changed: list[str] = field(default_factory=list)  # answers that a resubmission changed
    changes_flagged: bool = True  # whether the gradebook has been asked to have their marks looked at again
    format: int = FORMAT

    @property
    def score(self) -> float | None:
        """Points from autograded cells."""
        return whole(sum(mark.points for mark in self.exercises.values())) if self.status == "graded" else None

    def record(self) -> dict[str, Any]:
        """The documented JSON form."""
        exercises = {
            name: {
                "outcome": mark.outcome,
                "points": whole(mark.points),
                "max_points": whole(mark.max_points),
                "misconception": mark.misconception,
                "hint": mark.hint or None,
            }
            for name, mark in self.exercises.items()
        }
        return {
            "student": self.student,
            "assignment": self.assignment,
            "status": self.status,
            "score": self.score,
            "max_score": whole(self.max_score),
            "exercises": exercises,
            "notes": self.notes,
        }


def whole(points: float) -> float:
    """Points as people write them: 2, not 2.0."""
    points = round(points, 6)
    return int(points) if points == int(points) else points


def save_result(course: Course, result: Result) -> None:
    write_atomically(_path(course, result.assignment, result.student), json.dumps(asdict(result)))


def load_result(course: Course, assignment: str, student: str) -> Result | None:
    """The stored verdict. A damaged file counts as none, since grading again restores it."""
    try:
        data = json.loads(_path(course, assignment, student).read_bytes())
    except (FileNotFoundError, ValueError):
        return None
    if data["format"] > FORMAT:
        raise UserError("This course was graded by a newer Regression Lab. Upgrade to open it.")
    data["exercises"] = {name: Mark(**mark) for name, mark in data["exercises"].items()}
    data["answers"] = {name: Answer(**answer) for name, answer in data["answers"].items()}
    return Result(**data)


def _path(course: Course, assignment: str, student: str) -> Path:
    return course.state / "results" / assignment / f"{student}.json"
