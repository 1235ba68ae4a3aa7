"""Put a download's attempts into submitted/, each under the right student."""

import contextlib
import hashlib
import shutil
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path

from reglab_grader.course import Course
from reglab_grader.errors import UserError
from reglab_grader.intake.files import BOOKKEEPING, EXCHANGE_FILES, MAX_FILES, TIMESTAMP, ZIP_ERRORS
from reglab_grader.sheets import fold
from reglab_grader.storage import write_atomically
from reglab_grader.term.calendar import Calendar, read_time, stamped
from reglab_grader.term.downloads import Attempt, Download, Entry
from reglab_grader.term.enrolment import moodle_key
from reglab_grader.term.receipts import Receipt, read_receipt, timestamp_text, write_receipt
from reglab_grader.term.roster import Directory, Person, Roster, folder_name, name_words, unused_id


@dataclass
class Collected:
    new: list[str] = field(default_factory=list)
    replaced: list[str] = field(default_factory=list)
    unchanged: list[str] = field(default_factory=list)
    unmatched: dict[str, str] = field(default_factory=dict)
    refused: dict[str, str] = field(default_factory=dict)


def collect(course: Course, assignment: str, download: Download, roster: Roster, take_all: bool) -> Collected:
    """With no roster, or with `take_all`, whoever is unknown joins the roster as unlisted."""
    calendar, directory = Calendar(course), Directory(roster)
    take_all |= not any(person.listed for person in roster.people.values())
    done = Collected(unmatched=dict(download.skipped))
    claims: dict[str, list[Attempt]] = {}
    for attempt in download.attempts:
        person = _owner(attempt, directory)
        if person and take_all and any(other.user != attempt.user for other in claims.get(person.id, [])):
            person = person if person.listed else None
        if person is None and take_all:
            wanted = attempt.name if attempt.platform == "Moodle" and _is_named(attempt) else attempt.user
            first, _, last = attempt.name.rpartition(" ") if " " in attempt.name else ("", "", "")
            person = Person(unused_id(wanted or attempt.label, directory), first, last, "", _keys(attempt), False)
            roster.people[person.id] = person
            directory.add(person)
        if person:
            claims.setdefault(person.id, []).append(attempt)
        else:
            done.unmatched[attempt.label] = "nobody on the roster, or more than one, fits it"
    for student, attempts in claims.items():
        certain = [a for a in attempts if set(_keys(a)) & set(roster.people[student].keys)] or attempts
        if len({attempt.user for attempt in certain}) > 1:
            certain = []
        done.unmatched |= {a.label: f"it and another both seem to be {student}'s" for a in attempts if a not in certain}
        _store(course, assignment, student, sorted(certain, key=lambda a: a.time or datetime.min), calendar, done)
    roster.save(course)
    stamp_from_worksheets(course, roster, [assignment])
    return done


def stamp_from_worksheets(course: Course, roster: Roster, assignments: list[str]) -> None:
    """A Moodle download has no times, but its worksheet does."""
    zone = Calendar(course).zone
    times = {moodle_key(s, row): s.cell(row, "Last modified (submission)") for s in roster.moodle for row in s.rows}
    for assignment in assignments if times else []:
        for student in course.submitters(assignment):
            folder = course.folder("submitted", student, assignment)
            with contextlib.suppress(KeyError, ValueError):
                time = read_time(times[read_receipt(folder).key], zone)
                # A worksheet from before a resubmission still shows the earlier attempt's time.
                if time not in map(_time, course.folder("attempts", student, assignment).glob("*/")):
                    write_atomically(folder / TIMESTAMP, timestamp_text(time))


def _keys(attempt: Attempt) -> list[str]:
    kind = {"Canvas": "canvas", "Moodle": "moodle", "Blackboard": "login"}.get(attempt.platform)
    return [f"{kind}:{attempt.user.casefold()}"] if kind and attempt.user else []


def _is_named(attempt: Attempt) -> bool:
    return attempt.name.casefold() not in ("", "participant")


def _owner(attempt: Attempt, directory: Directory) -> Person | None:
    keyed = next(filter(None, map(directory.by_key, _keys(attempt))), None)
    if attempt.platform == "Moodle":
        # The number may be a group's, or another assignment's, so a name has to bear it out.
        if keyed and (not _is_named(attempt) or name_words(keyed.name) <= name_words(attempt.name)):
            return keyed
        named = directory.by_name(attempt.name) if _is_named(attempt) else None
        return named or (keyed if keyed and name_words(keyed.name) & name_words(attempt.name) else None)
    if attempt.platform == "Canvas":
        # A class list's ids may be student numbers, which can equal someone else's Canvas id.
        guess = directory.by_id(attempt.user)
        if guess is None or fold(guess.last) not in fold(attempt.name):
            guess = directory.by_run_on_name(attempt.name)
        return keyed or (None if guess is None or any(key.startswith("canvas:") for key in guess.keys) else guess)
    named = directory.by_name(attempt.name) if attempt.platform == "plain" else None
    return keyed or directory.by_handle(attempt.user) or directory.by_id(folder_name(attempt.user)) or named


def _store(
    course: Course, assignment: str, student: str, attempts: list[Attempt], calendar: Calendar, done: Collected
) -> None:
    """The newest attempt goes to submitted/, and every other to attempts/. Nothing is ever deleted."""
    folder, earlier = course.folder("submitted", student, assignment), course.folder("attempts", student, assignment)
    existed, changed = folder.is_dir(), False
    for attempt in attempts:
        staging = course.state / "incoming"
        shutil.rmtree(staging, ignore_errors=True)
        receipt = _unpack(attempt, staging, course, calendar, assignment)
        if receipt.refusal:
            done.refused[student] = receipt.refusal
        current = read_receipt(folder)
        seen = {read_receipt(path).digest for path in earlier.glob("*/")}
        ours, theirs = _time(staging), _time(folder)
        # A time or Canvas's file number shows an older download, collected again. Otherwise the last collected wins.
        if receipt.digest == current.digest or (receipt.digest in seen and (ours or attempt.platform == "Canvas")):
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


def _unpack(attempt: Attempt, folder: Path, course: Course, calendar: Calendar, assignment: str) -> Receipt:
    folder.mkdir(parents=True)
    # Only an instructor's own folders may say when the work came in.
    trusted = EXCHANGE_FILES if attempt.platform == "plain" else ()
    files = {
        name: entry
        for name, entry in attempt.files.items()
        # It is the name as stored that counts, on a disk that may ignore case.
        if name in trusted or _file_name(name).casefold() not in BOOKKEEPING
    }
    digest = hashlib.sha256(repr((attempt.time, attempt.late, attempt.reply)).encode("utf-8", "replace"))
    refusal, megabytes = "", course.limits.notebook_mb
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
        write_atomically(folder / TIMESTAMP, timestamp_text(attempt.time.replace(tzinfo=calendar.zone)))
    due = calendar.due.get(assignment)
    receipt = Receipt(
        key="".join(_keys(attempt)),
        reply=attempt.reply,
        late=attempt.late,
        due_then=due.isoformat() if due and attempt.late else "",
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


def require_attempts(download: Download, path: Path) -> None:
    if not download.attempts:
        names = ", ".join(list(download.skipped)[:3]) or "no files"
        raise UserError(
            f"{path.name} holds no submissions (it has {names}). Give a Canvas, Moodle or Blackboard download, "
            "or a folder that has a folder or a notebook for each student."
        )
