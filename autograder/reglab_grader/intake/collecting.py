"""Put a download's attempts into submitted/, each under the right student."""

import contextlib
import hashlib
import shutil
from dataclasses import dataclass, field
from datetime import UTC, datetime, tzinfo
from pathlib import Path

from reglab_grader.course import Course
from reglab_grader.intake.downloads import Download
from reglab_grader.intake.files import BOOKKEEPING, EXCHANGE_FILES, MAX_FILES, ZIP_ERRORS
from reglab_grader.intake.receipts import Receipt, read_receipt, write_receipt
from reglab_grader.intake.times import TIMESTAMP, read_time, stamped, timestamp_text
from reglab_grader.platforms import platforms
from reglab_grader.platforms._base import Attempt, Entry, Platform
from reglab_grader.platforms._roster import Directory, Person, Roster, folder_name, unused_id
from reglab_grader.storage import write_atomically


@dataclass(frozen=True)
class Collection:
    """What is being collected, with the course's clock and today's due date."""

    assignment: str
    zone: tzinfo
    due: datetime | None


@dataclass
class Collected:
    new: list[str] = field(default_factory=list)
    replaced: list[str] = field(default_factory=list)
    unchanged: list[str] = field(default_factory=list)
    unmatched: dict[str, str] = field(default_factory=dict)
    refused: dict[str, str] = field(default_factory=dict)


def collect(course: Course, collection: Collection, download: Download, roster: Roster, take_all: bool) -> Collected:
    """With no roster, or with `take_all`, whoever is unknown joins the roster as unlisted."""
    platform, directory = download.platform, Directory(roster)
    take_all |= not any(person.listed for person in roster.people.values())
    done = Collected(unmatched=dict(download.skipped))
    claims: dict[str, list[Attempt]] = {}
    for attempt in download.attempts:
        person = platform.owner(attempt, directory)
        if person and take_all and any(other.user != attempt.user for other in claims.get(person.id, [])):
            person = person if person.listed else None
        if person is None and take_all:
            wanted = platform.new_id(attempt)
            first, _, last = attempt.name.rpartition(" ") if " " in attempt.name else ("", "", "")
            keys = list(filter(None, [platform.key_of(attempt)]))
            person = Person(unused_id(wanted or attempt.label, directory), first, last, "", keys, False)
            roster.people[person.id] = person
            directory.add(person)
        if person:
            claims.setdefault(person.id, []).append(attempt)
        else:
            done.unmatched[attempt.label] = "nobody on the roster, or more than one, fits it"
    for student, attempts in claims.items():
        certain = [a for a in attempts if platform.key_of(a) in roster.people[student].keys] or attempts
        if len({attempt.user for attempt in certain}) > 1:
            certain = []
        done.unmatched |= {a.label: f"it and another both seem to be {student}'s" for a in attempts if a not in certain}
        _store(course, collection, platform, student, sorted(certain, key=lambda a: a.time or datetime.min), done)
    roster.save(course.state)
    stamp_from_sheets(course, roster, [collection.assignment], collection.zone)
    return done


def stamp_from_sheets(course: Course, roster: Roster, assignments: list[str], zone: tzinfo) -> None:
    """A download may have no times where the platform's sheet does."""
    times = {key: time for p in platforms() for key, time in p.times(roster.sheets.get(p.key, [])).items()}
    for assignment in assignments if times else []:
        for student in course.submitters(assignment):
            folder = course.folder("submitted", student, assignment)
            with contextlib.suppress(KeyError, ValueError):
                time = read_time(times[read_receipt(folder).key], zone)
                # A sheet from before a resubmission still shows the earlier attempt's time.
                if time not in map(_time, course.folder("attempts", student, assignment).glob("*/")):
                    write_atomically(folder / TIMESTAMP, timestamp_text(time))


def _store(
    course: Course, collection: Collection, platform: Platform, student: str, attempts: list[Attempt], done: Collected
) -> None:
    """The newest attempt goes to submitted/, and every other to attempts/. Nothing is ever deleted."""
    folder, earlier = (course.folder(stage, student, collection.assignment) for stage in ("submitted", "attempts"))
    existed, changed = folder.is_dir(), False
    for attempt in attempts:
        staging = course.state / "incoming"
        shutil.rmtree(staging, ignore_errors=True)
        receipt = _unpack(attempt, staging, collection, platform, course.limits.notebook_mb)
        if receipt.refusal:
            done.refused[student] = receipt.refusal
        current = read_receipt(folder)
        seen = {read_receipt(path).digest for path in earlier.glob("*/")}
        ours, theirs = _time(staging), _time(folder)
        # A time or a file number shows an older download, collected again. Otherwise the last collected wins.
        if receipt.digest == current.digest or (receipt.digest in seen and (ours or platform.is_dated(attempt))):
            continue
        place = earlier / str(1 + max((int(p.name) for p in earlier.glob("*/") if p.name.isdigit()), default=0))
        if folder.is_dir():
            earlier.mkdir(parents=True, exist_ok=True)
            if (ours and theirs and ours < theirs) or not (attempt.files or receipt.refusal):
                staging.rename(place)
                continue
            folder.rename(place)
        folder.parent.mkdir(parents=True, exist_ok=True)
        staging.rename(folder)
        changed = True
    shutil.rmtree(course.state / "incoming", ignore_errors=True)
    if attempts:
        (done.unchanged if not changed else done.replaced if existed else done.new).append(student)


def _unpack(attempt: Attempt, folder: Path, collection: Collection, platform: Platform, megabytes: float) -> Receipt:
    folder.mkdir(parents=True)
    # Only an instructor's own folders may say when the work came in.
    trusted = EXCHANGE_FILES if platform.trusted else ()
    files = {
        name: entry
        for name, entry in attempt.files.items()
        # It is the name as stored that counts, on a disk that may ignore case.
        if name in trusted or _file_name(name).casefold() not in BOOKKEEPING
    }
    digest = hashlib.sha256(repr((attempt.time, attempt.late, attempt.reply)).encode("utf-8", "replace"))
    refusal = ""
    if sum(entry.size for entry in files.values()) > megabytes * 2**20:
        refusal = f"{attempt.label} is past the limit of {megabytes:g} MB (notebook_mb), and was not unpacked."
    elif len(files) > MAX_FILES:
        refusal = f"{attempt.label} is past the limit of {MAX_FILES} files, and was not unpacked."
    for name, entry in [] if refusal else sorted(files.items()):
        try:
            data = _read(entry)
        except ZIP_ERRORS as error:
            refusal = f"{entry.name} is damaged in the download ({error}). Download and collect it again."
            continue
        digest.update(ascii((name, len(data))).encode() + data)
        path = folder.joinpath(*(_file_name(part) for part in name.split("/")[-8:]))
        while path.exists() or any(parent.is_file() for parent in path.parents):
            path = folder / f"_{path.name}"
        write_atomically(path, data)
    if attempt.time:
        write_atomically(folder / TIMESTAMP, timestamp_text(attempt.time.replace(tzinfo=collection.zone)))
    receipt = Receipt(
        key=platform.key_of(attempt),
        reply=attempt.reply,
        late=attempt.late,
        due_then=collection.due.isoformat() if collection.due and attempt.late else "",
        collected=datetime.now(UTC).isoformat(),
        digest=digest.hexdigest() + refusal,
        refusal=refusal,
    )
    write_receipt(folder, receipt)
    return receipt


def _file_name(part: str) -> str:
    stem, dot, suffix = part.rpartition(".")
    return f"{folder_name(stem)}.{folder_name(suffix[:12])}" if dot else folder_name(part)


def _read(entry: Entry) -> bytes:
    with entry.open() as stream:
        return stream.read(entry.size)


def _time(folder: Path) -> datetime | None:
    try:
        return stamped(folder)
    except (OSError, ValueError):
        return None
