"""roster and collect."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from reglab_grader.commands.common import say, table
from reglab_grader.course import Course
from reglab_grader.errors import UserError

if TYPE_CHECKING:
    from reglab_grader.platforms._roster import Roster


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
def roster(file: Path) -> None:
    """Take in the class list.

    FILE is your platform's gradebook or grading worksheet, or any CSV file with a column called id, username or
    email. Give it again whenever it changes; nobody is removed. `export` fills in the platform's sheet.
    """
    from reglab_grader.intake.collecting import stamp_from_sheets
    from reglab_grader.intake.enrolment import enrol
    from reglab_grader.marks.policy import Calendar
    from reglab_grader.platforms._roster import Roster

    course = Course.here()
    with course.lock():
        zone = Calendar(course).zone
        people = Roster.load(course.state)
        done = enrol(people, file)
        people.save(course.state)
        stamp_from_sheets(course, people, course.assignments(), zone)
        _record(course, people)
    say(f"Read {done.platform.sheet_title}: {len(done.new)} new students, and {len(done.known)} already known.")
    if done.absent:
        say(f"Not in this file, and kept: {', '.join(person.id for person in done.absent)}")


@click.command()
@click.argument("assignment")
@click.argument("path", type=click.Path(exists=True, path_type=Path))
@click.option("--all", "take_all", is_flag=True, help="Also take in work by people who are not on the roster.")
def collect(assignment: str, path: Path, take_all: bool) -> None:
    """Take in submissions.

    PATH is your platform's download, zipped or not, or a folder with a folder or a notebook for
    each student. Work is matched to the roster, if there is one. Earlier attempts are kept in attempts/.
    """
    from reglab_grader.intake.collecting import Collection, collect
    from reglab_grader.intake.downloads import open_download, require_attempts
    from reglab_grader.marks.policy import Calendar
    from reglab_grader.platforms._roster import Roster

    course = Course.here()
    (assignment,) = course.assignments([assignment])
    with course.lock(), open_download(path, assignment) as download:
        require_attempts(download, path)
        people = Roster.load(course.state)
        calendar = Calendar(course)
        done = collect(
            course, Collection(assignment, calendar.zone, calendar.due.get(assignment)), download, people, take_all
        )
        _record(course, people)
    absent = sorted({id for id, person in people.people.items() if person.listed} - set(course.submitters(assignment)))
    counts = [len(group) for group in (done.new, done.replaced, done.unchanged, done.unmatched, absent)]
    table(
        ("Assignment", "Layout", "New", "Resubmitted", "Unchanged", "Unmatched", "Nothing handed in"),
        [(assignment, download.platform.name, *counts)],
    )
    if done.unmatched:
        table(("Unmatched, and not collected", "Because"), done.unmatched.items())
        say("To take in someone who is not on the roster, update it, or add --all.")
    if done.refused:
        table(("Will be unreadable", "Because"), done.refused.items())
    if absent:
        say(f"Nothing handed in by: {', '.join(absent)}")
    if not any(counts[:3]):
        raise UserError(f"Nothing in {path.name} matches the roster.")


def _record(course: Course, people: "Roster") -> None:
    from reglab_grader.marks.gradebook import open_gradebook
    from reglab_grader.marks.gradebook.enrolment import record_people

    with open_gradebook(course) as gradebook:
        record_people(gradebook, people)
