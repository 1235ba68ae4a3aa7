"""A course's files under the rules of Windows and macOS, simulated."""

import io
import os
import sys
from unittest import mock

import pytest

from classroom import FIRST, HALVED, NOTEBOOK, exported, graded, put, reglab, snapshot, solved, zipped
from other_systems import pretend, windows_files
from reglab_grader import cli, storage
from reglab_grader.course import Course

not_on_macos = pytest.mark.skipif(sys.platform == "darwin", reason="the simulation needs Linux")


def collect(course, files):
    put(course / "work.zip", zipped(files))
    reglab(course, "collect", "01", "work.zip")


def stored(course):
    paths = (course / "submitted").rglob("*")
    return {p.relative_to(course).as_posix(): p.read_bytes() for p in paths if p.is_file() and p.suffix != ".json"}


def test_no_command_of_a_term_moves_or_deletes_what_it_has_open(course, monkeypatch):
    windows_files(monkeypatch)
    (course / "gradebook.db").unlink()
    reglab(course, "release")
    for notebook, score in ((solved(mse=HALVED, tasks_and_limits=""), "9"), (solved(tasks_and_limits=""), "11")):
        collect(course, {"ann.ipynb": notebook})
        graded(course)
        reglab(course, "feedback")
        assert exported(course)["ann"]["score"] == score
    assert not list(course.rglob("*.partial"))
    course.rename(course.with_name("moved")).rename(course)


@not_on_macos
@pytest.mark.parametrize(
    ("held", "command"),
    [(f"release/{FIRST}/{NOTEBOOK}", "release"), (f"submitted/ann/{FIRST}/ann.ipynb", "collect 01 bob/ann.ipynb")],
)
def test_a_folder_that_is_in_use_is_named_and_stays_whole(course, monkeypatch, held, command):
    collect(course, {"ann.ipynb": solved()})
    put(course / "bob" / "ann.ipynb", solved(mse=HALVED))
    folder = (course / held).parent
    before = snapshot(folder.parent)
    windows_files(monkeypatch)
    with (course / held).open("rb"):
        assert f"{folder}: It is read-only, or open in another program" in reglab(course, *command.split(), code=2)
    assert snapshot(folder.parent) == before


@not_on_macos
def test_a_file_is_replaced_once_a_scanner_lets_go_and_kept_while_a_spreadsheet_has_it(tmp_path, monkeypatch):
    path = put(tmp_path / "marks.csv", "old")
    windows_files(monkeypatch)
    with path.open("rb") as held:
        with pytest.raises(PermissionError, match="open in another program.*marks.csv"):
            storage.write_atomically(path, "new")
        assert snapshot(tmp_path) == {path: b"old"}
        monkeypatch.setattr(storage, "time", mock.Mock(sleep=lambda _: held.close()))
        storage.write_atomically(path, "new\n")
    assert snapshot(tmp_path) == {path: b"new\n"}


def test_each_student_has_a_folder_of_their_own_that_every_system_can_hold(course):
    ids = ["con", "AUX.x", "com1", "conrad", "a:b", "a?b", "a.", "Jos\u00e9", "JOSE\u0301"]
    put(course / "class.csv", "id,email\n" + "".join(f"{id},s{n}@example.org\n" for n, id in enumerate(ids)))
    reglab(course, "roster", "class.csv")
    files = {f"s{n}@example.org/notes.txt": str(n) for n in range(len(ids))}
    collect(course, files)
    folders = ["con_", "AUX_.x", "com1_", "conrad", "a_b", "a_b-2", "a_", "Jos\u00e9", "JOSE\u0301-2"]
    assert stored(course) == {f"submitted/{f}/{FIRST}/notes.txt": b"%d" % n for n, f in enumerate(folders)}


def test_with_no_roster_ids_that_differ_in_case_share_no_folder_and_a_renamed_one_is_found_again(course):
    collect(course, {"Ann/a.txt": "1", "ann/a.txt": "2", "nul/a.txt": "3"})
    collect(course, {"nul/a.txt": "4"})
    wanted = {"Ann": b"1", "ann-2": b"2", "nul_": b"4"}
    assert stored(course) == {f"submitted/{folder}/{FIRST}/a.txt": text for folder, text in wanted.items()}


def test_a_file_named_as_a_device_is_renamed_only_where_it_is_one(course, monkeypatch):
    if sys.platform != "win32":
        collect(course, {"bob/aux.py": "size = abs"})
        assert (course / "submitted" / "bob" / FIRST / "aux.py").is_file()

    def as_windows_10(path):
        return rf"\\.\{path.stem}" if path.stem in ("aux", "con") else str(path)

    monkeypatch.setattr("reglab_grader.intake.collecting.os", mock.Mock(**{"path.abspath": as_windows_10}))
    collect(course, {"ann/aux.py": "1", "ann/con/deep/x.txt": "2", "ann/report.aux": "3"})
    assert sorted(os.listdir(course / "submitted" / "ann" / FIRST)) == [
        "_aux.py",
        "_x.txt",
        "report.aux",
        "submission.json",
    ]


def test_deep_folders_in_a_submission_leave_room_within_the_longest_path(course, monkeypatch):
    deep, written, move = "/".join(["A long name for a folder of coursework"] * 7), [], storage.move
    monkeypatch.setattr(storage, "move", lambda *paths: written.extend(paths) or move(*paths))
    collect(course, {f"ann/{deep}/{NOTEBOOK}": solved(), f"ann/{deep}/numpy.py": "1/0", f"ann/{deep}2/numpy.py": ""})
    assert max(len(str(path.relative_to(course))) for path in written) < 259 - 100
    assert len(stored(course)) == 3 and graded(course)["ann"]["score"] == 11


def test_what_macos_leaves_in_a_folder_is_not_taken_for_ours(tmp_path):
    put(tmp_path / ".DS_Store", b"\0")
    reglab(tmp_path, "init", ".", FIRST)
    put(tmp_path / "source" / FIRST / f"._{NOTEBOOK}", b"\0\5\26\7")
    assert Course(tmp_path).source(FIRST).name == NOTEBOOK


def test_output_that_is_sent_to_a_file_on_windows_is_utf_8(monkeypatch):
    out, err = (io.TextIOWrapper(io.BytesIO(), "cp1252", write_through=True) for _ in range(2))
    pretend(monkeypatch, "win32", cli, stdout=out, stderr=err)
    monkeypatch.setattr(cli, "reglab", lambda: [stream.write("Łucja, η") for stream in (out, err)])
    cli.main()
    assert out.buffer.getvalue() == err.buffer.getvalue() == "Łucja, η".encode()
