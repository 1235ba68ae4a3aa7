"""The zip from which Gradescope builds an assignment's autograder. It holds the solutions and the secret."""

from dataclasses import asdict, replace
from pathlib import Path

from reglab.files import FOLDER
from reglab_grader.authoring.wheels import files_under, grader_wheel, zipped
from reglab_grader.course import FORMAT, SETTINGS, Course

# Gradescope's default container has 768 MB and ten minutes, for the grader and the student's code together.
_MEMORY_MB, _SECONDS = 250, 240


def autograder_zip(course: Course, assignment: str) -> bytes:
    course.make_secret()
    limits = course.limits
    limits = replace(
        limits,
        memory_mb=min(limits.memory_mb, _MEMORY_MB),
        submission_seconds=min(limits.submission_seconds, _SECONDS),
    )
    settings = f"format = {FORMAT}\n[limits]\n" + "".join(f"{k} = {v}\n" for k, v in asdict(limits).items())
    files = {path.name: path.read_bytes() for path in (Path(__file__).parent / "gradescope_files").iterdir()}
    files |= dict([grader_wheel()])
    files |= {f"course/{SETTINGS}": settings.encode(), "course/.reglab/secret": course.secret.encode()}
    for folder in (f"source/{assignment}", "exercises", FOLDER):
        files |= files_under(course.root / folder, f"course/{folder}")
    if (config := course.root / "nbgrader_config.py").is_file():
        files[f"course/{config.name}"] = config.read_bytes()
    return zipped(files)
