"""How long the solved notebooks take to run."""

import json
import shutil
import statistics
import time
from pathlib import Path
from typing import Any

import nbformat
from nbclient import NotebookClient

from benchmarks.grading import Rows
from reglab_grader.authoring.simulate import filled
from reglab_grader.cells import grade_id, role
from reglab_grader.course import Course
from reglab_grader.questions.stages import stages

_SHIPPED = Course.shipped()
_ROUNDS = 3
_IMPORTS = "import ipywidgets, matplotlib.figure, pandas, sklearn.linear_model"


def run_times(folder: Path) -> Rows:
    """A real kernel from start to stop. Each round also times a notebook that only imports, as the machine's pace."""
    yield "Notebook", "Student's copy", "Slowest run", "Against imports alone", "With hidden tests"
    bare = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(_IMPORTS)])
    paces: list[float] = []
    for assignment in _SHIPPED.assignments():
        path, notebooks = folder / _SHIPPED.source(assignment).name, stages(_SHIPPED, assignment)
        shutil.copytree(_SHIPPED.released(assignment).parent, folder, dirs_exist_ok=True)
        answers = {grade_id(c): c.source for c in notebooks.solved.cells if role(c) in ("answer", "written")}
        solved = filled(notebooks.released, answers)
        times, pace = zip(*((_seconds(solved, path), _seconds(bare, path)) for _ in range(_ROUNDS)), strict=True)
        paces += pace
        usual, instructors = statistics.median(times), _seconds(notebooks.solved, path)
        ratio = usual / statistics.median(pace)
        yield assignment, f"{usual:.1f} s", f"{max(times):.1f} s", f"{ratio:.1f}×", f"{instructors:.1f} s"
    yield "Imports alone", f"{statistics.median(paces):.1f} s", f"{max(paces):.1f} s", "", ""


def _seconds(notebook: Any, path: Path) -> float:
    """The notebook is saved first, so that its last cell has something to rerun."""
    path.write_text(json.dumps(notebook), encoding="ascii")
    client = NotebookClient(nbformat.read(path, 4), resources={"metadata": {"path": path.parent}})
    start = time.perf_counter()
    client.execute()
    return time.perf_counter() - start
