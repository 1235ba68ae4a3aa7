"""The zip from which a platform builds an assignment's autograder. It holds the solutions and the secret."""

from dataclasses import asdict

from reglab.files import FOLDER
from reglab_grader.authoring.wheels import files_under, grader_wheel, zipped
from reglab_grader.course import FORMAT, SETTINGS, Course
from reglab_grader.platforms._base import Platform
from reglab_grader.questions.originals import surrounding


def autograder_zip(course: Course, assignment: str, platform: Platform) -> bytes:
    course.make_secret()
    scripts, limits = platform.autograder(course.limits)
    settings = "" if course.adopted else f"format = {FORMAT}\n"
    settings += "[limits]\n" + "".join(f"{k} = {v}\n" for k, v in asdict(limits).items())
    files = {name: text.encode() for name, text in scripts.items()} | dict([grader_wheel()])
    files |= {f"course/{SETTINGS}": settings.encode(), "course/.reglab/secret": course.secret.encode()}
    for folder in (f"source/{assignment}", "exercises", FOLDER):
        files |= files_under(course.root / folder, f"course/{folder}", course.adopted)
    for path in surrounding(course):
        files[f"course/{path.relative_to(course.root).as_posix()}"] = path.read_bytes()
    if (config := course.root / "nbgrader_config.py").is_file():
        files[f"course/{config.name}"] = config.read_bytes()
    return zipped(files)
