"""Make a course folder."""

import shutil
from collections.abc import Sequence
from pathlib import Path

from reglab_grader.course import Course, packaged_source
from reglab_grader.errors import UserError

_STARTER = Path(__file__).parent / "starter"


def init(folder: Path, assignments: Sequence[str] = ()) -> Course:
    """Copy the starter files and the named assignments, or all of them, and draw the course's secret."""
    if folder.exists() and (not folder.is_dir() or any(path.name != ".git" for path in folder.iterdir())):
        raise UserError(f"{folder} is not an empty folder. Choose a new one; nothing was changed.")
    shipped = Course(packaged_source().parent)
    for assignment in shipped.assignments(assignments):
        target = folder / "source" / assignment
        target.mkdir(parents=True)
        shutil.copyfile(shipped.source(assignment), target / shipped.source(assignment).name)
    # Starter files are stored under names that packaging and linting leave alone: `dot-x` and `x.py.txt`.
    for path in filter(Path.is_file, _STARTER.rglob("*")):
        name = path.relative_to(_STARTER).as_posix().replace("dot-", ".").replace(".py.txt", ".py")
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, folder / name)
    (folder / "submitted").mkdir()
    course = Course(folder.resolve())
    course.make_secret()
    return course
