"""One zip with all that a student needs."""

import hashlib
import json
from datetime import UTC, datetime
from pathlib import Path

from reglab.starting.folders import KIT, ORIGINALS, TOP, lesson_mark
from reglab_grader.authoring.wheels import files_under, kit_wheel, zipped
from reglab_grader.course import Course
from reglab_grader.pages import render
from reglab_grader.pages.prose import prose


def bundle(course: Course, assignments: list[str]) -> bytes:
    """Each bundle's notebooks and kit are named by its time, so unpacking another overwrites neither."""
    stamp = f"{datetime.now(UTC):%Y%m%d-%H%M%S-%f}"
    name, wheel = kit_wheel()
    name = name.replace("-py3-", f"-{stamp.replace('-', '')}-py3-")
    files = files_under(Path(__file__).parent / "student", TOP) | {f"{TOP}/{KIT}/{name}": wheel}
    guide = (Course.shipped().root / "docs" / "students.md").read_text(encoding="utf-8")
    files[f"{TOP}/TROUBLESHOOTING.html"] = render("guide", guide=prose(guide, ours=True)).encode()
    files[f"{TOP}/{ORIGINALS}/{stamp}.json"] = json.dumps(_label(course)).encode()
    for assignment in assignments:
        files |= files_under(
            course.release_folder(assignment), f"{TOP}/{ORIGINALS}/{stamp}/{assignment}", course.adopted
        )
    return zipped(files)


def _label(course: Course) -> dict[str, object]:
    """The secret is what every copy of a course shares. A slow one-way hash of it, cut short, does not give it away."""
    course.make_secret()
    identity = hashlib.pbkdf2_hmac("sha256", course.secret.encode(), b"the name of a course", 200_000, 4)
    lessons = {*course.assignments(), *(folder.name for folder in course.root.glob("release/*/"))}
    return {"course": identity.hex(), "lessons": sorted(map(lesson_mark, lessons))}
