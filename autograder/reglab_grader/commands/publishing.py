"""bundle, preview and the platforms' autograders."""

import contextlib
from pathlib import Path

import click

from reglab_grader.commands.authoring import release_all
from reglab_grader.commands.common import OUTPUT_FILE, assignments_argument, progress, say
from reglab_grader.course import Course
from reglab_grader.errors import UserError
from reglab_grader.platforms import offering
from reglab_grader.platforms._base import Platform
from reglab_grader.storage import write_atomically

_KEPT_FOLDERS = ("source", "release", "submitted")


@click.command()
@assignments_argument
@click.option("--standalone", is_flag=True, help="Write one self-contained notebook a lesson, as for Colab.")
@click.option(
    "--out",
    type=click.Path(path_type=Path),
    required=True,
    metavar="FILE.zip|DIR",
    help="The zip to write, or the folder for standalone notebooks.",
)
def bundle(assignments: tuple[str, ...], standalone: bool, out: Path) -> None:
    """Make one zip with all that a student needs.

    The assignments are released first. The zip has their notebooks and data, the kit, and a start guide. The
    kit's wheel in it can also be installed alone, as in a JupyterHub's image.

    A standalone notebook carries the same in its first cell, and needs no other file and no install.
    """
    course = Course.here()
    if standalone:
        _write_standalone(course, assignments, out)
        return
    if out.is_dir():
        raise UserError(f"{out} is a folder. Name a zip file, or add --standalone.")
    release_all(course, assignments)

    from reglab_grader.authoring.bundle import bundle

    write_atomically(out, bundle(course, course.assignments(assignments)))
    say(f"Wrote {out}. Give it to your students; it holds no solution.")


def _write_standalone(course: Course, assignments: tuple[str, ...], out: Path) -> None:
    if out.is_file() or out.suffix.lower() in (".zip", ".ipynb"):
        raise UserError(f"With --standalone, --out names a folder, and {out} is a file's name.")
    if kept := next((name for name in _KEPT_FOLDERS if out.resolve().is_relative_to(course.root / name)), None):
        raise UserError(f"A notebook in {kept}/ would be taken for one of the course's own. Choose another folder.")
    release_all(course, assignments)

    from reglab_grader.authoring.standalone import standalones

    notebooks = {
        out / n: text for each in course.assignments(assignments) for n, text in standalones(course, each).items()
    }
    for path, text in notebooks.items():
        write_atomically(path, text)
        say(f"Wrote {path} ({path.stat().st_size / 1e6:.1f} MB).")
    say("Give your students these files. Each needs nothing else, and holds no solution.")


@click.command()
@assignments_argument
@click.option("--out", type=click.Path(file_okay=False, path_type=Path), metavar="DIR", help="[default: preview]")
def preview(assignments: tuple[str, ...], out: Path | None) -> None:
    """Write the student notebooks as web pages.

    They show a still picture of each explorer, work offline, and hold no solution.
    """
    from reglab_grader.authoring.preview import Lesson, preview_pages

    course = Course.here()
    out = (out or course.root / "preview").resolve()
    chosen, lessons = course.assignments(assignments), []
    with progress("Drawing", len(chosen)) as advance:
        for assignment in chosen:
            for path in course.sources(assignment):
                with contextlib.chdir(path.parent):
                    lessons.append(Lesson(course, assignment, path))
                for name, data in lessons[-1].pictures.items():
                    write_atomically(out / name, data)
            advance()
    for name, data in preview_pages(lessons).items():
        write_atomically(out / name, data)
    say(f"Open {out / 'index.html'}")


def autograder_command(name: str, platform: Platform) -> click.Command:
    summary = f"Make an assignment's {platform.name} autograder."
    caution = "The zip holds the solutions and the secret: upload it, and share it with nobody."

    @click.command(name, help=f"{summary}\n\nThe assignment is released first. {caution}")
    @click.argument("assignment")
    @click.option("--out", type=OUTPUT_FILE, required=True, metavar="FILE.zip", help="The zip to write.")
    def command(assignment: str, out: Path) -> None:
        course = Course.here()
        release_all(course, (assignment,))

        from reglab_grader.authoring.autograder import autograder_zip

        write_atomically(out, autograder_zip(course, course.assignments([assignment])[0], platform))
        say(f"Wrote {out}. {platform.handing_over}")

    return command


autograders = [autograder_command(*each) for each in offering("autograder").items()]
