"""What the feedback, the report and the preview show. All students here are simulated."""

import base64
import io
import json
import re

import numpy as np
import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st
from nbconvert.filters.markdown_mistune import markdown2html_mistune
from PIL import Image

from classroom import (
    FIRST,
    HALVED,
    NOTEBOOK,
    ROOT,
    WRITTEN,
    Page,
    cell,
    exported,
    feedback,
    graded,
    mark_by_hand,
    put,
    reglab,
    report,
    solved,
    submit,
)
from course_material import ASSIGNMENTS, SHIPPED, exercises_of, source_of
from marker import Marker, desk_of
from reglab.checking.assess import assess
from reglab.checking.trial import run_trial
from reglab_grader.authoring.simulate import simulate
from reglab_grader.cells import grade_id
from reglab_grader.grading.graded_notebook import _inert
from reglab_grader.pages.prose import prose


def picture(size=4):
    Image.fromarray(np.random.default_rng(0).integers(0, 255, (size, size, 3), "uint8")).save(
        png := io.BytesIO(), "png"
    )
    return base64.b64encode(png.getvalue()).decode()


def test_formulas_markdown_and_pasted_pictures_are_shown_wherever_an_answer_is(course):
    small, large = picture(), picture(120)
    text = f"**Bold** $a<b$ ![](attachment:a.png) ![](data:image/png;base64,{large}) ![](https://example.org/x.png) end"
    notebook = solved(**{WRITTEN: text})
    cell(notebook, WRITTEN)["attachments"] = {"a.png": {"image/png": small}}
    submit(course, "a", notebook)
    graded(course)
    mark_by_hand(course, "a", 1, "See $\\sqrt{x}$.")
    with desk_of(course) as desk:
        shown = Page(Marker(desk).pile["html"])
    for page in (shown, feedback(course, "a")):
        assert page.links == [f"data:image/png;base64,{data}" for data in (small, large)]
        assert "Bold a < b" in page.text and "$" not in page.text.partition("Bold")[2] and "x.png] end" in page.text
    assert "msqrt" in page.tags and "Question (a) For each scenario" in page.text
    assert "$a<b$" in cell(json.loads((course / "autograded" / "a" / FIRST / NOTEBOOK).read_bytes()), WRITTEN)["source"]


@pytest.mark.parametrize(
    ("typed", "tag"),
    [
        (r"$$\begin{bmatrix} a \\[2pt] b \end{bmatrix}$$", "mtable"),
        ("\\begin{align}\na &= b \\\\ &= c\n\\end{align}", "mtable"),
        (r"$$\begin{eqnarray} a &=& b \end{eqnarray}$$", "mtable"),
        (r"so $$x^2 \tag{1}$$ here", "msup"),
        (r"$\text{y_true} - \mbox{mean}$", "mtext"),
        (r"${\bf w} \over 50% + 1$", "mfrac"),
        (r"$x^2^3 <b>$", "code"),
        ("It costs $5 and then $10 <img src=x>.", "p"),
        (r"$\text{<img src=x onerror=y>} \href{javascript:x}{y}$ [a](javascript:x)", "p"),
    ],
)
def test_what_students_type(typed, tag):
    page = Page(prose(typed))
    assert tag in page.tags and not page.tags & {"img", "b", "a"} and "2pt" not in page.text.replace(" ", "")
    assert "$" not in page.text or tag in ("code", "p")


pieces = ["<", ">", "$", "b", "img", "script", "div", " ", "\n", "> ", "- ", "/", "=", '"', "src", "!--", "a:", "`"]


@seed(0)
@settings(max_examples=400, database=None, deadline=None)
@given(st.lists(st.sampled_from([*pieces, "<b", "<div", "<img src"]), max_size=12).map("".join))
def test_no_students_tag_reaches_formgrader(text):
    tags = Page(markdown2html_mistune(_inert(text))).tags
    assert tags <= {"p", "blockquote", "ul", "li", "code", "pre", "h1", "h2", "a", "hr", "br"}


def test_control_characters_are_made_visible(course):
    reglab(course, "roster", put(course / "r.csv", "id,last name\na,Es\x1bcape\n"))
    submit(course, "a", solved(mae="def mae(a, b):\n    raise ValueError('\\x1b[2J\\0')", **{WRITTEN: "Nul\0 \x1b"}))
    graded(course)
    assert exported(course)["a"]["last_name"] == "Es␛cape" and "Nul␀ ␛" in feedback(course, "a").text
    for page in (feedback(course, "a"), report(course)):
        assert "Es␛cape" in page.text and "␛[2J␀" in page.text and not re.search("[\0\x1b]", page.text)


def test_the_report_reteaches_what_cost_the_class_most(course):
    codes = [{"rmse": "def rmse(a, b):\n    return mse(a, b)"}] * 3 + [{"mae": "def mae(a, b):\n    return 7.0"}] * 2
    for student, code in zip("abcdef", [*codes, {"mse": HALVED}], strict=True):
        submit(course, student, solved(**code))
    graded(course)
    assert "Reteach first: 2 of 6 made the same mistake in mae , which cost the class 4 points" in report(course).text
    with desk_of(course) as desk:
        Marker(desk).give(1, 2, 3, 4)
    assert "6 of the 6 marked by the rubric missed this item" in report(course).text


def test_a_failure_on_hidden_cases_alone_shows_a_small_case_that_fails(desk):
    wrong = "def mae(a, b):\n    return abs(a - b).mean() + (abs(a - b).max() > 30)"
    mark = desk(solved(mae=wrong)).exercises["mae"]
    (a, b, expected) = re.search(
        r"Try `y_true=(.*?)`, `y_pred=(.*?)`: the result should be (.*)\.", mark.happened
    ).groups()
    errors = np.abs(np.subtract(json.loads(a), json.loads(b)))
    assert len(errors) <= 5 and errors.max() > 30 and errors.mean() == pytest.approx(float(expected), rel=1e-5)


def test_simulated_right_answers_are_right():
    exercises, seen = exercises_of("02-least-squares"), {}
    for one in simulate(SHIPPED, "02-least-squares", 60):
        wrong = {exercises[name].target for name in one.mistakes}
        seen |= {
            c["source"].partition("# Sim")[0]: grade_id(c) for c in one.notebook["cells"] if grade_id(c) not in wrong
        }
    for exercise in exercises.values():
        check = exercise.visible_check(mistakes=False)
        for source in (source for source, name in seen.items() if name == exercise.target):
            exec(source, namespace := exercise.reference.__globals__ | {"__name__": "__main__"})
            assert assess(check, run_trial(namespace[exercise.target], check.request())).passed, source


@pytest.mark.parametrize("assignment", ASSIGNMENTS)
def test_every_formula_of_the_course_is_set(assignment):
    for text in (c.source for c in source_of(assignment).cells if c.cell_type == "markdown"):
        page = Page(re.sub(r"(?s)<code>[^$].*?</code>", "", prose(text, ours=True)))
        assert not re.search(r"(?<!\\)\$(?![\d ])|\\[a-z]|\[ ?\d ?p ?t", page.text) and "merror" not in page.tags, text


def test_the_preview_shows_output_hints_and_the_way_on():
    pages = {
        name: Page((ROOT / "preview" / f"{name}.html").read_text(encoding="utf-8")) for name in ("index", *ASSIGNMENTS)
    }
    assert re.search(r"RMSE \d+\.\d MAE", pages[FIRST].text) and "exactly half" in pages[FIRST].text
    assert "table" in pages["12-capstone"].tags and "not yet" in pages["index"].text
    assert {"00-welcome.html", "02-least-squares.html", "index.html"} <= {*pages[FIRST].links}
