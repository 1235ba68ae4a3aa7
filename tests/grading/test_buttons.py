"""Formgrader's Generate, Autograde and Generate Feedback, called as its server calls them."""

import shutil

import forked
from classroom import (
    FIRST,
    HALVED,
    NOTEBOOK,
    cell,
    editing_source,
    exported,
    graded,
    mark_by_hand,
    press,
    put,
    reglab,
    snapshot,
    solved,
    submit,
)


def test_generate_is_reglab_release(course):
    reglab(
        course,
        "data",
        "add",
        "housing",
        put(
            course / "h.csv", "area,bedrooms,price\n" + "".join(f"{900 + n * n},{n % 4},{n + 50}\n" for n in range(40))
        ),
    )
    reglab(course, "release")
    before = snapshot(course / "release")
    shutil.rmtree(course / "release" / FIRST / "reglab_files" / "checks")
    assert press(course, "generate_assignment")["success"] and snapshot(course / "release") == before
    with editing_source(course) as notebook:
        cell(notebook, "test_mse")["source"] += "\nassert False"
    refused = press(course, "generate_assignment")
    assert not refused["success"] and "does not score full marks" in refused["log"]
    assert snapshot(course / "release") == before


def test_autograde_keeps_marks_and_feedback_hides_the_tests(course):
    submit(course, "ann", solved(mse=HALVED), "my work.ipynb")
    graded(course)
    mark_by_hand(course, "ann", 3.5, "Say why.")
    submit(course, "ann", solved(), "my work.ipynb")
    assert press(course, "autograde", "ann")["success"] and exported(course)["ann"]["score"] == "14.5"
    assert press(course, "generate_feedback", "ann")["success"]
    page = (course / "feedback" / "ann" / FIRST / "predictions.html").read_text(encoding="utf-8")
    assert "14.5 / 15" in page and "Say why." in page and "HIDDEN" not in page and "reglab_grader" not in page


def test_the_autograde_command_loses_nothing_even_where_it_fails(course):
    submit(course, "ann", solved(), "my work.ipynb")
    graded(course)
    mark_by_hand(course, "ann", 3.5)
    process = forked.start(course, "nbgrader", "autograde", FIRST, "--force")
    process.join()
    assert process.exitcode == 1 and (course / "autograded" / "ann" / FIRST / NOTEBOOK).is_file()
    assert exported(course)["ann"]["score"] == "14.5"


def test_another_nbgrader_course_is_left_to_nbgrader(course):
    (course / "reglab.toml").unlink()
    shutil.rmtree(course / "release")
    result = press(course, "generate_assignment")
    assert result["success"] and "Converting notebook" in result["log"]
