"""The faulty line reaches the verdict and the feedback page, and never changes a mark."""

import json

from classroom import FIRST, feedback, graded, lost, solved, submit, with_cell

SLIP = "\n\ndef mae(y_true, y_pred):\n    # <b>sizes</b>\n    e = y_true + y_pred\n    return abs(e).mean()"


def test_the_feedback_page_marks_the_piece_and_does_so_again_from_the_stored_verdict(course):
    submit(course, "a", solved(mae=SLIP))
    for _ in range(2):
        mark = graded(course)["a"]["exercises"]["mae"]
        assert mark["points"] == 0 and "Line 5, `y_true + y_pred`" in mark["hint"]
        page = feedback(course, "a")
        assert "Line 5, y_true + y_pred" in page.text and "<b>sizes</b>" in page.text
        assert "mark" in page.tags and "b" not in page.tags
    assert ">y_true + y_pred</mark>" in (course / "feedback" / "a" / FIRST / "predictions.html").read_text("utf-8")


def test_a_slip_is_placed_though_the_answer_that_it_calls_is_wrong_too(desk):
    rmse = "def rmse(y_true, y_pred):\n    m = mse(y_true, y_pred)\n    return m ** 1.5"
    marks = desk(solved(mse="def mse(a, b):\n    return 1.0", rmse=rmse)).exercises
    assert marks["rmse"].place.startswith("Line 3, `m ** 1.5`")


def test_a_later_version_that_did_not_count_is_not_pointed_at(desk):
    later = "def mae(y_true, y_pred):\n    return abs(y_true * y_pred).mean()"
    notebook = with_cell(solved(mae=SLIP), later, before="r2")
    assert "y_true * y_pred" not in desk(notebook).exercises["mae"].hint


def test_a_raise_that_was_left_in_is_an_attempt(desk):
    mark = desk(solved(mae="def mae(a, b):\n    raise NotImplementedError()\n    return abs(a - b).mean()")).exercises[
        "mae"
    ]
    assert (mark.outcome, mark.points) == ("error", 0) and "still in the way" in mark.hint


def test_what_the_students_process_says_of_the_place_cannot_put_its_own_text_on_the_page(desk):
    said = {"cell": "a hidden case", "span": [1, 0, 1, 13], "kind": "small", "right_until": 0}
    lie = "import sys, types\nrunner = sys.modules['reglab_grader.grading.sandbox.runner']\n"
    lie += f"runner.locate = lambda *_: types.SimpleNamespace(**{json.dumps(said)})"
    result = desk(with_cell(solved(mae=SLIP), lie))
    assert lost(result) == {"mae": "wrong"} and result.exercises["mae"].place == ""


def test_code_that_ends_its_process_under_the_search_keeps_its_marks(desk):
    fatal = "import os, sys\nsys.modules['reglab_grader.grading.sandbox.runner'].locate = lambda *_: os._exit(1)"
    result = desk(with_cell(solved(mae=SLIP), fatal))
    assert lost(result) == {"mae": "wrong"} and not result.limits_hit
