"""Where each student stands now: verdicts, manual marks and today's dates, put together for every page and export."""

from dataclasses import dataclass, field
from typing import Any, Literal

from reglab_grader.course import Course
from reglab_grader.grading.plan import Plan, make_plan
from reglab_grader.grading.verdict import AutoMark, Verdict, whole
from reglab_grader.intake.files import read_submission
from reglab_grader.intake.rebuild import Answer
from reglab_grader.intake.receipts import Receipt, read_receipt
from reglab_grader.marks.gradebook import reading_gradebook
from reglab_grader.marks.gradebook.by_hand import ByHand, extensions, marks_by_hand, people
from reglab_grader.marks.policy import Calendar, Lateness
from reglab_grader.marks.verdicts import load_verdict
from reglab_grader.platforms._roster import Person

Status = Literal["graded", "needs_marking", "unreadable", "grader_error", "not_graded", "missing"]


@dataclass(frozen=True)
class Line:
    """One graded cell. `mark` is None for a cell that a person marks, and `points` until they have."""

    name: str
    points: float | None
    max_points: float
    mark: AutoMark | None = None
    answer: Answer | None = None
    by_hand: bool = False
    comments: tuple[str, ...] = ()


@dataclass(frozen=True)
class Standing:
    person: Person
    status: Status
    max_score: float
    lines: list[Line] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    lateness: Lateness = Lateness()
    receipt: Receipt = Receipt()

    @property
    def earned(self) -> float:
        """The points given so far, before any penalty."""
        return whole(sum(line.points or 0 for line in self.lines))

    @property
    def penalty(self) -> float:
        return whole(min(self.lateness.share * self.max_score, max(self.earned, 0)))

    @property
    def score(self) -> float | None:
        """The final mark. There is none until everything has been marked."""
        return whole(self.earned - self.penalty) if self.status == "graded" else None


@dataclass(frozen=True)
class Ledger:
    """One assignment's standings, with what the instructor should know before relying on them."""

    plan: Plan
    standings: list[Standing]
    warnings: list[str]

    @property
    def assignment(self) -> str:
        return self.plan.assignment

    @property
    def max_score(self) -> float:
        return self.standings[0].max_score


def ledgers(course: Course, assignments: list[str]) -> list[Ledger]:
    """One for each of the assignments that has submissions."""
    calendar = Calendar(course)
    with reading_gradebook(course.root) as gradebook:
        return [_ledger(course, gradebook, calendar, name) for name in assignments if course.submitters(name)]


def _ledger(course: Course, gradebook: Any, calendar: Calendar, assignment: str) -> Ledger:
    plan = make_plan(course, assignment, hints=False)
    written = plan.template.written_points
    most = whole(plan.max_score + sum(written.values()))
    granted = extensions(gradebook, assignment)
    times = {s: calendar.lateness(assignment, s, granted.get(s)) for s in course.submitters(assignment)}
    by_hand, names = marks_by_hand(gradebook, assignment), people(gradebook)
    megabytes, standings, outdated = course.limits.notebook_mb, [], 0
    for student in sorted(names.keys() | times.keys()):
        person = Person(student, *names.get(student, ()))
        if student not in times:
            standings.append(Standing(person, "missing", most))
            continue
        folder = course.folder("submitted", student, assignment)
        verdict = load_verdict(course.state, assignment, student)
        lines: list[Line] = []
        status: Status
        if verdict is None or verdict.digest != read_submission(student, folder, megabytes).digest:
            status, notes = "not_graded", ["It is new, or has changed since it was graded."]
        else:
            status, notes = verdict.status, verdict.notes
            outdated += verdict.fingerprint != plan.fingerprint
            if status == "graded" and verdict.max_score != plan.max_score:
                status, notes = "not_graded", ["The points have changed since it was graded."]
            elif status == "graded":
                lines = _lines(verdict, written, by_hand.get(student, {}))
                status = "needs_marking" if any(line.points is None for line in lines) else status
        standings.append(Standing(person, status, most, lines, notes, times[student], read_receipt(folder)))
    warnings = []
    if waiting := sum(standing.status == "not_graded" for standing in standings):
        warnings.append(f"{assignment}: {waiting} not graded yet. Run `reglab grade`.")
    if outdated:
        warnings.append(f"{assignment} has changed since {outdated} of these were graded. Run `reglab grade`.")
    if doubtful := [standing.person.id for standing in standings if standing.lateness.doubt]:
        warnings.append(f"{assignment}: the late penalty may be too small for {', '.join(doubtful)}; see the report.")
    if strangers := calendar.strangers(names.keys() | times.keys()):
        warnings.append(f"reglab.toml has dates for {', '.join(strangers)}, but no student has such an id.")
    return Ledger(plan, standings, warnings)


def _lines(verdict: Verdict, written: dict[str, float], by_hand: dict[str, ByHand]) -> list[Line]:
    lines = []
    said: set[str] = set()
    cells = [(name, m.cell, m.answer or "", m.max_points, m) for name, m in verdict.exercises.items()]
    for name, cell, answer_id, most, mark in [*cells, *((id, id, id, most, None) for id, most in written.items())]:
        answer, hand = verdict.answers.get(answer_id), by_hand.get(cell, ByHand())
        blank = answer is not None and answer.plainly_blank
        points = hand.score if hand.score is not None else mark.points if mark else 0 if blank or not most else None
        if hand.score is not None and answer_id in verdict.changed and (hand.flagged or not verdict.changes_flagged):
            points = None  # the mark was for an answer that has been replaced
        comments = tuple(
            by_hand[id].comment
            for id in sorted({cell, answer_id} - said)
            if id in by_hand and by_hand[id].comment.strip()
        )
        said |= {cell, answer_id}
        total = None if points is None else whole(points + hand.extra)
        lines.append(Line(name, total, whole(most), mark, answer, hand.score is not None or bool(hand.extra), comments))
    return lines
