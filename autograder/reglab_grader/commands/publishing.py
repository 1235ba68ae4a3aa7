"""bundle, preview and gradescope."""

import contextlib
from pathlib import Path

import click

from reglab_grader.commands.authoring import release_all
from reglab_grader.commands.common import OUTPUT_FILE, assignments_argument, progress, say
from reglab_grader.course import Course
from reglab_grader.storage import write_atomically


@click.command()
@assignments_argument
@click.option("--out", type=OUTPUT_FILE, required=True, metavar="FILE.zip", help="The zip to write.")
def bundle(assignments: tuple[str, ...], out: Path) -> None:
    """Make one zip with all that a student needs.

    The assignments are released first. The zip has their notebooks and data, the kit, and a start guide. The
    kit's wheel in it can also be installed alone, as in a JupyterHub's image.
    """
    course = Course.here()
    release_all(course, assignments)

    from reglab_grader.authoring.bundle import bundle

    write_atomically(out, bundle(course, course.assignments(assignments)))
    say(f"Wrote {out}. Give it to your students; it holds no solution.")


@click.command()
@assignments_argument
@click.option("--out", type=click.Path(file_okay=False, path_type=Path), metavar="DIR", help="[default: preview]")
def preview(assignments: tuple[str, ...], out: Path | None) -> None:
    """Write the student notebooks as web pages.

    They show a still picture of each explorer, work offline, and hold no solution.
    """
    from reglab_grader.authoring.preview import preview_index, preview_page

    course = Course.here()
    out = (out or course.root / "preview").resolve()
    chosen, entries = course.assignments(assignments), []
    with progress("Drawing", len(chosen)) as advance:
        for assignment in chosen:
            with contextlib.chdir(course.source(assignment).parent):
                files, entry = preview_page(course, assignment)
            for name, data in files.items():
                write_atomically(out / name, data)
            entries.append(entry)
            advance()
    write_atomically(out / "index.html", preview_index(entries))
    say(f"Open {out / 'index.html'}")


@click.command()
@click.argument("assignment")
@click.option("--out", type=OUTPUT_FILE, required=True, metavar="FILE.zip", help="The zip to write.")
def gradescope(assignment: str, out: Path) -> None:
    """Make an assignment's Gradescope autograder.

    The assignment is released first. The zip holds the solutions and the secret: upload it, and share it with nobody.
    """
    course = Course.here()
    release_all(course, (assignment,))

    from reglab_grader.authoring.gradescope import autograder_zip

    write_atomically(out, autograder_zip(course, course.assignments([assignment])[0]))
    say(f"Wrote {out}. Upload it under Configure Autograder, and set the autograder's points as in the table.")
