"""The program behind `check_saved`: it runs a saved notebook's cells in order, and logs each check's finding."""

import gc
import importlib
import json
import os
import pkgutil
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Any

from IPython.core.interactiveshell import InteractiveShell

import reglab
from reglab import lessons
from reglab.cell_code import analyse
from reglab.checking.visible import examine


class _Deferred:
    """A lesson that loads on first use. Most reruns draw nothing, and the plotting libraries are slow to import."""

    def __init__(self, topic: str) -> None:
        self._module = f"{lessons.__name__}.{topic}"

    def __getattr__(self, name: str) -> Any:
        return getattr(importlib.import_module(self._module), name)


def main(notebook: Path, log: Path) -> None:
    def note(**event: Any) -> None:
        with log.open("a", encoding="ascii") as stream:
            print(json.dumps(event), file=stream)

    shell, checked = InteractiveShell.instance(), set()

    def check(*names: str) -> None:
        for name in names:
            if name not in checked:
                note(check=name, finding=asdict(examine(name, shell.user_ns)))
                checked.add(name)

    reglab.check = reglab.progress = check  # type: ignore[assignment]
    for lesson in pkgutil.iter_modules(lessons.__path__):
        setattr(lessons, lesson.name, _Deferred(lesson.name))
    cells = json.loads(notebook.read_text(encoding="utf-8-sig"))["cells"]
    for source in _to_run(cells):
        start = source.strip().partition("\n")[0][:40].replace("`", "'")
        note(cell=start)
        result = shell.run_cell(source)
        error = result.error_before_exec or result.error_in_exec
        if error and not isinstance(error, NotImplementedError):
            note(trouble=f"The cell that begins `{start}` raised {type(error).__name__}: {str(error)[:120]}")
    for cell in cells:
        marking = cell["metadata"].get("nbgrader", {})
        if (
            marking.get("solution")
            and "".join(cell["source"]).strip() in ("", "YOUR ANSWER HERE")
            and marking.get("grade")
        ):
            note(trouble="The written question has no answer in the saved file.")
    note(finished=True)


def _to_run(cells: list[dict[str, Any]]) -> list[str]:
    """The set-up, the answers and their checks, and the cells that these need."""
    code = [("".join(c["source"]), c["metadata"]) for c in cells if c["cell_type"] == "code"]
    chosen = {s for s, metadata in code if "nbgrader" in metadata or s.startswith(("check(", "reglab.progress("))}
    while True:
        read = {name for source in chosen for name in analyse(source).reads}
        if not (more := {source for source, _ in code if analyse(source).binds & read} - chosen):
            return [source for source, _ in code if source in chosen]
        chosen |= more


if __name__ == "__main__":
    gc.set_threshold(100_000)  # this process is ours, and spends most of its short life on imports
    main(*map(Path, sys.argv[1:]))
    # The log is complete. An orderly exit would wait for the libraries to unload, and for any thread a cell started.
    os._exit(0)
