"""init, sync and release."""

from pathlib import Path

import click

from reglab_grader.commands.common import assignments_argument, progress, say, start_sandbox, table
from reglab_grader.course import Course
from reglab_grader.errors import UserError


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@assignments_argument
@click.option(
    "--from",
    "old",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    metavar="OLD",
    help="Start next term from this course: its material, and no student.",
)
def init(folder: Path, assignments: tuple[str, ...], old: Path | None) -> None:
    """Make a course folder.

    It gets its own copy of the notebooks to edit, and a secret that seeds the hidden cases. Keep it private.
    """
    from reglab_grader.authoring.init import init

    if old and assignments:
        raise UserError("--from takes every assignment. Delete those that you do not want from the new source/.")
    if old:
        from reglab_grader.authoring.next_term import next_term

        course, notes = next_term(folder, old)
    else:
        course, notes = init(folder, assignments), []
    say(f"Made a course of {len(course.assignments())} notebooks in {folder}. Next, in that folder: reglab release")
    for note in notes:
        say(note)


@click.command()
@assignments_argument
@click.option("--check", is_flag=True, help="Change nothing; exit with 1 if anything is out of date.")
def sync(assignments: tuple[str, ...], check: bool) -> None:
    """Copy the references into the answer cells of source/.

    Also rebuilds the visible checks. Prose, points and all other cells are left as they are.
    """
    from reglab_grader.authoring import sync

    course = Course.here()
    stale: sync.Changes = {}
    for assignment in course.assignments(assignments):
        stale |= sync.stale(course, assignment)
    if not check:
        sync.write(stale)
    for path, text in stale.items():
        say(f"{'Out of date:' if check else 'Updated' if text else 'Removed'} {path.relative_to(course.root)}")
    if not stale:
        say("Everything is up to date.")
    elif check:
        raise SystemExit(1)


@click.command()
@assignments_argument
def release(assignments: tuple[str, ...]) -> None:
    """Verify the source and write release/.

    An assignment is refused unless its solution scores full marks and its blank form scores zero.
    """
    release_all(Course.here(), assignments)


def release_all(course: Course, assignments: tuple[str, ...] = ()) -> None:
    sandbox = start_sandbox(course)

    from reglab_grader.authoring.release import release

    chosen, rows = course.assignments(assignments), []
    with course.lock(), progress("Releasing", len(chosen)) as advance:
        for assignment in chosen:
            plan, warnings = release(course, assignment, sandbox)
            for warning in warnings:
                say(f"Warning: {warning}", err=True)
            points = plan.written_points
            path = ", ".join(str(Path("release", assignment, p.name)) for p in course.sources(assignment))
            rows.append((assignment, len(plan.tests), f"{plan.max_score:g}", f"{points:g}", path))
            advance()
    table(("Released", "Tests", "Autograded points", "Written points", "Notebook"), rows)


@click.group()
def data() -> None:
    """Swap in a data set."""


@data.command()
@click.argument("name", type=click.Choice(["housing", "advertising"], case_sensitive=False))
@click.argument("source", metavar="FILE_OR_URL")
def add(name: str, source: str) -> None:
    """Use your own table, for students and the grader alike.

    \b
    housing      needs the columns area, bedrooms and price
    advertising  needs the columns TV, radio, newspaper and sales

    Other columns are ignored. To go back, delete the file from reglab_files/.
    """
    from reglab_grader.authoring.data import add_data

    course = Course.here()
    with course.lock():
        added = add_data(course, name, source)
    say(f"Stored {added.rows} rows in {added.path.relative_to(course.root)}.")
    if added.rescaled:
        say("The prices were in dollars, and are now in thousands, as the notebooks expect.")
    say("Next: reglab release, or reglab bundle")
