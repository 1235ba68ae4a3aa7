"""A newer zip, wherever it is unpacked."""

import ensurepip
import io
import json
import os
import runpy
import shutil
import signal
import subprocess
import sys
import zipfile
from pathlib import Path
from venv import EnvBuilder

import pytest

from classroom import FIRST, NOTEBOOK, RIGHT, ROOT, Page, blank, cell, put, run, snapshot, solved
from reglab.starting import command, environment
from reglab.starting.folders import gather
from reglab_grader.authoring.bundle import bundle
from reglab_grader.authoring.simulate import filled
from reglab_grader.course import Course

SECOND, THIRD = "02-least-squares", "03-features"
MINE = f"work/{FIRST}/{NOTEBOOK}"


@pytest.fixture(scope="module")
def zips(tmp_path_factory):
    """Weeks 1 to 3, each with a lesson more and another title on the first; and week 2 of another course."""
    course = Course(tmp_path_factory.mktemp("zips"))
    for stage in ("source", "release"):
        for lesson in (FIRST, SECOND, THIRD):
            shutil.copytree(ROOT / stage / lesson, course.root / stage / lesson)
    made = {}
    for week in (1, 2, 3, "other"):
        notebook = blank()
        notebook["cells"][0]["source"] = f"# Week {week}"
        put(course.released(FIRST), notebook)
        if week == "other":
            (course.state / "secret").unlink()
        made[week] = bundle(course, [FIRST, SECOND, THIRD][: 2 if week == "other" else week])
    return made


@pytest.fixture(autouse=True)
def downloads(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    return tmp_path / "Downloads"


def unpack(data, folder):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        for name in archive.namelist():
            put(folder / name.partition("/")[2], archive.read(name))
    return folder


def answer(folder, **answers):
    put(folder / MINE, filled(json.loads((folder / MINE).read_bytes()), answers))


def begun(data, folder):
    assert gather(unpack(data, folder))[0] == folder
    answer(folder, mse=RIGHT["mse"])
    return folder


def holds(folder, week, *names):
    notebook = filled(json.loads((folder / MINE).read_bytes()), {})
    assert notebook["cells"][0]["source"] == f"# Week {week}"
    assert [cell(notebook, name)["source"] for name in names] == [RIGHT[name] for name in names]


@pytest.mark.parametrize("run_the_first", [False, True])
@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("regression-lab", "regression-lab"),
        ("regression-lab", "regression-lab/regression-lab"),
        ("regression-lab", "regression-lab/week2/regression-lab"),
        ("regression-lab", f"regression-lab/work/{FIRST}/week2/regression-lab"),
        ("regression-lab", "regression-lab 2"),
        ("stats [é]", "regression-lab"),
        ("week1/stats", "week2/regression-lab"),
        ("regression-lab", "week2/regression-lab"),
        ("../Documents/regression-lab", "regression-lab (1)"),
    ],
)
def test_the_work_and_the_new_lessons_meet(zips, downloads, first, second, run_the_first):
    first, second = begun(zips[1], (downloads / first).resolve()), unpack(zips[2], downloads / second)
    old = (first / MINE).read_bytes()
    home, told = gather(first if run_the_first else second)
    assert home == first and f"New lessons: {SECOND}." in told
    holds(first, 2, "mse")
    (kept,) = (first / "earlier").rglob("*.ipynb")
    assert kept.read_bytes() == old and str(kept) in "".join(told)
    assert (first / "work" / SECOND / "reglab_files" / "checks" / "fit_simple.json").is_file()
    before = snapshot(downloads.parent)
    assert gather(first) == (first, []) and gather(second)[0] == first
    assert snapshot(downloads.parent) == before


@pytest.mark.parametrize("places", [("a", "a", "a"), ("a", "b", "a/c"), ("w3/a", "w1/a", "w2/a")])
def test_zips_out_of_order_bring_back_nothing(zips, downloads, places, monkeypatch):
    home = begun(zips[3], downloads / places[0])
    (kit,), installed = home.glob("kit/*.whl"), []
    monkeypatch.setattr(environment, "install", lambda python, wheel: installed.append(wheel))
    monkeypatch.setattr(sys, "argv", ["start.py", "--here"])
    mine = (home / MINE).read_bytes()
    for week, place in zip((1, 2), places[1:], strict=True):
        assert command.main(unpack(zips[week], downloads / place)) == 0
    assert (home / MINE).read_bytes() == mine and installed == [kit, kit]


def test_a_third_zip_after_the_folder_was_moved(zips, downloads):
    begun(zips[1], downloads / "a")
    gather(unpack(zips[2], downloads / "b"))
    home = (downloads / "a").rename(downloads / "renamed")
    answer(home, mae=RIGHT["mae"])
    assert gather(unpack(zips[3], downloads / "c"))[0] == home
    holds(home, 3, "mse", "mae")
    assert len(list((home / "earlier").rglob("*.ipynb"))) == 2 and (home / "work" / THIRD).is_dir()


def of_the_first_release(folder, lesson=FIRST):
    put(folder / "start.py", (ROOT / "tests" / "stored" / "first-start.py.txt").read_bytes())
    put(folder / "kit" / "reglab_kit-1.2.0-py3-none-any.whl", b"")
    shutil.copytree(ROOT / "release" / FIRST, folder / "originals" / "20200101-120000-000000" / lesson)
    runpy.run_path(folder / "start.py")["copy_notebooks"]()
    return folder


@pytest.mark.parametrize("place", ["old", "old/regression-lab", "new"])
def test_a_folder_of_the_first_release_is_taken_up(zips, downloads, place):
    home = of_the_first_release(downloads / "old")
    put(home / MINE, solved())
    put(home / "work" / "notes.txt", "mine")
    new = unpack(zips[2], downloads / place)
    assert gather(new)[0] == home
    holds(home, 2, *RIGHT)
    assert (home / "start.py").read_bytes() == (new / "start.py").read_bytes()
    assert (home / "work" / "notes.txt").read_text() == "mine"


def test_other_courses_and_other_people_are_left_alone(zips, downloads, monkeypatch):
    others = [begun(zips["other"], downloads / "a"), of_the_first_release(downloads / "b", "01-trees")]
    before = [snapshot(folder) for folder in others]
    mine = begun(zips[1], downloads / "c")
    assert [snapshot(folder) for folder in others] == before and not (mine / "work" / SECOND).exists()
    assert gather(unpack(zips[2], downloads / "d"), alone=True)[0] == downloads / "d"
    monkeypatch.setenv("HOME", str(downloads / "bob"))
    assert gather(unpack(zips[3], downloads / "bob" / "regression-lab"))[0] == downloads / "bob" / "regression-lab"


def test_another_course_unpacked_over_this_one_stays_apart(zips, downloads):
    home = begun(zips[1], downloads / "a")
    assert "Another course" in "".join(gather(unpack(zips["other"], home))[1])
    holds(home, 1, "mse")
    assert "Week other" in next(home.glob(f"work/course-*/{FIRST}/{NOTEBOOK}")).read_text(encoding="utf-8")


def test_work_in_both_folders_is_all_kept(zips, downloads):
    first, second = begun(zips[1], downloads / "a"), unpack(zips[2], downloads / "b")
    gather(second, alone=True)
    answer(second, mse="def mse(a, b): return 'second'", mae=RIGHT["mae"])
    for folder in (first, second):
        put(folder / "work" / "notes.txt", folder.name)
    put(second / "work" / "data.csv", "1")
    theirs = snapshot(second)
    assert gather(first)[0] == first
    holds(first, 2, "mse", "mae")
    assert {theirs[second / MINE], b"b"} <= set(snapshot(first / "earlier").values())
    assert [(first / "work" / name).read_text() for name in ("notes.txt", "data.csv")] == ["a", "1"]
    assert theirs.items() <= snapshot(second).items()
    answer(first, mae="def mae(a, b): return 'later'")
    before = snapshot(downloads)
    assert gather(second)[0] == first and snapshot(downloads) == before


def test_the_search_opens_few_of_many_folders(zips, downloads, monkeypatch):
    home = begun(zips[1], downloads / "zz" / "regression-lab")
    for number in range(1500):
        (downloads / str(number) / "deep").mkdir(parents=True)
    new, opened, scandir = unpack(zips[2], downloads / "new"), [], os.scandir
    monkeypatch.setattr(os, "scandir", lambda path: opened.append(Path(path).name) or scandir(path))
    assert gather(new)[0] == home
    assert "deep" not in opened and len(opened) < 500


def test_the_zip_holds_the_troubleshooting_page_and_names_python3(zips, downloads):
    folder = unpack(zips[1], downloads)
    page = Page((folder / "TROUBLESHOOTING.html").read_text(encoding="utf-8"))
    assert "If something breaks" in page.text and "table" in page.tags and page.links == []
    for guide in (page.text, (folder / "START-HERE.txt").read_text(encoding="ascii")):
        assert "python3 start.py" in guide and "sudo apt install python3-venv" in guide and "Replace" in guide


@pytest.mark.parametrize(
    ("system", "words"),
    [
        ("sys.version_info = (2, 7)", "python3 start.py"),
        ("sys.version_info = (3, 9, 6)", "this is 3.9. Get it from python.org, open a new terminal, and run python3"),
        ("sys.modules['ensurepip'] = None", "sudo apt install python3-venv"),
        ("import shutil; shutil.rmtree('kit')", "Unpack the whole zip"),
    ],
)
def test_with_no_package_installed_start_says_what_is_missing(zips, downloads, system, words):
    code = f"import runpy, sys; {system}; runpy.run_path('start.py')"
    assert words in run(unpack(zips[1], downloads / "é"), sys.executable, "-S", "-c", code, code=1, LC_ALL="C")


@pytest.mark.skipif(not any(Path(ensurepip.__file__).parent.glob("_bundled/pip-*")), reason="pip is not bundled")
@pytest.mark.linux
def test_here_upgrades_nothing_that_is_within_the_bounds(tmp_path):
    def wheel(name, version, *fields):
        info = f"{name}-{version}.dist-info"
        with zipfile.ZipFile(path := tmp_path / f"{name}-{version}-py3-none-any.whl", "w") as archive:
            archive.writestr(
                f"{info}/METADATA",
                "\n".join(["Metadata-Version: 2.1", f"Name: {name}", f"Version: {version}", *fields]),
            )
            archive.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
            archive.writestr(f"{info}/RECORD", "")
        return path

    EnvBuilder(symlinks=True).create(tmp_path / "venv")
    python = tmp_path / "venv" / "bin" / "python"
    for package in (*Path(ensurepip.__file__).parent.glob("_bundled/pip-*.whl"), wheel("shell", "7.34")):
        shutil.unpack_archive(package, next(tmp_path.glob("venv/lib/*/site-packages")), "zip")
    wheel("shell", "9.0")
    with pytest.MonkeyPatch.context() as patch:
        for name, value in {"NO_INDEX": 1, "FIND_LINKS": tmp_path, "UPGRADE": 1, "UPGRADE_STRATEGY": "eager"}.items():
            patch.setenv(f"PIP_{name}", str(value))
        environment.install(python, wheel("kit", "1.0", "Requires-Dist: shell>=7"))
    found = {path.name for path in tmp_path.glob("venv/lib/*/site-packages/[sk][hi]*.dist-info")}
    assert found == {"shell-7.34.dist-info", "kit-1.0.dist-info"}


def test_conda_on_windows_has_its_libraries_on_the_path(tmp_path, monkeypatch):
    monkeypatch.setattr(environment, "_WINDOWS", True)
    (tmp_path / "conda-meta").mkdir()
    path = environment.settings(tmp_path / "python.exe")["PATH"].split(os.pathsep)
    assert path[0] == str(tmp_path) and {str(tmp_path / "Library" / "bin"), str(tmp_path / "Scripts")} <= set(path)


@pytest.mark.linux
def test_ctrl_c_lets_jupyterlab_end_in_its_own_time(tmp_path):
    lab = "import time\ntry:\n print(flush=True); time.sleep(60)\nexcept KeyboardInterrupt:\n time.sleep(1); exit(7)"
    code = f"import sys, pathlib, reglab.starting.environment as e; e._LAB = {lab!r}\n"
    code += "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)\n"
    code += "sys.exit(e.run_lab(pathlib.Path(sys.executable), '.', []))"
    with subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE, start_new_session=True) as started:
        started.stdout.readline()
        os.killpg(started.pid, signal.SIGINT)
    assert started.returncode == 7
