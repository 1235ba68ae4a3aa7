"""Check the saved notebook from a clean start."""

import json
import os
import re
import sys
import time
from collections.abc import Iterator
from typing import Any

from IPython.display import display

from reglab.cell_code import analyse, is_as_released
from reglab.checking.cards import Card, progress_card
from reglab.checking.spec import check_on, load_check
from reglab.checking.visible import examine
from reglab.counting.versions import Asked, Cell
from reglab.files import ALONE, CHECKS, course_file, course_folder
from reglab.rehearsal import Rehearsal
from reglab.standalone import without_kit
from reglab.whereabouts import on_colab, saved_file

_CHECKS = re.compile(r"^(?:reglab\.)?(check|progress)\(([^)]*)\)", re.M)
_QUOTED = re.compile(r"""["'](\w+)["']""")


def check_saved(notebook: str) -> None:
    """Run the saved copy of this notebook in a new process, as the grader will, and show what passes there."""
    if "NBGRADER_EXECUTION" in os.environ:
        return
    namespace = sys._getframe(1).f_globals
    if (path := saved_file(notebook, namespace)) is None:
        display(_in_this_kernel(namespace))
        return
    try:
        saved = json.loads(path.read_text(encoding="utf-8-sig"))["cells"]
        cells = [_cell(cell) for cell in saved if cell["cell_type"] == "code"]
        rehearsal = Rehearsal([*cells, Cell("", "test")], _tests(cells, _answers(saved)))
    except (ValueError, LookupError) as error:
        display(Card("bad", f"`{path.name}` could not be checked: {error}"))
        return
    minutes = int((time.time() - path.stat().st_mtime) // 60)
    age = "less than a minute" if minutes < 1 else "a minute" if minutes == 1 else f"{minutes} minutes"
    footer = [f"This is `{path.name}` as saved {age} ago, from a clean start.", _hidden_tests()]
    if any(finding.outcome == "undecided" for finding in rehearsal.findings.values()):
        footer.insert(0, f"{_grader()} tries an answer that calls a wrong one with a correct one in its place.")
    display(progress_card(rehearsal.findings, *footer))
    troubles = [*rehearsal.troubles, *_stale(rehearsal, namespace), *_unanswered(saved)]
    if troubles:
        title = "Still to do" if course_file(ALONE) else "Before you hand in"
        display(Card("bad", title, tuple(dict.fromkeys(troubles))))


def _grader() -> str:
    return "In a terminal, `reglab score NOTEBOOK`" if course_file(ALONE) else "The grader"


def _hidden_tests() -> str:
    return (
        f"{_grader()} runs these checks and some hidden tests. Those are further cases of the same demands, "
        "and ask nothing that this notebook does not state."
    )


def _in_this_kernel(namespace: dict[str, Any]) -> Card:
    """All that can be said where the saved file is out of reach."""
    history = "\n".join(namespace.get("_ih", []))
    run = [name for _, names in _CHECKS.findall(history) for name in _QUOTED.findall(names) if check_on(name)]
    beside = sorted(path.stem for path in folder.glob("*.json")) if (folder := course_folder(CHECKS)) else []
    findings = {name: examine(name, namespace) for name in dict.fromkeys(run + beside)}
    if on_colab():
        cause, restart = "Colab does not let a notebook read its own file", "Runtime > Restart session and run all"
        last = "Then choose File > Download > Download .ipynb, and hand in that file."
    else:
        cause, restart = "No saved copy of this notebook is in the working folder", "Restart, and then Run All"
        last = "Then save." if course_file(ALONE) else "Then save, and hand in the `.ipynb` file."
    limits = (
        f"{cause}, so these are your answers as they stand in memory. "
        "Written answers were not looked at: see that none still says YOUR ANSWER HERE."
    )
    advice = f"Memory also holds cells that you have since changed or deleted. To be sure, choose {restart}. {last}"
    return (
        progress_card(findings, limits, advice, _hidden_tests()) if findings else Card("idle", f"{cause}.", (advice,))
    )


def _cell(cell: dict[str, Any]) -> Cell:
    source, marking = without_kit("".join(cell["source"])), cell["metadata"].get("nbgrader", {})
    if marking.get("solution"):
        return Cell(source, "own")
    if "display-only" in cell["metadata"].get("tags", []):
        return Cell(source, "display")
    if marking.get("grade") and not analyse(source).binds - {"grade"}:
        return Cell(source, "test")
    first = not marking.get("grade") and (marking.get("locked") or "reglab.require(" in source)
    return Cell(source, "setup" if first else "own")


def _answers(saved: list[dict[str, Any]]) -> list[str]:
    """The grade id of each code cell that is an answer's."""
    markings = (cell["metadata"].get("nbgrader", {}) for cell in saved if cell["cell_type"] == "code")
    return [marking.get("grade_id", "") if marking.get("solution") else "" for marking in markings]


def _stated(name: str, test: int, cells: list[Cell], answers: list[str]) -> tuple[tuple[str, int], ...]:
    """The cells of a value or a choice. Where the marked one is gone, it is the last above the check to set it."""
    if not load_check(name).form:
        return ()
    setting = [n for n, cell in enumerate(cells[:test]) if cell.role == "own" and name in analyse(cell.source).binds]
    own = [n for n, answer in enumerate(answers[:test]) if answer == name] or setting[-1:] or [len(cells)]
    return tuple((name, index) for index in own)


def _tests(cells: list[Cell], answers: list[str]) -> list[Asked]:
    """Each check, where the grader runs it. One that the student added counts only if the course's own is gone."""
    calls = [(index, kind, names) for index, cell in enumerate(cells) for kind, names in _CHECKS.findall(cell.source)]
    places: dict[str, int] = {}
    for index, kind, names in sorted(calls, key=lambda call: (cells[call[0]].role != "test", call[1])):
        for name in _QUOTED.findall(names):
            if cells[index].role != "own" or check_on(name):
                places.setdefault(name, index + (cells[index].role == "own") if kind == "check" else len(cells))
    targets = {name: frozenset([load_check(name).target]) for name in places}
    return [
        Asked(name, places[name], targets[name], targets[name], _stated(name, places[name], cells, answers))
        for name in sorted(places, key=places.__getitem__)
    ]


def _stale(rehearsal: Rehearsal, namespace: dict[str, Any]) -> Iterator[str]:
    for name, finding in rehearsal.findings.items():
        if finding.outcome not in ("passed", "timeout", "undecided") and (here := examine(name, namespace)).passed:
            state = "is answered" if here.unmarked else "passes"
            yield (
                f"`{name}` {state} here, but not in the saved file. {finding.happened} Save, and run this cell again. "
                "If it still fails, it leans on a cell that you have since changed, moved or deleted."
            )


def _unanswered(cells: list[dict[str, Any]]) -> Iterator[str]:
    heading = ""
    for cell in cells:
        source, marking = "".join(cell["source"]), cell["metadata"].get("nbgrader", {})
        if marking.get("solution") and marking.get("grade"):
            if source.strip() in ("", "YOUR ANSWER HERE") or is_as_released(cell):
                yield f"The written question has no answer in the saved file: `{marking.get('grade_id')}`{heading}."
        elif cell["cell_type"] == "markdown" and (titles := re.findall(r"(?m)^#+ +(.*)", source)):
            heading = f", under “{titles[-1]}”"
