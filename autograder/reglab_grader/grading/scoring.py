"""Grade one file, and store nothing."""

from dataclasses import replace
from pathlib import Path

from reglab_grader.course import Course
from reglab_grader.errors import UnreadableError, UserError
from reglab_grader.grading.plan import make_plan
from reglab_grader.grading.sandbox.launcher import Sandbox
from reglab_grader.grading.submission import grade_submission, grader_error, proven
from reglab_grader.grading.verdict import Verdict
from reglab_grader.intake.choosing import notebooks_in
from reglab_grader.intake.editions import outlines
from reglab_grader.intake.files import Submission, read_submission
from reglab_grader.intake.reading import SubmittedCell
from reglab_grader.intake.template import Template


def score(course: Course, path: Path, sandbox: Sandbox, assignment: str | None = None) -> Verdict:
    """`path` is a notebook, a zip or a folder. Unless the assignment is named, its content says which it is."""
    submission = read_submission(path.stem, path, sandbox.limits.notebook_mb)
    try:
        assignment = course.assignments([assignment])[0] if assignment else _recognise(course, submission, sandbox)
    except UnreadableError as error:
        return Verdict(submission.student, "", "unreadable", 0, notes=[str(error)])
    try:
        plan = make_plan(course, assignment)
    except UserError as error:
        return Verdict(submission.student, assignment, "grader_error", 0, notes=[str(error)])
    try:
        verdict = grade_submission(proven(plan, sandbox), submission, sandbox)
    except UserError as error:
        return grader_error(plan, submission, error)
    withheld = [
        test.name
        for test in plan.tests.values()
        if any(demand.own_cell and demand.visible.examples[0].expected.value is None for demand in test.demands)
    ]
    return replace(verdict, withheld=withheld)


def _fit(template: Template, cells: list[SubmittedCell]) -> tuple[bool, int]:
    """Assignments may use the same grade ids, such as q1 and q2."""
    return (True, template.likeness(cells)) if template.affinity(cells) else (False, 0)


def _recognise(course: Course, submission: Submission, sandbox: Sandbox) -> str:
    notebooks, _ = notebooks_in(submission, sandbox.limits.notebook_mb)
    affinities = {}
    for assignment in course.assignments():
        templates = outlines(course, assignment)
        affinities[assignment] = [max(_fit(t, cells) for t in templates) for cells in notebooks.values()]
    best = {
        max(affinities, key=lambda a: affinities[a][i])
        for i in range(len(notebooks))
        if any(v[i][0] for v in affinities.values())
    }
    if not best:
        raise UnreadableError(f"{next(iter(notebooks))} is not one of this course's notebooks.")
    if len(best) > 1:
        raise UserError(f"This holds notebooks for {', '.join(sorted(best))}. Choose one with --assignment.")
    return best.pop()
