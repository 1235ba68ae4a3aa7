"""An assignment of several notebooks. These two began as copies, so they share their grade ids and cell ids."""

import csv
import json
import shutil
import zipfile

import pytest
from nbgrader.api import Gradebook

from classroom import as_bytes, exported, graded, put, reglab, zipped
from marker import Marker, desk_of
from reglab_grader.course import Course
from reglab_grader.errors import UnreadableError
from reglab_grader.grading.plan import make_plan
from reglab_grader.intake.choosing import take_in
from reglab_grader.intake.files import Submission
from stock_course import answer, graded_test, hand_in, notebook, text, with_answers, write_course, written


def lesson(title, value):
    test = graded_test("t1", f"assert 'mark' not in globals()\nmark = 1\nassert x == {value}", points=value)
    return notebook(text(f"# {title}"), answer("q1", f"x = {value}"), test, written("why"))


ONE, TWO = lesson("Lines", 1), lesson("Curves", 3)
SOURCES = {"one.ipynb": ONE, "two.ipynb": TWO}
FIRST, SECOND = with_answers(ONE, why="First."), with_answers(TWO, why="Second.")


@pytest.fixture
def root(tmp_path_factory):
    """At the path of `course`, to share its fork server."""
    return write_course(tmp_path_factory.getbasetemp() / "course", SOURCES)


def give(root, student, question, points):
    with desk_of(root, "hw") as desk:
        Marker(desk).go(student, question).give(points=points)


def marks(root, student="ann"):
    row = exported(root)[student]
    return dict(list(row.items())[list(row).index("notes") + 1 :])


def taken(root, files):
    templates = [part.template for part in make_plan(Course(root), "hw").parts.values()]
    found = take_in(templates, Submission("s", {name: as_bytes(data) for name, data in files.items()}), 10)
    return [rebuilt and rebuilt.answers["why"].text for rebuilt in found]


def stripped(found):
    return found | {"cells": [{**cell, "id": "", "metadata": {}} for cell in found["cells"]]}


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"z.ipynb": FIRST, "a.ipynb": SECOND}, ["First.", "Second."]),
        ({"one.ipynb": SECOND, "two.ipynb": FIRST}, ["First.", "Second."]),
        ({"all.zip": zipped({"p.ipynb": stripped(SECOND), "q.ipynb": stripped(FIRST)})}, ["First.", "Second."]),
        ({"one.ipynb": SECOND}, [None, "Second."]),
        ({"one.ipynb": FIRST, "one (1).ipynb": FIRST, "Untitled.ipynb": notebook("1 + 1")}, ["First.", None]),
        ({"one.ipynb": FIRST, "two.ipynb": SECOND, "old.ipynb": "{"}, ["First.", "Second."]),
    ],
)
def test_notebooks_are_told_apart_by_content_and_none_counts_twice(root, files, expected):
    assert taken(root, files) == expected


@pytest.mark.parametrize(
    ("other", "cause"),
    [
        ({"two.ipynb": json.dumps(SECOND)[:200]}, "two.ipynb is cut off"),
        ({"b.ipynb": ""}, "two.ipynb cannot be graded"),
        ({"two.ipynb": notebook("1 + 1")}, "two.ipynb is another notebook"),
        ({"b.ipynb": notebook(answer("last_week", "y = 1"))}, "b.ipynb is another notebook"),
    ],
)
def test_a_file_that_may_be_the_missing_notebook_is_never_a_zero(root, other, cause):
    with pytest.raises(UnreadableError, match=cause):
        taken(root, {"one.ipynb": FIRST} | other)


def test_twins_go_by_name_and_are_never_guessed(root):
    write_course(root, {"p1.ipynb": ONE, "p10.ipynb": ONE})
    other = with_answers(ONE, why="Second.")
    assert taken(root, {"ann_P10.ipynb": other, "ann_p1 (2).ipynb": FIRST}) == ["First.", "Second."]
    with pytest.raises(UnreadableError, match=r"could be p1\.ipynb or p10\.ipynb"):
        taken(root, {"a.ipynb": FIRST, "b.ipynb": other})


def test_two_notebooks_pasted_into_one_are_not_half_a_zero(root):
    more = notebook(text("# More"), answer("q2", "y = 2"), graded_test("t2", "assert y == 2"))
    write_course(root, {"one.ipynb": ONE, "two.ipynb": more})
    with pytest.raises(UnreadableError, match="also holds the answers of two"):
        taken(root, {"all.ipynb": FIRST | {"cells": FIRST["cells"] + more["cells"]}})


def test_each_is_graded_alone_and_lateness_is_charged_once(root):
    put(root / "reglab.toml", "[due]\nhw = 2027-01-01\n[late]\npercent_per_day = 25")
    hand_in(root, "ann", {"one.ipynb": FIRST, "two.ipynb": SECOND, "timestamp.txt": "2027-01-02 10:00:00 UTC"})
    hand_in(root, "bob", {"two.ipynb": with_answers(SECOND, why="Bob's.")})
    hand_in(root, "cat", {"one.ipynb": FIRST, "two.ipynb": with_answers(TWO, q1="pass")})
    assert "one.ipynb was not handed in, and scores 0, for bob." in reglab(root, "grade")
    give(root, "ann", "one/why", 2)
    with Gradebook(f"sqlite:///{root}/gradebook.db") as gradebook:
        gradebook.find_grade("why", "two", "hw", "ann").manual_score = 0.5
        gradebook.db.commit()
    assert {student: record["score"] for student, record in graded(root).items()} == {"ann": 4, "bob": 3, "cat": 1}
    assert marks(root) == {"one/t1": "1", "two/t1": "3", "one/why": "2", "two/why": "0.5"}
    assert marks(root, "bob") == {"one/t1": "0", "two/t1": "3", "one/why": "0", "two/why": ""}
    assert [exported(root)["ann"][key] for key in ("score", "max_score", "late_penalty")] == ["4.5", "8", "2"]
    with Gradebook(f"sqlite:///{root}/gradebook.db") as gradebook:
        handed = gradebook.find_submission("hw", "ann")
        assert {each.name: each.score for each in handed.notebooks} == {"one": 3, "two": 3.5}
        assert (handed.score, handed.max_score, handed.late_submission_penalty) == (6.5, 8, 2)
    assert "Mark changed" not in reglab(root, "grade", "--force")


def test_names_and_marks_last_as_notebooks_are_added_renamed_and_withdrawn(root):
    source = root / "source" / "hw"
    (source / "one.ipynb").unlink()
    hand_in(root, "ann", {"two.ipynb": with_answers(SECOND, q1="x = 0")})
    graded(root)
    give(root, "ann", "t1", 1.5)
    reglab(root, "mark", "hw", "--sheet", root / "sheet.csv")
    shutil.rmtree(root / ".reglab" / "notebooks")  # as an earlier release left it

    put(source / "one.ipynb", ONE)
    put(root / "submitted" / "ann" / "hw" / "one.ipynb", with_answers(ONE, why="Second."))
    graded(root)
    (row,) = csv.DictReader((root / "sheet.csv").read_text(encoding="utf-8-sig").splitlines())
    reglab(root, "mark", "--import", put(root / "sheet.csv", f"id,points\n{row['id']},1\n"))
    assert marks(root) == (expected := {"one/t1": "1", "t1": "1.5", "one/why": "", "why": "1"})

    (source / "two.ipynb").rename(source / "zwei.ipynb")
    (source / "one.ipynb").rename(root / "aside")
    graded(root)
    assert marks(root) == {"t1": "1.5", "why": "1"}
    (root / "aside").rename(source / "one.ipynb")
    graded(root)
    assert marks(root) == expected
    with Gradebook(f"sqlite:///{root}/gradebook.db") as gradebook:
        assert {n.name: n.score for n in gradebook.find_submission("hw", "ann").notebooks} == {"one": 1, "zwei": 2.5}


def test_a_notebook_may_run_a_helper_or_the_students_other_notebook(root):
    runs = notebook("%run helper.ipynb\n%run one.ipynb", answer("q2", "y = x + H"), graded_test("t2", "assert y == 5"))
    write_course(root, {"one.ipynb": ONE, "two.ipynb": runs, "helper.ipynb": notebook("H = 4")})
    hand_in(root, "ann", {"a.ipynb": FIRST, "b.ipynb": runs})
    hand_in(root, "bob", {"a.ipynb": with_answers(ONE, q1="x = 0"), "b.ipynb": runs, "helper.ipynb": notebook("H = 5")})
    assert [record["score"] for record in graded(root).values()] == [2, 0]


def test_every_notebook_reaches_students_and_comes_back(root, tmp_path):
    reglab(root, "bundle", "--out", tmp_path / "b.zip")
    assert {"one.ipynb", "two.ipynb"} <= {
        name.rpartition("/")[2] for name in zipfile.ZipFile(tmp_path / "b.zip").namelist()
    }
    reglab(root, "bundle", "--standalone", "--out", tmp_path / "alone")
    alone = {path.name: json.loads(path.read_bytes()) for path in (tmp_path / "alone").iterdir()}
    assert sorted(alone) == ["hw-one.ipynb", "hw-two.ipynb"]
    files = {f"ann_7_{n}_{name}": with_answers(alone[name], q1="x = 3") for n, name in enumerate(alone)}
    reglab(root, "collect", "hw", put(tmp_path / "submissions.zip", zipped(files)))
    (folder,) = root.glob("submitted/*/hw")
    assert "hw: 3 / 4" in reglab(root, "score", folder)


def test_a_stray_duplicate_in_source_is_refused(root):
    put(root / "source" / "hw" / "one-Copy1.ipynb", ONE)
    assert "seems a copy of one.ipynb" in reglab(root, "release", code=2)
