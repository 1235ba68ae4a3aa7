"""gradebook.db: nbgrader's tables, which mirror the standings and take Formgrader's entries, and our own."""

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from unittest import mock

from reglab_grader.course import Course
from reglab_grader.errors import UserError
from reglab_grader.questions.stages import nbgrader_config
from reglab_grader.storage import move, staged


@contextlib.contextmanager
def open_gradebook(course: Course) -> Iterator[Any]:
    """The course's `nbgrader.api.Gradebook`, made if there is none, and migrated if it is of format 1."""
    from nbgrader.api import Gradebook
    from sqlalchemy.exc import DatabaseError

    from reglab_grader.marks.format_1 import back_up
    from reglab_grader.marks.gradebook.tables import OURS, has_our_tables

    path = course.root / "gradebook.db"
    course_id = nbgrader_config(course.root).CourseDirectory.get("course_id") or "default_course"
    try:
        if not path.exists():
            # Made under another name, since a kill between its tables and its version stamp would spoil it.
            with staged(path) as partial, mock.patch("nbgrader.api.get_alembic_version", _schema_version):
                with Gradebook(f"sqlite:///{partial}", course_id) as gradebook:
                    OURS.create_all(gradebook.engine)
                move(partial, path)
        with Gradebook(f"sqlite:///{path}", course_id) as gradebook:
            if not has_our_tables(gradebook.db):
                back_up(course)
                OURS.create_all(gradebook.engine)
            yield gradebook
    except DatabaseError as error:
        raise UserError(f"{path.name} cannot be used: {error.orig}") from error


@contextlib.contextmanager
def reading_gradebook(root: Path) -> Iterator[Any]:
    """A session for queries, which changes no file. With no gradebook yet, it reads an empty one."""
    from nbgrader.api import Base
    from sqlalchemy import URL, create_engine
    from sqlalchemy.exc import DatabaseError
    from sqlalchemy.orm import Session

    path = root / "gradebook.db"
    engine = create_engine(URL.create("sqlite", database=str(path) if path.exists() else None))
    try:
        if not path.exists():
            Base.metadata.create_all(engine)
        with Session(engine) as session:
            yield session
    except DatabaseError as error:
        raise UserError(f"{path.name} cannot be used: {error.orig}") from error
    finally:
        engine.dispose()


def _schema_version() -> str | None:
    """nbgrader asks the `alembic` program for this, which is not on the PATH unless the venv is activated."""
    from alembic.script import ScriptDirectory
    from nbgrader.dbutil import ALEMBIC_DIR

    return ScriptDirectory(ALEMBIC_DIR).get_current_head()
