"""Grading as a function, from a submission's files to its verdict. It touches no course folder or gradebook."""

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from pathlib import PurePosixPath

from reglab import __version__
from reglab.checking.assess import NOT_ATTEMPTED
from reglab_grader.errors import UnreadableError, UserError
from reglab_grader.grading.graded_notebook import graded_notebook
from reglab_grader.grading.joining import joined_verdict
from reglab_grader.grading.judge import Judge
from reglab_grader.grading.placing import with_places
from reglab_grader.grading.plan import Plan
from reglab_grader.grading.sandbox.launcher import Sandbox, launcher_for
from reglab_grader.grading.verdict import ABSENT, AutoMark, Status, Verdict
from reglab_grader.grading.workspace import SETUP_SECONDS
from reglab_grader.intake.answers import Answer
from reglab_grader.intake.choosing import take_in
from reglab_grader.intake.files import Submission
from reglab_grader.intake.reading import SubmittedCell
from reglab_grader.intake.rebuild import Rebuilt, Step, rebuild
from reglab_grader.intake.template import Slot, Template

_MAX_MODULE_BYTES = 2**20


def grade_submission(plan: Plan, submission: Submission, sandbox: Sandbox) -> Verdict:
    """Never raises: what cannot be read is `unreadable`, and any other failure is ours."""
    try:
        if plan.version != __version__:
            raise RuntimeError(f"this worker has Regression Lab {__version__}, and the course {plan.version}")
        if sandbox.require_isolation and sandbox.gaps:
            raise RuntimeError(f"this worker cannot confine students' code: {sandbox.gaps[0]}")
        found = take_in([part.template for part in plan.parts.values()], submission, sandbox.limits.notebook_mb)
        launcher_for(sandbox).preload(plan.modules)
        parts = {
            prefix: _graded(_among(plan, part, found), rebuilt, submission, sandbox) if rebuilt else _absent(part)
            for (prefix, part), rebuilt in zip(plan.parts.items(), found, strict=True)
        }
        whole = replace(_blank(plan, submission, "graded"), questions=plan.questions, confined=not sandbox.gaps)
        return joined_verdict(whole, parts)
    except UnreadableError as error:
        verdict = _blank(plan, submission, "unreadable", str(error))
        return replace(verdict, limits_hit={"notebook_mb": sandbox.limits.notebook_mb})
    except Exception as error:
        return grader_error(plan, submission, error)


def _graded(plan: Plan, rebuilt: Rebuilt, submission: Submission, sandbox: Sandbox) -> Verdict:
    """One notebook, in a process and a folder of its own."""
    own = _data(submission) if plan.template.unlocked else _modules(submission)
    plan = plan.for_text(rebuilt.submitted)
    judge = Judge(plan, rebuilt, launcher_for(sandbox), _beside(own, plan.files), sandbox.limits.timeout)
    with contextlib.closing(judge.workspace):
        judge.run()
        marks = with_places(judge)
    return Verdict(
        submission.student,
        plan.assignment,
        "graded",
        plan.max_score,
        exercises=marks,
        answers=rebuilt.answers,
        lacking=sorted(judge.lacking) if any(m.outcome == "error" for m in judge.marks.values()) else [],
        notes=rebuilt.notes + judge.notes,
        limits_hit=asdict(sandbox.limits) if judge.limit_hit else {},
        notebooks={plan.template.filename: graded_notebook(plan.template, rebuilt.steps, judge.outputs)},
    )


def _among(plan: Plan, part: Plan, found: Sequence[Rebuilt | None]) -> Plan:
    """A notebook may `%run` or import another that it names. It gets the student's, without its tests."""
    code = "\n".join(slot.solved for slot in part.template.slots if slot.is_code)
    others = {
        other.template.filename: graded_notebook(other.template, _but_tests(rebuilt), {}).encode()
        for other, rebuilt in zip(plan.parts.values(), found, strict=True)
        if rebuilt and other is not part and other.template.filename.removesuffix(".ipynb") in code
    }
    return replace(part, files=part.files | others) if others else part


def _but_tests(rebuilt: Rebuilt) -> list[Step]:
    return [step for step in rebuilt.steps if step.role != "test" and not step.parked]


def _absent(plan: Plan) -> Verdict:
    """As in nbgrader, nothing is run, so even a test that the blank notebook passes gives no points."""
    blank, name = rebuild(plan.template, []), plan.template.filename
    marks = {
        test.name: AutoMark(**vars(NOT_ATTEMPTED), points=0, max_points=test.points, cell=test.cell, answer=test.answer)
        for test in plan.tests.values()
    }
    answers = dict.fromkeys(blank.answers, Answer.of(""))
    notebooks = {name: graded_notebook(plan.template, blank.steps, {})}
    return Verdict("", plan.assignment, "graded", 0, marks, answers, notes=[name + ABSENT], notebooks=notebooks)


def grader_error(plan: Plan, submission: Submission, error: BaseException) -> Verdict:
    cause = f"The grader failed, through no fault of the student's: {type(error).__name__}: {error}"
    return _blank(plan, submission, "grader_error", cause)


def _blank(plan: Plan, submission: Submission, status: Status, *notes: str) -> Verdict:
    return Verdict(
        submission.student,
        plan.assignment,
        status,
        plan.max_score,
        notes=[note.encode("utf-8", "replace").decode() for note in notes],
        digest=submission.digest,
        fingerprint=plan.fingerprint,
    )


def proven(plan: Plan, sandbox: Sandbox) -> Plan:
    """The plan, once the instructor's own answers have earned full marks here, with the modules that they loaded.

    A test that the solution fails would otherwise cost the whole class its points.
    """
    modules: tuple[str, ...] = ()
    for part, judge, loaded in _grade_own(plan, sandbox, solved=True):
        if lost := [f"{name}: {mark.hint}" for name, mark in judge.marks.items() if mark.outcome != "passed"]:
            raise UserError(f"{_named(plan, part)} does not score full marks. " + " ".join(lost))
        modules += loaded
    return replace(plan, modules=modules)


def check_blank(plan: Plan, sandbox: Sandbox) -> list[str]:
    """Warnings. nbgrader allows a test that the blank passes, so only a notebook with our exercises is refused."""
    warnings = []
    for part, judge, _ in _grade_own(plan, sandbox, solved=False):
        if free := [name for name, mark in judge.marks.items() if mark.points]:
            warnings.append(f"The blank form of {_named(plan, part)} scores above zero, on {', '.join(free)}.")
            if any(test.demands for test in part.tests.values()):
                raise UserError(warnings[-1])
    return warnings


def _named(plan: Plan, part: Plan) -> str:
    return f"source/{plan.assignment}{f'/{part.template.filename}' if plan.members else ''}"


def _grade_own(plan: Plan, sandbox: Sandbox, solved: bool) -> Iterator[tuple[Plan, Judge, tuple[str, ...]]]:
    found = [_filled_in(part.template, solved) for part in plan.parts.values()]
    for part, rebuilt in zip(plan.parts.values(), found, strict=True):
        # The first run also loads the libraries, which a tight limit on students' cells must not cut short.
        seconds = max(SETUP_SECONDS, sandbox.limits.timeout)
        files = _among(plan, part, found).files
        judge = Judge(part.for_text(rebuilt.submitted), rebuilt, launcher_for(sandbox), files, seconds)
        with contextlib.closing(judge.workspace):
            try:
                judge.run()
                modules = judge.workspace.session.request({"op": "imported"}, SETUP_SECONDS)["modules"]
            except Exception as error:
                raise UserError(f"{_named(plan, part)} does not run: {error}.") from error
        yield part, judge, tuple(modules)


def _filled_in(template: Template, solved: bool) -> Rebuilt:
    def text(slot: Slot) -> str:
        theirs = slot.role in ("answer", "written") or template.is_open(slot)
        return slot.solved if solved and theirs and slot.is_code else slot.released

    return rebuild(template, [SubmittedCell(text(slot), slot.is_code, slot.grade_id) for slot in template.slots])


def _data(submission: Submission) -> dict[str, bytes]:
    """As in nbgrader, whatever was handed in beside the notebooks."""
    return {name: data for name, data in submission.files.items() if not name.endswith(".ipynb")}


def _beside(own: dict[str, bytes], given: dict[str, bytes]) -> dict[str, bytes]:
    """The instructor's files replace the student's, also where one has a file and the other a folder."""
    folders = {folder for name in given for folder in _folders(name)}
    return {n: data for n, data in own.items() if n not in folders and given.keys().isdisjoint(_folders(n))} | given


def _folders(name: str) -> list[str]:
    return list(map(str, PurePosixPath(name).parents))


def _modules(submission: Submission) -> dict[str, bytes]:
    """Python files handed in beside the notebook, which it may import."""
    return {
        name: data
        for name, data in submission.files.items()
        if name.endswith(".py") and name.removesuffix(".py").isidentifier() and len(data) < _MAX_MODULE_BYTES
    }
