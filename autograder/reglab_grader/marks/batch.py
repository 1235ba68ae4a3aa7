"""Grade a course's submissions. Workers only compute; this process alone writes, in an order that a kill cannot spoil.

Each graded notebook is written first, then its verdict, and the gradebook is brought into line with the verdicts
last. So a rerun redoes whatever has no current verdict, and repeats the last step for all.
"""

import shutil
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from dataclasses import dataclass, field, replace

from reglab_grader.course import Course
from reglab_grader.errors import UserError
from reglab_grader.grading.executors import executor_for
from reglab_grader.grading.plan import Plan, make_plan
from reglab_grader.grading.sandbox.launcher import Sandbox
from reglab_grader.grading.submission import grade_submission, grader_error, proven
from reglab_grader.grading.verdict import Verdict
from reglab_grader.intake.files import EXCHANGE_FILES, Submission, read_submission
from reglab_grader.marks.gradebook import open_gradebook
from reglab_grader.marks.policy import Calendar
from reglab_grader.marks.verdicts import load_verdict, save_verdict
from reglab_grader.storage import write_atomically


@dataclass
class Batch:
    """`verdicts` has every submission, graded now or earlier; `fresh` has those graded now."""

    verdicts: list[Verdict] = field(default_factory=list)
    fresh: list[Verdict] = field(default_factory=list)

    @property
    def rescored(self) -> list[Verdict]:
        return [r for r in self.fresh if r.last_score is not None and r.score != r.last_score]


def grade_course(
    course: Course,
    assignments: list[str],
    sandbox: Sandbox,
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    force: bool = False,
    advance: Callable[[], None] = lambda: None,
) -> Batch:
    """The caller holds the course's lock. `advance` is called once for each submission."""
    from reglab_grader.marks.gradebook.enrolment import record_times
    from reglab_grader.marks.gradebook.scores import record
    from reglab_grader.marks.gradebook.structure import register

    calendar = Calendar(course)
    course.make_secret()
    batch = Batch()
    plans = [make_plan(course, assignment) for assignment in assignments if course.submitters(assignment)]
    with open_gradebook(course) as gradebook, executor_for(jobs, scheduler) as (executor, width):
        for plan in plans:
            verdicts = []
            for verdict, fresh in _Run(course, plan, sandbox, force).verdicts(executor, width):
                verdicts.append(verdict)
                batch.fresh += [verdict] if fresh else []
                advance()
            verdicts.sort(key=lambda verdict: verdict.student)
            register(course, gradebook, plan.assignment, plan.template)
            record(course, gradebook, plan.assignment, verdicts)
            record_times(course, gradebook, plan.assignment, calendar)
            batch.verdicts += verdicts
    batch.fresh.sort(key=lambda verdict: (verdict.assignment, verdict.student))
    return batch


class _Run:
    def __init__(self, course: Course, plan: Plan, sandbox: Sandbox, force: bool) -> None:
        self.course, self.plan, self.sandbox, self.force = course, plan, sandbox, force
        self.ready: Plan | UserError | None = None

    def verdicts(self, executor: Executor, width: int) -> Iterator[tuple[Verdict, bool]]:
        """Each verdict, and whether it is new. Only a few submissions are in memory at a time."""
        running: dict[Future[Verdict], tuple[Submission, Verdict | None]] = {}
        for student in self.course.submitters(self.plan.assignment):
            old = load_verdict(self.course.state, self.plan.assignment, student)
            submission = Submission(student)
            try:
                folder = self.course.folder("submitted", student, self.plan.assignment)
                submission = read_submission(student, folder, self.sandbox.limits.notebook_mb)
                if old and self._is_current(old, submission):
                    yield old, False
                    continue
                running[executor.submit(grade_submission, self._proven(), submission, self.sandbox)] = submission, old
            except (OSError, UserError) as error:
                yield self._store(grader_error(self.plan, submission, error), old), True
            while len(running) > 2 * width:
                yield from self._collect(running)
        while running:
            yield from self._collect(running)

    def _proven(self) -> Plan:
        if self.ready is None:
            try:
                self.ready = proven(self.plan, self.sandbox)
            except UserError as error:
                self.ready = error
        if isinstance(self.ready, UserError):
            raise UserError(str(self.ready))
        return self.ready

    def _collect(
        self, running: dict[Future[Verdict], tuple[Submission, Verdict | None]]
    ) -> Iterator[tuple[Verdict, bool]]:
        for future in wait(running, return_when=FIRST_COMPLETED).done:
            submission, old = running.pop(future)
            try:
                graded = future.result()
            except Exception as error:
                graded = grader_error(self.plan, submission, error)
            yield self._store(graded, old), True

    def _is_current(self, old: Verdict, submission: Submission) -> bool:
        if self.force or old.status == "grader_error":
            return False
        more_room = any(getattr(self.sandbox.limits, name) > limit for name, limit in old.limits_hit.items())
        folder = self.course.folder("autograded", old.student, old.assignment)
        return (
            (old.digest, old.fingerprint) == (submission.digest, self.plan.fingerprint)
            and not more_room
            and (old.confined or not self.sandbox.require_isolation)
            and (old.status != "graded" or (folder / self.plan.template.filename).is_file())
        )

    def _store(self, graded: Verdict, old: Verdict | None) -> Verdict:
        verdict = replace(_following(graded, old) if old else graded, notebook=None)
        folder = self.course.folder("autograded", verdict.student, verdict.assignment)
        if graded.notebook is not None:
            write_atomically(folder / self.plan.template.filename, graded.notebook)
            # nbgrader's own feedback and exchange commands look for these beside the graded notebook.
            for name in EXCHANGE_FILES:
                if (path := self.course.folder("submitted", verdict.student, verdict.assignment) / name).is_file():
                    write_atomically(folder / name, path.read_bytes())
        elif verdict.status == "unreadable":
            shutil.rmtree(folder, ignore_errors=True)
        save_verdict(self.course.state, verdict)
        return verdict


def _following(new: Verdict, old: Verdict) -> Verdict:
    """Carry over what the next verdict needs to know: the last score, and which answers have been replaced."""
    changed = [name for name, answer in new.answers.items() if old.answers.get(name, answer).text != answer.text]
    resubmitted = bool(changed) and new.digest != old.digest
    return replace(
        new,
        answers=new.answers or old.answers,
        last_score=old.last_score if old.score is None else old.score,
        changed=changed if resubmitted else old.changed,
        changes_flagged=old.changes_flagged and not resubmitted,
    )
