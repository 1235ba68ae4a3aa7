"""A notebook is run again only if something that the run rests on has changed."""

import hashlib
import json
import re
from collections.abc import Mapping
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

from reglab.files import CHECKS, FOLDER
from reglab_grader.authoring.wheels import KIT_NEEDS, files_under
from reglab_grader.cells import read_source, role, tags
from reglab_grader.course import Course
from reglab_grader.questions.stages import Stages, stages
from reglab_grader.shipped import KIT, package_folder
from reglab_grader.storage import write_atomically

_TOPIC = re.compile(rb'(?m)^ "topic": .*')  # in a check, the assignment's name


def run_digest(notebooks: Stages, files: Mapping[str, bytes]) -> str:
    """Prose, points and names of notebook and assignment are no part of it."""
    pairs = zip(notebooks.solved.cells, notebooks.released.cells, strict=True)
    code = [(_code(own), _code(cell), role(cell), tags(cell)) for own, cell in pairs if cell.cell_type == "code"]
    beside = {name: _digest(_TOPIC.sub(b"", data, count=1)) for name, data in files.items()}
    return _digest(json.dumps([code, beside, _installed()], sort_keys=True).encode())


def has_passed(course: Course, path: Path, digest: str) -> bool:
    """In this course, or as a shipped lesson, each of which our own tests run."""
    if _record(course, digest).is_file():
        return True
    shipped, code = Course.shipped(), _all_code(read_source(path))
    for lesson in shipped.assignments() if course != shipped else []:
        if _all_code(json.loads(shipped.source(lesson).read_bytes())) == code:
            checks = {f"{FOLDER}/{CHECKS}/{each.name}": each.read_bytes() for each in shipped.checks(lesson).glob("*")}
            return digest == run_digest(stages(shipped, lesson), checks)
    return False


def remember(course: Course, digest: str) -> None:
    write_atomically(_record(course, digest), "")


def _record(course: Course, digest: str) -> Path:
    return course.state / "runs" / digest


def _all_code(notebook: Any) -> list[str]:
    return [_code(cell) for cell in notebook["cells"] if cell["cell_type"] == "code"]


def _code(cell: Any) -> str:
    return re.sub(r'(?<=check_saved\()"[^"\n]*"', "", "".join(cell["source"]))


@cache
def _installed() -> str:
    """The kit, the code that tries a notebook, and the libraries' versions."""
    code = files_under(package_folder(KIT), KIT) | files_under(Path(__file__).parent, "trying")
    versions = [metadata.version(name) for name in KIT_NEEDS]
    return _digest(json.dumps([versions, {name: _digest(data) for name, data in code.items()}]).encode())


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:24]
