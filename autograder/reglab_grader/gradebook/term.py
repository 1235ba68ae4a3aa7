"""Copy the roster and the calendar into the gradebook, so that Formgrader and `nbgrader export` agree with ours."""

import contextlib
from datetime import UTC
from typing import Any

from nbgrader import api, utils
from sqlalchemy import select, update

from reglab_grader.course import Course
from reglab_grader.intake.files import TIMESTAMP
from reglab_grader.term.calendar import Calendar, Lateness
from reglab_grader.term.roster import Roster


def record_people(gradebook: Any, roster: Roster) -> None:
    students = {student.id: student for student in gradebook.db.scalars(select(api.Student))}
    for person in roster.people.values():
        student = students.get(person.id) or api.Student(id=person.id)
        canvas = [key.partition(":")[2] for key in person.keys if key.startswith("canvas:")]
        values = {"first_name": person.first, "last_name": person.last, "email": person.email}
        for name, value in (values | {"lms_user_id": "".join(canvas[:1])}).items():
            if value:
                setattr(student, name, value)
        gradebook.db.add(student)
    gradebook.db.commit()


def record_times(course: Course, gradebook: Any, assignment: str, calendar: Calendar) -> dict[str, Lateness]:
    """Each submitter's lateness under today's dates, after storing the due date, their time and their penalty."""
    session, handed, graded = gradebook.db, api.SubmittedAssignment, api.SubmittedNotebook
    owner = gradebook.update_or_create_assignment(assignment)
    if due := calendar.due.get(assignment):
        owner.duedate = due.astimezone(UTC).replace(tzinfo=None)
    columns = (handed.student_id, handed.id, handed.extension, handed.timestamp, graded.late_submission_penalty)
    query = select(*columns, graded.id.label("notebook")).join(graded).where(handed.assignment_id == owner.id)
    rows = {row.student_id: row for row in session.execute(query)}
    found, times, penalties, points = {}, [], [], owner.max_score
    for student in course.submitters(assignment):
        row = rows.get(student)
        found[student] = calendar.lateness(assignment, student, row.extension if row else None)
        if row is None:
            continue
        # Formgrader shows a submission as graded only if this equals its own reading of the file.
        with contextlib.suppress(OSError, ValueError, OverflowError):
            text = (course.folder("autograded", student, assignment) / TIMESTAMP).read_text(encoding="utf-8")
            if (time := utils.parse_utc(text.strip())) != row.timestamp:
                times.append({"id": row.id, "timestamp": time})
        if (penalty := found[student].share * points) != (row.late_submission_penalty or 0):
            penalties.append({"id": row.notebook, "late_submission_penalty": penalty})
    for table, changes in ((handed, times), (graded, penalties)):
        if changes:
            session.execute(update(table), changes)
    session.commit()
    return found
