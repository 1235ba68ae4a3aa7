"""Marks as a table of our own, or as a platform takes them. What has no final mark is left empty."""

from reglab_grader.marks.ledger import Ledger
from reglab_grader.platforms._base import Export, Marks
from reglab_grader.platforms._roster import Roster
from reglab_grader.sheets import csv_text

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


def as_csv(ledgers: list[Ledger]) -> Export:
    names = list(dict.fromkeys(line.name for ledger in ledgers for row in ledger.rows for line in row.standing.lines))
    rows: list[list[object]] = [[*_COLUMNS, *(f"{name}_points" if name in _COLUMNS else name for name in names)]]
    for ledger in ledgers:
        for person, s in ((row.person, row.standing) for row in ledger.rows):
            points, late = {line.name: line.points for line in s.lines}, s.lateness
            who = [ledger.assignment, person.id, person.last, person.first, person.email]
            sums = [s.earned, s.penalty] if s.lines else [None, None]
            when = [late.days or None, late.handed_in and late.handed_in.isoformat(timespec="seconds")]
            notes = " ".join([*s.notes, late.doubt]).strip()
            rows.append([*who, s.status, s.score, s.max_score, *sums, *when, notes, *map(points.get, names)])
    # Excel reads accents rightly only after a byte-order mark, which other readers then trip over without need.
    text = csv_text(rows)
    return Export(text if text.isascii() else "\ufeff" + text)


def final_marks(ledger: Ledger, roster: Roster) -> Marks:
    """What a platform needs for its upload."""
    marked = [(row, row.standing.score) for row in ledger.rows if row.standing.score is not None]
    scores = [(roster.people.get(row.person.id, row.person), row.receipt.key, score) for row, score in marked]
    return Marks(ledger.assignment, ledger.max_score, scores, {row.receipt.key for row in ledger.rows})
