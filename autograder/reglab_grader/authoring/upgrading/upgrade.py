"""Work out what an upgrade changes, and then write all of it or none."""

import contextlib
import itertools
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import Any

from reglab.files import CHECKS, FOLDER
from reglab_grader.authoring.init import beside_lesson
from reglab_grader.authoring.material import synced
from reglab_grader.authoring.recording import stored_pictures
from reglab_grader.authoring.upgrading.bases import Base, Finder, as_bytes, current, read_as_saved
from reglab_grader.authoring.upgrading.merging import Merge, Outcome
from reglab_grader.authoring.upgrading.numbering import numbered_as
from reglab_grader.authoring.upgrading.waiting import without_moving_marks
from reglab_grader.authoring.wheels import zipped
from reglab_grader.course import Course
from reglab_grader.errors import UserError
from reglab_grader.questions.catalogue import Catalogue
from reglab_grader.questions.tallies import tally
from reglab_grader.storage import remove_folder, write_atomically, write_folder

BACKUP, CONFLICTS = "before.zip", "conflicts.txt"

Files = dict[Path, bytes | None]  # a file's contents, or None for no file


@dataclass
class Lesson:
    """One of the course's notebooks that came from us."""

    path: Path
    base: Base
    outcomes: list[Outcome] = field(default_factory=list)
    waiting: list[str] = field(default_factory=list)
    checks: int = 0  # how many of the assignment's change


class Upgrade:
    """`others` are the notebooks that did not come from us, and `lacking` the lessons that the course does not have."""

    def __init__(self, course: Course) -> None:
        self.course, self.shipped = course, Course.shipped()
        if course.root == self.shipped.root:
            raise UserError("This is the shipped course itself, which has nothing to be upgraded to.")
        self.lessons: list[Lesson] = []
        self.others: list[Path] = []
        self.files: Files = {}
        self._finder = Finder(self.shipped)
        for assignment in course.assignments():
            self._plan(assignment)
        present = {lesson.base.lesson for lesson in self.lessons}
        self.lacking = [name for name in self.shipped.assignments() if name not in present]

    def _plan(self, assignment: str) -> None:
        folder, lessons = self.course.root / "source" / assignment, []
        files: dict[str, bytes] = {}
        pictures, checks = stored_pictures(self.course, assignment).name, f"{FOLDER}/{CHECKS}/"
        notebooks = self.course.sources(assignment)
        for path in notebooks:
            notebook = read_as_saved(path)
            base = self._finder.base_of(path, notebook.cells) if notebook.get("nbformat") == 4 else None
            if base is None or base.lesson not in self.shipped.assignments():
                self.others.append(path)
                continue
            lessons.append(Lesson(path, base))
            merged = self._merged(lessons[-1], notebook)
            # Stored pictures only spare `release` some drawing, and a folder has one store for all its notebooks.
            fresh = len(notebooks) == 1 and (path.name in merged or not (folder / pictures).is_dir())
            beside = beside_lesson(self.shipped, base.lesson).items()
            files |= {n: data for n, data in beside if fresh and n.startswith(pictures)} | merged
            files |= {n: data for n, data in beside if n.startswith(checks) and not (folder / n).is_file()}
        if not lessons:
            return
        result = synced(self.course, assignment, files)
        result = {name: data for name, data in result.items() if name in files or name.startswith(checks)}
        changed = {name: data for name, data in result.items() if data != _contents(folder / name)}
        lessons[0].checks = sum(name.startswith(checks) for name in changed)
        self.files |= {folder / name: data for name, data in changed.items()}
        self.lessons += lessons

    def _merged(self, lesson: Lesson, notebook: Any) -> dict[str, bytes]:
        """The notebook if it changes, and its next base if that does."""
        base, folder = lesson.base, lesson.path.parent
        new, lesson.waiting = without_moving_marks(self.course, folder.name, base, current(self.shipped, base.lesson))
        if base.cells == new.cells:
            return {} if (folder / new.name).is_file() else {new.name: new.data}
        own = Catalogue(self.course.exercise_folders[:1])
        tally(notebook, lesson.path.name)
        was, now = (numbered_as(notebook.cells, base.cells, each.cells) for each in (base, new))
        merge = Merge(was, notebook.cells, now, {own[name].target for name in own})
        lesson.outcomes = merge.outcomes
        if merge.cells == notebook.cells:
            return {new.name: new.data}
        if notebook.nbformat_minor < 5:
            for cell in merge.cells:
                cell.pop("id", None)
        return {lesson.path.name: as_bytes(notebook | {"cells": merge.cells}), new.name: new.data}

    def write(self, conflicts: str) -> Path | None:
        """Gives the folder with the backup and the conflicts, if there was anything to keep."""
        before = {path: _contents(path) for path in self.files}
        saved = {path: data for path, data in before.items() if data is not None}
        record = None
        if saved or conflicts:
            # Going back must bring the old base back too, even where the course had not kept one.
            bases = {each.path.parent / each.base.name: each.base.data for each in self.lessons if each.outcomes}
            saved = bases | saved
            backup = zipped({path.relative_to(self.course.root).as_posix(): data for path, data in saved.items()})
            record = self._new_record()
            write_folder(record, {BACKUP: backup, **({CONFLICTS: conflicts} if conflicts else {})})
        try:
            # Bases go last. After a kill, the next upgrade then finds that both sides made the same changes.
            for path in sorted(self.files, key=lambda path: path.parent.name.startswith(".")):
                _put(path, self.files[path])
        except BaseException:
            for path, data in before.items():
                with contextlib.suppress(OSError):
                    if _contents(path) != data:
                        _put(path, data)
            if record and all(_contents(path) == data for path, data in before.items()):
                remove_folder(record)
            raise
        return record

    def _new_record(self) -> Path:
        paths = (self.course.root / "upgrades" / f"{date.today()}-{number}" for number in itertools.count(1))
        return next(path for path in paths if not path.exists())


def _contents(path: Path) -> bytes | None:
    return path.read_bytes() if path.is_file() else None


def _put(path: Path, data: bytes | None) -> None:
    if data is None:
        path.unlink(missing_ok=True)
    else:
        write_atomically(path, data)
