"""Each kind of question in docs/writing-an-exercise.md, from its definition to the feedback."""

import ast
import json
import re
import shutil
import sys
from types import SimpleNamespace

import pytest

import forked
from classroom import (
    ROOT,
    Desk,
    Page,
    blank,
    cell,
    code_cell,
    exported,
    graded,
    marked,
    place,
    put,
    reglab,
    report,
    run,
    submit,
    with_cell,
)
from reglab_grader.authoring.preview import Lesson, preview_pages
from reglab_grader.authoring.simulate import filled, simulate
from reglab_grader.course import Course
from reglab_grader.grading.sandbox.lending import Peer
from reglab_grader.marks.gradebook import open_gradebook
from reglab_grader.results.formats import FORMATS

PAGE = (ROOT / "docs" / "writing-an-exercise.md").read_text(encoding="utf-8")
FUNCTION, SETUP, TEST, *KINDS, _ = re.findall(r"```python\n(.*?)```", PAGE, re.S)
CREDITED = FUNCTION.replace('sizes first.")', 'sizes first.", credit=0.25)')
MORE = """from reglab_grader import Value
TYPICAL = Value("typical", 3.0)
TWICE = Value("twice", 3.6854, rtol=1e-3)
MIDDLE = Value("middle", lambda: (-2 + 0 + 9) / 3)
"""
NAMES = ["median_error", "typical", "slope", "twice", "why", "shrink", "town_means", "plot_errors", "Centre", "middle"]
DATA = "import matplotlib.pyplot as plt\nimport pandas as pd\nfrom reglab import check_saved, progress\ny = np.zeros(3)"
PICTURE = """from reglab import your_code
from reglab.plotting import Picture
print("The slope is", slope)
with your_code():
    display(Picture(plt.figure(), f"A slope of {slope}"))"""
RIGHT = {
    "median_error": "def median_error(a, b):\n    return np.median(abs(a - b))",
    "typical": "typical = median_error(y, guesses)",
    "slope": "slope = np.array([1.843])",
    "twice": "twice = 2 * slope",
    "why": 'why = "B)"',
    "shrink": 'shrink = {"c", "a"}',
    "town_means": "def town_means(t, p):\n    return pd.Series(p).groupby(t).mean().sort_values()",
    "plot_errors": "def plot_errors(f, e):\n    plt.plot(f, e, 'o')\n    plt.xlabel('fitted')\n    plt.ylabel('error')",
    "Centre": "class Centre:\n    def fit(s, x): s.mean_ = np.mean(x)\n    def transform(s, x): return x - s.mean_",
    "middle": "centre = Centre()\ncentre.fit(guesses)\nmiddle = centre.mean_",
}
SIGNED = "def median_error(a, b):\n    return np.median(b - a)"


def shown(source):
    return code_cell(source) | {"id": f"shown-{len(source)}", "metadata": {"tags": ["display-only"]}}


@pytest.fixture(scope="module")
def quiz(tmp_path_factory, first_course):
    root = shutil.copytree(first_course, tmp_path_factory.mktemp("kinds") / "course")
    for folder in ("source", "release"):
        shutil.rmtree(root / folder / "01-predictions")
    for number, text in enumerate([CREDITED, MORE, *KINDS]):
        put(root / "exercises" / f"kind{number}.py", text)
    cells = [marked(SETUP + DATA, "setup", locked=True), shown("y += 1"), shown("guesses = np.array([-2, 0, 9])")]
    for name in NAMES:
        test = marked(TEST.replace("median_error", name), f"test_{name}", grade=True, locked=True, points=2)
        cells += [marked("", name, solution=True), test]
    put(root / "source" / "quiz" / "quiz.ipynb", blank() | {"cells": [*cells, shown(PICTURE)]})
    reglab(root, "sync")
    reglab(root, "release")
    return root


@pytest.fixture(scope="module")
def desk(quiz):
    return Desk(quiz, "quiz")


@pytest.fixture
def own(quiz, tmp_path):
    return shutil.copytree(quiz, tmp_path / "course")


def answered(root, **answers):
    """None leaves a cell as it was released."""
    return filled(blank("quiz", root), {name: text for name, text in (RIGHT | answers).items() if text})


def short(desk, notebook):
    """The points of each question that has not earned both."""
    verdict = desk(notebook, "quiz.ipynb")
    assert verdict.status == "graded", verdict.notes
    return {name: mark.points for name, mark in verdict.exercises.items() if mark.points != 2}


def test_no_kind_takes_more_than_15_lines():
    assert [len(list(filter(None, text.splitlines()))) <= 15 for text in KINDS] == [True] * 5


def test_right_answers_earn_everything_and_blank_ones_nothing(desk, quiz):
    assert short(desk, answered(quiz)) == {}
    assert {mark.outcome for mark in desk(blank("quiz", quiz), "quiz.ipynb").exercises.values()} == {"not_attempted"}
    assert "#   (b) It underfits" in (source := cell(blank("quiz", quiz), "why")["source"])
    assert ast.parse(source).body == []


def test_nothing_that_students_get_depends_on_a_value_or_a_choice(own):
    def given():
        reglab(own, "bundle", "--standalone", "--out", own / "alone")
        paths = [*(own / "release").rglob("*.*"), own / "alone" / "quiz.ipynb"]
        files = {path: path.read_bytes() for path in paths}
        lesson = Lesson(Course(own), "quiz")
        return files | preview_pages([lesson]) | lesson.pictures

    before = given()
    for path in (own / "exercises").glob("kind*.py"):
        text = path.read_text(encoding="utf-8").replace("1.8427", "-7").replace('["a", "c"]', '["d"]')
        put(path, text.replace('answer="b"', 'answer="c"').replace('"c": "Both', '"b": "Both'))
    reglab(own, "sync")
    reglab(own, "release")
    assert b"slope = -7" in (own / "source" / "quiz" / "quiz.ipynb").read_bytes()
    assert given() == before


@pytest.mark.parametrize(
    ("answers", "added", "before", "lost"),
    [
        ({}, "slope, why = 5, 'a'", "test_why", {}),
        ({"twice": "twice = 3.685"}, "for slope in (1, 2): pass", "test_slope", {}),
        ({"slope": "slope = 5"}, "slope = 1.8427", "test_slope", {"slope": 0}),
        ({"slope": None}, "slope = 1.8427", "slope", {"slope": 0}),
        ({"slope": "if False:\n    slope = 0"}, "slope = 1.8427", "slope", {"slope": 0}),
        ({"slope": "slope = slope + unknown"}, "slope = 1.8427", "slope", {"slope": 0}),
        ({"slope": "slope = round(slope, 3)"}, "slope = 1.8427", "slope", {}),
        ({"why": "why = 'b'\nraise NotImplementedError()"}, "why = 'b'", "why", {}),
        ({"slope": "slope = half() * 2"}, "def half():\n    return 0.9213", "typical", {}),
        ({"twice": "twice = 3.685"}, "slope[0] = 9", "test_slope", {}),
        ({"typical": "y = y + 5\ntypical = median_error(y, guesses)"}, "", "why", {"typical": 0}),
        ({"slope": "slope = 3", "twice": "slope = 4\ntwice = 2 * slope"}, "", "why", {"slope": 0, "twice": 0}),
    ],
)
def test_only_the_answers_own_cell_counts(desk, quiz, answers, added, before, lost):
    assert short(desk, with_cell(answered(quiz, **answers), added, before)) == lost


def test_an_earlier_fault_costs_once(desk, quiz):
    notebook = answered(quiz, median_error="def median_error(a, b):\n    return 0", slope="slope = 1")
    assert short(desk, notebook) == {"median_error": 0, "slope": 0}
    notebook = with_cell(
        answered(quiz, median_error=None, typical="typical = m"), "m = median_error(y, guesses)", "typical"
    )
    assert short(desk, notebook) == {"median_error": 0}
    median = RIGHT["Centre"].replace("np.mean", "np.median")
    assert short(desk, answered(quiz, Centre=median)) == {"Centre": 0}
    assert short(desk, answered(quiz, why=None, shrink="shrink = ['a', chr(ord(why) + 1)]")) == {"why": 0, "shrink": 0}


def test_a_lent_object_shows_only_its_public_attributes():
    class Lent:
        size, _own = 3, 4

        def grow(self): ...

    replies = []
    peer = Peer(SimpleNamespace(send=replies.append), {"Lent": Lent}, lender=True)

    def ask(op, handle, value):
        peer.answer({"op": op, "handle": handle, "value": value})
        return replies[-1].get("value", replies[-1].get("error"))

    made = ask("call", "Lent", [[], {"dict": []}])["handle"]
    method = ask("attribute", made, "grow")["handle"]
    assert ask("attribute", made, "size") == 3
    refused = [(made, "_own"), (made, "__class__"), (method, "__func__"), ("Lent", "grow")]
    assert {ask("attribute", *pair) for pair in refused} == {"AttributeError"}


def test_answers_are_found_in_a_notebook_that_has_lost_its_metadata(desk, quiz):
    notebook = answered(quiz)
    assert short(desk, notebook | {"cells": [code_cell(cell["source"]) for cell in notebook["cells"]]}) == {}


def test_credit_needs_the_mistake_and_no_other(desk, quiz):
    assert short(desk, answered(quiz, median_error=SIGNED)) == {"median_error": 0.5}
    assert short(desk, answered(quiz, median_error=f"{SIGNED} + (len(a) > 4)")) == {"median_error": 0}


def test_partial_credit_and_its_reasons_reach_every_result(own, desk, tmp_path):
    swapped = "def town_means(t, p):\n    m = pd.Series(p).groupby(t).mean()\n    return m.set_axis(m.index[::-1])"
    partly = {"slope": "slope = 0.5121", "twice": "twice = 3.685", "why": "why = 'a'", "shrink": "shrink = 'c'"}
    notebook = answered(own, town_means=swapped, typical="typical = 3", middle="middle = 7 / 3", **partly)
    for student in ("a", "b"):
        submit(own, student, notebook, "quiz.ipynb", "quiz")
    stock = shutil.copytree(own, tmp_path / "stock")
    shutil.rmtree(stock / "submitted" / "b")
    forked.stock_autograde(stock, "quiz")
    assert graded(own)["a"]["score"] == 14 and exported(own)["a"]["score"] == "14"
    for root in (own, stock):
        with open_gradebook(Course(root)) as gradebook:
            assert gradebook.find_submission("quiz", "a").score == 14
    reglab(own, "feedback")
    said = Page((own / "feedback" / "a" / "quiz" / "quiz.html").read_text(encoding="utf-8")).text
    reasons = ["slope of x on y. That earns 1 of the 2 points.", "training error is high", "1 of the 2 right options"]
    assert [reason for reason in reasons if reason not in said] == [] and "1.84" not in said
    assert "The test gave 1: partly right" in reglab(own, "explain", "a")
    assert "chose a" in (text := report(own).text) and "x on y" in text
    verdict = desk(notebook, "quiz.ipynb")
    assert all("14" in form(verdict) and "slope of x on y" in form(verdict) for form in FORMATS.values())

    with open_gradebook(Course(own)) as gradebook:
        gradebook.find_grade("test_slope", "quiz", "quiz", "a").manual_score = 1.5
        gradebook.db.commit()
    assert exported(own)["a"]["score"] == "14.5"
    path = own / "exercises" / "kind2.py"
    put(path, path.read_text(encoding="utf-8").replace("credit=0.5", "credit=0.9"))
    graded(own)
    assert [row["score"] for row in exported(own).values()] == ["14.8", "14.8"]


def test_simulated_students_get_the_marks_of_their_mistakes(desk, quiz):
    for one in simulate(Course(quiz), "quiz", 3, seed=4):
        marks = desk(one.notebook, "quiz.ipynb").exercises
        assert {name: mark.misconception for name, mark in marks.items() if not mark.passed} == one.mistakes


def test_a_student_is_told_that_an_answer_will_be_marked_and_not_that_it_is_right(own):
    notebook = with_cell(answered(own, why="why = 'a'", slope=None, twice="twice = 1"), "slope = 2", "slope")
    put(own / "release" / "quiz" / "quiz.ipynb", notebook)
    last = "check('why')\nprogress('why', 'median_error')\ncheck_saved('quiz.ipynb')"
    cells = [SETUP + DATA, "slope, why = 2, 'a'", RIGHT["median_error"], last]
    script = f"from IPython import InteractiveShell as S\nfor c in {cells}: S.instance().run_cell(c)"
    said = run(own / "release" / "quiz", sys.executable, "-c", script, IPYTHONDIR=str(own / "ipython"))
    assert "why: answered, and will be marked.\nYou chose (a) It overfits." in said and "`why`: passed" not in said
    assert "1 of 1 checks pass. 1 answer will be marked" in said and "5 answers will be marked" in said
    assert "own cell does not set `slope`" in said


def test_release_refuses_what_would_be_marked_wrongly(own):
    put(own / "exercises" / "again.py", MORE)
    assert "Two questions are called `typical`" in reglab(own, "release", code=2)
    put(own / "exercises" / "again.py", 'from reglab_grader import Value\nV = Value("median_error", 1)')
    (own / "exercises" / "kind0.py").unlink()
    assert "its answer cell defines a function" in reglab(own, "sync", code=2)
    put(own / "exercises" / "again.py", FUNCTION)
    path = own / "exercises" / "kind3.py"
    put(path, path.read_text(encoding="utf-8").replace("Scaling", "Centring"))
    assert "`shrink` lacks its options. Empty it, and run `reglab sync`" in reglab(own, "release", code=2)
    source = filled(json.loads(Course(own).source("quiz").read_bytes()), {})
    del source["cells"][place(source, "why")]
    put(Course(own).source("quiz"), source)
    assert "needs an Autograded answer cell with the id `why`" in reglab(own, "release", code=2)


def test_a_corrected_key_needs_no_sync_and_gradescope_does_not_show_its_mark(own):
    put(own / "mine.ipynb", answered(own))
    path = own / "exercises" / "kind3.py"
    put(path, path.read_text(encoding="utf-8").replace('answer=["a", "c"]', 'answer=["b", "d"]'))
    results = json.loads(reglab(own, "score", str(own / "mine.ipynb"), "--format", "gradescope"))
    assert [test["name"] for test in results["tests"] if not test["score"]] == ["shrink"]
    visible = [test["name"] for test in results["tests"] if test.get("visibility") != "after_published"]
    assert visible == ["median_error", "town_means", "plot_errors", "Centre"]


def test_letters_are_read_by_the_options_that_each_student_saw(own):
    def choosing(letter):
        notebook = answered(own, why=None)
        cell(notebook, "why")["source"] = cell(notebook, "why")["source"].partition("# YOUR")[0] + f"why = {letter!r}"
        return notebook

    first = {letter: choosing(letter) for letter in "ab"}
    path = own / "exercises" / "kind3.py"
    text = path.read_text(encoding="utf-8").replace('"It overfits", "It underfits"', '"It underfits", "It overfits"')
    put(path, text.replace('answer="b"', 'answer="a"').replace('{"a": ', '{"b": '))
    reglab(own, "sync")
    reglab(own, "release")
    desk = Desk(own, "quiz", hints=False)
    assert short(desk, first["b"]) == {} and short(desk, choosing("a")) == {}
    assert short(desk, choosing("b")) == {"why": 0}
    assert "training error is high" in desk(first["a"], "quiz.ipynb").exercises["why"].hint
