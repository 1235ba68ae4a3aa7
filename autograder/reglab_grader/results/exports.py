"""Marks as a table of our own, or written into the platform's sheet. What has no final mark is left empty."""

import re
from collections import Counter
from dataclasses import dataclass, field

from reglab_grader.errors import UserError
from reglab_grader.results.standings import Ledger, Standing
from reglab_grader.sheets import Sheet, csv_text, fold
from reglab_grader.term.enrolment import canvas_key, moodle_key
from reglab_grader.term.roster import Roster

_COLUMNS = [
    "assignment",
    "student",
    "last_name",
    "first_name",
    "email",
    "status",
    "score",
    "max_score",
    "earned",
    "late_penalty",
    "late_days",
    "handed_in",
    "notes",
]
_CANVAS_ASSIGNMENT = re.compile(r"(.*) \(\d+\)")


@dataclass
class Export:
    text: str
    remarks: list[str] = field(default_factory=list)


def as_csv(ledgers: list[Ledger]) -> Export:
    names = list(dict.fromkeys(line.name for ledger in ledgers for s in ledger.standings for line in s.lines))
    rows: list[list[object]] = [[*_COLUMNS, *(f"{name}_points" if name in _COLUMNS else name for name in names)]]
    for ledger in ledgers:
        for s in ledger.standings:
            points, late = {line.name: line.points for line in s.lines}, s.lateness
            who = [ledger.assignment, s.person.id, s.person.last, s.person.first, s.person.email]
            sums = [s.earned, s.penalty] if s.lines else [None, None]
            when = [late.days or None, late.handed_in and late.handed_in.isoformat(timespec="seconds")]
            notes = " ".join([*s.notes, late.doubt]).strip()
            rows.append([*who, s.status, s.score, s.max_score, *sums, *when, notes, *map(points.get, names)])
    # Excel reads accents rightly only after a byte-order mark, which other readers then trip over without need.
    text = csv_text(rows)
    return Export(text if text.isascii() else "\ufeff" + text)


def as_canvas(ledgers: list[Ledger], roster: Roster, column: str | None) -> Export:
    """Other assignments' columns and unmarked students are left out, since an upload would overwrite newer marks."""
    if (stored := roster.canvas) is None:
        raise UserError("There is no Canvas gradebook to fill. Export it from Canvas, and give it to `reglab roster`.")
    if column and len(ledgers) > 1:
        raise UserError("--column names one assignment's column, so name that assignment too.")
    sheet = Sheet([*stored.header], [[*row] for row in stored.rows], [], stored.delimiter, stored.byte_order_mark)
    points_row = next((row for row in sheet.rows if fold(row[0]) == "pointspossible"), None)
    if points_row is None:
        sheet.rows.insert(0, points_row := ["    Points Possible"] + [""] * (len(sheet.header) - 1))
    comma = any(re.fullmatch(r"[\d.]+,\d+", cell) for cell in points_row)
    rows = {canvas_key(sheet, row): row for row in sheet.rows}
    remarks: list[str] = []
    filled, ours = set(), set()
    for ledger in ledgers:
        place = _canvas_column(sheet, ledger.assignment, column, roster, len(ledgers) == 1)
        if place in ours:
            raise UserError(f"Two assignments fit {sheet.header[place]}. Export each by itself, with --column.")
        ours.add(place)
        roster.columns[ledger.assignment] = sheet.header[place]
        points_row[place] = points_row[place].strip() or _written(ledger.max_score, comma)
        most = _read(points_row[place]) or ledger.max_score
        count = 0
        for standing, key in _placed(ledger, roster, set(rows), remarks):
            if rows[key][place].strip().upper() != "EX":
                rows[key][place] = _written(_scaled(standing, most), comma)
                filled.add(key)
                count += 1
        remarks.append(_filled(ledger, count, sheet.header[place], most))
    kept = [i for i, title in enumerate(sheet.header) if i in ours or not _CANVAS_ASSIGNMENT.fullmatch(title.strip())]
    body = [row for row in sheet.rows if (whose := canvas_key(sheet, row)) is None or whose in filled]
    return Export(_text(sheet, [[row[i] for i in kept] for row in (sheet.header, *body)]), remarks)


def as_moodle(ledgers: list[Ledger], roster: Roster) -> Export:
    if len(ledgers) > 1:
        raise UserError("A Moodle worksheet belongs to one assignment. Name it: reglab export ASSIGNMENT …")
    (ledger,) = ledgers
    keys = {s.receipt.key for s in ledger.standings if s.receipt.key.startswith("moodle:")}
    overlap = Counter({i: len(keys & {moodle_key(s, r) for r in s.rows}) for i, s in enumerate(roster.moodle)})
    if not roster.moodle or (keys and not +overlap):
        raise UserError(
            f"There is no Moodle worksheet for {ledger.assignment}; its students' numbers differ in each assignment. "
            "Download its grading worksheet, and give that to `reglab roster`."
        )
    sheet = roster.moodle[max(reversed(overlap), key=overlap.__getitem__)]
    place, maximum = sheet.column("Grade"), sheet.cell(sheet.rows[0], "Maximum grade")
    if place is None or not (most := _read(maximum)):
        raise UserError("The Moodle worksheet has no maximum grade. Set the assignment to points, not to a scale.")
    rows = {moodle_key(sheet, row): [*row] for row in sheet.rows}
    remarks: list[str] = []
    placed = _placed(ledger, roster, set(rows), remarks)
    for standing, key in placed:
        rows[key][place] = _written(_scaled(standing, most), bool(re.search(r",\d+$", maximum)))
    remarks.append(_filled(ledger, len(placed), sheet.header[place], most))
    return Export(_text(sheet, [sheet.header, *rows.values()]), remarks)


def _placed(ledger: Ledger, roster: Roster, keys: set[str | None], remarks: list[str]) -> list[tuple[Standing, str]]:
    """The students who have a final mark, each with the key of their row."""
    placed, lost = [], []
    for standing in ledger.standings:
        if standing.score is not None:
            person = roster.people.get(standing.person.id, standing.person)
            found = [key for key in person.keys if key in keys]
            # Work that was matched by name must not reach a namesake's row.
            handed_in_as = standing.receipt.key
            found = [key for key in found if key == handed_in_as or key.split(":")[0] != handed_in_as.split(":")[0]]
            if found:
                placed.append((standing, found[0]))
            else:
                lost.append(person.id)
    if lost:
        remarks.append(f"{ledger.assignment}: the sheet has no row for {', '.join(lost)}.")
    return placed


def _canvas_column(sheet: Sheet, assignment: str, named: str | None, roster: Roster, alone: bool) -> int:
    """The column that was named, or used before, or that plainly is this assignment's. Failing those, a new one."""
    titles = {i: m[1] for i, title in enumerate(sheet.header) if (m := _CANVAS_ASSIGNMENT.fullmatch(title.strip()))}
    if wanted := named or roster.columns.get(assignment):
        found = [i for i in titles if fold(wanted) in (fold(titles[i]), fold(sheet.header[i]))]
        if len(found) == 1:
            return found[0]
        if named:
            have = "; ".join(sheet.header[i] for i in titles) or "no assignment"
            raise UserError(f"No one column of the Canvas gradebook is called {named}. It has: {have}.")
    number, _, topic = assignment.partition("-")
    # A guess by number must not replace marks that are already there.
    students = [row for row in sheet.rows if canvas_key(sheet, row)]
    empty = [i for i in titles if all(row[i].strip().upper() in ("", "EX", "N/A") for row in students)]
    numbered = [i for i in titles if [n.lstrip("0") for n in re.findall(r"\d+", titles[i])] == [number.lstrip("0")]]
    for found in (
        [i for i in titles if fold(titles[i]) in (fold(assignment), fold(topic))],
        [i for i in numbered if i in empty and len(numbered) == 1],
        [i for i in empty if alone and len(titles) == 1 and not re.search(r"\d", titles[i])],
    ):
        if len(found) == 1:
            return found[0]
    for row in (sheet.header, *sheet.rows):
        row.append(assignment if row is sheet.header else "")
    return len(sheet.header) - 1


def _filled(ledger: Ledger, count: int, title: str, most: float) -> str:
    scaled = f", scaled from {ledger.max_score:g} points to {most:g}" if most != ledger.max_score else ""
    return f'{ledger.assignment}: {count} marks went into the column "{title}"{scaled}.'


def _scaled(standing: Standing, most: float) -> float:
    return (standing.score or 0) * most / (standing.max_score or 1)


def _read(text: str) -> float | None:
    """A platform's number, in which the last point or comma is the decimal mark."""
    found = re.fullmatch(r"([\d.,\s]*?)(?:[.,](\d+))?", text.strip())
    return float(re.sub(r"\D", "", "0" + found[1]) + "." + (found[2] or "0")) if found else None


def _written(number: float, comma: bool) -> str:
    return f"{number:.2f}".replace(".", "," if comma else ".")


def _text(sheet: Sheet, rows: list[list[str]]) -> str:
    return "\ufeff" * sheet.byte_order_mark + csv_text(rows, sheet.delimiter)
