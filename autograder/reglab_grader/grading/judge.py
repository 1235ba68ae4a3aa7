"""Run a rebuilt notebook in a sandbox, and compare what comes back with the reference's results, out here."""

import contextlib
from dataclasses import dataclass, replace

from reglab.cell_code import analyse
from reglab.checking.assess import NOT_ATTEMPTED, PASSED, Finding, assess
from reglab_grader.grading.dependencies import Dependencies, names_read
from reglab_grader.grading.plan import Demand, Plan, Test
from reglab_grader.grading.sandbox.launcher import Launcher
from reglab_grader.grading.sandbox.session import Ran, error_output
from reglab_grader.grading.sandbox.watchdog import StoppedError
from reglab_grader.grading.verdict import AutoMark
from reglab_grader.grading.workspace import Loan, Workspace
from reglab_grader.intake.rebuild import Rebuilt, Step
from reglab_grader.questions.lending import lendable

# Once a submission has used this many timeouts, added cells that no test depends on are passed over.
SCRATCH_TIMEOUTS = 3
_LOOP_ADVICE = "Look for a loop whose condition never becomes false."

History = dict[Step, Ran | StoppedError]


@dataclass(frozen=True)
class _Try:
    found: Finding
    points: float = 0
    limit: bool = False


class Judge:
    """One submission's run. Afterwards `marks`, `outputs`, `notes` and `limit_hit` say how it went."""

    def __init__(
        self, plan: Plan, rebuilt: Rebuilt, launcher: Launcher, files: dict[str, bytes], timeout: float
    ) -> None:
        self.plan, self.rebuilt, self.launcher, self.files = plan, rebuilt, launcher, files
        self.limits = replace(launcher.sandbox.limits, timeout=timeout)
        self.dependencies = Dependencies(rebuilt.steps)
        self.workspace = Workspace(launcher, files, timeout)
        self.marks: dict[str, AutoMark] = {}
        self.outputs: dict[Step, list[dict]] = {}
        self.notes: list[str] = []
        self.limit_hit = False
        self._history: History = {}
        self._earlier: list[tuple[set[str], bool]] = []
        self._retried_seconds = 0.0

    def run(self) -> None:
        tested = {name for test in self.plan.tests.values() for name in _reads(test)}
        essential = set(self.dependencies.of(tested))
        # A display-only cell runs only if one of the student's cells, or a test, uses something that it defines.
        wanted = set(self.dependencies.of(tested | names_read(self.dependencies.theirs)))
        for step in self.dependencies.steps:
            if step.role == "test":
                self._mark(step)
            elif step.role == "display" and step not in wanted:
                continue
            elif step.answer or step.role == "setup" or step in essential or not self._scratch_time_is_up():
                self._cell(step)

    def _scratch_time_is_up(self) -> bool:
        note = "Some added cells were not run, because earlier cells had used up the time for them."
        up = self.workspace.spent > SCRATCH_TIMEOUTS * self.limits.timeout
        if up and note not in self.notes:
            self.notes.append(note)
        return up

    def _overtime(self) -> StoppedError | None:
        if self.workspace.spent + self._retried_seconds <= self.limits.submission_seconds:
            return None
        cause = f"was not reached within the limit of {self.limits.submission_seconds:g} seconds a submission"
        return StoppedError(cause, "timeout")

    def _cell(self, step: Step) -> None:
        ran = self._history[step] = self._overtime() or _attempt(self.workspace, step)
        if isinstance(ran, Ran):
            self.outputs[step] = ran.outputs
            if ran.failure and ran.failure.error == "ModuleNotFoundError" and len(self.notes) < 20:
                self.notes.append(
                    f"An import failed on the grader's machine, and was passed over: {ran.failure.message}."
                )
            return
        self.limit_hit |= ran.limit
        self.outputs[step] = [error_output("Stopped", f"This cell {ran.cause}.")]
        if not step.answer and len(self.notes) < 20:
            start = step.source.strip().splitlines()[0][:40].replace("`", "'")
            self.notes.append(f"The cell that begins `{start}` {ran.cause}, and was left out.")

    def _mark(self, step: Step) -> None:
        assert step.slot is not None
        test = self.plan.tests[step.slot.grade_id]
        if overtime := self._overtime():
            tried = _stopped(overtime, "This exercise")
        else:
            tried = self._examine(test, self.workspace, self._history)
            if not tried.found.passed:
                tried = self._second_look(step, test, tried)
        finding = tried.found
        self.limit_hit |= tried.limit
        self._earlier.append(({demand.visible.target for demand in test.demands}, finding.passed))
        self.marks[test.name] = AutoMark(
            **vars(finding), points=tried.points, max_points=test.points, cell=step.slot.grade_id, answer=test.answer
        )
        passed = {"output_type": "stream", "name": "stdout", "text": f"{test.name}: passed.\n"}
        self.outputs[step] = [passed if finding.passed else error_output("AssertionError", finding.hint)]

    def _second_look(self, step: Step, test: Test, first: _Try) -> _Try:
        """Try a failed test again in a new process that runs only the cells that it depends on.

        Other cells can then not be what broke it. An earlier answer that has already lost its own points is
        borrowed from the reference, so that one fault is paid for once.
        """
        targets = {demand.visible.target for demand in test.demands}
        earlier = lendable(self._earlier, targets) & self.plan.template.answers.keys()
        cells = self.dependencies.of(_reads(test), step, leaving=earlier)
        borrowed = sorted(earlier & names_read(cell for cell in cells if cell.students))
        outcome = first.found.outcome
        suspect = outcome == "error" or (outcome == "wrong" and not self.dependencies.all_tidy())
        if not (borrowed or suspect):
            return first
        slots = self.plan.template.slots
        last = max((self.plan.template.answers[name] for name in borrowed), default=-1)
        loan = Loan(borrowed, [slot.solved for slot in slots[: last + 1] if slot.role in ("setup", "answer")])
        before = self.dependencies.steps[: self.dependencies.steps.index(step)]
        setup = [cell for cell in self.dependencies.setup if cell in before]
        others = [cell for cell in cells if cell.answer not in targets]
        # The set-up runs again before the answer, in case a cell that it needs has rebound something like `np`.
        order = [*setup, *others, *(setup if others else []), *(c for c in cells if c.answer in targets)]
        with contextlib.closing(Workspace(self.launcher, self.files, self.limits.timeout, loan)) as workspace:
            stopped = {c: ran for c in order if isinstance(ran := self._history.get(c), StoppedError)}
            hung = {c: ran for c, ran in stopped.items() if ran.outcome == "timeout" and not borrowed}
            history: History = {cell: hung.get(cell) or _attempt(workspace, cell) for cell in order}
            second = self._examine(test, workspace, history)
            self._retried_seconds += workspace.spent
        if borrowed:
            if not (second.found.passed or second.limit or self.dependencies.all_tidy()):
                second = self._in_place(test, loan, second)
            names = ", ".join(f"`{name}`" for name in borrowed)
            self.notes.append(f"`{test.name}` was marked with a correct {names}, so that one fault costs once.")
        elif second.found.passed:
            self.notes.append(
                f"`{test.name}` fails in the notebook's order, but passes on its own, and got its points."
            )
        return second if borrowed or second.found.passed or second.found.misconception else first

    def _in_place(self, test: Test, loan: Loan, alone: _Try) -> _Try:
        """Try the loan in the whole notebook too: reading the code does not find every cell that an answer needs."""
        with self.workspace.borrowing(loan):
            whole = self._examine(test, self.workspace, self._history)
        return max(alone, whole, key=lambda f: (f.points, f.found.passed, f.found.outcome == "wrong"))

    def _examine(self, test: Test, workspace: Workspace, history: History) -> _Try:
        try:
            tried = _Try(PASSED, test.points)
            if test.plain:
                tried = self._plain(test, workspace.run(test.plain))
            for demand in test.demands:
                if not (found := self._demand(demand, workspace, history)).found.passed:
                    return found
            return tried
        except StoppedError as error:
            workspace.close()
            return _stopped(error, "Your code")

    def _demand(self, demand: Demand, workspace: Workspace, history: History) -> _Try:
        for check in (demand.visible, demand.hidden):
            trial = workspace.session.trial(demand.candidate, check, workspace.timeout)
            if trial is None:
                return self._undefined(check.target, history)
            finding = assess(check, trial, hidden=check is demand.hidden)
            if not finding.passed:
                break
        return _Try(finding)

    def _undefined(self, name: str, history: History) -> _Try:
        """Why the cells that should have defined `name` did not."""
        answer = self.rebuilt.answers.get(name)
        for step, ran in reversed(history.items()):
            if step.students and (step.answer == name or name in analyse(step.source).defines):
                if isinstance(ran, StoppedError):
                    return _stopped(ran, "The answer's cell")
                if (failure := ran.failure) and failure.error != "NotImplementedError":
                    where = f" at line {failure.line}" if failure.line else ""
                    happened = f"The answer's cell raised {failure.error}{where}: {failure.message.rstrip('.')}."
                    return _Try(Finding("error", happened, f"So `{name}` was never defined."))
        if answer and answer.attempted and not analyse(answer.text).empty:
            return _Try(Finding("error", f"Nothing called `{name}` is defined.", "Keep the name that was given."))
        return _Try(NOT_ATTEMPTED)

    def _plain(self, test: Test, ran: Ran) -> _Try:
        """An instructor's own test code. Its messages may hold hidden cases, so none is passed on."""
        if ran.failure:
            answer = self.rebuilt.answers.get(test.answer or "")
            if ran.failure.error == "NotImplementedError" or (answer and not answer.attempted):
                return _Try(NOT_ATTEMPTED)
            if ran.failure.error != "AssertionError":
                return _Try(Finding("error", f"The instructor's test stopped with {ran.failure.error}."))
        # As in nbgrader, a cell that ends in a number gives that many points.
        points = test.points if ran.number is None or ran.truth else min(max(ran.number, 0), test.points)
        if ran.failure or ran.truth is False or points < test.points:
            return _Try(Finding("wrong", "The instructor's test did not pass."), 0 if ran.failure else points)
        return _Try(PASSED, points)


def _attempt(workspace: Workspace, step: Step) -> Ran | StoppedError:
    first = step.role == "setup" and not workspace.history
    try:
        ran = workspace.run(step.source, trusted=first)
    except StoppedError as error:
        if first:
            raise RuntimeError(f"the set-up cell {error.cause}") from error
        return error
    if first and ran.failure:
        raise RuntimeError(f"the set-up cell raised {ran.failure.error}: {ran.failure.message}")
    return ran


def _stopped(error: StoppedError, subject: str) -> _Try:
    if error.outcome == "timeout":
        return _Try(Finding("timeout", f"{subject} {error.cause}.", _LOOP_ADVICE), limit=True)
    return _Try(Finding("error", f"{subject} {error.cause}."), limit=error.limit)


def _reads(test: Test) -> set[str]:
    return {name for code in (test.plain, *(d.candidate for d in test.demands)) for name in analyse(code).reads}
