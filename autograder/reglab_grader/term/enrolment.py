"""Read a Canvas gradebook, a Moodle worksheet or a plain class list into the roster."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from reglab_grader.errors import UserError
from reglab_grader.sheets import Sheet, fold, parse_sheet, read_file
from reglab_grader.term.roster import Directory, Person, Roster, name_words, unused_id

_LOGINS = ("username", "user", "login", "login id", "netid")
_NUMBERS = ("id", "student id", "student number", "student no", "id number", "user id", "sid", "student")
_EMAILS = ("email", "email address", "mail")
_FIRST = ("first name", "given name", "forename", "first")
_LAST = ("last name", "family name", "surname", "last")
_FULL = ("full name", "name", "student name", "student")
_WANTED = (
    "a column called id, username or email, nor is it a Canvas gradebook, or a Moodle worksheet downloaded in English"
)


@dataclass(frozen=True)
class Enrolment:
    platform: str
    new: list[Person]
    known: list[Person]
    absent: list[Person]


def enrol(roster: Roster, path: Path) -> Enrolment:
    """Add the file's people to `roster`. Nobody is removed, and nobody's id changes."""
    sheet = parse_sheet(path.name, read_file(path), _is_header, _WANTED)
    platform = _platform([fold(cell) for cell in sheet.header])
    listed = list(_distinct(path.name, sheet, platform))
    if not listed:
        raise UserError(f"{path.name} lists no students.")
    # A Moodle number belongs to one assignment's sheet, so the newest sheet says whose it is.
    renumbered = {key for person in listed for key in person.keys if key.startswith("moodle:")}
    directory, new, known = Directory(roster), [], {}
    matches = [_match(person, directory) for person in listed]
    for person in roster.people.values():
        person.keys = [key for key in person.keys if key not in renumbered]
    for person, old in zip(listed, matches, strict=True):
        if old and old.id not in known:
            old.first, old.last = (person.first, person.last) if person.name else (old.first, old.last)
            old.email, old.listed = person.email or old.email, True
            old.keys = list(dict.fromkeys(old.keys + person.keys))
            known[old.id] = old
        else:
            person.id = unused_id(person.id, directory)
            roster.people[person.id] = person
            directory.add(person)
            new.append(person)
    if platform == "Canvas":
        roster.canvas = sheet
    elif platform == "Moodle":
        others = [old for old in roster.moodle if renumbered.isdisjoint(moodle_key(old, row) for row in old.rows)]
        roster.moodle = [*others, sheet]
    present = {*known, *(person.id for person in new)}
    return Enrolment(platform, new, list(known.values()), [p for p in roster.people.values() if p.id not in present])


def canvas_key(sheet: Sheet, row: list[str]) -> str | None:
    """None for the posting row and the points row."""
    number = re.fullmatch(r"(\d+)(?:[.,]0+)?", sheet.cell(row, "ID"))
    return f"canvas:{number[1]}" if number else None


def moodle_key(sheet: Sheet, row: list[str]) -> str | None:
    number = re.search(r"\d+$", sheet.cell(row, "Identifier"))
    return f"moodle:{number[0]}" if number else None


def _is_header(cells: list[str]) -> bool:
    return _platform(cells) != "plain" or any(fold(name) in cells for name in _LOGINS + _NUMBERS + _EMAILS)


def _platform(cells: list[str]) -> str:
    if {"id", "section"} <= set(cells) and {"student", "lastname"} & set(cells) and "sisloginid" in cells:
        return "Canvas"
    if cells[:3] == ["student", "id", "section"]:
        return "Canvas"
    return "Moodle" if {"identifier", "grade"} <= set(cells) else "plain"


def _distinct(name: str, sheet: Sheet, platform: str) -> Iterator[Person]:
    read = {"Canvas": _from_canvas, "Moodle": _from_moodle, "plain": _from_list}[platform]
    seen: dict[str, tuple[int, Person]] = {}
    for line, row in zip(sheet.lines, sheet.rows, strict=True):
        try:
            person = read(sheet, row)
        except ValueError as error:
            raise UserError(f"{name}, line {line}: {error}") from None
        if person is None:
            continue
        key = (person.keys or [person.id.casefold()])[0]
        if key not in seen:
            seen[key] = line, person
            yield person
        elif seen[key][1] != person:
            raise UserError(f"{name}: lines {seen[key][0]} and {line} give one id, {person.id}, to two students.")


def _from_canvas(sheet: Sheet, row: list[str]) -> Person | None:
    key, login, number = canvas_key(sheet, row), sheet.cell(row, "SIS Login ID"), sheet.cell(row, "SIS User ID")
    if key is None:
        if given := sheet.cell(row, "ID"):
            raise ValueError(f"the ID {given} is not Canvas's. Download the gradebook again, and use it unedited.")
        return None
    first, last = _names(sheet, row)
    if (first, last, number) == ("Test", "Student", ""):
        return None
    keys = [key, *_keys(login, number)]
    return Person(login or key.partition(":")[2], first, last, login if "@" in login else "", keys)


def _from_moodle(sheet: Sheet, row: list[str]) -> Person:
    if (key := moodle_key(sheet, row)) is None:
        raise ValueError("its Identifier has no number. Download the worksheet again, and use it unedited.")
    first, last = _names(sheet, row)
    login, number, email = sheet.cell(row, "username"), sheet.cell(row, "id number"), sheet.cell(row, *_EMAILS)
    id = (
        login
        or email.partition("@")[0]
        or number
        or f"{first} {last}".strip()
        or key.replace("moodle:", "participant-")
    )
    return Person(id, first, last, email, [key, *_keys(login, number)])


def _from_list(sheet: Sheet, row: list[str]) -> Person:
    login, number, email = sheet.cell(row, *_LOGINS), sheet.cell(row, *_NUMBERS), sheet.cell(row, *_EMAILS)
    if not (id := login or number or email):
        raise ValueError(f"there is no id, username or email in: {', '.join(filter(None, row))[:80]}")
    if re.fullmatch(r"\d[.,]\d+E\+\d+", number):
        raise ValueError(f"a spreadsheet has turned an id into {number}. Format that column as text, and save again.")
    first, last = _names(sheet, row)
    canvas = [f"canvas:{given}"] if (given := sheet.cell(row, "lms user id", "canvas id")) else []
    return Person(id, *(("", "") if last == id else (first, last)), email, [*_keys(login, number), *canvas])


def _keys(login: str, number: str) -> list[str]:
    return [f"{kind}:{text.casefold()}" for kind, text in (("login", login), ("number", number)) if text]


def _names(sheet: Sheet, row: list[str]) -> tuple[str, str]:
    first, last, full = sheet.cell(row, *_FIRST), sheet.cell(row, *_LAST), sheet.cell(row, *_FULL)
    if first or last:
        return first, last
    if "," in full:
        last, _, first = full.rpartition(",")
    else:
        first, _, last = full.rpartition(" ")
    return first.strip(), last.strip()


def _match(person: Person, directory: Directory) -> Person | None:
    """Who this row is, if anyone. Whoever has another email, Canvas id or student number is someone else."""
    found = [directory.by_email(person.email), *map(directory.by_key, person.keys), directory.by_id(person.id)]
    if (namesake := directory.by_name(person.name)) and not namesake.listed:
        found.append(namesake)
    for old in filter(None, found):
        stable = {key for key in person.keys if not key.startswith("moodle:")}
        theirs = dict(key.split(":", 1) for key in old.keys) | {"email": old.email.casefold()}
        ours = dict(key.split(":", 1) for key in stable) | {"email": person.email.casefold()}
        clash = any(text and theirs.get(kind) and theirs[kind] != text for kind, text in ours.items())
        # A Moodle number alone does not make one name into another.
        by_number = old.id.casefold() != person.id.casefold() and not (person.email and old.email)
        renamed = by_number and person.name and old.name and not name_words(person.name) & name_words(old.name)
        if stable & set(old.keys) or not (clash or renamed):
            return old
    return None
