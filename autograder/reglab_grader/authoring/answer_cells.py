"""Which answer cells `sync` may fill in: those in which no person has typed."""

import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

from reglab.cell_code import analyse
from reglab_grader.authoring.upgrading.bases import editions
from reglab_grader.cells import grade_id, read_source, role, text_digest
from reglab_grader.course import Course
from reglab_grader.questions.answers import solution_cell
from reglab_grader.questions.catalogue import Definition
from reglab_grader.questions.synced import record_places, synced

# What nbgrader itself puts in a new or blank answer cell.
_PLACEHOLDER = re.compile(r"(?m)^\s*(### (BEGIN|END) SOLUTION|# YOUR CODE HERE|raise NotImplementedError(\(\))?)\s*$")


class Filler:
    """Knows our own text by its digest. The digests stay out of the notebook, since one gives a short answer away.

    `notes` are for the instructor, and `records` are files to write along with the notebooks.
    """

    def __init__(self, course: Course) -> None:
        self.course = course
        self.notes: list[str] = []
        self.records: dict[Path, str] = {}
        places = record_places(course)
        self._record = places[0] if places[0].parent.is_dir() else places[1]
        self._copied = synced(course)

    def fill(self, path: Path, notebook: Any, exercises: Iterable[Definition]) -> tuple[list[str], list[str]]:
        """Changes `notebook`, which was read from `path`. Gives the answers that were filled in, and those kept."""
        wanted, filled, kept = {exercise.target: exercise for exercise in exercises}, [], []
        for cell in notebook.cells:
            if role(cell) != "answer" or (name := grade_id(cell)) not in wanted:
                continue
            text, subject = solution_cell(wanted[name].reference), f"`{name}` in source/{path.parent.name}"
            if text_digest(cell.source) != text_digest(text):
                if self._is_ours(cell.source) or self._set_aside(path, name, cell.source, text):
                    cell.source = text
                    filled.append(name)
                else:
                    changed = name in self._copied.values() and not self._is_ours(text)
                    self.notes.append(
                        f"Kept what was typed in {subject}{', though its reference has changed' * changed}. "
                        "To take the reference instead, empty the cell and sync again."
                    )
                    kept.append(name)
                    continue
            if not self._is_ours(text):
                self._copied[text_digest(text)] = name
                self.records[self._record] = "".join(f"{key} {each}\n" for key, each in self._copied.items())
        return filled, kept

    def _is_ours(self, text: str) -> bool:
        digest = text_digest(text)
        return not _PLACEHOLDER.sub("", text).strip() or digest in self._copied or digest in _shipped()

    def _set_aside(self, path: Path, name: str, old: str, new: str) -> bool:
        """An early `sync` kept no record, so a cell that it seems to have written is replaced, and a copy is kept."""
        if name in self._copied.values() or not _seems_untouched(self.course, path, name, old, new):
            return False
        copy = self.course.state / "replaced" / f"{name}-{text_digest(old)}.py"
        self.records[copy] = f"{old}\n"
        where = copy.relative_to(self.course.root).as_posix()
        self.notes.append(f"`{name}` in source/{path.parent.name} took its new reference. The old text is in {where}.")
        return True


@cache
def _shipped() -> set[str]:
    """Every answer cell that we have ever shipped."""
    shipped = Course.shipped()
    cells = (cell for lesson in shipped.assignments() for edition in editions(shipped, lesson) for cell in edition)
    return {text_digest(cell.source) for cell in cells if role(cell) == "answer"}


def _seems_untouched(course: Course, path: Path, name: str, old: str, new: str) -> bool:
    """The definition was edited after the notebook, and the cell has no helper, comment or docstring of its own."""
    defining = [each for each in (course.root / "exercises").glob("[!.]*.py") if name.encode() in each.read_bytes()]
    if not any(each.stat().st_mtime > path.stat().st_mtime for each in defining):
        return False
    released = course.root / "release" / path.parent.name / path.name
    blanks = [c.source for c in read_source(released).cells if grade_id(c) == name] if released.is_file() else []
    outside = re.sub(r"(?s)### BEGIN SOLUTION.*?### END SOLUTION", "", old)
    return (
        outside != old
        and analyse(old).binds == {name}
        and all(comment in new for comment in re.findall(r"#.*", old))
        and all(line.strip() in blank for blank in blanks for line in outside.splitlines())
    )
