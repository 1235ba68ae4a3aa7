"""Verify an assignment, and write what students receive."""

import contextlib
import shutil

import nbformat

from reglab_grader.authoring import sync
from reglab_grader.course import Course
from reglab_grader.errors import UserError
from reglab_grader.grading.plan import Plan, make_plan
from reglab_grader.grading.sandbox.launcher import Sandbox, launcher_for
from reglab_grader.grading.submission import check_blank, proven
from reglab_grader.marks.gradebook import open_gradebook
from reglab_grader.marks.gradebook.structure import register
from reglab_grader.questions.exercise import blamed_on
from reglab_grader.questions.stages import stages
from reglab_grader.questions.verifier import Flaw, flaws
from reglab_grader.storage import write_atomically


def release(course: Course, assignment: str, sandbox: Sandbox) -> tuple[Plan, list[str]]:
    """The plan, and any warnings. An assignment that fails verification leaves every file as it was."""
    notebooks = stages(course, assignment)
    plan = make_plan(course, assignment, notebooks)
    demands = {demand.visible.name: demand for test in plan.tests.values() for demand in test.demands}
    checks = []
    found: list[Flaw] = []
    with contextlib.chdir(course.root):
        exercises = sync.exercises_of(course, assignment)
        for exercise in exercises:
            with blamed_on(exercise):
                demand = demands.get(exercise.name)
                checks.append(demand.visible if demand else exercise.visible_check())
                found += flaws(exercise, checks[-1], [demand.hidden] if demand else [])
    if costly := [flaw.text for flaw in found if flaw.costs_marks]:
        raise UserError(" ".join(costly))
    warnings = [flaw.text for flaw in found]
    if behind := sync.stale_answers(notebooks.solved, exercises):
        cells = ", ".join(f"`{name}`" for name in behind)
        warnings.append(f"Run `reglab sync` to copy the reference into {cells} in source/{assignment}.")
    try:
        plan = proven(plan, sandbox)
    except UserError as error:
        if not behind:
            raise
        raise UserError(f"{warnings[-1]} As it stands, it does not score full marks.") from error
    launcher_for(sandbox).preload(plan.modules)
    check_blank(plan, sandbox)

    sync.write(sync.stale_checks(course, assignment, checks))
    source, path = course.source(assignment), course.released(assignment)
    files = {
        file.relative_to(source.parent).as_posix(): file.read_bytes()
        for file in course.checks(assignment).glob("*.json")
    }
    shutil.rmtree(path.parent, ignore_errors=True)
    write_atomically(path, nbformat.writes(notebooks.released) + "\n")
    for name, data in (plan.files | files).items():
        write_atomically(path.parent / name, data)
    with open_gradebook(course) as gradebook:
        register(course, gradebook, assignment, plan.template)
    return plan, warnings
