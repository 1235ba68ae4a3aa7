"""A lone learner's folder. It takes corrections from the installed course as a student's does from zips."""

import hashlib
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from reglab.starting.editions import Edition, lessons_in
from reglab.starting.work import Work
from reglab.version import __version__
from reglab_grader.course import Course
from reglab_grader.errors import UserError
from reglab_grader.storage import write_folder

CONTENTS = "Contents.md"
_DEFAULT, _STATE = "regression-course", ".reglab-learn"
_CLUTTER = {".git", ".DS_Store", "desktop.ini"}


@dataclass(frozen=True)
class Learner:
    folder: Path

    @classmethod
    def at(cls, folder: Path | None) -> "Learner":
        """With none named, it is the one that we stand in, or else the default."""
        around = (place for place in (Path.cwd(), *Path.cwd().parents) if (place / _STATE).is_dir())
        folder = (folder or next(around, Path(_DEFAULT))).resolve()
        taken = folder.exists() and (not folder.is_dir() or any(path.name not in _CLUTTER for path in folder.iterdir()))
        if taken and not (folder / _STATE).is_dir():
            raise UserError(f"{folder} is not empty, and `reglab learn` did not make it. Name a new folder.")
        (folder / _STATE).mkdir(parents=True, exist_ok=True)
        return cls(folder)

    @property
    def state(self) -> Path:
        return self.folder / _STATE

    @property
    def lessons(self) -> list[Edition]:
        return [editions[-1] for _, editions in sorted(lessons_in(self._originals()).items())]

    def update(self) -> list[str]:
        """Bring in the installed course, and give what the learner should be told."""
        course = Course.shipped()
        # The version comes first, so that an older install never passes for a correction.
        version, digest = ".".join(part.zfill(3) for part in __version__.split(".")), _digest(course)
        same_version = [folder.name for folder in self._originals() if folder.name.startswith(f"{version}-")]
        if not max(same_version, default="").endswith(digest):
            from reglab_grader.authoring.learning.lessons import lesson_files

            name = f"{version}-{datetime.now(UTC):%Y%m%d%H%M%S%f}-{digest}"
            files = {f"{a}/{n}": data for a in course.assignments() for n, data in lesson_files(course, a).items()}
            write_folder(self.state / "originals" / name, files)
        return Work(self.folder, self._originals(), self.folder / "earlier").update()

    def _originals(self) -> list[Path]:
        return list(self.state.glob("originals/[0-9]*"))


def _digest(course: Course) -> str:
    digest = hashlib.sha256(Path(__file__).with_name("lessons.py").read_bytes())
    for path in sorted(filter(Path.is_file, (course.root / "source").rglob("*"))):
        digest.update(path.name.encode() + path.read_bytes())
    return digest.hexdigest()[:8]
