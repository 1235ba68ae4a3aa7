"""Verify an assignment, and write what students receive."""

import contextlib
import json

import nbformat

from reglab.checking.timing import TIMEOUT
from reglab.files import CHECKS, FOLDER, LIMITS
from reglab_grader.authoring import sync
from reglab_grader.authoring.recording import record
from reglab_grader.course import Course
from reglab_grader.errors import UserError
from reglab_grader.grading.plan import Plan, make_plan
from reglab_grader.grading.sandbox.launcher import Sandbox, launcher_for
from reglab_grader.grading.submission import check_blank, proven
from reglab_grader.intake.editions import keep_edition
from reglab_grader.marks.gradebook import open_gradebook
from reglab_grader.marks.gradebook.structure import has_submissions, register
from reglab_grader.questions.exercise import blamed_on
from reglab_grader.questions.stages import all_stages
from reglab_grader.questions.verifier import Flaw, flaws
from reglab_grader.questions.withheld import check_released, withheld
from reglab_grader.storage import write_folder


def release(course: Course, assignment: str, sandbox: Sandbox) -> tuple[Plan, list[str]]:
    """The plan, and any warnings. An assignment that fails verification leaves every file as it was."""
    notebooks = all_stages(course, assignment)
    plan = make_plan(course, assignment, notebooks)
    demands = {demand.visible.name: demand for test in plan.tests.values() for demand in test.demands}
    checks, synced = [], course.checks(assignment)
    found: list[Flaw] = []
    with contextlib.chdir(course.root):
        exercises = sync.exercises_of(course, assignment)
        for exercise in exercises:
            with blamed_on(exercise):
                demand = demands.get(exercise.name)
                checks.append(demand.visible if demand else exercise.routed(exercise.visible_check(), synced))
                found += flaws(exercise, checks[-1], [demand.hidden] if demand else [])
    if costly := [flaw.text for flaw in found if flaw.costs_marks]:
        raise UserError(" ".join(costly))
    warnings = [flaw.text for flaw in found]
    if behind := [name for each in notebooks for name in sync.stale_answers(each.solved, exercises)]:
        cells = ", ".join(f"`{name}`" for name in behind)
        warnings.append(f"Run `reglab sync` to copy the reference into {cells} in source/{assignment}.")
    try:
        plan = proven(plan, sandbox)
    except UserError as error:
        if not behind:
            raise
        raise UserError(f"{warnings[-1]} As it stands, it does not score full marks.") from error
    check_released(exercises, notebooks)
    launcher_for(sandbox).preload(plan.modules)
    warnings += check_blank(plan, sandbox)
    first, *others = (withheld(course, each) for each in notebooks)
    pictures, unrecorded = record(course, assignment, first, plan.files, *others)

    with open_gradebook(course) as gradebook:
        sync.write(sync.stale_checks(course, assignment, checks))
        files: dict[str, str | bytes] = {each.filename: nbformat.writes(each.released) + "\n" for each in notebooks}
        files |= {
            f"{FOLDER}/{CHECKS}/{path.name}": path.read_bytes() for path in course.checks(assignment).glob("*.json")
        }
        if checks and course.limits.timeout != TIMEOUT:
            files[f"{FOLDER}/{LIMITS}"] = json.dumps({"timeout": course.limits.timeout})
        keep_edition(course, assignment)
        write_folder(course.release_folder(assignment), plan.files | pictures | files)
        # Once work is on show in Formgrader, the gradebook's cells change with it, when it is graded again.
        if not has_submissions(gradebook.db, assignment):
            register(gradebook.db, course, plan, gradebook.course_id)
            gradebook.db.commit()
    return plan, warnings + unrecorded
