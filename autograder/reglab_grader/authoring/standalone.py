"""A released notebook with the kit, its checks, its pictures and its data packed into a folded first cell."""

import base64
import inspect
import json
from collections.abc import Sequence
from pathlib import Path

import nbformat

from reglab.checking.spec import FORMAT_1_CHECKS
from reglab.datasets import PACKAGED, packaged
from reglab.files import CHECKS, FOLDER, TABLES
from reglab.standalone import BESIDE, PACKED, UNPACK
from reglab_grader.authoring import first_cell
from reglab_grader.authoring.wheels import FIXED_DATE, files_under, oldest_versions, zipped
from reglab_grader.cells import exercises_named, read_source
from reglab_grader.course import SETTINGS, Course
from reglab_grader.errors import UserError
from reglab_grader.intake.editions import outlines
from reglab_grader.shipped import KIT, package_folder

# Colab shows a cell's @title in place of its code. JupyterLab shows the first line.
_HEADING = """\
# @title Run this cell first. It holds the course kit, and there is no need to read it.
# It unpacks the checks, pictures and data into a temporary folder. It installs nothing, and needs no network."""
_FOLDED = {"cellView": "form", "jupyter": {"source_hidden": True}, "deletable": False, "editable": False}


def standalones(course: Course, assignment: str) -> dict[str, str]:
    """By file name. Of several notebooks, those that only help are carried by the others."""
    names = [template.filename for template in outlines(course, assignment)]
    return {
        f"{assignment}-{name}" if names[1:] else f"{assignment}.ipynb": standalone(course, assignment, name, names)
        for name in names
    }


def standalone(course: Course, assignment: str, name: str = "", apart: Sequence[str] = ()) -> str:
    """The notebook's text. The assignment must have been released. It does not carry those that are `apart`."""
    notebook = read_source(path := course.release_folder(assignment) / (name or course.source(assignment).name))
    files = _carried(path.parent, {path.name, *apart})
    # Where the saved file cannot be read, the last cell runs every check that is carried.
    others = {exercise for other in apart for exercise in exercises_named(read_source(path.with_name(other)))}
    for exercise in others - set(exercises_named(notebook)):
        files.pop(f"{KIT}/{FOLDER}/{CHECKS}/{exercise}.json", None)
    cell = nbformat.v4.new_code_cell(_source(files), metadata=_FOLDED, id="course-kit")
    if notebook.nbformat_minor < 5:
        del cell["id"]
    notebook.cells.insert(0, cell)
    text = nbformat.writes(notebook) + "\n"
    # It comes back with the student's outputs, and must then still be within the limit on a submission.
    if len(text) > course.limits.notebook_mb * 2**20 / 2:
        raise UserError(
            f"With its files, {assignment} would be {len(text) / 2**20:.1f} MB, over half of what a student may "
            f"hand in. Raise notebook_mb under [limits] in {SETTINGS}, or send it in a zip."
        )
    return text


def _source(files: dict[str, bytes]) -> str:
    packed = base64.b64encode(zipped(files, FIXED_DATE)).decode()
    needs = {name: oldest for name, oldest in oldest_versions().items() if name not in PACKAGED.values()}
    # One long line, since an editor that does not fold the cell would show thousands of short ones.
    parts = [
        f'{_HEADING}\n{PACKED} = "{packed}"',
        inspect.getsource(getattr(first_cell, UNPACK)).strip(),
        f"{UNPACK}({PACKED}, {json.dumps(needs)})\ndel {PACKED}, {UNPACK}",
    ]
    return "\n\n\n".join(parts)


def _carried(folder: Path, apart: set[str]) -> dict[str, bytes]:
    kit = files_under(package_folder(KIT), KIT)
    files = {name: data for name, data in kit.items() if name.split("/")[1] != FORMAT_1_CHECKS}
    files |= {f"{KIT}/{FOLDER}/{TABLES}/{name}.csv": packaged(name).to_csv(index=False).encode() for name in PACKAGED}
    own = {name: data for name, data in files_under(folder, BESIDE).items() if name.partition("/")[2] not in apart}
    own = {name: data for name, data in own.items() if not name.startswith(f"{BESIDE}/{FOLDER}/")}
    return files | own | files_under(folder / FOLDER, f"{KIT}/{FOLDER}")
