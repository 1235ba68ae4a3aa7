"""Put a download's attempts into submitted/, each under the right student."""

import contextlib
import hashlib
import os
from dataclasses import dataclass, field
from datetime import UTC, datetime, tzinfo
from pathlib import Path

from reglab_grader.course import Course
from reglab_grader.intake.choosing import fits
from reglab_grader.intake.downloads import Download
from reglab_grader.intake.files import BOOKKEEPING, EXCHANGE_FILES, MAX_FILES, ZIP_ERRORS, Submission, read_submission
from reglab_grader.intake.receipts import Receipt, read_receipt, write_receipt
from reglab_grader.intake.template import Template
from reglab_grader.intake.times import TIMESTAMP, read_time, time_of, timestamp_text
from reglab_grader.platforms import platforms
from reglab_grader.platforms._base import Attempt, Entry, Platform
from reglab_grader.platforms._roster import Directory, Person, Roster, storable, unused_id
from reglab_grader.storage import move, staged, write_atomically

_SAMPLE = 20  # submissions, from which to tell which assignment a download is
_LONGEST_PATH = 100  # of a submitted file in its folder. Windows allows 259 characters with the course's own


@dataclass(frozen=True)
class Collection:
    """What is being collected, with the course's clock and today's due date."""

    assignment: str
    templates: list[Template]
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
    # Those who have come before go first, so that a newcomer with a like name cannot take their place.
    for attempt in sorted(download.attempts, key=lambda attempt: directory.by_arrival(attempt.user) is None):
        person = platform.owner(attempt, directory)
        if person and take_all and any(other.user != attempt.user for other in claims.get(person.id, [])):
            person = person if person.listed else None
        if person is None and take_all:
            wanted = platform.new_id(attempt)
            first, _, last = attempt.name.rpartition(" ") if " " in attempt.name else ("", "", "")
            keys = list(filter(None, [platform.key_of(attempt)]))
            person = Person(unused_id(wanted or attempt.label, directory), first, last, "", keys, False)
            person.came_as = attempt.user if platform.lasting_keys else ""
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
                if time not in map(time_of, course.folder("attempts", student, assignment).glob("*/")):
                    write_atomically(folder / TIMESTAMP, timestamp_text(time))


def _store(
    course: Course, collection: Collection, platform: Platform, student: str, attempts: list[Attempt], done: Collected
) -> None:
    """The newest attempt goes to submitted/, and every other to attempts/. Nothing is ever deleted."""
    folder, earlier = (course.folder(stage, student, collection.assignment) for stage in ("submitted", "attempts"))
    existed, changed, megabytes = folder.is_dir(), False, course.limits.notebook_mb

    def holds_it(path: Path) -> bool:
        return bool(fits(collection.templates, read_submission(student, path, megabytes), megabytes))

    for attempt in attempts:
        with staged(folder) as staging:
            receipt = _unpack(attempt, staging, collection, platform, megabytes)
            if receipt.refusal:
                done.refused[student] = receipt.refusal
            if receipt.digest == read_receipt(folder).digest:
                continue
            seen = {read_receipt(path).digest: path for path in earlier.glob("*/")}
            ours, theirs = time_of(staging), time_of(folder)
            # A time or a file number shows an older download, collected again. Otherwise the last collected wins.
            again = receipt.digest in seen and bool(ours or platform.is_dated(attempt))
            older = bool(ours and theirs and ours < theirs) or not (attempt.files or receipt.refusal)
            # Whatever the times, a download's last word on a student replaces files that are not this assignment's.
            restores = (again or older) and attempt is attempts[-1] and not holds_it(folder) and holds_it(staging)
            if again and not restores:
                continue
            place = earlier / str(1 + max((int(p.name) for p in earlier.glob("*/") if p.name.isdigit()), default=0))
            if folder.is_dir():
                earlier.mkdir(parents=True, exist_ok=True)
                if older and not restores:
                    move(staging, place)
                    continue
                move(folder, place)
            move(seen[receipt.digest] if again else staging, folder)
            changed = True
    if attempts:
        (done.unchanged if not changed else done.replaced if existed else done.new).append(student)


def misfits(download: Download, templates: list[Template], megabytes: float) -> list[Submission]:
    """Some of a download's submissions, if most of those with a notebook have only another assignment's."""
    sample = []
    for attempt in download.attempts[:: max(len(download.attempts) // _SAMPLE, 1)]:
        if sum(entry.size for entry in attempt.files.values()) <= megabytes * 2**20:
            with contextlib.suppress(*ZIP_ERRORS):
                submission = Submission(attempt.label, {name: _read(entry) for name, entry in attempt.files.items()})
                found = fits(templates, submission, megabytes)
                sample += [] if found is None else [None if found else submission]
    return list(filter(None, sample)) if sample.count(None) * 2 < len(sample) else []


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
        path = folder / _stored_name(name)
        while _is_device(path) or path.exists() or any(_is_device(p) or p.is_file() for p in path.parents):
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


def _stored_name(name: str) -> str:
    *folders, file = map(_file_name, name.split("/")[-8:])
    if len(whole := "/".join([*folders, file])) <= _LONGEST_PATH:
        return whole
    return f"{hashlib.sha256(ascii(folders).encode()).hexdigest()[:8]}/{file}"


def _is_device(path: Path) -> bool:
    """Some versions of Windows take `aux.py` for one. Elsewhere it keeps its name, since a notebook may import it."""
    return os.path.abspath(path).startswith("\\\\.\\")


def _file_name(part: str) -> str:
    stem, dot, suffix = part.rpartition(".")
    return f"{storable(stem)}.{storable(suffix[:12])}" if dot else storable(part)


def _read(entry: Entry) -> bytes:
    with entry.open() as stream:
        return stream.read(entry.size)
