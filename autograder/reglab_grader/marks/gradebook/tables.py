"""Our own tables in gradebook.db. Beside nbgrader's, they change in the same transactions as those do."""

import contextlib
from collections.abc import Collection, Iterator
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import JSON, Column, Float, Integer, MetaData, String, Table, inspect, select, text

OURS = MetaData()


def _log(name: str, texts: str, numbers: str, *more: Column) -> Table:
    columns = [*(Column(n, String) for n in texts.split()), *(Column(n, Float) for n in numbers.split())]
    keys = Column("id", Integer, primary_key=True), Column("assignment", String), Column("student", String, index=True)
    return Table(name, OURS, *keys, *columns, *more)


HAND_MARKS = _log(
    "reglab_hand_mark",
    "grade_id cell_id digest comment answer marker noted submission items",
    "points extra max_points test_share adjustment",
)
GRADINGS = _log("reglab_grading", "digest fingerprint status lost noted", "score max_score")
RUBRICS = _log("reglab_rubric", "grade_id cell_id marker noted", "basis", Column("items", JSON))
# The rows of the marking sheets that have been handed out.
SHEET_ROWS = Table("reglab_sheet_row", OURS, Column("id", String, primary_key=True), Column("row", JSON))
# What we last saw or put in one of nbgrader's grades or comments. Anything else there is a person's entry.
MIRRORED = Table("reglab_mirrored", OURS, Column("row", String, primary_key=True), Column("entry", JSON))


def has_our_tables(session: Any) -> bool:
    return {*OURS.tables} <= {*inspect(session.connection()).get_table_names()}


def logged(
    session: Any, table: Table, assignment: str, students: Collection[str] | None = None
) -> list[dict[str, Any]]:
    """Oldest first. A gradebook of format 1 has none."""
    query = select(table).where(table.c.assignment == assignment).order_by(table.c.id)
    query = query if students is None else query.where(table.c.student.in_(students))
    rows = session.execute(query).mappings() if has_our_tables(session) else []
    return [{key: value for key, value in row.items() if key != "assignment"} for row in rows]


def write(session: Any, statement: Any, rows: list[dict[str, Any]]) -> None:
    if rows:
        session.execute(statement, rows)


@contextlib.contextmanager
def transaction(session: Any) -> Iterator[None]:
    """It locks from the start, so that no mark is typed between our reading a row and our writing it."""
    session.commit()
    session.execute(text("BEGIN IMMEDIATE"))
    try:
        yield
    except BaseException:
        session.rollback()
        raise
    session.commit()


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")
