"""What a course teaches with, as opposed to what its class has left in the folder."""

import contextlib
import shutil
import stat
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path

from reglab.files import FOLDER
from reglab_grader.authoring import sync
from reglab_grader.course import SETTINGS, Course
from reglab_grader.nbgrader_settings import CONFIG
from reglab_grader.questions.originals import surrounding
from reglab_grader.storage import write_atomically

_CLUTTER = shutil.ignore_patterns(".ipynb_checkpoints", "__pycache__", ".DS_Store", "._*", "~$*", ".*.partial")


def copy_material(course: Course, folder: Path, assignment: str = "") -> None:
    """With an assignment named, the others are left out."""
    names = [f"source/{assignment}", "exercises", FOLDER, SETTINGS, CONFIG, ".gitignore", ".github"]
    names += [str(path.resolve().relative_to(course.root.resolve())) for path in surrounding(course)]
    for name in names:
        if (course.root / name).is_dir():
            shutil.copytree(course.root / name, folder / name, ignore=_CLUTTER, dirs_exist_ok=True)
        elif (course.root / name).is_file():
            write_atomically(folder / name, (course.root / name).read_bytes())
    for path in folder.rglob("*"):  # an old course may have been made read-only
        path.chmod(path.stat().st_mode | stat.S_IWUSR)


@contextlib.contextmanager
def draft_of(course: Course, assignment: str, files: Mapping[str, bytes]) -> Iterator[Course]:
    """A scratch course in which the assignment's folder has these files as well as its own."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as temporary:
        draft = Course(Path(temporary).resolve())
        copy_material(course, draft.root, assignment)
        for name, data in files.items():
            write_atomically(draft.root / "source" / assignment / name, data)
        yield draft


def synced(course: Course, assignment: str, files: Mapping[str, bytes]) -> dict[str, bytes | None]:
    """These files of an assignment and any others that `sync` would then change, as it would leave them."""
    with draft_of(course, assignment, files) as draft:
        folder, changes = draft.root / "source" / assignment, sync.stale(draft, assignment)
    inside = {path.relative_to(folder).as_posix(): text for path, text in changes.items() if folder in path.parents}
    return {**files, **{name: None if text is None else text.encode() for name, text in inside.items()}}
