"""The marking page in Chromium, with no network, and the saved pages on a phone. All students are simulated."""

import contextlib
import os
import re
import shutil
import subprocess
import sys
import urllib.error
import urllib.request

import pytest
from playwright.sync_api import expect

from browser import offline_browser
from classroom import FIRST, ROOT, WRITTEN, exported, feedback, graded, put, reglab, solved, submit
from course_material import ASSIGNMENTS, SHIPPED
from reglab_grader.authoring.simulate import simulate
from reglab_grader.grading.plan import make_plan
from reglab_grader.marks.guides import guides
from reglab_grader.pages import render
from reglab_grader.pages.prose import prose

POINTS = {1: 1, 2: 1, 3: 0.5, 4: 0.5, 5: 1}  # of the first guide's items
MARKUP = "=1+1 <img src=x onerror=\"document.title='ran'\"><script>document.title='ran'</script>"
OVERFLOWING = """[document.documentElement, ...document.querySelectorAll('.fits')]
    .filter(e => e.scrollHeight > e.clientHeight || e.scrollWidth > e.clientWidth).map(e => e.id)"""


@pytest.fixture(scope="module")
def browser():
    with offline_browser() as browser:
        yield browser


@contextlib.contextmanager
def served(root):
    """The page's address. The server is killed, with no chance to tidy up."""
    command = [sys.executable, "-m", "reglab_grader", "mark", "01", "--no-browser"]
    with subprocess.Popen(command, cwd=root, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield next(found[0] for line in server.stdout if (found := re.search(r"http\S+", line)))
        finally:
            server.kill()


def opened(browser, address, size=(1280, 720)):
    page = browser.new_page(viewport=dict(zip(("width", "height"), size, strict=True)))
    page.on("pageerror", lambda error: pytest.fail(str(error)))
    page.goto(address)
    return page


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)
    page.evaluate("queue")


def test_a_class_is_marked_from_the_keyboard(browser, course):
    size = int(os.environ.get("REGLAB_TEST_CLASS", 36))
    first_sitting = size * 5 // 9
    students = [one for one in simulate(SHIPPED, FIRST, size * 3 // 2) if one.items][:size]
    for one in students:
        submit(course, one.student, one.notebook)
    graded(course)
    items, keys, loads = {one.student: one.items[WRITTEN] for one in students}, 0, []
    for count in (first_sitting, size):
        with served(course) as address:
            press(page := opened(browser, address))
            page.on("framenavigated", loads.append)
            assert page.inner_text("#progress") == f"{first_sitting * (count == size)} of {size} marked"
            assert count < size or page.evaluate("view.pile.student") == student  # noqa: F821
            while True:
                student, left, overflowing, name = page.evaluate(
                    f"[view.pile.student, view.questions[0].left, {OVERFLOWING}, $('name').textContent]"
                )
                if size - left >= count:
                    break
                assert not overflowing and not name
                chosen = ["f"] if items[student] == [*POINTS] else [*map(str, items[student])] or ["n"]
                press(page, *chosen, "Enter")
                keys += len(chosen) + 1
            expect(page.locator("#saved")).to_have_text("All saved")
    assert "Every written answer is marked" in page.inner_text("#notice") and not loads
    print(f"\n{keys} keys; {sum(own == [*POINTS] for own in items.values())} answers with full marks")
    records = graded(course, "--student", student) and exported(course)
    for student, own in items.items():
        assert float(records[student][WRITTEN]) == sum(POINTS.get(item, 0) for item in own)
    reglab(course, "feedback", "--student", student)
    assert f"{records[student]['score']} / 15" in next((course / "feedback" / student).rglob("*.html")).read_text(
        "utf-8"
    )


def test_two_browsers_undo_comments_the_rubric_markup_and_the_token(browser, course):
    reglab(course, "roster", put(course / "r.csv", "id,last name\na,<img src=x onerror=alert(1)>\nb,\nc,\nd,\n"))
    for student, text in zip("abcd", (f"Dose predicts the fall. {MARKUP}", "Two.", "Three.", "Four."), strict=True):
        submit(course, student, solved(**{WRITTEN: text}))
    graded(course)
    with served(course) as address:
        plain = address.partition("?")[0]
        for url, data in (
            (plain, None),
            (f"{plain}?token=x", None),
            (f"{plain}/notebook?student=a", None),
            (f"{plain}/act", b"{}"),
        ):
            with pytest.raises(urllib.error.HTTPError, match="403"):
                urllib.request.urlopen(url, data)
        with pytest.raises(urllib.error.HTTPError, match="404"):
            urllib.request.urlopen(address.replace(f"reglab/mark/{FIRST}", "api/kernels"))

        press(first := opened(browser, address))
        press(first, "h", "1", "2", "u", "c")
        first.keyboard.type("<b>=Why?</b>")
        press(first, "Enter")
        assert MARKUP in first.inner_text("#answer") and first.inner_text("#name").startswith("<img src=x")
        assert first.inner_text("#score") == "1 / 4" and not first.locator("main img, main script, #said b").count()
        with first.context.expect_page() as notebook:
            press(first, "v")
        expect(notebook.value.locator("body")).to_contain_text(MARKUP.replace("<", "< "))  # as it is stored
        assert not notebook.value.locator("img, script").count()

        press(second := opened(browser, address))
        press(second, "ArrowRight")  # under one name, it began where the first is
        second.fill("#marker", "second")
        second.press("#marker", "Enter")
        press(first, "Enter")
        assert first.inner_text("#which") == "Answer 3 of 4" and second.inner_text("#which") == "Answer 2 of 4"
        for page, keys in ((first, ["5", "c", "ArrowDown", "Enter"]), (second, ["f"])):
            press(page, *keys)
        press(second, "ArrowRight")
        assert "has this answer open too" in second.inner_text("#notice")
        press(first, "3")
        press(second, "n")
        assert "Not saved" in second.inner_text("#alert") and second.inner_text("#score") == "1.5 / 4"

        press(second, "e", "1")
        second.fill("#item-points", "0,5")
        press(second, "Enter", "ArrowRight", "p", "2", ".", "5", "Enter", "a")
        press(second, *"Neat", "Tab", *"0.25", "Enter")
        press(second, "9")
        order = [second.evaluate("async () => (await ask({do: 'step', by: 1}), view.pile.student)") for _ in range(4)]

        for assignment in ASSIGNMENTS[1:]:
            for guide in guides(make_plan(SHIPPED, assignment, hints=False).template.slots, {}).values():
                shown = [{"key": t, "html": prose(t, inline=True), "points": points} for t, points in guide.items]
                question = {"html": render("marking_question", guide=guide, code=""), "items": shown}
                first.evaluate("q => (Object.assign(view.question, q), show())", question)
                assert first.evaluate(OVERFLOWING) == [], guide.title
        assert first.title() == f"Marking {FIRST}"
    press(second, "f")
    assert "does not answer" in second.inner_text("#alert")
    rows = exported(course)
    assert [rows[student][WRITTEN] for student in order] == ["0.5", "3.5", "1.5", "0.25"]
    assert all("<b>=Why?</b>" in feedback(course, student).text for student in order[::2])


def test_pages_fit_a_phone_and_mathematics_is_set_in_its_own_font(browser, course):
    wide = "$" + "x + " * 60 + "y$ " + "w" * 200 + "\n\n- $" + "a + " * 60 + "b$"
    for one in simulate(SHIPPED, FIRST, 12):
        submit(course, one.student, one.notebook)
    submit(course, "wide", solved(**{WRITTEN: wide}))
    shutil.copytree(course / "source" / FIRST, course / "source" / "a-second-assignment")
    submit(course, "wide", solved(), assignment="a-second-assignment")
    graded(course)
    reglab(course, "report")
    reglab(course, "feedback", FIRST)
    page = opened(browser, "about:blank", (390, 800))
    for path in [course / "report.html", *course.glob("feedback/wide/*/*.html"), *sorted(ROOT.glob("preview/*.html"))]:
        page.goto(path.as_uri())
        page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true), document.fonts.ready")
        assert page.evaluate("document.documentElement.scrollWidth") <= 390, path.name
    page.goto((ROOT / "preview" / "11-softmax.html").as_uri())
    page.evaluate("document.fonts.ready")
    table = page.locator("math mtable:has(mtr + mtr)").locator("xpath=self::*[preceding-sibling::*[1][.='(']]").first
    bracket = table.locator("xpath=preceding-sibling::*[1]")
    assert bracket.bounding_box()["height"] > 0.9 * table.bounding_box()["height"]
    assert "𝐰" in page.inner_text("body") and page.evaluate("[...document.fonts][0].status") == "loaded"
