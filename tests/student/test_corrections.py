"""A corrected notebook reaches a student who has begun it."""

import copy
import json
import random
import shutil
from pathlib import Path

import nbformat
import pytest
from nbgrader.utils import compute_checksum

from classroom import (
    FIRST,
    HALVED,
    NOTEBOOK,
    RIGHT,
    WRITTEN,
    blank,
    cell,
    code_cell,
    marked,
    place,
    put,
    snapshot,
    with_cell,
)
from reglab.starting.work import Work
from reglab_grader.authoring.simulate import filled
from reglab_grader.intake.reading import SubmittedCell
from reglab_grader.intake.rebuild import rebuild
from reglab_grader.intake.template import Slot, Template


class Student:
    def __init__(self, root):
        self.root, self.editions = root, 0
        self.path = root / "work" / FIRST / NOTEBOOK

    def receives(self, notebook, name=NOTEBOOK, files=None):
        self.editions += 1
        for each in notebook["cells"]:
            if "nbgrader" in each["metadata"]:
                each["metadata"]["nbgrader"]["checksum"] = compute_checksum(nbformat.from_dict(each))
        for path, data in ({name: notebook} | (files or {})).items():
            put(self.root / "originals" / str(self.editions) / FIRST / path, data)
        return self.starts()

    def starts(self):
        return "\n".join(Work(self.root / "work", list(self.root.glob("originals/*")), self.root / "earlier").update())

    def opens(self, path=None, **answers):
        return filled(json.loads((path or self.path).read_bytes()), answers)

    def has(self, path=None):
        """The notebook, once it is seen to be valid and another start has changed nothing."""
        before = snapshot(self.root)
        assert self.starts() == "" and snapshot(self.root) == before
        saved = json.loads((path or self.path).read_bytes())
        assert nbformat.validator.isvalid(saved) and len({c["id"] for c in saved["cells"]}) == len(saved["cells"])
        return self.opens(path)


@pytest.fixture
def student(tmp_path):
    student = Student(tmp_path)
    student.receives(blank())
    return student


def corrected():
    notebook = blank()
    notebook["cells"][0]["source"] = "# Corrected"
    return notebook


def sources(notebook):
    return [each["source"] for each in notebook["cells"]]


def test_one_that_was_only_run_and_saved_is_corrected(student):
    mine = student.opens()
    cell(mine, "test_mse").update(execution_count=3, outputs=[{"output_type": "stream", "name": "stdout", "text": "x"}])
    put(student.path, mine)
    assert "was corrected" in student.receives(corrected())
    assert sources(student.has()) == sources(corrected()) and cell(student.has(), "test_mse")["execution_count"] == 3


def test_all_that_the_student_did_is_carried_over(student):
    mine = with_cell(student.opens(**RIGHT), "size = abs", before="mae")
    picture = {"a.png": {"image/png": "AAAA"}}
    cell(mine, WRITTEN).update(source="![](attachment:a.png)", attachments=picture)
    mine["cells"][2]["source"] += "\nA note."
    mine["cells"][0]["source"] = "# Mine"
    cell(mine, "setup")["source"] += "\nimport math"
    put(student.path, mine)
    new = corrected()
    cell(new, "setup")["source"] = "import os\n" + cell(new, "setup")["source"]
    cell(new, "mse")["source"] = cell(new, "mse")["source"].replace("Mean squared", "Mended")
    told = student.receives(new)
    has = student.has()
    assert sources(has)[:2] == ["# Corrected", "# Mine"] and sources(has)[3].endswith("A note.")
    assert sources(has)[place(has, "mae") - 1] == "size = abs" and cell(has, WRITTEN)["attachments"] == picture
    assert cell(has, "setup")["source"] == cell(new, "setup")["source"] + "\nimport math"
    assert cell(has, "mse")["source"] == RIGHT["mse"] and "`mse` is as you wrote it" in told and "Mended" in told
    assert "Mended" in (student.root / "work" / "WHAT-CHANGED.txt").read_text(encoding="utf-8")


@pytest.mark.parametrize("changed", [["id"], ["grade_id"], ["id", "grade_id"]])
def test_answers_follow_their_cells_through_new_ids(student, changed):
    put(student.path, student.opens(**RIGHT))
    new = corrected()
    for each in new["cells"]:
        for holder, key in ((each, "id"), (each["metadata"].get("nbgrader", {}), "grade_id")):
            if key in changed and key in holder:
                holder[key] += "2"
    student.receives(new)
    assert sources(student.has()) == sources(filled(corrected(), RIGHT))
    assert cell(student.has(), "mse2" if "grade_id" in changed else "mse")["source"] == RIGHT["mse"]


def test_an_exercise_comes_and_another_goes(student):
    put(student.path, student.opens(**RIGHT))
    new, at = corrected(), place(blank(), "mae")
    new["cells"][at : at + 2] = [marked("def median(y):\n    raise NotImplementedError()", "median", solution=True)]
    told = student.receives(new)
    assert "`mae` is no longer" in told and "`median` is new" in told
    assert sources(student.has())[at : at + 2] == [RIGHT["mae"], cell(new, "median")["source"]]
    assert 'check("mae")' not in sources(student.has())


def test_renamed_copies_are_corrected_and_other_notebooks_are_not(student):
    mine = put(student.path.with_name("ann.ipynb"), student.opens(**RIGHT))
    own = put(student.path.with_name("own.ipynb"), blank() | {"cells": [cell(student.opens(**RIGHT), "mse")]})
    before = own.read_bytes()
    student.path.unlink()
    student.receives(corrected())
    assert sources(student.has(mine)) == sources(filled(corrected(), RIGHT)) and own.read_bytes() == before
    assert sources(student.has()) == sources(corrected())


@pytest.mark.parametrize("new", [blank, corrected])
def test_the_instructor_renames_the_notebook(student, new):
    put(student.path, student.opens(**RIGHT))
    assert "is now called hw1.ipynb" in student.receives(new(), "hw1.ipynb")
    (only,) = student.path.parent.glob("*.ipynb")
    assert only.name == "hw1.ipynb" and sources(student.has(only)) == sources(filled(new(), RIGHT))


@pytest.mark.parametrize("damage", [b"", b'{"cells": [', b"[]", b'{"cells": [1]}', b'{"cells": {}}', b"\xff\xfe"])
def test_a_damaged_file_is_left_and_named(student, damage):
    put(student.path, damage)
    assert f"{NOTEBOOK} cannot be read" in student.receives(corrected()) and student.path.read_bytes() == damage


def test_a_file_that_is_held_open_is_corrected_at_the_next_start(student, monkeypatch):
    def replace(source, target, real=Path.replace):
        if target == student.path:
            raise PermissionError(13, "in use by another process")
        return real(source, target)

    old = put(student.path, student.opens(**RIGHT)).read_bytes()
    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", replace)
        assert "is not up to date" in student.receives(corrected()) and student.path.read_bytes() == old
    assert "carried over" in student.starts() and len(list(student.root.glob("earlier/*/*"))) == 1


def test_the_edition_that_was_begun_is_deleted_or_was_worked_in(student):
    mine = with_cell(student.opens(**RIGHT), "size = abs")
    original = student.root / "originals" / "1"
    for spoil in (lambda: put(original / FIRST / NOTEBOOK, mine), lambda: shutil.rmtree(original)):
        spoil()
        put(student.path, mine)
        student.receives(corrected())
        assert sources(student.has())[0] == "# Corrected" and cell(student.has(), "mse")["source"] == RIGHT["mse"]
        assert "size = abs" in sources(student.has())


def test_the_files_beside_it_follow_the_edition(student):
    names = ["reglab_files/checks/a.json", "reglab_files/checks/b.json", "reglab_files/pictures/gone.webp", "help.py"]
    student.receives(blank(), files=dict.fromkeys(names, "old"))
    for name in (names[1], names[3]):
        put(student.path.parent / name, "mine")
    told = student.receives(blank(), files=dict.fromkeys({*names} - {names[2]}, "new"))
    student.has()
    paths = [student.path.parent / name for name in names]
    assert [path.exists() and path.read_text() for path in paths] == ["new", "new", False, "mine"]
    assert list(snapshot(student.root / "earlier").values()) == [b"mine"] and "help.py, so it stays" in told


def untidy(notebook, draw):
    cells = notebook["cells"]
    cell(notebook, "setup")["source"] += "\nsize = abs"
    cell(notebook, "mae")["source"] = "def mae(a, b):\n    return size(a - b).mean()"
    twice, gone, below = draw.sample(["predict", "mse", "r2", "add_intercept"], 3)
    cells.insert(place(notebook, twice) + 1, copy.deepcopy(cell(notebook, twice)) | {"id": "copy"})
    cell(notebook, twice)["source"] = f"def {twice}(*a): return 0"
    cells[place(notebook, gone)] = code_cell(RIGHT[gone])
    cells.insert(place(notebook, below) + 2, code_cell(f"def {below}(*a): return 1"))
    cells.insert(draw.randrange(2, len(cells)), code_cell(draw.choice([HALVED, "1 / 0", "del mse"])))
    for each in cells if draw.random() < 0.5 else ():
        each["id"] = f"{draw.getrandbits(40):x}"
    return notebook


@pytest.mark.parametrize("seed", range(4))
def test_it_is_graded_as_the_old_one_would_be(tmp_path, desk, seed):
    student, first = Student(tmp_path), corrected()
    cell(first, "setup")["source"] = "import os\n" + cell(first, "setup")["source"]
    cell(first, "mse")["source"] = cell(first, "mse")["source"].replace("Mean squared", "A typo")
    student.receives(first)
    old = put(student.path, untidy(student.opens(**RIGHT), random.Random(seed))).read_bytes()
    student.receives(blank())
    before, after = (
        {n: (m.outcome, m.points) for n, m in desk(each).exercises.items()} for each in (old, student.has())
    )
    assert before == after and before["mae"] == ("passed", 2)


@pytest.mark.parametrize("in_its_cell", [True, False])
def test_a_function_that_is_given_after_a_cut_is_the_one_that_stands(student, in_its_cell):
    mine, new, at = student.opens(mse=HALVED), corrected(), place(blank(), "mse")
    if not in_its_cell:
        mine["cells"][at] = code_cell(HALVED)
    put(student.path, mine)
    new["cells"][at : at + 2] = [marked(RIGHT["mse"], "mse", locked=True)]
    assert ("`mse` is no longer asked for" in student.receives(new)) == in_its_cell
    assert sources(student.has())[at : at + 2] == [HALVED, RIGHT["mse"]]
    assert "`mse` is new" in student.receives(blank())


def problem(number, wording=""):
    """As if each were begun as a copy of the first, they share their ids."""
    cells = [code_cell(f"# Problem {number}, part {part}") for part in range(4)]
    cells += [code_cell(f"# Answer below{wording}"), marked("raise NotImplementedError()", "q1", solution=True)]
    cells = [each | {"id": f"cell-{place}"} for place, each in enumerate(cells)]
    cells[-1]["metadata"]["nbgrader"]["checksum"] = compute_checksum(nbformat.from_dict(cells[-1]))
    return blank() | {"cells": cells}


@pytest.mark.parametrize("stamped", [True, False])
@pytest.mark.parametrize(
    "names", [{1: "b", 2: "c"}, {0: "a", 1: "b", 2: "c"}, {0: "b", 1: "c", 2: "d"}, {1: "z", 2: "c"}, {2: "c"}]
)
def test_each_of_several_notebooks_keeps_its_own_answers(tmp_path, names, stamped):
    student = Student(tmp_path)
    student.receives(problem(1), "b.ipynb", {"c.ipynb": problem(2)})
    folder = student.path.parent
    for number, path in enumerate([folder / "b.ipynb", folder / "c.ipynb"], start=1):
        mine = student.opens(path, q1=f"x = {number}")
        put(path, mine if stamped else mine | {"metadata": {}})
    files = {f"{name}.ipynb": problem(number, ", please") for number, name in names.items()}
    told = student.receives(*reversed(files.popitem()), files)
    expected = {n: sources(filled(problem(k, ", please"), {"q1": f"x = {k}"} if k else {})) for k, n in names.items()}
    if 1 not in names:
        expected["b"] = sources(filled(problem(1), {"q1": "x = 1"}))
    assert {path.stem: sources(student.has(path)) for path in folder.glob("*.ipynb")} == expected
    assert ("is new" in told, "no longer" in told) == (0 in names, 1 not in names)


def test_a_copy_from_before_the_cut_is_not_told_that_it_edited_the_given_function():
    given = marked(RIGHT["mse"], "mse", locked=True)
    template = Template(NOTEBOOK, {}, [Slot(given, given["source"], given["source"])])
    assert rebuild(template, [SubmittedCell(HALVED, grade_id="mse", is_answer=True)]).notes == []
    assert rebuild(template, [SubmittedCell(HALVED, grade_id="mse")]).notes == ["Restored one edited set-up cell."]
