"""Marks as a table of our own, or as a platform takes them. What has no final mark is left empty."""

from reglab_grader.marks.standing import Ledger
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


def final_marks(ledger: Ledger, roster: Roster) -> Marks:
    """What a platform needs for its upload."""
    scores = [
        (roster.people.get(s.person.id, s.person), s.receipt.key, s.score)
        for s in ledger.standings
        if s.score is not None
    ]
    return Marks(ledger.assignment, ledger.max_score, scores, {standing.receipt.key for standing in ledger.standings})
