"""Make a course folder."""

from collections.abc import Sequence
from pathlib import Path

from reglab_grader.authoring.recording import stored_pictures
from reglab_grader.course import Course
from reglab_grader.errors import UserError
from reglab_grader.storage import write_atomically

_STARTER = Path(__file__).parent / "starter"
_AS_IF_EMPTY = {".git", ".DS_Store"}  # macOS leaves the second in a folder that has been looked at


def init(folder: Path, assignments: Sequence[str] = ()) -> Course:
    """Copy the starter files and the named assignments, or all of them, and draw the course's secret."""
    if folder.exists() and (not folder.is_dir() or {path.name for path in folder.iterdir()} - _AS_IF_EMPTY):
        raise UserError(f"{folder} is not an empty folder. Choose a new one; nothing was changed.")
    shipped = Course.shipped()
    for assignment in shipped.assignments(assignments):
        pictures = stored_pictures(shipped, assignment).glob("*")
        for path in (shipped.source(assignment), *shipped.checks(assignment).glob("*.json"), *pictures):
            write_atomically(folder / path.relative_to(shipped.root), path.read_bytes())
    # Starter files are stored under names that packaging and linting leave alone: `dot-x` and `x.py.txt`.
    for path in filter(Path.is_file, _STARTER.rglob("*")):
        name = path.relative_to(_STARTER).as_posix().replace("dot-", ".").replace(".py.txt", ".py")
        write_atomically(folder / name, path.read_bytes())
    (folder / "submitted").mkdir()
    course = Course(folder.resolve())
    course.make_secret()
    return course
