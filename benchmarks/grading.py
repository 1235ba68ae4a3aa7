"""Whole commands, timed from start to exit on distinct simulated submissions, with no stored result."""

import contextlib
import os
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import psutil

from reglab_grader.authoring.init import init
from reglab_grader.authoring.simulate import submit_simulated
from reglab_grader.cells import DISPLAY_TAG
from reglab_grader.course import Course
from reglab_grader.marks.gradebook import open_gradebook

Rows = Iterator[tuple[str, ...]]
ENVIRONMENT = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
# Both sides get one thread for linear algebra, which is the faster setting for matrices this small.
ENVIRONMENT |= {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}


def against_stock(folder: Path, size: int) -> Rows:
    yield (
        "Assignment",
        "`reglab grade`",
        "Stock",
        "Two stock at once",
        "Against stock",
        "Against two",
        "Marks that differ",
    )
    for assignment in ("01-predictions", "05-descent", "11-softmax"):
        ours = simulated_class(folder / assignment / "ours", assignment, size)
        with (ours / "nbgrader_config.py").open("a", encoding="utf-8") as config:
            config.write(f"c.Execute.skip_cells_with_tag = {DISPLAY_TAG!r}\n")
            config.write("c.Autograde.exporter_class = 'nbconvert.NotebookExporter'\n")  # nothing of ours after it
        stock, *halves = (Path(shutil.copytree(ours, ours.with_name(name))) for name in ("stock", "even", "odd"))
        # Each half has a gradebook of its own, so the two processes never wait for one another.
        for index, student in enumerate(Course(ours).submitters(assignment)):
            shutil.rmtree(halves[index % 2] / "submitted" / student)
        autograde = ["nbgrader", "autograde", assignment]
        fast, slow, pair = seconds(["reglab", "grade"], ours), seconds(autograde, stock), seconds(autograde, *halves)
        mine, theirs = _marks(ours, assignment), _marks(stock, assignment)
        differing = f"{sum(mine.get(key) != mark for key, mark in theirs.items())} of {len(theirs)}"
        times = (f"{each:.1f} s" for each in (fast, slow, pair))
        yield assignment, *times, f"{slow / fast:.1f}×", f"{pair / fast:.1f}×", differing


def scaling(folder: Path) -> Rows:
    yield "Submissions", "`grade`", "Each", "Peak memory", "`feedback`, `report` and `export`"
    found = []
    for size in (300, 3000):
        root = simulated_class(folder / str(size), "01-predictions", size)
        # Watching memory takes time, so it has a run of its own.
        megabytes = _peak_megabytes(["reglab", "grade"], Path(shutil.copytree(root, folder / f"{size}-watched")))
        taken = seconds(["reglab", "grade"], root)
        rest = sum(seconds(["reglab", *words], root) for words in (["feedback"], ["report"], ["export", "--out", "x"]))
        found.append((taken / size, megabytes))
        yield str(size), f"{taken:.1f} s", f"{1000 * taken / size:.0f} ms", f"{megabytes:.0f} MB", f"{rest:.1f} s"
    yield "Growth", "", *(f"{large / small - 1:+.0%}" for small, large in zip(*found, strict=True)), ""


def start_up(folder: Path) -> Rows:
    yield "`reglab --help`", "`nbgrader --help`", "Ratio"
    ours, theirs = (
        statistics.median(seconds([program, "--help"], folder) for _ in range(7)) for program in ("reglab", "nbgrader")
    )
    yield f"{ours:.2f} s", f"{theirs:.2f} s", f"{theirs / ours:.0f}×"


def simulated_class(root: Path, assignment: str, size: int) -> Path:
    course = init(root, [assignment])
    seconds(["reglab", "release"], root)
    submit_simulated(course, assignment, size)
    return root


def _start(command: list[str], folder: Path) -> "subprocess.Popen[bytes]":
    return subprocess.Popen(command, cwd=folder, env=ENVIRONMENT, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


def seconds(command: list[str], *folders: Path) -> float:
    """Run the command in all the folders at once."""
    start = time.perf_counter()
    for process in [_start(command, folder) for folder in folders]:
        if process.wait():
            raise subprocess.CalledProcessError(process.returncode, command)
    return time.perf_counter() - start


def _peak_megabytes(command: list[str], folder: Path) -> float:
    """Of the command and its descendants together, with shared pages counted once."""
    peak, process = 0, _start(command, folder)
    top = psutil.Process(process.pid)
    while process.poll() is None:
        with contextlib.suppress(psutil.Error):
            peak = max(peak, sum(each.memory_full_info().pss for each in [top, *top.children(recursive=True)]))
        time.sleep(0.05)
    return peak / 2**20


def _marks(root: Path, assignment: str) -> dict[tuple[str, str], float | None]:
    with open_gradebook(Course(root)) as gradebook:
        notebooks = [submission.notebooks[0] for submission in gradebook.assignment_submissions(assignment)]
        return {(grade.student.id, grade.name): grade.auto_score for one in notebooks for grade in one.grades}
