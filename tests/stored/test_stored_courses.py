"""A course that an earlier release stored, with simulated students, opens whole."""

import zipfile
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

from classroom import FIRST, NOTEBOOK, ROOT, exported, graded, reglab
from reglab.checking.assess import assess
from reglab.checking.spec import parse_check
from reglab.checking.trial import run_trial
from reglab_grader.questions.catalogue import Catalogue
from reglab_grader.shipped import shipped_exercises


@pytest.fixture(params=sorted(Path(__file__).parent.glob("format-*.zip")), ids=lambda path: path.stem)
def stored(request, tmp_path):
    with zipfile.ZipFile(request.param) as archive:
        archive.extractall(tmp_path)
    return tmp_path


def test_its_marks_are_the_same_before_and_after_a_regrade(stored):
    # 9 + 3.5 by hand; 11 + 4 by hand, less 20% of 15 for a day; an empty file; nothing handed in.
    expected = {
        "one": ("graded", "12.5"),
        "two": ("graded", "12"),
        "three": ("unreadable", ""),
        "four": ("missing", ""),
    }
    for _ in range(2):
        assert {student: (row["status"], row["score"]) for student, row in exported(stored).items()} == expected
        reglab(stored, "export", "--format", "canvas", "--out", "canvas.csv")
        assert "501,007,one,A,25.00" in (stored / "canvas.csv").read_text(encoding="utf-8")
        reglab(stored, "feedback")
        assert "Say why." in (stored / "feedback" / "one" / FIRST / "predictions.html").read_text(encoding="utf-8")
        graded(stored, "--force")


def test_the_kits_checks_for_notebooks_of_format_1_accept_todays_references():
    catalogue = Catalogue([shipped_exercises()])
    paths = list((ROOT / "course" / "reglab" / "format_1_checks").glob("*.json"))
    for check in (parse_check(path.read_text(encoding="utf-8")) for path in paths):
        assert assess(check, run_trial(catalogue[check.name].reference, check.request())).passed, check.name
    assert len(paths) == 78


def test_its_notebook_runs_with_todays_kit(stored):
    notebook = nbformat.read(stored / "release" / FIRST / NOTEBOOK, 4)
    NotebookClient(notebook, timeout=120, resources={"metadata": {"path": stored}}).execute()
    assert "0 of 6 checks pass" in str(notebook) and "reglab-bad" not in str(notebook)
