"""Small courses as nbgrader's users write them, with nothing of ours in them."""

import copy
import json
import shutil
from pathlib import Path

import nbgrader

from classroom import cell, code_cell, marked, put

PACKAGE = Path(nbgrader.__file__).parent
TUTORIAL = PACKAGE / "docs" / "source" / "user_guide"


def text(source):
    return {"cell_type": "markdown", "metadata": {}, "source": source}


def answer(name, source):
    return marked(source, name, solution=True)


def graded_test(name, source, points=1):
    return marked(source, name, grade=True, locked=True, points=points)


def written(name, points=2):
    cell = marked("", name, grade=True, solution=True, points=points)
    return text("A model answer.") | {"id": name, "metadata": cell["metadata"]}


def notebook(*cells, ids=True):
    cells = [code_cell(c) if isinstance(c, str) else dict(c) for c in cells]
    for number, each in enumerate(cells):
        each.setdefault("id", f"c{number}") if ids else each.pop("id", None)
    kernel = {"name": "python3", "language": "python", "display_name": "Python 3"}
    return {"cells": cells, "metadata": {"kernelspec": kernel}, "nbformat": 4, "nbformat_minor": 5 if ids else 2}


def write_course(root, sources, config=None):
    shutil.rmtree(root, ignore_errors=True)
    for name, contents in sources.items():
        put(root / "source" / "hw" / name, contents)
    if config is not None:
        put(root / "nbgrader_config.py", f"c = get_config()\n{config}")
    return root


def released(root, name, **answers):
    found = json.loads((root / "release" / "hw" / name).read_bytes())
    return with_answers(found, **answers)


def with_answers(found, **answers):
    found = copy.deepcopy(found)
    for name, source in answers.items():
        cell(found, name)["source"] = source
    return found


def hand_in(root, student, files):
    shutil.rmtree(root / "submitted" / student, ignore_errors=True)
    for name, contents in files.items():
        put(root / "submitted" / student / "hw" / name, contents)
