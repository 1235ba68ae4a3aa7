"""A student's work folder. New lessons and corrections come into it, and nothing of theirs is lost."""

from __future__ import annotations

import contextlib
import itertools
import json
import os
import time
from datetime import date
from pathlib import Path

from reglab.starting.carrying import carried, with_answers
from reglab.starting.editions import Edition, digest_of, histories, history_of, is_untouched, lessons_in, outdated
from reglab.starting.notebooks import Notebook, as_bytes, read

NEWS = "WHAT-CHANGED.txt"
FOLDER = "reglab_files"  # as in reglab.files, which needs a newer Python


class Work:
    """`earlier` takes each file that is replaced. `news` is told once; `troubles` are told at every start."""

    def __init__(self, folder: Path, originals: list[Path], earlier: Path) -> None:
        self.folder, self.earlier, self.lessons = folder, earlier, lessons_in(originals)
        self.news: list[str] = []
        self.troubles: list[str] = []
        self.added: list[str] = []
        self._record = folder / ".given.json"
        # The edition of each lesson's other files, and the digest of each file that came from another work folder.
        self._given: dict[str, str] = read_json(self._record)

    def update(self) -> list[str]:
        """Gives what to tell the student. A second call changes nothing."""
        for lesson, editions in self.lessons.items():
            try:
                self.added += [] if (self.folder / lesson).exists() else [lesson]
                self._update_notebooks(self.folder / lesson, editions)
                self._update_files(self.folder / lesson, editions)
            except OSError as error:
                self.troubles.append(f"{lesson} is not up to date: {error}. Close its files, and start again.")
        write(self._record, json.dumps(self._given, indent=1, sort_keys=True).encode())
        if self.news:
            path = self.folder / NEWS
            before = path.read_bytes() if path.is_file() else b""
            write(path, "\n".join([str(date.today()), *self.news, "", ""]).encode("utf-8", "replace") + before)
        return [*self.news, *[f"This is also in {self.folder / NEWS}."] * bool(self.news), *self.troubles]

    def take(self, files: dict[str, Path]) -> bool:
        """Copy in the student's files from a second work folder. Says whether any held work that was not here."""
        taken = False
        for name, path in files.items():
            data, target = path.read_bytes(), self.folder / name
            seen = f"{name} {digest_of(data)}"
            lesson, _, inner = name.partition("/")
            editions = self.lessons.get(lesson, [])
            theirs, ours = (read(each) if name.endswith(".ipynb") else None for each in (path, target))
            given = _versions(editions, inner)
            if seen in self._given or data in given or (theirs and is_untouched(theirs, editions)):
                continue
            present = target.read_bytes() if target.is_file() else None
            if not target.exists() or present in given or (ours and is_untouched(ours, editions)):
                write(target, data)
            elif present != data:
                kept = self._keep(name, data, "other copy")
                self.news.append(f"{name} was begun in two folders. The other copy is kept as {kept}.")
                if present and ours and theirs and (both := with_answers(ours, theirs))["cells"] != ours["cells"]:
                    self._keep(name, present)
                    write(target, as_bytes(both))
                    self.news.append("  Answers that were blank here were taken from it.")
            self._given[seen] = "taken"
            taken = taken or present != data
        return taken

    def _update_notebooks(self, folder: Path, editions: list[Edition]) -> None:
        every, newest, last = histories(editions), editions[-1], self._given.get(folder.name, "")
        names = {part.filename for history in every for part in history}
        renamed: dict[Path, Path] = {}
        for path in sorted(folder.glob("[!.]*.ipynb")):
            name = f"{folder.name}/{path.name}"
            if (theirs := read(path)) is None:
                if path.name in names:
                    advice = "It is left as it is. For a fresh copy, rename it and start again."
                    self.troubles.append(f"{name} cannot be read as a notebook. {advice}")
                continue
            history = history_of(theirs, path.name, every)
            as_given = any(part.filename == path.name for part in history)
            if history[-1].name == newest.name:
                self._correct(path, theirs, history)
                if as_given and path.name != history[-1].filename:
                    renamed[path] = folder / history[-1].filename
            elif as_given and last <= history[-1].name:
                self.news.append(f"{name} is no longer in the lesson. Your copy is left as it is.")
        # One may have to make way for another.
        while free := next((path for path in renamed if not renamed[path].exists()), None):
            move(free, renamed[free])
            self.news.append(f"{folder.name}/{free.name} is now called {renamed.pop(free).name}.")
        for first, part in ((history[0], history[-1]) for history in every):
            if part.name == newest.name and not (folder / part.filename).exists():
                write(folder / part.filename, as_bytes(part.stamped(part.notebook)))
                if "" < last < first.name:
                    self.news.append(f"{folder.name}/{part.filename} is new.")

    def _correct(self, path: Path, theirs: Notebook, history: list[Edition]) -> None:
        if (begun := outdated(theirs, history)) is None:
            return
        name, newest = f"{path.parent.name}/{path.name}", history[-1]
        notebook, notes = carried(theirs, begun, newest.notebook)
        if is_untouched(theirs, history):
            told = [f"{name} was corrected. You had written nothing in it."]
        else:
            if all(begun is not edition.notebook for edition in history):
                notes.append("Its original has gone, so any change to the course's own text is only in that file.")
            kept = self._keep(name, path.read_bytes())
            told = [f"{name} was corrected, and your work carried over. The old file is {kept}."]
            told += [f"  {note}" for note in notes]
        write(path, as_bytes(newest.stamped(notebook)))
        self.news += told

    def _update_files(self, folder: Path, editions: list[Edition]) -> None:
        newest, last = editions[-1], self._given.get(folder.name, "")
        notebooks = {part.filename for edition in editions for part in edition.parts}
        for name in sorted({name for edition in editions for name in edition.files} - notebooks):
            target = folder / name
            if not target.exists():
                if name in newest.files:
                    write(target, newest.files[name].read_bytes())
            elif last < newest.name:
                present, versions = target.read_bytes(), _versions(editions, name)
                since = _versions([edition for edition in editions if edition.name >= last], name)
                if name not in newest.files:
                    if present in versions:
                        target.unlink()
                elif present in versions or name.startswith(f"{FOLDER}/"):
                    if present not in versions:
                        kept = self._keep(f"{folder.name}/{name}", present)
                        self.news.append(f"{folder.name}/{name} was replaced. Yours is kept as {kept}.")
                    write(target, versions[-1])
                elif len(set(since)) > 1:
                    new = newest.files[name]
                    self.news.append(f"You changed {folder.name}/{name}, so it stays. The corrected one is {new}.")
        self._given[folder.name] = max(last, newest.name)

    def _keep(self, name: str, data: bytes, word: str = "old") -> Path:
        path = self.earlier / name
        places = (path.with_name(f"{path.stem} ({word} {n}){path.suffix}") for n in itertools.count(1))
        place = next(place for place in places if not place.exists() or place.read_bytes() == data)
        write(place, data)
        return place


def _versions(editions: list[Edition], name: str) -> list[bytes]:
    return [edition.files[name].read_bytes() for edition in editions if name in edition.files]


def read_json(path: Path) -> dict:
    """Empty if it is missing or damaged."""
    try:
        return {**json.loads(path.read_bytes())}
    except (OSError, ValueError, TypeError):
        return {}


def write(path: Path, data: bytes) -> None:
    """Leaves the old contents or the new, and never a part."""
    if path.is_file() and path.read_bytes() == data:
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{os.getpid()}.partial")
    try:
        partial.write_bytes(data)
        move(partial, path)
    finally:
        partial.unlink(missing_ok=True)


def move(source: Path, target: Path) -> None:
    """Windows refuses while a virus scanner has a new file open."""
    for pause in (0.1, 0.3, 1) if os.name == "nt" else ():
        with contextlib.suppress(PermissionError):
            source.replace(target)
            return
        time.sleep(pause)
    source.replace(target)
