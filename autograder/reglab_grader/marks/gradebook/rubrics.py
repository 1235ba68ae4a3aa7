"""Rubrics as they were stored. None is deleted: a later one for the same question takes its place."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from sqlalchemy import insert

from reglab_grader.grading.verdict import Question
from reglab_grader.marks.gradebook.tables import RUBRICS, logged, now, write
from reglab_grader.marks.guides import Guide
from reglab_grader.marks.rubric import Item, Rubric, rubric_for, up_to_date


def stored_rubrics(session: Any, assignment: str) -> list[Rubric]:
    """Newest first."""
    rows = {(row["grade_id"], row["cell_id"]): row for row in logged(session, RUBRICS, assignment)}
    return [
        Rubric(row["grade_id"], row["cell_id"], row["basis"], tuple(Item(**item) for item in row["items"]))
        for row in sorted(rows.values(), key=lambda row: -row["id"])
    ]


def rubrics_now(session: Any, assignment: str, questions: Sequence[Question], guides: dict[str, Guide]) -> list[Rubric]:
    stored = stored_rubrics(session, assignment)
    return [up_to_date(rubric_for(q, stored), guides.get(q.grade_id, Guide()), q) for q in questions]


def store_rubrics(session: Any, assignment: str, rubrics: Sequence[Rubric], marker: str = "") -> None:
    """Those that have changed. A mark names its items by their keys, so its rubric is stored with it."""
    stored, stamp = stored_rubrics(session, assignment), {"assignment": assignment, "marker": marker, "noted": now()}
    write(session, insert(RUBRICS), [asdict(r) | stamp for r in rubrics if r.items and r not in stored])
