"""Run a rebuilt notebook in a sandbox, and compare what comes back with the reference's results, out here."""

import ast
import contextlib
import re
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from itertools import takewhile
from textwrap import shorten

from reglab.cell_code import analyse
from reglab.checking.assess import NOT_ATTEMPTED, PASSED, Finding, assess, credited
from reglab.checking.callees import usual_form
from reglab.checking.timing import TOO_SLOW
from reglab.checking.trial import LEFT_IN
from reglab.counting.own_cell import around, only_own_cell
from reglab.counting.rule import Rule, keywords
from reglab.counting.versions import Asked, Cell, Notebook, Version
from reglab_grader.grading.plan import Demand, Plan, Test
from reglab_grader.grading.sandbox.launcher import Launcher
from reglab_grader.grading.sandbox.session import Ran, error_output
from reglab_grader.grading.sandbox.watchdog import StoppedError
from reglab_grader.grading.verdict import AutoMark, digest_of_results, whole
from reglab_grader.grading.workspace import Loan, Workspace
from reglab_grader.intake.rebuild import CAME_LATER, Rebuilt, Step
from reglab_grader.questions.small_cases import a_failing_case

_MOST_NOTES = 20
_NO_CODE = Version((), frozenset(), ())
History = dict[str, Ran | StoppedError]  # by the source that was run


class Judge:
    """One submission's run. Afterwards `marks`, `outputs`, `notes`, `lacking` and `limit_hit` say how it went."""

    def __init__(
        self, plan: Plan, rebuilt: Rebuilt, launcher: Launcher, files: dict[str, bytes], timeout: float
    ) -> None:
        self.plan, self.rebuilt, self.launcher, self.files = plan, rebuilt, launcher, files
        self.limits = replace(launcher.sandbox.limits, timeout=timeout)
        self.steps = [step for step in rebuilt.steps if step.is_code and not step.parked]
        self.tests = {i: plan.tests[s.slot.grade_id] for i, s in enumerate(self.steps) if s.slot and s.role == "test"}
        self.asked = {index: _asked(index, test, self.steps) for index, test in self.tests.items()}
        self.rule = Rule([_as_cell(step) for step in self.steps], list(self.asked.values()))
        self.values = {d.own_cell: d.loan for test in self.tests.values() for d in test.demands if d.loan}
        self.workspace = Workspace(launcher, files, timeout)
        self.marks: dict[str, AutoMark] = {}
        self.outputs: dict[Step, list[dict]] = {}
        self.loans: dict[tuple[str, str], Loan] = {}  # what was borrowed, by test and by the results that it gave
        self.notes = self.rule.notes
        self.lacking: set[str] = set()  # packages for want of which a test failed
        self.limit_hit = False
        self._history: History = {}
        self._stopped: History = {}
        self._ran: list[int] = []
        self._retried_seconds = 0.0

    def run(self) -> None:
        for index, step in enumerate(self.steps):
            if index in self.tests:
                self._mark(step, self.tests[index], self.asked[index])
            elif step.answer or self.rule.runs(index, self.workspace.spent / self.limits.timeout):
                self._cell(index, step)
            elif step.students:
                self._note("Some added cells were not run, because earlier cells had used up the time for them.")

    def _note(self, note: str) -> None:
        if note not in self.notes and len(self.notes) < _MOST_NOTES:
            self.notes.append(note)

    def _overtime(self, more: float = 0) -> StoppedError | None:
        if self.workspace.spent + self._retried_seconds + more <= self.limits.submission_seconds:
            return None
        cause = f"was not reached within the limit of {self.limits.submission_seconds:g} seconds a submission"
        return StoppedError(cause, "timeout")

    def _run(self, index: int, workspace: Workspace) -> Ran | StoppedError:
        sources = around(self.steps[index].source, self.rule.states.get(index, ()))
        ran = [self._attempt(workspace, source) for source in sources]
        return ran[len(ran) // 2]

    def _cell(self, index: int, step: Step) -> None:
        ran = self._history[step.source] = self._overtime() or self._run(index, self.workspace)
        self._ran.append(index)
        if isinstance(ran, Ran):
            self.outputs[step] = ran.outputs
            for package in ran.lacking:
                self._note(
                    f"An import failed on the grader's machine, and was passed over: No module named {package!r}."
                )
            return
        self.limit_hit |= ran.limit
        self.outputs[step] = [error_output("Stopped", f"This cell {ran.cause}.")]
        start = step.source.strip().splitlines()[0][:40].replace("`", "'")
        self._note(f"The cell that begins `{start}` {ran.cause}, and was left out.")

    def _attempt(self, workspace: Workspace, source: str) -> Ran | StoppedError:
        """The opening set-up cell stands above every answer, so no student is to blame for it."""
        above = takewhile(lambda step: not step.answer, self.steps)
        first = not workspace.history and any(step.role == "setup" and step.source == source for step in above)
        try:
            ran = workspace.run(source, trusted=first)
        except StoppedError as error:
            if first:
                raise RuntimeError(f"the set-up cell {error.cause}") from error
            return error
        # nbgrader goes on past any error, and the instructor's own answers show whether this one matters.
        if first and ran.failure and not self.plan.template.unlocked:
            raise RuntimeError(f"the set-up cell raised {ran.failure.error}: {ran.failure.message}")
        return ran

    def _mark(self, step: Step, test: Test, asked: Asked) -> None:
        in_order, alone, noted = self._in_order(test), partial(self._alone, test, asked), len(self.notes)

        def tried(version: Version) -> AutoMark:
            return in_order if not test.demands and self._is_a_later_answer(version, asked) else alone(version)

        if asked.stated:
            mark = self.rule.settle_stated(asked, in_order, partial(self._again, test))
        else:
            mark = self.rule.settle(asked, lambda: in_order, tried, ran=True)
        # Other tries may only mend an instructor's own test, and not by leaving out the very code that it objects to.
        if not test.demands and mark is not in_order:
            gained = mark.points - in_order.points
            if gained < 0 or (not gained and in_order.outcome == "wrong") or (gained and alone(_NO_CODE).points):
                mark = in_order
                del self.notes[noted:]
        answer = self.rebuilt.answers.get(test.answer or "")
        if answer and not answer.attempted and LEFT_IN in mark.happened:  # the code beside it is the instructor's
            mark = replace(mark, **vars(NOT_ATTEMPTED), results="")
        if mark.outcome == "not_attempted" and answer and answer.later:
            mark = replace(mark, happened=CAME_LATER)
        if mark.credit:
            share = f"That earns {whole(mark.points):g} of the {mark.max_points:g} point{'s' * (mark.max_points != 1)}."
            mark = replace(mark, advice=f"{mark.advice} {share}".strip())
        self.marks[test.name] = mark
        passed = {"output_type": "stream", "name": "stdout", "text": f"{test.name}: passed.\n"}
        self.outputs[step] = [passed if mark.passed else error_output("AssertionError", mark.hint)]

    def _is_a_later_answer(self, version: Version, asked: Asked) -> bool:
        """Whether it takes what the test reads from further down, where another question asks for the same name."""
        below = [self.steps[cell].slot for cell, _ in version.roots if cell > asked.cell]
        return any(slot and analyse(slot.solved).binds & asked.reads for slot in below)

    def _in_order(self, test: Test) -> AutoMark:
        """An earlier answer's list or table is first tried as an array, which is far quicker than a loan."""
        mark = self._examine(test, self.workspace, self._history)
        answer = self.rebuilt.answers.get(test.answer or "")
        called = analyse(answer.text).reads if answer and mark.outcome in ("wrong", "error") else set()
        called = set() if any(demand.own_cell for demand in test.demands) else called  # its cell has already run
        checks = (d.visible for other in self.tests.values() for d in other.demands if other.answer != test.answer)
        forms = {c.target: usual_form(c) for c in checks if c.target in self.rule.odd & called and not c.rule}
        if not forms:
            return mark
        with self.workspace.reforming(forms):
            again = self._examine(test, self.workspace, self._history)
        if again.passed:
            self.rule.note_form(test.name, forms)
        return again if again.passed else mark

    def _loan(self, wanted: Iterable[str]) -> Loan:
        """The functions among these answers. A value is lent by setting it."""
        template, notebook = self.plan.template, self.rule.notebook
        solved = Notebook([Cell(template.slots[place].solved, "own") for place in template.answers.values()])
        names = [name for name in wanted if name in template.answers and name not in self.values]
        lent = {name: keywords(notebook.parameters(name), solved.parameters(name)) for name in names}
        last = max((template.answers[name] for name in lent), default=-1)
        return Loan(lent, [slot.solved for slot in template.slots[: last + 1] if slot.role in ("setup", "answer")])

    def _again(self, test: Test, lent: list[str]) -> AutoMark:
        """Run the notebook so far in a new process, with these earlier answers right."""
        history: History = {}
        with contextlib.closing(Workspace(self.launcher, self.files, self.limits.timeout, self._loan(lent))) as space:
            for index in self._ran:
                source = self.steps[index].source
                known = self._overtime(space.spent) or self._stopped.get(source)
                ran = history[source] = known or self._run(index, space)
                if isinstance(ran, StoppedError):
                    self._stopped[source] = ran
                for name in self.rule.states.get(index, set()) & self.values.keys() & set(lent):
                    self._attempt(space, self.values[name])
            mark = self._examine(test, space, history)
            self._retried_seconds += space.spent
        return mark

    def _alone(self, test: Test, asked: Asked, version: Version) -> AutoMark:
        """Try a version in a new process, where nothing else in the notebook can be what breaks it."""
        notebook, loan = self.rule.notebook, self._loan(version.lent)
        lent = loan.names
        sources = [self.steps[index].source for index in notebook.setup(asked)]
        sources += [self.values[name] for name in version.lent if name in self.values]
        sources += [notebook[place].source for place in version.places]
        history: History = {}
        with contextlib.closing(Workspace(self.launcher, self.files, self.limits.timeout, loan)) as workspace:
            for source in sources:
                known = self._overtime(workspace.spent) or (
                    None if analyse(source).reads & {*lent} else self._stopped.get(source)
                )
                ran = history[source] = known or self._attempt(workspace, source)
                if isinstance(ran, StoppedError):
                    self._stopped[source] = ran
            mark = self._examine(test, workspace, history)
            self._retried_seconds += workspace.spent
        self.loans.setdefault((test.name, mark.results), loan)
        if lent and mark.outcome in ("wrong", "error") and not notebook.runs_like(replace(version, lent=()), asked):
            # Reading the code does not find every statement that an answer needs, so the whole notebook borrows too.
            with self.workspace.borrowing(loan):
                whole = self._examine(test, self.workspace, self._history)
            return max(mark, whole, key=lambda one: (one.points, one.passed, one.outcome == "wrong"))
        return mark

    def _examine(self, test: Test, workspace: Workspace, history: History) -> AutoMark:
        finding, points, results, share = PASSED, test.points, "", 1.0
        try:
            if overtime := self._overtime():
                raise overtime
            if test.plain:
                finding, points = self._plain(test, workspace.run(test.plain))
            for demand in test.demands:
                found, gave = self._demand(demand, workspace, history, test)
                if not found.passed and found.credit < share:
                    finding, results, share = found, gave, found.credit
                    points = min(points, round(share * test.points, 6))
                if not share:
                    break
                finding = replace(finding, odd_form=finding.odd_form or found.odd_form)
        except StoppedError as error:
            workspace.close()
            finding, points = self._stop(error, "Your code"), 0
        if finding.outcome == "error" and history is not self._history:
            finding = self._with_cause(finding, history)
        if finding.outcome == "error" and (package := re.search(r"No module named '(\w+)", finding.happened)):
            self.lacking.add(package[1])
        return AutoMark(
            **vars(finding), points=points, max_points=test.points, cell=test.cell, answer=test.answer, results=results
        )

    def _with_cause(self, finding: Finding, needed: History) -> Finding:
        """An error may only follow from that of a statement which the answer needs."""
        for source, ran in needed.items():
            if isinstance(ran, Ran) and ran.lacking:
                self.lacking.add(ran.lacking[0])
                happened = f"It needs the package `{ran.lacking[0]}`, which the grader does not have."
                return Finding("error", happened, "Use the packages that the notebook imports, or ask your instructor.")
            if isinstance(ran, StoppedError) and "NameError" in finding.happened:
                start = source.lstrip("#\n").partition("\n")[0][:40].replace("`", "'")
                return self._stop(ran, f"It needs the line `{start}`, which")
        return finding

    def _demand(self, demand: Demand, workspace: Workspace, history: History, test: Test) -> tuple[Finding, str]:
        """The finding, and if it is a failure, a digest of the results."""
        odd_form = False
        for check in (demand.visible, demand.hidden)[bool(demand.own_cell) :]:
            trial = workspace.session.trial(demand.candidate, check, workspace.timeout)
            if trial is None:
                return self._undefined(check.target, history, demand.own_cell or test.answer, bool(check.form)), ""
            if not (finding := assess(check, trial, hidden=check is demand.hidden)).passed:
                if finding.credit and check is demand.visible:
                    further = workspace.session.trial(demand.candidate, demand.hidden, workspace.timeout)
                    finding = credited(finding, [assess(demand.hidden, further) if further else NOT_ATTEMPTED])
                example = self._example(demand, workspace) if check is demand.hidden else ""
                return replace(finding, happened=finding.happened + example), digest_of_results(trial)
            odd_form |= finding.odd_form
        return replace(PASSED, odd_form=odd_form), ""

    def _example(self, demand: Demand, workspace: Workspace) -> str:
        """Whatever happens here changes no finding."""
        try:
            trial = demand.small and workspace.session.trial(demand.candidate, demand.small, workspace.timeout)
        except StoppedError:
            workspace.close()
            return ""
        return a_failing_case(demand.small, trial) if demand.small and trial else ""

    def _undefined(self, name: str, history: History, cell: str | None, stated: bool) -> Finding:
        """Why the code that should have defined `name` did not. `cell` is the grade id of its answer."""
        answer = self.rebuilt.answers.get(cell or "")
        own = {step.source for step in self.steps if step.students and step.answer and step.answer == cell}
        for source, ran in reversed(history.items()):
            if source in own or name in analyse(source).defines:
                if isinstance(ran, StoppedError):
                    return self._stop(ran, "The answer's cell")
                if (failure := ran.failure) and failure.error != "NotImplementedError":
                    where = f" at line {failure.line}" if failure.line else ""
                    happened = f"The answer's cell raised {failure.error}{where}: {failure.message.rstrip('.')}."
                    return Finding("error", happened, f"So `{name}` was never defined.")
        attempted = answer and answer.attempted and not analyse(answer.text).empty
        if stated and (attempted or any(map(self.rule.notebook.is_own, self.rule.notebook.binders.get(name, [])))):
            left_in = answer and "NotImplementedError" in answer.text and name in analyse(answer.text).binds
            advice = "A `raise NotImplementedError()` line is still in the way. Delete it." if left_in else ""
            return Finding("error", only_own_cell(name), advice or f"Write `{name} = …` there.", named=True)
        if attempted:
            return Finding("error", f"Nothing called `{name}` is defined.", "Keep the name that was given.")
        return NOT_ATTEMPTED

    def _plain(self, test: Test, ran: Ran) -> tuple[Finding, float]:
        """An instructor's own test code. Its messages may hold hidden cases, so none is passed on."""
        if ran.failure:
            answer = self.rebuilt.answers.get(test.answer or "")
            if ran.failure.error in ("NameError", "ModuleNotFoundError") and (package := self._missing_import(ran)):
                self.lacking.add(package)
                return Finding("error", f"The test needs the package `{package}`, which is not installed."), 0
            if ran.failure.error == "NotImplementedError" or (answer and not answer.attempted):
                return NOT_ATTEMPTED, 0
            if ran.failure.error != "AssertionError":
                return Finding(
                    "error", f"The instructor's test stopped with {ran.failure.error}.{self._shown(test, ran)}"
                ), 0
        # As in nbgrader, a cell that ends in a number gives that many points.
        points = test.points if ran.number is None or ran.truth else min(max(ran.number, 0), test.points)
        if ran.failure or ran.truth is False or points < test.points:
            return Finding(
                "wrong", f"The instructor's test did not pass.{self._shown(test, ran)}"
            ), 0 if ran.failure else points
        return PASSED, points

    def _shown(self, test: Test, ran: Ran) -> str:
        """The line at which it failed, if students were given that line."""
        number = ran.failure and ran.failure.line
        line = "".join(test.plain.split("\n")[number - 1 : number]).strip() if number else ""
        (slot,) = (slot for slot in self.plan.template.slots if slot.grade_id == test.cell)
        with contextlib.suppress(SyntaxError):
            if "`" not in line and line in filter(
                None, map(str.strip, ast.unparse(ast.parse(slot.released)).split("\n"))
            ):
                return f" It failed at `{shorten(line, 160, placeholder=' …')}`."
        return ""

    def _missing_import(self, ran: Ran) -> str | None:
        """The latest package that the instructor's own cells could not import."""
        code = "\n".join(step.source for step in self.steps if not step.students)
        return next((name for name in ran.lacking[::-1] if re.search(rf"\b(from|import) +{name}\b", code)), None)

    def _stop(self, error: StoppedError, subject: str) -> Finding:
        self.limit_hit |= error.limit
        if error.outcome == "timeout":
            return Finding("timeout", f"{subject} {error.cause}.", TOO_SLOW)
        return Finding("error", f"{subject} {error.cause}.")


def _as_cell(step: Step) -> Cell:
    match step.role:
        case "setup" | "display" | "test" as role:
            return Cell(step.source, role)
    return Cell(step.source, "own")


def _asked(cell: int, test: Test, steps: list[Step]) -> Asked:
    if names := frozenset(demand.own_cell for demand in test.demands if demand.own_cell):
        own = tuple((step.answer, index) for index, step in enumerate(steps) if step.answer and step.answer in names)
        # A choice is never lent: `second = first` would otherwise earn what was not known.
        lendable = frozenset(demand.own_cell for demand in test.demands if demand.loan)
        return Asked(test.name, cell, lendable, names.union(analyse(test.plain).reads), own)
    reads = {name for code in (test.plain, *(d.candidate for d in test.demands)) for name in analyse(code).reads}
    return Asked(test.name, cell, frozenset(demand.visible.target for demand in test.demands), frozenset(reads))
