"""Try all of an assignment's notebooks."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

import nbformat

from reglab_grader.authoring.trying.remembering import has_passed, run_digest
from reglab_grader.authoring.trying.running import Trouble, first_trouble
from reglab_grader.course import Course
from reglab_grader.grading.sandbox.launcher import Sandbox
from reglab_grader.questions.derived import uses_kit
from reglab_grader.questions.stages import Stages


@dataclass
class Tried:
    """`passed` are the digests of the runs that are worth remembering."""

    passed: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    broken: Trouble | None = None


def tried(course: Course, notebooks: Mapping[Path, Stages], files: Mapping[str, bytes], sandbox: Sandbox) -> Tried:
    """`files` are all that students get beside the notebooks."""
    result = Tried()
    for path, each in notebooks.items():
        # One notebook may `%run` another, which a student will have solved by then.
        others = [other for other in notebooks.values() if other is not each]
        beside = {**files, **{other.filename: nbformat.writes(other.solved).encode() for other in others}}
        if not has_passed(course, path, digest := run_digest(each, beside)):
            if not (trouble := first_trouble(path, each, beside, sandbox)):
                result.passed.append(digest)
            elif trouble.certain and _is_ours(course, each):
                return Tried(broken=trouble)
            else:
                result.warnings.append(trouble.text)
    return result


def _is_ours(course: Course, notebooks: Stages) -> bool:
    """nbgrader lets any cell raise, and a course that was written for it goes out as it is."""
    return not course.adopted or uses_kit(notebooks.solved)
