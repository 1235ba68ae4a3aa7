"""From the zip to a graded file, in real JupyterLab, with a venv that holds only what the bundle installs."""

import json
import os
import sys
import zipfile

import pytest
from playwright.sync_api import expect

from browser import jupyterlab
from classroom import FIRST, HALVED, NOTEBOOK, RIGHT, blank, put, reglab, run
from course_material import ASSIGNMENTS, SHIPPED, source_of
from reglab_grader.authoring.simulate import filled
from reglab_grader.cells import EXPLORER_TAG, grade_id, role, tags


@pytest.fixture(scope="module")
def unpacked(whole_course, tmp_path_factory):
    folder = tmp_path_factory.mktemp("student") / "mes études 2"
    with zipfile.ZipFile(whole_course / "bundle.zip") as archive:
        archive.extractall(folder)
    return folder / "regression-lab"


@pytest.fixture(scope="module")
def lab(unpacked, tmp_path_factory):
    # The first start installs. The second, which the tests use, is given no package index.
    run(unpacked, sys.executable, "start.py", "--version")
    home = tmp_path_factory.mktemp("home")
    with jupyterlab([sys.executable, "start.py"], unpacked, home, PIP_NO_INDEX="1") as lab:
        yield lab


def test_the_students_python_has_no_grader(lab, unpacked):
    python = unpacked / ".venv" / ("Scripts" if os.name == "nt" else "bin") / "python"
    names = ["reglab", "nbgrader", "reglab_grader", "reglab_solutions"]
    look = f"import importlib.util as u; print([bool(u.find_spec(name)) for name in {names}])"
    assert run(unpacked, python, "-c", look).strip() == "[True, False, False, False]"
    assert "Ready." in run(unpacked, python, "start.py", "--here", PIP_NO_INDEX="1")


def test_a_wrong_answer_a_hint_a_right_answer_a_slider_and_a_grade(lab, unpacked, whole_course):
    lab.open(f"{FIRST}/{NOTEBOOK}")
    lab.command("notebook:run-all-cells")
    check = lab.cell('check("mse")')
    expect(check).to_contain_text("mse: not attempted")
    expect(lab.cell("lesson.fit_by_hand")).to_contain_text("This needs predict")
    expect(lab.cell("check_saved")).to_contain_text("0 of 6 checks pass")
    lab.type_into(lab.cell("def predict"), RIGHT["predict"])
    lab.type_into(lab.cell("def mse"), HALVED)
    expect(check).to_contain_text("That is exactly half")
    lab.type_into(lab.cell("def mse"), RIGHT["mse"])
    expect(check).to_contain_text("mse: passed")
    explorer = lab.cell("lesson.fit_by_hand")
    explorer.locator(".cm-content").click()
    lab.command("notebook:run-cell")
    expect(explorer.locator("img")).to_be_visible()
    lab.move_a_control(explorer)
    lab.command("docmanager:save")
    lab.cell("check_saved").locator(".cm-content").click()
    lab.command("notebook:run-cell")
    expect(lab.cell("check_saved")).to_contain_text("2 of 6 checks pass")
    lab.close()
    record = json.loads(reglab(whole_course, "score", unpacked / "work" / FIRST / NOTEBOOK, "--format", "json"))
    assert (record["score"], record["notes"]) == (4, [])
    assert [name for name, exercise in record["exercises"].items() if exercise["points"]] == ["predict", "mse"]


@pytest.mark.parametrize("assignment", ASSIGNMENTS)
def test_every_explorer_renders_and_one_moves(lab, unpacked, whole_course, assignment):
    cells = source_of(assignment).cells
    answers = {grade_id(cell): cell.source for cell in cells if role(cell) in ("answer", "written")}
    name = f"{assignment}/solved-{SHIPPED.source(assignment).name}"
    put(unpacked / "work" / name, filled(blank(assignment, whole_course), answers))
    lab.open(name)
    lab.command("notebook:run-all-cells")
    expect(lab.cell("check_saved(").locator(".reglab-good")).to_be_visible()
    explorers = lab.page.locator(".reglab-explorer")
    expect(explorers).to_have_count(sum(EXPLORER_TAG in tags(cell) for cell in cells))
    for explorer in explorers.all():
        expect(explorer.locator("img")).to_be_visible()
        assert explorer.locator("img").evaluate("async image => (await image.decode(), image.naturalWidth)") > 300
    trouble = (
        ".reglab-bad, .jupyter-widgets-error-widget, [data-mime-type*=stderr], [data-mime-type*=error], mjx-merror"
    )
    assert lab.page.locator(trouble).all_inner_texts() == []
    lab.move_a_control(explorers.first)
    lab.close()
