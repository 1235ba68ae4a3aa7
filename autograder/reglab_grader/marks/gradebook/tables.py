"""Our own tables in gradebook.db. Beside nbgrader's, they change in the same transactions as those do."""

from typing import Any

from sqlalchemy import JSON, Column, Float, Integer, MetaData, String, Table, inspect, select

OURS = MetaData()


def _log(name: str, texts: str, numbers: str) -> Table:
    columns = [*(Column(n, String) for n in texts.split()), *(Column(n, Float) for n in numbers.split())]
    keys = Column("id", Integer, primary_key=True), Column("assignment", String), Column("student", String, index=True)
    return Table(name, OURS, *keys, *columns)


HAND_MARKS = _log(
    "reglab_hand_mark",
    "grade_id cell_id digest comment answer marker noted submission",
    "points extra max_points test_share",
)
GRADINGS = _log("reglab_grading", "digest fingerprint status lost noted", "score max_score")
# What we last saw or put in one of nbgrader's grades or comments. Anything else there is a person's entry.
MIRRORED = Table("reglab_mirrored", OURS, Column("row", String, primary_key=True), Column("entry", JSON))


def has_our_tables(session: Any) -> bool:
    return all(map(inspect(session.connection()).has_table, OURS.tables))


def logged(session: Any, table: Table, assignment: str, student: str | None = None) -> list[dict[str, Any]]:
    """Oldest first. A gradebook of format 1 has none."""
    query = select(table).where(table.c.assignment == assignment).order_by(table.c.id)
    query = query.where(table.c.student == student) if student else query
    rows = session.execute(query).mappings() if has_our_tables(session) else []
    return [{key: value for key, value in row.items() if key != "assignment"} for row in rows]


def write(session: Any, statement: Any, rows: list[dict[str, Any]]) -> None:
    if rows:
        session.execute(statement, rows)
