"""Submissions that were damaged or oddly saved."""

import copy
import json
import random
import tracemalloc

import nbformat
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from classroom import (
    HALVED,
    NOTEBOOK,
    RIGHT,
    WRITTEN,
    as_bytes,
    blank,
    cell,
    code_cell,
    exported,
    graded,
    lost,
    place,
    solved,
    submit,
    zipped,
)
from reglab_grader.cells import grade_id

ANSWERS = [name for name in RIGHT if name != WRITTEN]
LOCKED = ["setup", *(f"test_{name}" for name in ANSWERS)]


def duplicate(notebook, name):
    notebook["cells"].insert(place(notebook, name), copy.deepcopy(cell(notebook, name)))


def split(notebook, name, keep_metadata=False):
    first = cell(notebook, name)
    head, _, tail = first["source"].rpartition("\n")
    if head:
        second = copy.deepcopy(first) | {"source": tail} if keep_metadata else code_cell(tail)
        first["source"] = head
        notebook["cells"].insert(place(notebook, name) + 1, second)


def retype(notebook, name):
    cell(notebook, name)["cell_type"] = "markdown"


def delete(notebook, name):
    notebook["cells"].remove(cell(notebook, name))


def edit(notebook, name):
    cell(notebook, name)["source"] = "print('mine now')"


def strip(notebook, ids=True):
    for each in notebook["cells"]:
        each["metadata"] = {}
        if ids:
            each.pop("id", None)


def as_version_3(notebook):
    kinds = {"code": "input", "markdown": "source"}
    cells = [
        {"cell_type": c["cell_type"], "metadata": c["metadata"], kinds[c["cell_type"]]: c["source"]}
        for c in notebook["cells"]
    ]
    return {"metadata": {}, "nbformat": 3, "nbformat_minor": 0, "worksheets": [{"cells": cells}]}


@pytest.mark.parametrize(
    ("damage", "name", "note"),
    [
        (duplicate, "mse", "is in 2 cells, which were run in order"),
        (duplicate, "test_mse", "Ran one duplicated test cell once."),
        (split, "mse", "Joined the parts of `mse`"),
        (retype, "mse", "Ran the answer `mse` as code"),
        (delete, "test_mse", "Restored one deleted test cell."),
        (edit, "test_mse", "Restored one edited test cell."),
        (retype, "test_mse", "Restored one edited test cell."),
        (delete, "setup", "Restored one deleted set-up cell."),
        (edit, "setup", "Restored one edited set-up cell."),
        (retype, "setup", "Restored one edited set-up cell."),
    ],
)
def test_a_damaged_cell_is_repaired_with_a_note(desk, damage, name, note):
    notebook = solved()
    damage(notebook, name)
    done = desk(notebook)
    assert (done.score, done.max_score) == (11, 11)
    assert note in " ".join(done.notes)
    rebuilt = nbformat.reads(done.notebook, 4)
    nbformat.validate(rebuilt)
    assert [i for i in map(grade_id, rebuilt.cells) if i] == [i for i in map(grade_id, blank()["cells"]) if i]


def test_a_clean_notebook_needs_no_note(desk):
    assert (desk(solved()).score, desk(solved()).notes) == (11, [])


def test_of_two_copies_of_an_answer_the_later_counts(desk):
    notebook = solved()
    duplicate(notebook, "mse")
    notebook["cells"][place(notebook, "mse") + 1]["source"] = HALVED
    assert lost(desk(notebook)) == {"mse": "wrong"}


def test_a_deleted_answer_is_not_attempted(desk):
    notebook = solved()
    delete(notebook, "mae")
    result = desk(notebook)
    assert (lost(result), result.score, result.max_score) == ({"mae": "not_attempted"}, 9, 11)


@pytest.mark.parametrize("ids", [False, True])
def test_answers_are_recovered_without_metadata(desk, ids):
    notebook = solved(mse=HALVED)
    strip(notebook, ids)
    result = desk(notebook)
    assert lost(result) == {"mse": "wrong"}
    assert (result.answers[WRITTEN].text, result.answers[WRITTEN].unsure) == (RIGHT[WRITTEN], False)


def test_a_written_answer_of_uncertain_place_is_flagged(desk):
    notebook = solved()
    notebook["cells"].insert(place(notebook, WRITTEN), {"cell_type": "markdown", "metadata": {}, "source": "Also…"})
    strip(notebook)
    result = desk(notebook)
    assert result.answers[WRITTEN].unsure and RIGHT[WRITTEN] in result.answers[WRITTEN].text


@pytest.mark.parametrize(
    "name", ["predictions (1).ipynb", "predictions.ipynb.json", "HW1.IPYNB", "homework", "a/b.txt"]
)
def test_a_notebook_is_found_by_content(desk, name):
    assert desk(solved(), name).score == 11
    assert desk(zipped({f"work/{name}": solved(), "__MACOSX/._x.ipynb": b"\0"}), "work.zip").score == 11


def test_of_two_notebooks_the_fuller_counts_with_a_note(desk):
    result = desk(blank(), others={"predictions-Copy1.ipynb": solved()})
    assert result.score == 11
    assert "Graded predictions-Copy1.ipynb and not predictions.ipynb" in result.notes[0]
    assert desk(solved(), others={"z.ipynb": solved(mse=HALVED)}).score == 11


def test_odd_saving_changes_nothing(desk):
    notebook = solved(mse=HALVED)
    notebook["metadata"]["kernelspec"] = {"name": "conda-env-ml-py"}
    cell(notebook, "mae")["outputs"] = [
        {"output_type": "stream", "name": "stdout", "text": ["x" * 99 + "\n"] * 300_000}
    ]
    data = b"\xef\xbb\xbf" + as_bytes(notebook)
    assert len(data) > 30e6
    assert desk(data).exercises == desk(solved(mse=HALVED)).exercises


def test_what_cannot_be_read_is_never_a_zero(course):
    submit(course, "empty", b"")
    submit(course, "cut", as_bytes(solved())[:9000])
    submit(course, "other", blank("02-least-squares"))
    submit(course, "pdf", b"%PDF-1.7", "predictions.pdf")
    submit(course, "zip", zipped({NOTEBOOK: solved()})[:500], "work.zip")
    submit(course, "blank", blank())
    before = {path: path.read_bytes() for path in (course / "submitted").rglob("*.*")}
    records, rows = graded(course), exported(course)
    causes = {
        "empty": "is empty",
        "cut": "cut off",
        "other": "another notebook",
        "pdf": "predictions.pdf",
        "zip": "damaged",
    }
    for student, cause in causes.items():
        assert (records[student]["status"], records[student]["score"]) == ("unreadable", None)
        assert cause in records[student]["notes"][0]
        assert (rows[student]["status"], rows[student]["score"]) == ("unreadable", "")
    assert (rows["blank"]["status"], rows["blank"]["score"]) == ("graded", "0")
    assert {path: path.read_bytes() for path in (course / "submitted").rglob("*.*")} == before


@pytest.mark.parametrize(
    ("name", "make", "cause"),
    [
        ("bomb.zip", lambda: zipped({"big.ipynb": b" " * 101 * 2**20}), "limit of 100 MB"),
        ("nest.zip", lambda: zipped({"b.zip": zipped({"c.zip": zipped({NOTEBOOK: solved()})})}), "nested more than 2"),
        ("many.zip", lambda: zipped(dict.fromkeys(map(str, range(2001)), b"")), "limit of 2000 files"),
        ("deep.ipynb", lambda: b'{"cells":' + b"[" * 100_000, "nested more deeply"),
        ("wide.ipynb", lambda: b'{"cells":[' + b"[]," * 5_000_001, "past the limit"),
        ("long.ipynb", lambda: {"cells": [code_cell("1")] * 2001}, "limit of 2000"),
        ("code.ipynb", lambda: {"cells": [code_cell("1+" * 500_001)]}, "characters of code"),
    ],
)
def test_past_a_limit_is_refused_by_name_in_bounded_memory(desk, name, make, cause):
    data = as_bytes(make())
    tracemalloc.start()
    result = desk(data, name)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert result.status == "unreadable" and name in result.notes[0] and cause in result.notes[0]
    assert peak < 10e6 + 3 * len(data)


def add_scratch(notebook, name):
    source = random.Random(name).choice(["1 / 0", "print(undefined)", "x = 3", "%time 1", "what is this?", ""])
    notebook["cells"].insert(place(notebook, name), code_cell(source))


def split_with_metadata(notebook, name):
    split(notebook, name, keep_metadata=True)


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(
    to_answers=st.dictionaries(st.sampled_from(ANSWERS), st.sets(st.sampled_from(range(5)), max_size=3)),
    to_locked=st.dictionaries(st.sampled_from(LOCKED), st.sampled_from([duplicate, retype, edit, delete, add_scratch])),
    stripped=st.sampled_from([None, False, True]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252"]),
    newline=st.sampled_from(["\n", "\r\n"]),
    version=st.sampled_from([3, 4.0, 4.5, 4.9]),
)
def test_no_mix_of_damage_changes_the_score(desk, to_answers, to_locked, stripped, encoding, newline, version):
    notebook = solved(mse=HALVED)
    for name, chosen in to_answers.items():
        for index in sorted(chosen - {3} if 2 in chosen else chosen):
            (add_scratch, duplicate, split, split_with_metadata, retype)[index](notebook, name)
    for name, damage in to_locked.items():
        damage(notebook, name)
    if stripped is not None:
        strip(notebook, stripped)
    for each in notebook["cells"]:
        each["source"] = each["source"].replace("\n", newline)
    notebook = as_version_3(notebook) if version == 3 else notebook | {"nbformat_minor": int(version * 10) % 10}
    text = json.dumps(notebook, indent=1, ensure_ascii=False).replace("\n", newline)
    result = desk(text.encode(encoding, "replace"))
    assert lost(result) == {"mse": "wrong"}, result.notes
    assert (result.score, result.exercises["mse"].misconception) == (9, "halved")


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(
    key=st.sampled_from(["cell_type", "source", "metadata", "id", "outputs", "attachments"]),
    name=st.sampled_from(["mae", "test_mae", WRITTEN]),
    junk=st.recursive(
        st.none() | st.integers() | st.text(max_size=8),
        lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["nbgrader", "grade_id"]), inner),
        max_leaves=4,
    ),
)
def test_junk_in_a_cell_costs_at_most_that_cell(desk, key, name, junk):
    notebook = solved()
    cell(notebook, name)[key] = junk
    assert lost(desk(json.dumps(notebook))).keys() <= ({name} if key == "source" else set())
