"""What each row of a marking sheet stood for when it was handed out. The sheet itself names no student."""

from collections.abc import Collection, Mapping
from dataclasses import asdict, dataclass
from typing import Any

from sqlalchemy import insert, select

from reglab_grader.marks.gradebook.tables import SHEET_ROWS, write


@dataclass(frozen=True)
class SheetRow:
    assignment: str
    grade_id: str
    cell_id: str
    max_points: float
    keys: list[str]  # of the rubric's items, in the order that the marker saw
    students: list[str]
    digest: str
    version: str  # of their mark at that time
    opening: str  # of the answer
    taken_by: str = ""  # the marker under whose name it was last imported


def hand_out(session: Any, rows: Mapping[str, SheetRow]) -> None:
    values = [{"id": id, "row": asdict(row)} for id, row in rows.items()]
    write(session, insert(SHEET_ROWS).prefix_with("OR REPLACE"), values)


def handed_out(session: Any, ids: Collection[str]) -> dict[str, SheetRow]:
    wanted = set(ids)
    return {id: SheetRow(**row) for id, row in session.execute(select(SHEET_ROWS)) if id in wanted}
