"""Verify an assignment, and write what students receive."""

import shutil
from collections.abc import Callable, Iterable
from typing import Any

import nbformat

from reglab.checking.assess import assess
from reglab.checking.spec import Check
from reglab.checking.trial import run_trial
from reglab_grader.authoring import sync
from reglab_grader.catalogue import Catalogue
from reglab_grader.course import Course
from reglab_grader.errors import UserError
from reglab_grader.gradebook import open_gradebook
from reglab_grader.gradebook.structure import register
from reglab_grader.grading.plan import Plan, make_plan, make_template
from reglab_grader.grading.sandbox.launcher import Sandbox, launcher_for
from reglab_grader.grading.submission import check_blank, proven
from reglab_grader.nbgrader_stages import stages
from reglab_grader.storage import write_atomically


def release(course: Course, assignment: str, sandbox: Sandbox) -> Plan:
    """An assignment that fails verification leaves `release/` and the gradebook as they were."""
    sync.write(sync.stale_checks(course, assignment))
    notebooks = stages(course, assignment)
    plan = proven(make_plan(course, assignment, make_template(course, assignment, notebooks)), sandbox)
    _check_own_variants(course, plan)
    launcher_for(sandbox).preload(plan.modules)
    check_blank(plan, sandbox)
    path = course.released(assignment)
    shutil.rmtree(path.parent, ignore_errors=True)
    write_atomically(path, nbformat.writes(notebooks.released) + "\n")
    for name, data in plan.files.items():
        write_atomically(path.parent / name, data)
    with open_gradebook(course) as gradebook:
        register(course, gradebook, assignment, plan.template)
    return plan


def _check_own_variants(course: Course, plan: Plan) -> None:
    """The tests of the tests, for a course's own exercises. The project's tests do this for the built-in ones."""
    own = Catalogue(course.root).own
    for demand in (d for test in plan.tests.values() for d in test.demands if d.visible.name in own):
        exercise, checks = own[demand.visible.name], (demand.visible, demand.hidden)
        for mistake in exercise.misconceptions:
            if _first_failure(mistake.variant, checks) is None:
                raise UserError(f"The mistake `{mistake.name}` passes {exercise.name}. Add a case that shows it.")
        for alternative in exercise.alternatives:
            if hint := _first_failure(alternative, checks):
                raise UserError(f"An alternative answer to {exercise.name} fails. {hint}")


def _first_failure(candidate: Callable[..., Any], checks: Iterable[Check]) -> str | None:
    verdicts = (assess(check, run_trial(candidate, check.request())) for check in checks)
    return next((verdict.hint for verdict in verdicts if not verdict.passed), None)
