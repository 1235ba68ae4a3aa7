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
from reglab_grader.gradebook import open_gradebook
from reglab_grader.grading.executors import executor_for
from reglab_grader.grading.plan import Plan, make_plan
from reglab_grader.grading.sandbox.launcher import Sandbox
from reglab_grader.grading.submission import Graded, grade_submission, grader_error, proven
from reglab_grader.intake.files import EXCHANGE_FILES, Submission, read_submission
from reglab_grader.storage import write_atomically
from reglab_grader.term.calendar import Calendar
from reglab_grader.verdicts import Result, load_result, save_result


@dataclass
class Batch:
    """`results` has every submission, graded now or earlier; `fresh` has those graded now."""

    results: list[Result] = field(default_factory=list)
    fresh: list[Result] = field(default_factory=list)

    @property
    def rescored(self) -> list[Result]:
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
    from reglab_grader.gradebook.scores import record
    from reglab_grader.gradebook.structure import register
    from reglab_grader.gradebook.term import record_times

    calendar = Calendar(course)
    course.make_secret()
    batch = Batch()
    plans = [make_plan(course, assignment) for assignment in assignments if course.submitters(assignment)]
    with open_gradebook(course) as gradebook, executor_for(jobs, scheduler) as (executor, width):
        for plan in plans:
            results = []
            for result, fresh in _Run(course, plan, sandbox, force).results(executor, width):
                results.append(result)
                batch.fresh += [result] if fresh else []
                advance()
            results.sort(key=lambda result: result.student)
            register(course, gradebook, plan.assignment, plan.template)
            record(course, gradebook, plan.assignment, results)
            record_times(course, gradebook, plan.assignment, calendar)
            batch.results += results
    batch.fresh.sort(key=lambda result: (result.assignment, result.student))
    return batch


class _Run:
    def __init__(self, course: Course, plan: Plan, sandbox: Sandbox, force: bool) -> None:
        self.course, self.plan, self.sandbox, self.force = course, plan, sandbox, force
        self.ready: Plan | UserError | None = None

    def results(self, executor: Executor, width: int) -> Iterator[tuple[Result, bool]]:
        """Each verdict, and whether it is new. Only a few submissions are in memory at a time."""
        running: dict[Future[Graded], tuple[Submission, Result | None]] = {}
        for student in self.course.submitters(self.plan.assignment):
            old = load_result(self.course, self.plan.assignment, student)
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
        self, running: dict[Future[Graded], tuple[Submission, Result | None]]
    ) -> Iterator[tuple[Result, bool]]:
        for future in wait(running, return_when=FIRST_COMPLETED).done:
            submission, old = running.pop(future)
            try:
                graded = future.result()
            except Exception as error:
                graded = grader_error(self.plan, submission, error)
            yield self._store(graded, old), True

    def _is_current(self, old: Result, submission: Submission) -> bool:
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

    def _store(self, graded: Graded, old: Result | None) -> Result:
        result = _following(graded.result, old) if old else graded.result
        folder = self.course.folder("autograded", result.student, result.assignment)
        if graded.notebook is not None:
            write_atomically(folder / self.plan.template.filename, graded.notebook)
            # nbgrader's own feedback and exchange commands look for these beside the graded notebook.
            for name in EXCHANGE_FILES:
                if (path := self.course.folder("submitted", result.student, result.assignment) / name).is_file():
                    write_atomically(folder / name, path.read_bytes())
        elif result.status == "unreadable":
            shutil.rmtree(folder, ignore_errors=True)
        save_result(self.course, result)
        return result


def _following(new: Result, old: Result) -> Result:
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
