"""A class's standings, from what is stored. Nothing here writes."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from reglab_grader.course import Course
from reglab_grader.grading.plan import Plan, make_plan
from reglab_grader.grading.verdict import ABSENT, whole
from reglab_grader.intake.files import read_submission
from reglab_grader.intake.receipts import Receipt, read_receipt
from reglab_grader.marks.gradebook import reading_gradebook
from reglab_grader.marks.gradebook.enrolment import extensions, people
from reglab_grader.marks.gradebook.entries import all_hand_marks
from reglab_grader.marks.gradebook.rubrics import rubrics_now
from reglab_grader.marks.guides import Guide, guides
from reglab_grader.marks.policy import Calendar
from reglab_grader.marks.rubric import Rubric
from reglab_grader.marks.standing import Standing, standing
from reglab_grader.marks.verdicts import Verdicts
from reglab_grader.platforms._roster import Person

_NAMED = 10  # students in one warning


@dataclass(frozen=True)
class Row:
    person: Person
    standing: Standing
    receipt: Receipt = Receipt()


@dataclass(frozen=True)
class Ledger:
    """One assignment's standings, with what the instructor should know before relying on them."""

    plan: Plan
    rows: list[Row]
    warnings: list[str]
    guides: dict[str, Guide]
    rubrics: list[Rubric]  # one for each of the plan's questions

    @property
    def assignment(self) -> str:
        return self.plan.assignment

    @property
    def max_score(self) -> float:
        return _total(self.plan)


def ledgers(course: Course, assignments: list[str], students: Collection[str] = ()) -> list[Ledger]:
    """One for each of the assignments that has submissions: of the named students, or of all."""
    calendar = Calendar(course)
    with reading_gradebook(course.root) as session:
        return [_ledger(course, session, calendar, name, students) for name in assignments if course.submitters(name)]


def _ledger(course: Course, session: Any, calendar: Calendar, assignment: str, students: Collection[str]) -> Ledger:
    plan = make_plan(course, assignment, hints=False)
    verdicts, submitters = Verdicts(course, assignment, plan.questions), set(course.submitters(assignment))
    granted, names, hand_marks = extensions(session, assignment), people(session), all_hand_marks(session, verdicts)
    rows, fingerprints, found_guides = [], [], guides(plan.template.slots, plan.files)
    rubrics = rubrics_now(session, assignment, plan.questions, found_guides)
    for student in sorted(students or names.keys() | submitters):
        person = Person(student, *names.get(student, ()))
        if student not in submitters:
            rows.append(Row(person, Standing("missing", _total(plan))))
            continue
        folder, verdict = course.folder("submitted", student, assignment), verdicts.load(student)
        if verdict and verdict.digest != read_submission(student, folder, course.limits.notebook_mb).digest:
            verdict = None
        fingerprints += [verdict.fingerprint] if verdict else []
        lateness = calendar.lateness(assignment, student, granted.get(student))
        found = standing(verdict, hand_marks.get(student, []), plan.questions, lateness, rubrics)
        rows.append(Row(person, found, read_receipt(folder)))
    warnings = list(cautions(assignment, {row.person.id: row.standing for row in rows}))
    if waiting := sum(row.standing.status == "not_graded" for row in rows):
        warnings.append(f"{assignment}: {waiting} not graded yet. Run `reglab grade`.")
    if outdated := sum(fingerprint not in ("", plan.fingerprint) for fingerprint in fingerprints):
        warnings.append(f"{assignment} has changed since {outdated} of these were graded. Run `reglab grade`.")
    if earlier := fingerprints.count(""):
        warnings.append(f"{assignment}: an earlier Regression Lab graded {earlier} of these. Run `reglab grade`.")
    if doubtful := [row.person.id for row in rows if row.standing.lateness.doubt]:
        warnings.append(f"{assignment}: the late penalty may be too small for {', '.join(doubtful)}; see the report.")
    if strangers := calendar.strangers(names.keys() | submitters):
        warnings.append(f"reglab.toml has dates for {', '.join(strangers)}, but no student has such an id.")
    return Ledger(plan, rows, warnings, found_guides, rubrics)


def cautions(assignment: str, standings: Mapping[str, Standing]) -> Iterator[str]:
    """Where marks are not simply what the tests and the markers gave, or a zero is not the student's doing."""
    found: dict[tuple[str, str], list[str]] = {}
    absent: dict[str, list[str]] = {}
    for student, each in standings.items():
        for note in (note for note in each.notes if note.endswith(ABSENT)):
            absent.setdefault(note.removesuffix("."), []).append(student)
        for line in each.lines:
            later = line.answer and line.answer.later and not line.points and not line.by_hand and line.max_points
            for caution in (
                *line.cautions,
                *["it was added after their copy was released, and scores 0"] * bool(later),
            ):
                found.setdefault((line.name, caution), []).append(student)
    yield from (f"{assignment}: {note}, for {some(who)}." for note, who in absent.items())
    yield from (f"{assignment}, `{name}`: {caution}, for {some(who)}." for (name, caution), who in found.items())


def some(students: Iterable[str]) -> str:
    names = list(students)
    return ", ".join(names[:_NAMED]) + (f" and {len(names) - _NAMED} more" if names[_NAMED:] else "")


def _total(plan: Plan) -> float:
    return whole(plan.max_score + plan.written_points)
