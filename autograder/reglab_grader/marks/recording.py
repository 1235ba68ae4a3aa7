"""Putting verdicts on record. Each step is one transaction, and a run that is killed between two can be repeated."""

import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from sqlalchemy import insert, update

from reglab_grader.course import Course
from reglab_grader.grading.plan import Plan
from reglab_grader.grading.verdict import Verdict
from reglab_grader.intake.files import EXCHANGE_FILES
from reglab_grader.intake.naming import keep_prefixes
from reglab_grader.marks.adopting import as_nbgrader_graded
from reglab_grader.marks.gradebook.enrolment import extensions, penalties, record_times
from reglab_grader.marks.gradebook.entries import take_in
from reglab_grader.marks.gradebook.rubrics import rubrics_now, store_rubrics, stored_rubrics
from reglab_grader.marks.gradebook.scores import mirror
from reglab_grader.marks.gradebook.structure import register
from reglab_grader.marks.gradebook.tables import GRADINGS, HAND_MARKS, logged, now, transaction, write
from reglab_grader.marks.guides import guides
from reglab_grader.marks.hand_marks import HandMark, counterpart
from reglab_grader.marks.policy import Calendar, Lateness
from reglab_grader.marks.standing import Standing, lines_of, standing
from reglab_grader.marks.verdicts import Verdicts
from reglab_grader.storage import write_atomically


@dataclass(frozen=True)
class Change:
    """A student's standing before a run of the grader, if they had one, and after it."""

    was: Standing | None
    now: Standing

    @property
    def moved(self) -> bool:
        return self.was is not None and (self.was.status, self.was.so_far) != (self.now.status, self.now.so_far)


class Recorder:
    def __init__(self, course: Course, gradebook: Any, plan: Plan, calendar: Calendar) -> None:
        self.course, self.gradebook, self.plan, self.calendar = course, gradebook, plan, calendar
        self.session, self.assignment = gradebook.db, plan.assignment
        self.verdicts = Verdicts(course, plan.assignment, plan.questions)
        keep_prefixes(course, plan.assignment, {prefix: part.template for prefix, part in plan.parts.items()})

    def store(self, new: Verdict, old: Verdict | None) -> Verdict:
        """Put a new notebook on show. What was entered for the old one is first taken in, and taken off show."""
        first = new.status == "graded" and not self._has_been_graded(new.student, old)
        if first and (old := as_nbgrader_graded(self.course, self.plan, new)):
            self.verdicts.save(old)
        if old and new.status == "grader_error":
            new = replace(new, answers=old.answers, questions=old.questions)  # the old notebook stays on show
        if old:
            with transaction(self.session):
                if marks := take_in(self.session, self.verdicts, [new.student]):
                    mirror(self.session, self.verdicts, [new], marks, stored_rubrics(self.session, self.assignment))
        folder = self.course.folder("autograded", new.student, self.assignment)
        if new.notebooks:
            for name, text in new.notebooks.items():
                write_atomically(folder / name, text)
            # nbgrader's own feedback and exchange commands look for these beside the graded notebook.
            for name in EXCHANGE_FILES:
                if (path := self.course.folder("submitted", new.student, self.assignment) / name).is_file():
                    write_atomically(folder / name, path.read_bytes())
        elif new.status == "unreadable" and old and old.questions:
            shutil.rmtree(folder, ignore_errors=True)
        self.verdicts.save(new)
        return replace(new, notebooks={})

    def _has_been_graded(self, student: str, earlier: Verdict | None) -> bool:
        """By us. Until then, the gradebook's rows and the graded notebooks may be nbgrader's, and are left alone."""
        return bool(earlier and earlier.questions) or student in self._once_graded

    @cached_property
    def _once_graded(self) -> set[str]:
        return {row["student"] for row in logged(self.session, GRADINGS, self.assignment) if row["status"] == "graded"}

    def finish(self, verdicts: Sequence[Verdict], earlier: Mapping[str, Verdict | None]) -> dict[str, Change]:
        """Bring the gradebook into line with the verdicts. `earlier` are those that the run began with."""
        changes, charged = {}, penalties(self.session, self.assignment)
        granted = extensions(self.session, self.assignment)
        with transaction(self.session):
            hand_marks = take_in(self.session, self.verdicts)
            stored, found = stored_rubrics(self.session, self.assignment), guides(self.plan.template.slots, {})
            rubrics = rubrics_now(self.session, self.assignment, self.plan.questions, found)
            store_rubrics(self.session, self.assignment, [r for r in rubrics if counterpart(r, stored)])
            for verdict in verdicts:
                student, was = verdict.student, None
                marks = hand_marks.get(student, [])
                if old := earlier[student]:
                    share = charged.get(student, 0) / (sum(question.points for question in old.questions) or 1)
                    was = standing(old, marks, old.questions, Lateness(share=share), stored)
                lateness = self.calendar.lateness(self.assignment, student, granted.get(student))
                changes[student] = Change(was, standing(verdict, marks, self.plan.questions, lateness, rubrics))
                self._follow(verdict, marks)
            register(self.session, self.course, self.plan, self.gradebook.course_id)
            ours = [v for v in verdicts if v.status == "graded" or self._has_been_graded(v.student, earlier[v.student])]
            mirror(self.session, self.verdicts, ours, hand_marks, rubrics)
            self._log(verdicts)
        record_times(self.course, self.gradebook, self.assignment, self.calendar)
        return changes

    def _follow(self, verdict: Verdict, marks: Sequence[HandMark]) -> None:
        """Give each hand mark its cell's present ids, so that it can follow the next edit too."""
        for line in lines_of(verdict, marks, self.plan.questions).values() if marks else []:
            for mark in filter(None, (line.hand, *line.others)):
                values = {"grade_id": line.question.grade_id, "cell_id": line.question.cell_id}
                values |= {"digest": line.answer.digest} if line.answer and mark is line.hand else {}
                if mark != replace(mark, **values):  # type: ignore[arg-type]
                    self.session.execute(update(HAND_MARKS).where(HAND_MARKS.c.id == mark.id).values(values))

    def _log(self, verdicts: Sequence[Verdict]) -> None:
        last, rows = {row["student"]: row for row in logged(self.session, GRADINGS, self.assignment)}, []
        for verdict in verdicts:
            row = {key: getattr(verdict, key) for key in ("student", "digest", "fingerprint", "status", "score")}
            row["lost"] = ", ".join(name for name, mark in verdict.exercises.items() if not mark.passed)
            if not row.items() <= last.get(verdict.student, {}).items():
                rows.append(row | {"assignment": self.assignment, "max_score": verdict.max_score, "noted": now()})
        write(self.session, insert(GRADINGS), rows)
