"""Every notebook as a whole: under the grader, in a real kernel, and with the published data swapped in."""

import contextlib
import importlib
import inspect
import io
import re
import shutil

import nbformat
import numpy as np
import pytest
from IPython.utils.capture import capture_output
from nbclient import NotebookClient
from PIL import Image

from classroom import ROOT, Desk, blank, lost, reglab
from course_material import ASSIGNMENTS, SHIPPED, published_path, source_of, topic_of
from reglab.datasets import SWAPPABLE
from reglab.explorer import Explorer, Frame
from reglab.plotting import Picture
from reglab_grader.authoring.answers import as_answer
from reglab_grader.authoring.simulate import filled
from reglab_grader.authoring.walkthrough import explorers, run_cell
from reglab_grader.catalogue import built_in
from reglab_grader.cells import grade_id, role, tags

each_assignment = pytest.mark.parametrize("assignment", ASSIGNMENTS)


@each_assignment
def test_the_committed_release_is_fresh(whole_course, assignment):
    assert blank(assignment) == blank(assignment, whole_course), "run: make release"


@pytest.fixture(scope="module")
def run_all(tmp_path_factory):
    """Runs notebooks in one real kernel, which forgets its names between them but keeps its libraries loaded."""
    place = {"metadata": {"path": tmp_path_factory.mktemp("kernel")}}
    client = NotebookClient(nbformat.v4.new_notebook(), timeout=120, resources=place)

    def run_all(notebook):
        notebook.cells.insert(0, nbformat.v4.new_code_cell("%reset -f"))
        client.nb = notebook
        for index, cell in enumerate(notebook.cells):
            client.execute_cell(cell, index)

    with client.setup_kernel():
        yield run_all


@each_assignment
def test_a_blank_notebook_runs_with_no_traceback(run_all, assignment):
    notebook = nbformat.read(SHIPPED.released(assignment), 4)
    run_all(notebook)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert [o for o in outputs if o.get("name") == "stderr" or "reglab-bad" in str(o)] == []
    assert "not attempted" in str(outputs)


@pytest.mark.parametrize("assignment", [name for name in ASSIGNMENTS if name != "00-welcome"])
def test_breaking_one_answer_costs_only_its_points(whole_course, assignment):
    desk, exercises = Desk(whole_course, assignment), built_in(topic_of(assignment))
    right = {grade_id(cell): cell.source for cell in source_of(assignment).cells if role(cell) == "answer"}

    def lost_with(answers):
        return lost(desk(filled(blank(assignment), answers), SHIPPED.source(assignment).name))

    for name, exercise in exercises.items():
        own = {other for other in exercises if exercises[other].target == exercise.target}
        wrong = as_answer(exercise.misconceptions[0].variant, exercise.target)
        assert name in (found := lost_with(right | {exercise.target: wrong})) and found.keys() <= own
        if name == exercise.target:
            others = {target: text for target, text in right.items() if target != name}
            assert lost_with(others) == dict.fromkeys(own, "not_attempted")


@pytest.fixture(scope="module")
def swapped(whole_course, tmp_path_factory):
    root = shutil.copytree(whole_course, tmp_path_factory.mktemp("swapped") / "course")
    for name in ("housing", "advertising"):
        reglab(root, "data", "add", name, published_path(name))
    return root


# From Ng's CS229 notes, and tables 3.1, 3.4 and 3.9 of James, Witten, Hastie and Tibshirani.
PUBLISHED = {
    "02-least-squares": "71.27 0.1345 89.60 0.1392 -8.738 7.0325 0.0475 2.939 0.046 0.189 -0.001",
    "06-basis-functions": "6.7502 0.0191 0.0289 0.0011 0.968",
}


@each_assignment
def test_with_the_published_data_a_notebook_passes_and_shows_the_published_fits(swapped, assignment):
    reglab(swapped, "release", assignment)
    lesson = importlib.import_module(f"reglab.lessons.{topic_of(assignment)}")
    if not re.search("|".join(SWAPPABLE), str(source_of(assignment)) + inspect.getsource(lesson)):
        return
    namespace, printed = {"__name__": "__main__"}, ""
    with contextlib.chdir(swapped / "release" / assignment):
        for cell in source_of(assignment).cells:
            if cell.cell_type == "code" and role(cell) != "test" and "nbval-skip" not in tags(cell):
                with capture_output() as output:
                    shown = run_cell(cell.source, namespace)
                printed += output.stdout
                assert not isinstance(shown, Explorer) or shown.frame().problem is None
                assert not cell.outputs or output.stdout == cell.outputs[0].text
    assert "not yet" not in printed and "check to pass" not in printed and "checks above" not in printed
    numbers = [float(number) for number in re.findall(r"-?\d+\.\d+", printed)]
    for figure in PUBLISHED.get(assignment, "").split():
        last_digit = 10 ** -len(figure.partition(".")[2])
        assert any(abs(number - float(figure)) < last_digit for number in numbers), figure


def test_the_preview_draws_the_opening_frame(tmp_path):
    reglab(ROOT, "preview", "00-welcome", "--out", tmp_path)
    (explorer,) = explorers(source_of("00-welcome")).values()
    drawn = np.asarray(Image.open(io.BytesIO(explorer.frame().image)), dtype=float)
    shown = [np.asarray(Image.open(path).convert("RGB")) for path in tmp_path.glob("pictures/*.png")]
    assert any(picture.shape == drawn.shape and np.abs(picture - drawn).mean() < 2 for picture in shown)


def test_the_committed_preview_is_fresh(tmp_path, monkeypatch):
    # Pixels and captions differ between machines and are not compared, so no time is spent on them.
    Image.new("RGB", (1, 1)).save(dot := io.BytesIO(), "png")
    monkeypatch.setattr(Picture, "png", lambda _: dot.getvalue())
    monkeypatch.setattr(Explorer, "frame", lambda _: Frame(dot.getvalue(), "A caption."))
    reglab(ROOT, "preview", "--out", tmp_path)
    pages = sorted(tmp_path.rglob("*.*"))
    assert [p.relative_to(tmp_path) for p in pages] == [
        p.relative_to(ROOT / "preview") for p in sorted((ROOT / "preview").rglob("*.*"))
    ]
    for page in tmp_path.glob("*.html"):
        assert words(page) == words(ROOT / "preview" / page.name), "run: make release"


def words(page):
    """A page's text, less the captions, whose numbers may differ in the last digit from one machine to the next."""
    return re.sub(r"<(figcaption|style|math)\b.*?</\1>|<[^>]*>", "", page.read_text(encoding="utf-8"), flags=re.S)
