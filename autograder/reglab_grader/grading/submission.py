"""Grading as a function, from a submission's files to its verdict. It touches no course folder or gradebook."""

import contextlib
from dataclasses import asdict, replace

from reglab import __version__
from reglab_grader.errors import UnreadableError, UserError
from reglab_grader.grading.graded_notebook import graded_notebook
from reglab_grader.grading.judge import Judge
from reglab_grader.grading.placing import with_places
from reglab_grader.grading.plan import Plan
from reglab_grader.grading.sandbox.launcher import Sandbox, launcher_for
from reglab_grader.grading.verdict import Status, Verdict
from reglab_grader.grading.workspace import SETUP_SECONDS
from reglab_grader.intake.choosing import take_in
from reglab_grader.intake.files import Submission
from reglab_grader.intake.reading import SubmittedCell
from reglab_grader.intake.rebuild import rebuild

_MAX_MODULE_BYTES = 2**20


def grade_submission(plan: Plan, submission: Submission, sandbox: Sandbox) -> Verdict:
    """Never raises: what cannot be read is `unreadable`, and any other failure is ours."""
    try:
        if plan.version != __version__:
            raise RuntimeError(f"this worker has Regression Lab {__version__}, and the course {plan.version}")
        if sandbox.require_isolation and sandbox.gaps:
            raise RuntimeError(f"this worker cannot confine students' code: {sandbox.gaps[0]}")
        rebuilt = take_in(plan.template, submission, sandbox.limits.notebook_mb)
        launcher = launcher_for(sandbox)
        launcher.preload(plan.modules)
        judge = Judge(plan, rebuilt, launcher, _modules(submission) | plan.files, sandbox.limits.timeout)
        with contextlib.closing(judge.workspace):
            judge.run()
            marks = with_places(judge)
        return replace(
            _blank(plan, submission, "graded"),
            exercises=marks,
            answers=rebuilt.answers,
            questions=plan.questions,
            lacking=sorted(judge.lacking) if any(m.outcome == "error" for m in judge.marks.values()) else [],
            notes=rebuilt.notes + judge.notes,
            limits_hit=asdict(sandbox.limits) if judge.limit_hit else {},
            confined=not sandbox.gaps,
            notebook=graded_notebook(plan.template, rebuilt.steps, judge.outputs),
        )
    except UnreadableError as error:
        verdict = _blank(plan, submission, "unreadable", str(error))
        return replace(verdict, limits_hit={"notebook_mb": sandbox.limits.notebook_mb})
    except Exception as error:
        return grader_error(plan, submission, error)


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
    judge, modules = _grade_own(plan, sandbox, solved=True)
    if lost := [f"{name}: {mark.hint}" for name, mark in judge.marks.items() if mark.outcome != "passed"]:
        raise UserError(f"source/{plan.assignment} does not score full marks. " + " ".join(lost))
    return replace(plan, modules=modules)


def check_blank(plan: Plan, sandbox: Sandbox) -> None:
    judge, _ = _grade_own(plan, sandbox, solved=False)
    if free := [name for name, mark in judge.marks.items() if mark.points]:
        raise UserError(f"The blank form of source/{plan.assignment} scores above zero, on {', '.join(free)}.")


def _grade_own(plan: Plan, sandbox: Sandbox, solved: bool) -> tuple[Judge, tuple[str, ...]]:
    cells = [
        SubmittedCell(slot.solved if solved and slot.role == "answer" else slot.released, slot.is_code, slot.grade_id)
        for slot in plan.template.slots
    ]
    # The first run also loads the libraries, which a tight limit on students' cells must not cut short.
    judge = Judge(plan, rebuild(plan.template, cells), launcher_for(sandbox), plan.files, SETUP_SECONDS)
    with contextlib.closing(judge.workspace):
        try:
            judge.run()
            modules = judge.workspace.session.request({"op": "imported"}, SETUP_SECONDS)["modules"]
        except Exception as error:
            raise UserError(f"source/{plan.assignment} does not run: {error}.") from error
    return judge, tuple(modules)


def _modules(submission: Submission) -> dict[str, bytes]:
    """Python files handed in beside the notebook, which it may import."""
    return {
        name: data
        for name, data in submission.files.items()
        if name.endswith(".py") and name.removesuffix(".py").isidentifier() and len(data) < _MAX_MODULE_BYTES
    }
