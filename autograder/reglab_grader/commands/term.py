"""roster and collect."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from reglab_grader.commands.common import say, table
from reglab_grader.course import Course
from reglab_grader.errors import UserError

if TYPE_CHECKING:
    from reglab_grader.term.roster import Roster


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
def roster(file: Path) -> None:
    """Take in the class list.

    FILE is a Canvas gradebook, a Moodle grading worksheet, or any CSV file with a column called id, username or
    email. Give it again whenever it changes; nobody is removed. `export` fills in the Canvas or Moodle sheet.
    """
    from reglab_grader.term.collecting import stamp_from_worksheets
    from reglab_grader.term.enrolment import enrol
    from reglab_grader.term.roster import Roster

    course = Course.here()
    with course.lock():
        people = Roster.load(course)
        done = enrol(people, file)
        people.save(course)
        stamp_from_worksheets(course, people, course.assignments())
        _record(course, people)
    kind = {"Canvas": "a Canvas gradebook", "Moodle": "a Moodle worksheet", "plain": "a class list"}[done.platform]
    say(f"Read {kind}: {len(done.new)} new students, and {len(done.known)} already known.")
    if done.absent:
        say(f"Not in this file, and kept: {', '.join(person.id for person in done.absent)}")


@click.command()
@click.argument("assignment")
@click.argument("path", type=click.Path(exists=True, path_type=Path))
@click.option("--all", "take_all", is_flag=True, help="Also take in work by people who are not on the roster.")
def collect(assignment: str, path: Path, take_all: bool) -> None:
    """Take in submissions.

    PATH is a Canvas, Moodle or Blackboard download, zipped or not, or a folder with a folder or a notebook for
    each student. Work is matched to the roster, if there is one. Earlier attempts are kept in attempts/.
    """
    from reglab_grader.term.collecting import collect, require_attempts
    from reglab_grader.term.downloads import open_download
    from reglab_grader.term.roster import Roster

    course = Course.here()
    (assignment,) = course.assignments([assignment])
    with course.lock(), open_download(path, assignment) as download:
        require_attempts(download, path)
        people = Roster.load(course)
        done = collect(course, assignment, download, people, take_all)
        _record(course, people)
    absent = sorted({id for id, person in people.people.items() if person.listed} - set(course.submitters(assignment)))
    counts = [len(group) for group in (done.new, done.replaced, done.unchanged, done.unmatched, absent)]
    table(
        ("Assignment", "Layout", "New", "Resubmitted", "Unchanged", "Unmatched", "Nothing handed in"),
        [(assignment, download.platform, *counts)],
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
    from reglab_grader.gradebook import open_gradebook
    from reglab_grader.gradebook.term import record_people

    with open_gradebook(course) as gradebook:
        record_people(gradebook, people)
