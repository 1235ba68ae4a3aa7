"""Due dates, extensions and the late policy. Penalties are worked out afresh from them whenever they are read."""

import contextlib
import math
import re
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from dateutil import parser

from reglab_grader.course import SETTINGS, Course
from reglab_grader.errors import UserError
from reglab_grader.intake.files import TIMESTAMP
from reglab_grader.term.receipts import read_receipt
from reglab_grader.term.roster import Directory, Roster

_TICK = timedelta(microseconds=1)


@dataclass(frozen=True)
class Lateness:
    """`share` is the part of the assignment's points that is lost. `doubt` says why it may be too small."""

    handed_in: datetime | None = None
    deadline: datetime | None = None
    days: int = 0
    share: float = 0
    doubt: str = ""


class Calendar:
    def __init__(self, course: Course) -> None:
        self.course = course
        self.zone = _zone(course.settings.get("timezone", "UTC"))
        late = _table(course.settings, "late")
        if unknown := late.keys() - {"percent_per_day", "grace_minutes", "max_percent"}:
            raise _bad(f"[late] has no setting {min(unknown)}; it takes percent_per_day, grace_minutes, max_percent")
        self.per_day = _number(late, "percent_per_day", 0, 100)
        self.most = _number(late, "max_percent", 100, 100)
        self.grace = timedelta(minutes=_number(late, "grace_minutes", 0, 100_000))
        self.due = {self._assignment(name): self._time(value) for name, value in _table(course.settings, "due").items()}
        self.handed_in = {key: self._time(value) for key, value in self._by_student("handed_in").items()}
        self.extensions = {key: self._extended(key[0], value) for key, value in self._by_student("extensions").items()}

    def lateness(self, assignment: str, student: str, granted: timedelta | None = None) -> Lateness:
        """`granted` is an extension given through nbgrader. The longest extension counts."""
        folder = self.course.folder("submitted", student, assignment)
        handed_in, doubt = self.handed_in.get((assignment, student)), ""
        try:
            handed_in = handed_in or stamped(folder)
        except ValueError as error:
            doubt = f"Its {TIMESTAMP} cannot be read: {error}."
        if (due := self.due.get(assignment)) is None:
            return Lateness(handed_in)
        deadline = max(self.extensions.get((assignment, student), due), due + (granted or timedelta()))
        if handed_in:
            return self._charged(handed_in, handed_in, deadline)
        receipt = read_receipt(folder)
        least = Lateness(None, deadline)
        if receipt.late or receipt.key.startswith("moodle:"):
            with contextlib.suppress(ValueError, TypeError):
                if receipt.late:
                    missed = datetime.fromisoformat(receipt.due_then) if receipt.due_then else due
                    least = self._charged(None, missed + _TICK, deadline)
                if self._charged(None, datetime.fromisoformat(receipt.collected), deadline).share > least.share:
                    doubt = "Canvas calls it late, with no time." if receipt.late else "No worksheet gives its time."
        if doubt and self.per_day:
            doubt += f" It has the least penalty that is certain; put the time under [handed_in] in {SETTINGS}."
            return Lateness(None, deadline, least.days, least.share, doubt)
        return least

    def _charged(self, shown: datetime | None, moment: datetime, deadline: datetime) -> Lateness:
        """Past the grace period, each day or part of one since the deadline counts. Days follow the course's clock."""
        days = 0
        if moment.astimezone(UTC) > deadline.astimezone(UTC) + self.grace:
            clock = moment.astimezone(self.zone) - deadline.astimezone(self.zone)
            days = max(math.ceil(clock / timedelta(days=1)), 1)
        return Lateness(shown, deadline, days, min(days * self.per_day, self.most) / 100)

    def _by_student(self, setting: str) -> dict[tuple[str, str], Any]:
        tables, found = _table(self.course.settings, setting), {}
        directory = Directory(Roster.load(self.course) if tables else Roster())
        for name in tables:
            assignment = self._assignment(name)
            for handle, value in _table(tables, name).items():
                if isinstance(value, dict):
                    raise _bad(f'put quotes around a student id that has a dot: "{handle}.{min(value, default="")}"')
                found[assignment, person.id if (person := directory.by_handle(handle)) else handle] = value
        return found

    def strangers(self, students: set[str]) -> list[str]:
        """Who is named in the settings, but is no student: a misspelt extension would cost someone marks."""
        return sorted({student for _, student in (*self.extensions, *self.handed_in)} - students)

    def _assignment(self, name: str) -> str:
        try:
            return self.course.assignments([name])[0]
        except UserError as error:
            raise _bad(str(error).rstrip(".")) from None

    def _extended(self, assignment: str, value: Any) -> datetime:
        if assignment not in self.due:
            raise _bad(f"{assignment} has an extension, but no date under [due]")
        if type(value) in (int, float) and 0 <= value < 10_000:
            return self.due[assignment] + timedelta(days=value)
        return self._time(value)

    def _time(self, value: Any) -> datetime:
        try:
            if isinstance(value, str) and re.fullmatch(r"\d{4}-\d\d-\d\d", value.strip()):
                value = date.fromisoformat(value.strip())
            if type(value) is date:
                value = datetime.combine(value, time.max)
            if not isinstance(value, datetime):
                value = read_time(str(value), self.zone)
        except ValueError as error:
            raise _bad(f"{error}. Write a date as 2026-03-02 23:59:00") from None
        return value if value.tzinfo else value.replace(tzinfo=self.zone)


def read_time(text: str, zone: tzinfo) -> datetime:
    """A date and time, in `zone` unless it names its own. Raises ValueError rather than guess."""
    text = " ".join(text.split())
    if named := re.search(r" ([A-Za-z_]+(?:/[\w+-]+)+)$", text):
        try:
            zone, text = ZoneInfo(named[1]), text[: named.start()]
        except (LookupError, OSError):
            raise ValueError(f"{named[1]} is not a time zone") from None

    def offset(name: str | None, seconds: int | None) -> int | None:
        if seconds is None and name:
            raise ValueError(f"{name} could be several time zones")
        if name and seconds:
            raise ValueError(f"{name} with an offset is read in two ways")
        return seconds

    try:
        first, second = (
            parser.parse(text, default=datetime(year, month, month), dayfirst=day_first, tzinfos=offset)
            for year, month, day_first in ((2001, 1, False), (2002, 2, not re.match(r"\d{4}\D", text)))
        )
    except (parser.ParserError, OverflowError):
        raise ValueError(f"{text[:60]!r} is not a date") from None
    if first != second:
        raise ValueError(f"{text[:60]!r} could be more than one date")
    return first if first.tzinfo else first.replace(tzinfo=zone)


def stamped(folder: Path) -> datetime | None:
    """When a submission's folder says that it came in. Raises ValueError if that is unclear."""
    path = folder / TIMESTAMP
    text = path.read_text(encoding="utf-8-sig").strip() if path.is_file() else ""
    return read_time(text, UTC) if text else None


def _zone(name: Any) -> tzinfo:
    try:
        return ZoneInfo(name)
    except (LookupError, ValueError, TypeError, OSError):
        raise _bad(f'{name!r} is not a time zone; write one such as "Europe/London"') from None


def _table(settings: dict[str, Any], name: str) -> dict[str, Any]:
    if not isinstance(table := settings.get(name, {}), dict):
        raise _bad(f"{name} is a table, with a heading in square brackets")
    return table


def _number(table: dict[str, Any], name: str, default: float, most: float) -> float:
    if type(value := table.get(name, default)) not in (int, float) or not 0 <= value <= most:
        raise _bad(f"{name} must be a number from 0 to {most}, not {value!r}")
    return value


def _bad(cause: str) -> UserError:
    return UserError(f"In {SETTINGS}: {cause}.")
