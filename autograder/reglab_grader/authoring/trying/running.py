"""Run a notebook as a student gets it, solved and blank, in a folder that holds only the files that go with it."""

import contextlib
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from reglab.checking.spec import Response
from reglab_grader.authoring.trying.naming import cell_named
from reglab_grader.cells import role, tags
from reglab_grader.course import SETTINGS
from reglab_grader.grading.sandbox.launcher import Sandbox, launcher_for
from reglab_grader.grading.sandbox.session import Session
from reglab_grader.grading.sandbox.watchdog import StoppedError
from reglab_grader.grading.workspace import SETUP_SECONDS
from reglab_grader.questions.stages import Stages

_WITNESS = Path(__file__).with_name("witness.py")
# The instructor's cells load libraries and draw. They get some times a student's limit, or some seconds if more.
_PATIENCE, _LEAST = 3, 30
_SKIP, _MAY_RAISE = "skip-execution", {"raises-exception", "nbval-raises-exception"}
# The sandbox passes over these, so what they would have fetched is not there.
_FETCHES = re.compile(r"(?m)^\s*(\w+ *= *!|!(?! *(ls|dir|echo|head|cat|pwd)\b[^>\n]*$)|%(pip|conda|mamba|uv)\b)")
_FOR_WANT_OF_A_COMMAND = ("FileNotFoundError", "ModuleNotFoundError", "TypeError", "AttributeError")
_ADVICE = {
    "NameError": "No cell above it defines that name for students. Is it from a deleted cell, or a hidden test?",
    "ModuleNotFoundError": "Install it here, and tell students to. They never get the solutions or exercises/.",
    "FileNotFoundError": "Students get only the files in the assignment's folder and reglab_files/, and no hidden one.",
    "PermissionError": "Students get only the files in the assignment's folder and reglab_files/.",
}


@dataclass(frozen=True)
class Trouble:
    """It is not `certain` if students may well manage, as with a cell that needs the network that they have."""

    cell: str
    text: str
    certain: bool
    in_a_test: bool = False


def first_trouble(path: Path, notebooks: Stages, files: Mapping[str, bytes], sandbox: Sandbox) -> Trouble | None:
    for solved in (True, False):
        with contextlib.closing(Session(launcher_for(sandbox), dict(files))) as session:
            if found := _first_failure(session, notebooks, solved):
                place, failure, fetched = found
                in_a_test = role(notebooks.solved.cells[place]) in ("answer", "test")
                return _trouble(cell_named(path, notebooks.solved, place), failure, solved, fetched, in_a_test)
            if solved:
                with contextlib.suppress(StoppedError):
                    launcher_for(sandbox).preload(session.request({"op": "imported"}, SETUP_SECONDS)["modules"])
    return None


def _first_failure(
    session: Session, notebooks: Stages, solved: bool
) -> tuple[int, Response | StoppedError, bool] | None:
    """The cell's place, how it failed, and whether a command that fetches something was passed over."""
    witness = f"{_WITNESS.read_text(encoding='utf-8')}\nwatch({solved})"
    if failure := session.run(f"exec({witness!r}, {{'__name__': 'witness'}})", SETUP_SECONDS).failure:
        raise RuntimeError(f"the notebook could not be tried: {failure.error}: {failure.message}")
    # Once the solved notebook has run, what the blank one raises comes of an answer that is not written.
    unwritten, fetched = not solved, False
    for place, (own, cell) in enumerate(zip(notebooks.solved.cells, notebooks.released.cells, strict=True)):
        if cell.cell_type != "code" or _SKIP in tags(cell):
            continue
        source = own.source if solved and role(cell) in ("answer", "written") else cell.source
        fetched |= bool(_FETCHES.search(source))
        try:
            failure = session.run(source, max(_PATIENCE * session.limits.timeout, _LEAST)).failure
        except StoppedError as error:
            return place, error, fetched
        if failure and not _MAY_RAISE.intersection(tags(cell)):
            # Code that a person marks need have no model answer.
            unwritten |= role(cell) in ("written", "task") and failure.error == "NotImplementedError"
            if not unwritten or failure.error in ("SyntaxError", "IndentationError"):
                return place, failure, fetched
    return None


def _trouble(cell: str, failure: Response | StoppedError, solved: bool, fetched: bool, in_a_test: bool) -> Trouble:
    opening = f"With the answers {'solved' if solved else 'blank'}, students cannot run {cell}. It"
    if isinstance(failure, StoppedError):
        remedy = f"If that is as it should be, raise the limit in {SETTINGS}, or tag the cell `{_SKIP}`."
        return Trouble(cell, f"{opening} {failure.cause}. {remedy}", True)
    raises = f"raises {failure.error}: {failure.message}".rstrip(".: ")
    if failure.error == "ConnectionError" or (fetched and failure.error in _FOR_WANT_OF_A_COMMAND):
        text = f"With no network, shell or keyboard here, nothing was tried from {cell}. It {raises}."
        return Trouble(cell, text, False)
    if not solved:
        return Trouble(cell, f"{opening} {raises}. See that its solution is whole statements.", False)
    advice = _ADVICE.get(failure.error or "", "If it is meant to, tag it `raises-exception`." * (not in_a_test))
    return Trouble(cell, f"{opening} {raises}. {advice}".strip(), True, in_a_test)
