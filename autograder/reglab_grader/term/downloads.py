"""A platform's download, or a plain folder, as a list of attempts. The names of the entries say which it is."""

import contextlib
import re
import unicodedata
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO

from reglab_grader.errors import UserError
from reglab_grader.intake.files import is_clutter, walk

MAX_ENTRIES = 100_000
_CANVAS = re.compile(
    r"(?P<name>[^/]*?)(?P<late>_LATE|_late)?_(?P<user>\d+)_(?:(?P<number>\d+)_(?P<file>[^/]+)|(?:text|link)\.html)"
)
_CANVAS_ANONYMOUS = re.compile(r"(?P<late>LATE_)?anon_(?P<user>[A-Za-z0-9]{5})_(?P<number>\d+)_(?P<file>[^/]+)")
_MOODLE = re.compile(r"(?P<name>[^/]*?)(?:_(?P<user>\d+))?_assignsubmission_(?:file|onlinetext)(?:_?/|_)(?P<file>.+)")
_BLACKBOARD = re.compile(r"(?P<head>[^/]+?)_attempt_(?P<time>\d{4}(?:-\d\d){5})(?:\.txt|_(?P<file>[^/]+))")


@dataclass(frozen=True)
class Entry:
    name: str
    size: int
    open: Callable[[], IO[bytes]]


@dataclass
class Attempt:
    """`label` is how the download names it, and `reply` the name under which the platform takes feedback back."""

    platform: str
    label: str
    user: str
    name: str = ""
    time: datetime | None = None  # on the course's clock
    late: bool = False
    reply: str = ""
    files: dict[str, Entry] = field(default_factory=dict)


@dataclass
class Download:
    platform: str
    attempts: list[Attempt]
    skipped: dict[str, str]  # entries that belong to nobody, with the reason


@contextlib.contextmanager
def open_download(path: Path, assignment: str) -> Iterator[Download]:
    if path.is_dir():
        yield _sorted_out([_on_disk(name, file) for name, file in walk(path)], assignment)
        return
    if path.suffix.lower() == ".ipynb":
        yield _sorted_out([_on_disk(path.name, path)], assignment)
        return
    try:
        archive = zipfile.ZipFile(path)
    except (zipfile.BadZipFile, ValueError, NotImplementedError) as error:
        raise UserError(f"{path.name} is not a whole zip archive or a folder ({error}). Download it again.") from None
    with archive:
        files = [info for info in archive.infolist() if not info.is_dir()]
        yield _sorted_out([Entry(_name(i), i.file_size, partial(_open, archive, i)) for i in files], assignment)


def _on_disk(name: str, path: Path) -> Entry:
    return Entry(name, path.stat().st_size, lambda: path.open("rb"))


def _name(info: zipfile.ZipInfo) -> str:
    """Platforms write UTF-8 names, often without the flag that says so."""
    name = (
        info.filename if info.flag_bits & 0x800 else info.filename.encode("cp437", "replace").decode("utf-8", "replace")
    )
    return name.replace("\\", "/")


def _open(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> IO[bytes]:
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError("only stored and deflated entries can be unpacked in bounded memory")
    return archive.open(info)


def _sorted_out(entries: list[Entry], assignment: str) -> Download:
    if len(entries) > MAX_ENTRIES:
        raise UserError(f"The download has {len(entries):,} files, past the limit of {MAX_ENTRIES:,}.")
    skipped, named = {}, {}
    for entry in entries:
        parts = PurePosixPath(unicodedata.normalize("NFC", entry.name)).parts
        if not parts or ".." in parts or re.match(r"/|[A-Za-z]:/", entry.name):
            skipped[entry.name] = "its path leads out of the archive"
        elif not any(map(is_clutter, parts)):
            named["/".join(parts)] = entry
    named = _unwrapped(named)
    readers = {"Moodle": _moodle, "Blackboard": _blackboard, "Canvas": _canvas}
    counts = {platform: sum(read(name) is not None for name in named) for platform, read in readers.items()}
    # Files such as ann_2026_01_hw.ipynb look like Canvas's, until one number turns out to have several names.
    on_canvas = [found[0] for found in map(_canvas, named) if found]
    if len({attempt.user for attempt in on_canvas}) < len({attempt.label for attempt in on_canvas}):
        counts["Canvas"] = 0
    platform = max(counts, key=counts.__getitem__)
    if counts[platform] * 2 < len(named) or not named:
        platform = "plain"
    attempts: dict[str, Attempt] = {}
    receipts: dict[str, Entry] = {}
    for name, entry in named.items():
        if (found := readers.get(platform, partial(_plain, assignment=assignment))(name)) is None:
            skipped[name] = "it names no student"
            continue
        attempt, file = found
        attempt = attempts.setdefault(attempt.label, attempt)
        if not file:
            receipts[attempt.label] = entry
            continue
        while file in attempt.files:
            file += "_"
        attempt.files[file] = entry
    if platform == "Blackboard":
        _name_blackboard_users(attempts, receipts)
    return Download(platform, list(attempts.values()), skipped)


def _unwrapped(named: dict[str, Entry]) -> dict[str, Entry]:
    """Without the enclosing folder that unpacking and packing again adds."""
    tops = {name.partition("/")[0] for name in named}
    inner = {name.partition("/")[2]: entry for name, entry in named.items()}
    if len(tops) != 1 or "" in inner or any(map(_moodle, named)):
        return named
    from_platform = any(read(name) for name in inner for read in (_moodle, _blackboard, _canvas))
    wrapper = re.search(r"(?i)submi|download", next(iter(tops)))
    folders = {name.partition("/")[0] for name in inner if "/" in name}
    several = len(folders) > 1 and not any(re.match(r"\d\d-|reglab_files$", folder) for folder in folders)
    return inner if from_platform or wrapper or several else named


def _canvas(name: str) -> tuple[Attempt, str] | None:
    if found := _CANVAS_ANONYMOUS.fullmatch(name):
        who, user = "", f"anon_{found['user']}"
    elif found := _CANVAS.fullmatch(name):
        who, user = found["name"], found["user"]
    else:
        return None
    reply = name[: found.start("file")] + "feedback.html" if found["file"] else ""
    attempt = Attempt("Canvas", f"{who}_{user}".lstrip("_"), user, who, late=bool(found["late"]), reply=reply)
    return attempt, found["file"] or name.rpartition("_")[2]


def _moodle(name: str) -> tuple[Attempt, str] | None:
    if not (found := _MOODLE.fullmatch(name)):
        return None
    label = "_".join(filter(None, found.group("name", "user")))
    reply = f"{label}_assignsubmission_file_/feedback.html"
    return Attempt("Moodle", label, found["user"] or "", found["name"], reply=reply), found["file"]


def _blackboard(name: str) -> tuple[Attempt, str] | None:
    if not (found := _BLACKBOARD.fullmatch(name)):
        return None
    try:
        time = datetime.strptime(found["time"], "%Y-%m-%d-%H-%M-%S")
    except ValueError:
        return None
    return Attempt("Blackboard", name[: found.end("time")], found["head"], time=time), found["file"] or ""


def _name_blackboard_users(attempts: dict[str, Attempt], receipts: dict[str, Entry]) -> None:
    """A head is `title_user`, and both may hold underscores. A receipt says where the title ends."""
    titles = set()
    for label, entry in receipts.items():
        with contextlib.suppress(OSError, ValueError, RuntimeError, zipfile.BadZipFile), entry.open() as stream:
            found = re.search(r"^Name: *(.*) \((.+)\)\s*$", stream.read(4096).decode("utf-8-sig", "replace"), re.M)
            if found and attempts[label].user.endswith(f"_{found[2]}"):
                attempts[label].name = found[1]
                titles.add(attempts[label].user.removesuffix(found[2]))
    heads = [attempt.user.split("_") for attempt in attempts.values()]
    if not titles:
        # With no receipt, the title is as much as every head has in common.
        shared = next(n for n in range(min(map(len, heads)) - 1, -1, -1) if all(h[:n] == heads[0][:n] for h in heads))
        titles = {"".join(f"{part}_" for part in heads[0][:shared])}
    for attempt in attempts.values():
        attempt.user = attempt.user.removeprefix(
            max((t for t in titles if attempt.user.startswith(t)), key=len, default="")
        )


def _plain(name: str, assignment: str) -> tuple[Attempt, str] | None:
    """`STUDENT/…`, `STUDENT/ASSIGNMENT/…`, `STUDENT.ipynb` or `STUDENT.zip`."""
    student, _, file = name.partition("/")
    if not file:
        student, file = re.sub(r"(?i)\.(ipynb(\.json|\.txt)?|zip)$", "", name), name
        if student == name:
            return None
    return Attempt("plain", student, student, student), file.removeprefix(f"{assignment}/")
