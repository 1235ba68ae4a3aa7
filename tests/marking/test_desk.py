"""Marking by question, below the browser. All students here are simulated."""

import pytest
from sqlalchemy import event

from classroom import (
    FIRST,
    HALVED,
    WRITTEN,
    Page,
    cell,
    editing_source,
    exported,
    feedback,
    graded,
    mark_by_hand,
    marked,
    reglab,
    report,
    solved,
    submit,
    with_cell,
)
from course_material import ASSIGNMENTS, SHIPPED
from marker import Marker, desk_of, edit_guide
from reglab_grader.course import Course
from reglab_grader.errors import UserError
from reglab_grader.grading.plan import make_plan
from reglab_grader.marks.gradebook import open_gradebook
from reglab_grader.marks.guides import guides

ANSWERS = {
    "a": "Dose predicts pressure; the loan is classification.",
    "b": "A negative correlation.",
    "c": "Dose predicts pressure; the loan is regression.",
    "d": "A negative correlation.  ",
    "e": "",
}


@pytest.fixture
def desk(course):
    for student, text in ANSWERS.items():
        submit(course, student, solved(**{WRITTEN: text}))
    graded(course)
    with desk_of(course) as desk:
        yield desk


def written(course):
    return {student: row[WRITTEN] for student, row in exported(course).items()}


def in_formgrader(course, student, name=WRITTEN):
    with open_gradebook(Course(course)) as gradebook:
        return gradebook.find_grade(name, "predictions", FIRST, student).manual_score


@pytest.mark.parametrize("assignment", ASSIGNMENTS[1:])
def test_each_shipped_guide_is_a_rubric_that_adds_up_and_names_a_wrong_idea(assignment):
    plan = make_plan(SHIPPED, assignment, hints=False)
    found = guides(plan.template.slots, {})
    for question in (question for question in plan.questions if question.role == "written"):
        guide = found[question.grade_id]
        points = [points for _, points in guide.items]
        assert sum(max(each, 0) for each in points) == guide.out_of == question.points
        assert min(points) <= 0 and len(points) <= 10
        assert "**(a)**" in guide.question or guide.question.startswith("Write a paragraph")
        assert "Marking guide" not in guide.model + guide.notes + guide.question and len(guide.model) > 400


def test_like_answers_are_neighbours_and_identical_ones_are_marked_once(course, desk):
    marker, order = Marker(desk), []
    while not marker.view.get("end"):
        order.append(marker.students)
        marker.give(1, 3)
        marker.ask("next")
    assert order == [["c"], ["a"], ["b", "d"]]
    assert written(course) == dict.fromkeys("abcd", "1.5") | {"e": "0"} and in_formgrader(course, "d") == 1.5
    assert marker.view["questions"][0] | {"title": ""} == {
        "id": WRITTEN,
        "title": "",
        "code": False,
        "total": 4,
        "left": 0,
    }


def test_marks_follow_an_item_that_is_added_reworded_reweighted_or_removed(course, desk):
    marker = Marker(desk)
    marker.go("a").give(1, 2, 5, comment="Good on $R^2$.")
    marker.go("c").give(1, 6, points=0.25)
    marker.change(1, "Says what predicts what", 0.5)
    assert (written(course)["a"], written(course)["c"], in_formgrader(course, "a")) == ("2.5", "0.75", 2.5)
    marker.change(None, "No units", -1)
    marker.go("a").give(1, 2, 5, 9)
    graded(course, "--force")
    text = feedback(course, "a").text
    for words in ("12.5 / 15", "+0.5 Says what predicts what", "−1 No units", "0 of 0.5 Not met: (b) A grade above"):
        assert words in text
    assert "A doctor predicts" in text and ANSWERS["a"] in text and "Calls the loan" not in text
    assert "+0.25 Beside these items" in feedback(course, "c").text
    assert (
        "2 of 2 (100%) +0.5 Says what" in (text := report(course).text) and "1 of 2 (50%) 0 (a) Calls the loan" in text
    )
    assert "a 12.5 b – needs marking" in text
    marker.change(9)
    assert written(course)["a"] == "2.5" and "+0.5: Says what predicts what" in reglab(course, "explain", "a")


def test_marks_follow_edits_to_the_guide_in_the_notebook(course, desk):
    marker = Marker(desk)
    marker.go("a").give(1, 5)
    marker.go("c").give(2, 3)
    edit_guide(course, ("- 1 point: (a) Names the", "- 0 points: A new first line\n- 1 point: (a) Gives the"), points=8)
    assert (written(course)["a"], written(course)["c"]) == ("4", "3")
    assert "Not saved" in marker.give(4)["conflict"] and marker.view["question"]["most"] == 8
    edit_guide(course, ("1 point: (c) Worse", "2 points: (c) Worse"), points=5)
    assert (written(course)["a"], written(course)["c"]) == ("3", "1.5")
    assert "14" in reglab(course, "grade").partition("Mark changed")[2]

    line = "- 2 points: (c) Worse than always predicting the mean"
    edit_guide(course, (line, "- 2 points: Cites a source"))
    assert (written(course)["a"], written(course)["c"]) == ("", "1.5") and "no longer has" in reglab(course, "grade")
    edit_guide(course, ("- 2 points: Cites a source", line))
    assert written(course)["a"] == "3"


def test_formgrader_and_the_page_keep_each_others_entries(course, desk):
    marker = Marker(desk).go("a")
    marker.give(1, 2)
    mark_by_hand(course, "a", 2, "From Formgrader.")
    assert "Formgrader marked" in marker.give(1)["conflict"] and marker.pile["entry"]["comment"] == "From Formgrader."
    marker.change(1, points=0.5)
    assert written(course)["a"] == "1.5"
    mark_by_hand(course, "a", 4)
    marker.change(1, points=1)
    assert written(course)["a"] == "4"
    mark_by_hand(course, "d", 1)
    assert marker.go("b").students == ["b"] and marker.go("d").pile["points"] == 1


def test_no_marker_overwrites_another_unawares(course, desk):
    first, second = Marker(desk), Marker(desk, "second")
    assert (first.students, second.students) == (["c"], ["a"])
    second.go("c"), first.go("a")
    with desk_of(course) as elsewhere:
        third = Marker(elsewhere, "third").go("a")
        first.give(1)
        assert "first marked this answer" in third.give(1, 2)["conflict"] and written(course)["a"] == "1"
        assert "conflict" not in third.give(1, 2) and written(course)["a"] == "2"
        third.change(2, points=0.5)
        assert "changed that item" in first.change(2, "Other words", 1)["conflict"]
        third.go("b").give(points=0)
    assert first.ask("next")["end"] and first.view["questions"][0]["left"] == 1
    assert second.go("a").pile["others"] == ["first"]


def test_a_mark_for_an_answer_that_was_replaced_meanwhile_does_not_count(course, desk):
    marker = Marker(desk).go("b")
    submit(course, "d", solved(**{WRITTEN: "Worse than the mean."}))
    graded(course)
    assert "replaced" in marker.give(points=1)["conflict"]
    assert (written(course)["b"], written(course)["d"]) == ("1", "")
    assert "Worse than the mean." in marker.go("d").pile["html"]
    submit(course, "d", solved(**{WRITTEN: ANSWERS["d"]}))
    graded(course)
    assert written(course)["d"] == "1"


@pytest.mark.parametrize("points", [4.5, -1, float("nan"), float("inf")])
def test_impossible_points_are_refused(course, desk, points):
    with pytest.raises(UserError):
        Marker(desk).give(points=points)
    assert written(course)["a"] == ""


def test_code_is_reviewed_by_mistake_or_by_equal_results(course):
    odd, other = "def mse(a, b):\n    return {}", "def mse(a, b):\n    e = a - b\n    return e @ e / len(e) / 2"
    codes = [HALVED, other, odd.format("abs(a - b).max()"), odd.format("max(abs(b - a))"), odd.format("7.0"), ""]
    for student, code in zip("abcdef", codes, strict=True):
        submit(course, student, solved(mse=code, **{WRITTEN: ""}))
    graded(course)
    with desk_of(course) as desk:
        marker = Marker(desk)
        assert desk.stacks["test_mse"].piles == [["a", "b"], ["c", "d"], ["e"]] and "half" in marker.pile["html"]
        marker.give(points=1.5, comment="Only the ½.")
        marker.go("d", "test_mse").ask("apart")
        marker.give(points=0.5)
    mark_by_hand(course, "b", 1, name="test_mse")
    graded(course, "--force")
    assert [row["mse"] for row in exported(course).values()] == ["1.5", "1", "0", "0.5", "0", "0"]
    assert all("Only the ½." in feedback(course, student).text for student in "ab")


def test_an_instructors_free_text_guide_a_task_and_a_misplaced_answer(course):
    task = "Draw it.\n\n=== BEGIN MARK SCHEME ===\n- 1 point: Axes\n- 1 point: A line\n=== END MARK SCHEME ==="
    with editing_source(course) as notebook:
        cell(notebook, WRITTEN)["source"] = "Extrapolation.\n\n**Marking guide.**\n- 1 point for each of four reasons"
        new = marked(task, "draw", task=True, locked=True, points=2) | {"cell_type": "markdown"}
        notebook["cells"].append({key: new[key] for key in ("cell_type", "id", "metadata", "source")})
    reglab(course, "release")
    notebook = with_cell(solved(course, **{WRITTEN: ""}), "slope = 3")
    notebook["cells"].insert(2, {"cell_type": "markdown", "metadata": {}, "source": "It is *up here*."})
    submit(course, "a", notebook)
    graded(course)
    with desk_of(course) as desk:
        marker = Marker(desk)
        question = marker.view["question"]
        assert not question["items"] and "1 point for each of four reasons" in Page(question["html"]).text
        assert "<em>up here</em>" in marker.pile["html"] and "slope" not in marker.pile["html"]
        marker.give(points=3)
        assert [item["text"] for item in marker.ask("next")["question"]["items"]] == ["Axes", "A line"]
        assert "slope = 3" in Page(marker.pile["html"]).text
        assert "Axes" not in feedback(course, "a").text
        marker.give(2)
    assert exported(course)["a"]["score"] == "15"


def test_a_mark_and_the_next_answer_read_no_table_that_grows_with_the_class(desk):
    marker, asked = Marker(desk), {}
    event.listen(desk.session.get_bind(), "before_cursor_execute", lambda *call: asked.setdefault(*call[2:4]))
    marker.give(1)
    marker.ask("next")
    run, queries = desk.session.connection().exec_driver_sql, [q for q in asked.items() if q[0].startswith("SELECT")]
    steps = [row.detail.split() for query, values in queries for row in run(f"EXPLAIN QUERY PLAN {query}", values)]
    assert ["SEARCH", "grade"] in [step[:2] for step in steps]
    assert {step[1] for step in steps if step[0] == "SCAN"} <= {
        "sqlite_master",
        "notebook",
        "base_cell",
        "reglab_rubric",
    }
