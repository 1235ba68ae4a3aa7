"""Make a course folder."""

from collections.abc import Sequence
from pathlib import Path

from reglab_grader.authoring.recording import stored_pictures
from reglab_grader.authoring.upgrading.bases import current
from reglab_grader.course import Course
from reglab_grader.errors import UserError
from reglab_grader.storage import write_atomically

_STARTER = Path(__file__).parent / "starter"
_AS_IF_EMPTY = {".git", ".DS_Store"}  # macOS leaves the second in a folder that has been looked at


def init(folder: Path, assignments: Sequence[str] = ()) -> Course:
    """Copy the starter files and the named assignments, or all of them, and draw the course's secret."""
    require_empty(folder)
    shipped = Course.shipped()
    for assignment in shipped.assignments(assignments):
        notebook = shipped.source(assignment)
        for name, data in ({notebook.name: notebook.read_bytes()} | beside_lesson(shipped, assignment)).items():
            write_atomically(folder / "source" / assignment / name, data)
    for name, data in starter_files().items():
        write_atomically(folder / name, data)
    (folder / "submitted").mkdir()
    course = Course(folder.resolve())
    course.make_secret()
    return course


def require_empty(folder: Path) -> None:
    if folder.exists() and (not folder.is_dir() or {path.name for path in folder.iterdir()} - _AS_IF_EMPTY):
        raise UserError(f"{folder} is not an empty folder. Choose a new one; nothing was changed.")


def beside_lesson(shipped: Course, lesson: str) -> dict[str, bytes]:
    """What goes with a lesson's notebook: its checks, its pictures, and the base for a later upgrade."""
    paths = (*shipped.checks(lesson).glob("*.json"), *stored_pictures(shipped, lesson).glob("*"))
    folder, base = shipped.source(lesson).parent, current(shipped, lesson)
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths} | {base.name: base.data}


def starter_files() -> dict[str, bytes]:
    """They are stored under names that packaging and linting leave alone: `dot-x` and `x.py.txt`."""
    paths = {path.relative_to(_STARTER).as_posix(): path for path in _STARTER.rglob("*") if path.is_file()}
    return {name.replace("dot-", ".").replace(".py.txt", ".py"): path.read_bytes() for name, path in paths.items()}
