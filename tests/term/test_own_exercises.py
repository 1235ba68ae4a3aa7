"""docs/writing-an-exercise.md, followed in a course outside the checkout."""

import re
import sys

import pytest

from classroom import ROOT, blank, code_cell, graded, put, reglab, run, submit
from reglab_grader.authoring.simulate import filled

PAGE = (ROOT / "docs" / "writing-an-exercise.md").read_text(encoding="utf-8")
DEFINITION, SETUP, TEST = re.findall(r"```python\n(.*?)```", PAGE, re.S)
(COMMANDS,) = re.findall(r"```sh\n(.*?)```", PAGE, re.S)
SIGNED = "def median_error(a, b):\n    return np.median(b - a)"


def marked(source, grade_id, **kind):
    marking = {"grade": False, "locked": False, "solution": False, "grade_id": grade_id, "schema_version": 3} | kind
    return code_cell(source) | {"id": grade_id, "metadata": {"nbgrader": marking}}


@pytest.fixture
def own(course):
    put(course / "exercises" / "robust.py", DEFINITION)
    cells = [marked(SETUP, "setup", locked=True), marked("", "median_error", solution=True)]
    cells.append(marked(TEST, "test_median_error", grade=True, locked=True, points=3))
    put(course / "source" / "13-robust" / "robust.ipynb", blank() | {"cells": cells})
    for command in COMMANDS.splitlines():
        reglab(course, *command.split()[1:])
    return course


def test_the_page_gives_checks_hints_and_hidden_tests(own):
    released = own / "release" / "13-robust"
    assert not [path for path in released.rglob("*.*") if b"np.median" in path.read_bytes()]
    assert "kept their signs" in run(released, sys.executable, "-c", f"{SETUP}{SIGNED}\ncheck('median_error')")
    answers = {
        "right": "import statistics\ndef median_error(a, b):\n    return statistics.median(abs(a - b))",
        "signed": SIGNED,
        "lookup": "def median_error(a, b):\n    return 2 if len(a) == 3 else 2.5",
    }
    for student, answer in answers.items():
        submit(own, student, filled(blank("13-robust", own), {"median_error": answer}), "robust.ipynb", "13-robust")
    marks = {student: record["exercises"]["median_error"] for student, record in graded(own).items()}
    assert {student: (mark["points"], mark["misconception"]) for student, mark in marks.items()} == {
        "right": (3, None),
        "signed": (0, "signed"),
        "lookup": (0, None),
    }
    assert "further case" in marks["lookup"]["hint"]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("np.median(y_pred - y_true)", "np.median(abs(y_pred - y_true))", "The mistake `signed` passes"),
        (", 50)", ", 60)", "An alternative answer to median_error fails"),
        ("import numpy as np", "import numpie as np", "exercises/robust.py does not load"),
        ("y_true=rng.normal(size=n), y_pred", "y_pred=rng.normal(size=n), y_true", "in that order"),
    ],
)
def test_a_faulty_definition_is_not_released(own, old, new, cause):
    put(own / "exercises" / "robust.py", DEFINITION.replace(old, new))
    assert cause in reglab(own, "release", "13", code=2)
