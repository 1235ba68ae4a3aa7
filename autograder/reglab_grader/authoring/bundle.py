"""One zip with all that a student needs."""

from datetime import UTC, datetime
from pathlib import Path

from reglab_grader.authoring.wheels import files_under, kit_wheel, zipped
from reglab_grader.course import Course

_TOP = "regression-lab"


def bundle(course: Course, assignments: list[str]) -> bytes:
    """Each bundle's notebooks have a folder of their own, so unpacking a later one overwrites no notebook."""
    name, wheel = kit_wheel()
    files = files_under(Path(__file__).parent / "student", _TOP) | {f"{_TOP}/kit/{name}": wheel}
    originals = f"{_TOP}/originals/{datetime.now(UTC):%Y%m%d-%H%M%S-%f}"
    for assignment in assignments:
        files |= files_under(course.released(assignment).parent, f"{originals}/{assignment}")
    return zipped(files)
