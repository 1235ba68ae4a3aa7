"""Verify an assignment, and write what students receive."""

import contextlib
import json

import nbformat

from reglab.checking.timing import TIMEOUT
from reglab.files import CHECKS, FOLDER, LIMITS
from reglab_grader.authoring import sync
from reglab_grader.authoring.answer_cells import Filler
from reglab_grader.authoring.recording import record
from reglab_grader.authoring.trying.leftovers import leftovers
from reglab_grader.authoring.trying.remembering import remember
from reglab_grader.authoring.trying.running import Trouble
from reglab_grader.authoring.trying.trial import tried
from reglab_grader.cells import read_source
from reglab_grader.course import Course
from reglab_grader.errors import UserError
from reglab_grader.grading.plan import Plan, make_plan
from reglab_grader.grading.sandbox.launcher import Sandbox, launcher_for
from reglab_grader.grading.submission import check_blank, proven
from reglab_grader.intake.editions import keep_edition
from reglab_grader.marks.gradebook import open_gradebook
from reglab_grader.marks.gradebook.structure import has_submissions, register
from reglab_grader.questions.catalogue import Definition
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
    by_path = dict(zip(course.sources(assignment), notebooks, strict=True))
    warnings += [warning for path, each in by_path.items() for warning in leftovers(course, path, each)]
    changes = sync.stale_checks(course, assignment, checks)
    beside = plan.files | _check_files(course, assignment, changes)
    run = tried(course, by_path, beside, sandbox)
    plan = _proven(course, plan, exercises, run.broken, sandbox, warnings)
    check_released(exercises, notebooks)
    launcher_for(sandbox).preload(plan.modules)
    warnings += check_blank(plan, sandbox)
    first, *others = (withheld(course, each) for each in notebooks)
    pictures, unrecorded = record(course, assignment, first, plan.files, *others)

    with open_gradebook(course) as gradebook:
        sync.write(changes)
        files: dict[str, str | bytes] = {each.filename: nbformat.writes(each.released) + "\n" for each in notebooks}
        if checks and course.limits.timeout != TIMEOUT:
            files[f"{FOLDER}/{LIMITS}"] = json.dumps({"timeout": course.limits.timeout})
        keep_edition(course, assignment)
        write_folder(course.release_folder(assignment), beside | pictures | files)
        # Once work is on show in Formgrader, the gradebook's cells change with it, when it is graded again.
        if not has_submissions(gradebook.db, assignment):
            register(gradebook.db, course, plan, gradebook.course_id)
            gradebook.db.commit()
    for digest in run.passed:
        remember(course, digest)
    return plan, warnings + run.warnings + unrecorded


def _check_files(course: Course, assignment: str, changes: sync.Changes) -> dict[str, bytes]:
    """The visible checks, as they will be once these changes are written."""
    folder = course.checks(assignment)
    files = {path: path.read_bytes() for path in folder.glob("*.json") if path not in changes}
    files |= {path: text.encode() for path, text in changes.items() if text}
    return {f"{FOLDER}/{CHECKS}/{path.name}": data for path, data in files.items()}


def _proven(
    course: Course,
    plan: Plan,
    exercises: list[Definition],
    broken: Trouble | None,
    sandbox: Sandbox,
    warnings: list[str],
) -> Plan:
    """The plan, if nothing is broken. Otherwise the likeliest cause is told first."""
    filler, paths = Filler(course), course.sources(plan.assignment)
    fillings = [filler.fill(path, read_source(path), exercises) for path in paths]
    behind, kept = (", ".join(f"`{name}`" for each in fillings for name in each[side]) for side in (0, 1))
    if behind:
        warnings.append(f"Run `reglab sync` to copy the reference into {behind} in source/{plan.assignment}.")
    if broken and not broken.in_a_test:
        raise UserError(" ".join([broken.text, *warnings[-1:] * bool(behind)]))
    try:
        plan = proven(plan, sandbox)
    except UserError as error:
        if behind:
            raise UserError(f"{warnings[-1]} As it stands, it does not score full marks.") from error
        remedy = f" You have typed in {kept}. To take the reference instead, empty the cell and run `reglab sync`."
        where = f" The first to fail is {broken.cell}." if broken else ""
        raise UserError(f"{error}{where}{remedy * bool(kept)}") from error
    if broken:
        raise UserError(" ".join([broken.text, *warnings[-1:] * bool(behind)]))
    return plan
