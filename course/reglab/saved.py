"""Check the saved notebook from a clean start."""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from IPython.display import display

from reglab.checking.assess import Finding
from reglab.checking.cards import Card, progress_card
from reglab.checking.visible import examine

SECONDS = 90
_HIDDEN_TESTS = (
    "The grader runs these checks and some hidden tests. Those are further cases of the same demands, "
    "and ask nothing that this notebook does not state."
)


def check_saved(notebook: str) -> None:
    """Run the saved copy of this notebook in a new process, as the grader will, and show what passes there."""
    if "NBGRADER_EXECUTION" in os.environ:
        return
    # Jupyter names the notebook that started the kernel, which is right even for a renamed copy.
    names = [Path(os.environ.get("JPY_SESSION_NAME", "")).name, notebook]
    path = next((Path(name) for name in names if name.endswith(".ipynb") and Path(name).is_file()), None)
    if path is None:
        advice = "On Colab, or if you have renamed it: restart the kernel, run all cells, and read the progress card."
        display(Card("idle", f"There is no saved `{notebook}` in this folder.", (advice, _HIDDEN_TESTS)))
        return
    events = _rerun(path)
    findings = {event["check"]: Finding(**event["finding"]) for event in events if "check" in event}
    minutes = int((time.time() - path.stat().st_mtime) // 60)
    age = "less than a minute" if minutes < 1 else "a minute" if minutes == 1 else f"{minutes} minutes"
    display(progress_card(findings, f"This is `{path.name}` as saved {age} ago, from a clean start.", _HIDDEN_TESTS))
    if troubles := _troubles(events, findings, sys._getframe(1).f_globals):
        display(Card("bad", "Before you hand in", tuple(troubles)))


def _rerun(path: Path) -> list[dict[str, Any]]:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        log = Path(folder, "log")
        log.touch()
        settings = {"NBGRADER_EXECUTION": "validate", "MPLBACKEND": "Agg", "IPYTHONDIR": folder}
        command = [sys.executable, "-m", "reglab.rerun", str(path), str(log)]
        nowhere: dict[str, Any] = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
        try:
            subprocess.run(command, env=os.environ | settings, timeout=SECONDS, check=False, **nowhere)
            ending = "stopped Python"
        except subprocess.TimeoutExpired:
            ending = f"was still running after {SECONDS} seconds"
        events = [json.loads(line) for line in log.read_text(encoding="ascii").splitlines()]
    if not events or "finished" not in events[-1]:
        cells = [event["cell"] for event in events if "cell" in event]
        where = f"The cell that begins `{cells[-1]}`" if cells else "Reading the saved file"
        events.append({"trouble": f"{where} {ending}, so nothing after it was checked."})
    return events


def _troubles(events: list[dict[str, Any]], findings: dict[str, Finding], namespace: dict[str, Any]) -> list[str]:
    troubles = [event["trouble"] for event in events if "trouble" in event]
    for name, finding in findings.items():
        if not finding.passed and examine(name, namespace).passed:
            troubles.append(
                f"`{name}` passes here, but not in the saved file. {finding.happened} Save, and run this cell again. "
                "If it still fails, it leans on a cell that you have since changed, moved or deleted."
            )
    return troubles
