"""grade and score."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from reglab_grader.commands.common import (
    BAD_INPUT,
    GRADER_FAULT,
    LOW_SCORE,
    OUTPUT_FILE,
    assignments_argument,
    find_students,
    progress,
    sandbox_options,
    say,
    start_sandbox,
    table,
    warn_unconfined,
)
from reglab_grader.course import Course
from reglab_grader.platforms import offering
from reglab_grader.storage import write_atomically

if TYPE_CHECKING:
    from reglab_grader.marks.batch import Batch
    from reglab_grader.marks.standing import Standing


@click.command()
@assignments_argument
@click.option("--json", "json_file", type=OUTPUT_FILE, help="Write every record here.")
@click.option("--jobs", type=click.IntRange(1, 1024), metavar="N", help="Submissions at once.  [default: all cores]")
@click.option("--student", "students", multiple=True, metavar="ID", help="Grade this student again, and no other.")
@click.option("--force", is_flag=True, help="Grade again even where nothing has changed.")
@click.option("--scheduler", metavar="ADDRESS", help="Grade on the Dask cluster at this address.")
@sandbox_options
def grade(assignments: tuple[str, ...], json_file: Path | None, **options: Any) -> None:
    """Grade submitted/ and fill the gradebook.

    Only new or changed submissions are graded, and those whose tests have changed. A hand mark stays
    with the answer that it was given for. If it is interrupted, run it again. Exits with 3 if the grader itself
    failed on any submission.
    """
    batch = grade_all(Course.here(), assignments, **options)
    if json_file:
        write_atomically(json_file, json.dumps([verdict.record() for verdict in batch.verdicts], indent=1) + "\n")
    if any(verdict.status == "grader_error" for verdict in batch.verdicts):
        raise SystemExit(GRADER_FAULT)


def grade_all(
    course: Course,
    assignments: tuple[str, ...] = (),
    students: tuple[str, ...] = (),
    jobs: int | None = None,
    force: bool = False,
    scheduler: str | None = None,
    **options: Any,
) -> "Batch":
    chosen = course.assignments(assignments)
    ids = find_students(course, chosen, students)
    with course.lock():
        sandbox = start_sandbox(course, **options)
        warn_unconfined(sandbox.gaps)

        from reglab_grader.marks.batch import grade_course

        with progress(
            "Grading", sum(not ids or s in ids for name in chosen for s in course.submitters(name))
        ) as advance:
            batch = grade_course(
                course,
                chosen,
                sandbox,
                students=ids,
                jobs=jobs,
                scheduler=scheduler,
                force=force or bool(ids),
                advance=advance,
            )
    if not sandbox.gaps and not all(verdict.confined for verdict in batch.fresh):
        warn_unconfined(["a worker of the cluster cannot confine it"])
    _summarise(batch)
    for warning in batch.warnings:
        say(f"Warning: {warning}", err=True)
    if misplaced := course.misplaced():
        more = f" and {len(misplaced) - 10} more" if misplaced[10:] else ""
        say(
            f"Warning: not in submitted/STUDENT/ASSIGNMENT/, so not graded: {', '.join(misplaced[:10])}{more}", err=True
        )
    return batch


def _mark(standing: "Standing") -> str:
    return f"{standing.so_far:g}{' so far' * (standing.score is None)}" if standing.lines else standing.status


def _summarise(batch: "Batch") -> None:
    if not batch.verdicts:
        say("There is nothing to grade. Submissions go in submitted/STUDENT/ASSIGNMENT/; see `reglab collect --help`.")
        return
    rows = []
    for assignment in dict.fromkeys(verdict.assignment for verdict in batch.verdicts):
        verdicts = [verdict for verdict in batch.verdicts if verdict.assignment == assignment]
        scores = [verdict.score for verdict in verdicts if verdict.score is not None]
        now = sum(verdict.assignment == assignment for verdict in batch.fresh)
        mean = f"{sum(scores) / len(scores):.1f} / {verdicts[0].max_score:g}" if scores else "-"
        failed = [sum(verdict.status == status for verdict in verdicts) for status in ("unreadable", "grader_error")]
        rows.append((assignment, len(verdicts), now, mean, scores.count(verdicts[0].max_score), *failed))
    table(
        ("Assignment", "Submissions", "Graded now", "Mean from tests", "Full marks", "Unreadable", "Grader errors"),
        rows,
    )
    if batch.changes:
        changes = [(*key, _mark(change.was), _mark(change.now)) for key, change in batch.changes.items() if change.was]
        table(("Mark changed for", "Assignment", "Was", "Now"), changes)
    causes: dict[tuple[str, str, str], list[str]] = {}
    for verdict in batch.verdicts:
        if verdict.status != "graded":
            causes.setdefault((verdict.assignment, verdict.status, " ".join(verdict.notes)), []).append(verdict.student)
    if causes:
        table(("No score for", "Assignment", "Status", "Cause"), [(", ".join(v), *key) for key, v in causes.items()])
    if noted := sum(bool(verdict.notes) for verdict in batch.fresh if verdict.status == "graded"):
        say(f"{noted} of those graded now have notes on repairs or retries: see --json, or `reglab report`.")


@click.command()
@click.argument("notebook", type=click.Path(exists=True, path_type=Path))
@click.option(
    "--format", "style", type=click.Choice(["text", "json", "junit", "markdown", *offering("report")]), default="text"
)
@click.option("--min", "minimum", type=click.FloatRange(0, 100), metavar="PERCENT", help="Exit with 1 below this.")
@click.option("--assignment", metavar="NAME", help="Which assignment it is.  [default: recognised by content]")
@sandbox_options
def score(notebook: Path, style: str, minimum: float | None, assignment: str | None, **options: Any) -> None:
    """Grade one notebook and store nothing.

    It is graded against the course that holds the working folder, or else against the built-in one.

    \b
    Exit codes: 0 graded; 1 below --min; 2 unreadable, or bad usage; 3 a fault of the grader.
    """
    course = Course.around(Path.cwd())
    sandbox = start_sandbox(course, **options)
    warn_unconfined(sandbox.gaps)

    from reglab_grader.grading.scoring import score
    from reglab_grader.results.formats import FORMATS

    verdict = score(course, notebook, sandbox, assignment)
    platform = offering("report").get(style)
    say(platform.report(verdict.record()) if platform else FORMATS[style](verdict))
    # What a platform shows to students leaves out the cause, so that goes to its log.
    if verdict.status == "grader_error" and platform:
        say(" ".join(verdict.notes), err=True)
    if verdict.score is None:
        raise SystemExit(BAD_INPUT if verdict.status == "unreadable" else GRADER_FAULT)
    # A notebook that carries no points, handed in by mistake, must not clear the bar.
    if minimum is not None and 100 * verdict.score < minimum * (verdict.max_score or 1) - 1e-9:
        raise SystemExit(LOW_SCORE)
