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

    An answer cell that you have typed in is kept. Also rebuilds the visible checks, and corrects the exercises'
    numbers, the points in the headings, the progress cell and the last cell.
    """
    from reglab_grader.authoring import sync
    from reglab_grader.authoring.answer_cells import Filler

    course = Course.here()
    stale: sync.Changes = {}
    filler = Filler(course)
    for assignment in course.assignments(assignments):
        stale |= sync.stale(course, assignment, filler)
    if not check:
        sync.write(filler.records)
        sync.write(stale)
    for path, text in stale.items():
        say(f"{'Out of date:' if check else 'Updated' if text else 'Removed'} {path.relative_to(course.root)}")
    for note in [] if check else filler.notes:
        say(note)
    if not stale:
        say("Everything is up to date.")
    elif check:
        raise SystemExit(1)


@click.command()
@assignments_argument
def release(assignments: tuple[str, ...]) -> None:
    """Verify the source and write release/.

    An assignment is refused unless its solution scores full marks, its blank form scores zero, and every cell runs
    as students get it.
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
    """Swap in a data set, or add one."""


def _pairs(_: click.Context, option: click.Parameter, values: tuple[str, ...]) -> dict[str, str]:
    pairs: dict[str, str] = {}
    for value in values:
        key, _equals, text = (" ".join(part.split()) for part in value.partition("="))
        if not (key and text):
            raise click.BadParameter(f"{value!r} is not of the form {option.metavar}. Put a $ in single quotes.")
        if option.name == "units" and (len(text) > 40 or "`" in text or not text.isprintable()):
            raise click.BadParameter("a unit is up to 40 printable characters, with no backtick.")
        if pairs.setdefault(key, text) != text:
            raise click.BadParameter(f"{key} is given twice.")
    return pairs


@data.command()
@click.argument("name")
@click.argument("source", metavar="FILE_OR_URL")
@click.option(
    "--column", "columns", multiple=True, callback=_pairs, metavar="NAME=YOURS", help="What your file calls a column."
)
@click.option("--unit", "units", multiple=True, callback=_pairs, metavar="NAME=UNIT", help="What a column is in.")
@click.option("--credit", default="", metavar="TEXT", help="Where the table is from, for students to read.")
def add(name: str, source: str, columns: dict[str, str], units: dict[str, str], credit: str) -> None:
    """Use your own table, for students and the grader alike.

    \b
    housing      needs the columns area, bedrooms and price; units for area and price
    advertising  needs TV, radio, newspaper and sales; units for budgets and sales
    another NAME is kept whole, for your own questions: datasets.load("NAME")

    \b
    reglab data add housing flats.csv --column area=floor_m2 --unit area=m2 --unit price=£

    The lessons count money and sales in thousands. Which a file has is told from its numbers, unless you say:
    --unit "price=whole pounds", or --unit price=£1000. To go back, delete the table's files from reglab_files/.
    """
    from reglab.datasets import SWAPPABLE
    from reglab_grader.authoring.data import Request, swap
    from reglab_grader.authoring.data_tables import add_table, affected

    course, request = Course.here(), Request(name.lower(), source, columns, units, credit)
    with course.lock():
        reached = affected(course, request.name)
        added = (swap if request.name in SWAPPABLE else add_table)(course, request)
    say(f"Stored {added.rows} rows in {added.path.relative_to(course.root)}.")
    for line in [*(f"  {remark}" for remark in added.remarks), *reached]:
        say(line)
    say("Next: reglab release, or reglab bundle")
