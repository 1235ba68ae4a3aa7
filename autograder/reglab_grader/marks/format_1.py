"""Reading a course of format 1, where a hand mark belonged to a cell and flags said whether it still held."""

import contextlib
import io
import json
import zipfile
from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from reglab_grader.cells import grade_id
from reglab_grader.course import Course
from reglab_grader.grading.verdict import Question, questions_in
from reglab_grader.intake.answers import WHOLE, digest_of
from reglab_grader.marks.hand_marks import HandMark
from reglab_grader.storage import write_atomically

BACKUP = "backup-format-1.zip"
WITHDRAWN = "Formgrader, on a cell withdrawn in format 1"


def back_up(course: Course) -> None:
    """Keep all that a later format rewrites, under its names in the course folder."""
    paths = [course.root / "gradebook.db", course.state / "roster.json", *course.state.glob("results/*/*.json")]
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        for path in filter(Path.is_file, paths):
            archive.write(path, path.relative_to(course.root))
    if not (course.state / BACKUP).exists():
        write_atomically(course.state / BACKUP, stream.getvalue())


def upgraded(data: dict[str, Any], autograded: Path, questions: Sequence[Question]) -> dict[str, Any]:
    """A stored verdict in today's form. What it lacks is in the graded notebook. It has no fingerprint."""
    cells = []
    for path in autograded.glob("*.ipynb"):
        with contextlib.suppress(OSError, ValueError, KeyError):
            cells = json.loads(path.read_bytes())["cells"]
    tested = {q.grade_id: q.answer for q in questions} | {m["cell"]: m["answer"] for m in data["exercises"].values()}
    pictures = {grade_id(cell): cell.get("attachments", {}) for cell in cells}
    answers = {
        name: a | {"digest": digest_of(a["text"], pictures.get(name, {}))} for name, a in data["answers"].items()
    }
    answers[WHOLE] = {"text": "", "attempted": True, "digest": data["digest"]}
    shown = list(map(asdict, questions_in(cells, tested) or questions))
    kept = {key: value for key, value in data.items() if key not in ("last_score", "changed", "changes_flagged")}
    return kept | {"answers": answers, "questions": shown, "fingerprint": ""}


def adopted(mark: HandMark, question: Question, flagged: bool, data: dict[str, Any]) -> list[HandMark]:
    """A gradebook's entry beside a verdict of format 1. Its points may be for an answer that was since replaced."""
    mark = replace(mark, submission=data["digest"])
    if mark.points is None or question.answer not in data["changed"] or (data["changes_flagged"] and not flagged):
        return [mark]
    return [replace(mark, digest="", submission="", answer=""), *[replace(mark, points=None)] * bool(mark.comment)]


def withdrawn(course: Course, assignment: str) -> Iterator[HandMark]:
    """The marks that were put aside with their cells. Which answers they were for is not recorded."""
    path = course.state / "withdrawn" / f"{assignment}.json"
    for name, by_student in (json.loads(path.read_bytes()) if path.is_file() else {}).items():
        for student, kept in by_student.items():
            entered = kept.get("manual_score"), kept.get("extra_credit", 0), kept.get("manual_comment", "")
            yield HandMark(student, name, "", "", *entered, marker=WITHDRAWN)
