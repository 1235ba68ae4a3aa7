"""Find the other folders that a course's zips were unpacked into, and bring them together in one."""

from __future__ import annotations

import contextlib
import itertools
import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from reglab.starting.editions import digest_of, files_in
from reglab.starting.work import FOLDER, NEWS, Work, move, read_json, write

TOP, ORIGINALS, KIT, WORK = "regression-lab", "originals", "kit", "work"
GUIDES = ("start.py", "START-HERE.txt", "TROUBLESHOOTING.html")
_MOVED = "YOUR-WORK-HAS-MOVED.txt"
_ENTRIES_OF_A_NEIGHBOUR, _NEIGHBOURS_OPENED = 200, 300


class Unpacked:
    """Beside each zip's folder in `originals` is its label, which names the course. The first zips had none."""

    def __init__(self, path: Path) -> None:
        self.path, self.work = path, path / WORK

    @property
    def zips(self) -> list[Path]:
        return sorted(filter(Path.is_dir, (self.path / ORIGINALS).glob("[0-9]*")))

    @property
    def labels(self) -> dict[str, dict]:
        return {folder.name: read_json(folder.with_suffix(".json")) for folder in self.zips}

    @property
    def course(self) -> str:
        """The one that its work belongs to, should two have been unpacked over each other."""
        courses = [label["course"] for label in self.labels.values() if "course" in label]
        settled = read_json(self.path / ORIGINALS / "course.json").get("course", "")
        return settled if settled in courses else next(iter(courses), "")

    def shares_a_course_with(self, other: Unpacked) -> bool:
        if other.course:
            return other.course == self.course
        # With no label to go by, it is this course's if this course has every one of its lessons.
        known = {mark for label in self.labels.values() for mark in label.get("lessons", [])}
        lessons = {lesson_mark(lesson.name) for folder in other.zips for lesson in folder.glob("[!.]*")}
        return lessons <= known or other.path in self.path.parents


def lesson_mark(name: str) -> str:
    """A label does not spell out the lessons that are still to come."""
    return digest_of(os.fsencode(name))[:8]


def gather(here: Path, alone: bool = False) -> tuple[Path, list[str]]:
    """The folder to work in, brought up to date, and what to tell the student."""
    start = Unpacked(here)
    near = [] if alone else [each for each in map(Unpacked, _unpacked_near(here)) if start.shares_a_course_with(each)]
    found = [start, *near]
    home = max(found, key=lambda each: _claim(each, found))
    others, first = [each for each in found if each is not home], not home.work.exists()
    course = home.course or start.course
    write(home.path / ORIGINALS / "course.json", f'{{"course": "{course}"}}'.encode())
    told = [f"Your work is in {home.work}, so the course carries on there."] * (home is not start and not first)
    told += [f"Took in the zip that was unpacked in {each.path}." for each in others if _take_zips(each, home)]

    by_course: dict[str, list[Path]] = {course: []}
    for name, label in home.labels.items():
        by_course.setdefault(label.get("course", course), []).append(home.path / ORIGINALS / name)
    work = Work(home.work, by_course.pop(course), home.path / "earlier")
    moved = [each for each in others if each.work.is_dir()]
    for other in moved:
        if work.take(_work_of(other, found)):
            work.news.append(f"The work in {other.work} was copied here.")
    news = work.update()
    for other in moved:
        with contextlib.suppress(OSError):
            write(other.work / _MOVED, b"Work in this folder, and hand in from it:\n" + os.fsencode(home.work))
    (home.work / _MOVED).unlink(missing_ok=True)
    if first:
        told.append(f"Your notebooks are in {home.work}.")
        told.append("If you began this course in another folder, move this one into it and start again.")
    elif work.added:
        told.append(f"New lessons: {', '.join(work.added)}.")
    for other_course, originals in by_course.items():
        name = f"course-{other_course}"
        news += Work(home.work / name, originals, home.path / "earlier" / name).update()
        told.append(f"Another course's zip was unpacked over this one. Its lessons are apart, in {home.work / name}.")
    return home.path, told + news


def _claim(folder: Unpacked, found: list[Unpacked]) -> tuple[bool, ...]:
    """Among equals the first wins, which is the one that was started."""
    started = folder.work.is_dir()
    installed = any(folder.path.glob(".*/kit-installed"))
    outermost = not any(other.path in folder.path.parents for other in found)
    return started and not (folder.work / _MOVED).exists(), started, outermost, installed


def _take_zips(source: Unpacked, home: Unpacked) -> bool:
    new = [folder for folder in source.zips if folder.name not in home.labels]
    if new and all(name < new[-1].name for name in home.labels):
        for guide in filter(Path.is_file, (source.path / name for name in GUIDES)):
            write(home.path / guide.name, guide.read_bytes())
    for wheel in (source.path / KIT).glob("[!.]*.whl"):
        if not (home.path / KIT / wheel.name).exists():
            write(home.path / KIT / wheel.name, wheel.read_bytes())
    for folder in new:
        target = home.path / ORIGINALS / folder.name
        if folder.with_suffix(".json").is_file():
            write(target.with_suffix(".json"), folder.with_suffix(".json").read_bytes())
        # It appears whole or not at all.
        partial = target.with_name(f".{folder.name}")
        partial.mkdir(exist_ok=True)
        for name, path in files_in(folder).items():
            write(partial / name, path.read_bytes())
        move(partial, target)
    return bool(new)


def _work_of(folder: Unpacked, found: list[Unpacked]) -> dict[str, Path]:
    inner = {each.path for each in found if folder.work in each.path.parents}
    files = files_in(folder.work).items()
    return {name: path for name, path in files if name not in (NEWS, _MOVED) and not inner & set(path.parents)}


def _unpacked_near(here: Path) -> list[Path]:
    """Those around it, those beside the outermost of these, and those inside any of them."""

    def unpacked(places: Iterable[Path]) -> list[Path]:
        return [place for place in dict.fromkeys(places) if _is_unpacked(place, here)]

    # What lies beside the home folder is other people's.
    shared = Path(os.path.expanduser("~")).resolve().parents
    around = [here, *unpacked(here.parents)]
    above = [parent for parent in list(around[-1].parents)[:2] if parent not in shared]
    found = unpacked([*around, *(place for parent in above for place in _beside(parent))])
    found = unpacked([*found, *(place for folder in found for place in _inside(folder, 4))])
    return [place for place in found if place != here]


def _is_unpacked(folder: Path, like: Path) -> bool:
    """Only one with the same owner counts, since its kit may be installed."""
    try:
        same_owner = os.stat(os.path.join(folder, ORIGINALS)).st_uid == (like / KIT).stat().st_uid
        return same_owner and any(folder.glob(f"{KIT}/reglab_kit-*.whl"))
    except OSError:
        return False


def _inside(folder: Path, depth: int) -> Iterator[Path]:
    level = [folder]
    for _ in range(depth):
        level = [child for parent in level[:_NEIGHBOURS_OPENED] for child in _children(parent, _ENTRIES_OF_A_NEIGHBOUR)]
        level = [child for child in level if child.name not in (ORIGINALS, KIT, FOLDER)]
        yield from level


def _beside(parent: Path) -> Iterator[Path]:
    """Every neighbour is asked for a folder of our name, but only a few are looked through for a renamed one."""
    for count, child in enumerate(_children(parent)):
        yield child
        if not os.path.islink(child / TOP):
            yield child / TOP
        yield from _children(child, _ENTRIES_OF_A_NEIGHBOUR) if count < _NEIGHBOURS_OPENED else []


def _children(folder: Path, most: int | None = None) -> list[Path]:
    try:
        with os.scandir(folder) as entries:
            folders = [entry for entry in itertools.islice(entries, most) if entry.is_dir(follow_symlinks=False)]
    except OSError:
        return []
    # macOS and Windows keep deleted folders under a name that begins with "." or "$".
    return sorted(Path(entry.path) for entry in folders if entry.name[0] not in ".$" and entry.name != "__MACOSX")
