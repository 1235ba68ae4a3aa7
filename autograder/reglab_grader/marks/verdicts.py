"""The stored verdicts. The gradebook's automatic scores are copied from these files."""

import json
from dataclasses import asdict, replace
from pathlib import Path

from reglab_grader.errors import UserError
from reglab_grader.grading.verdict import AutoMark, Verdict
from reglab_grader.intake.rebuild import Answer
from reglab_grader.storage import write_atomically

FORMAT = 1


def save_verdict(state: Path, verdict: Verdict) -> None:
    data = asdict(replace(verdict, notebook=None)) | {"format": FORMAT}
    del data["notebook"]
    write_atomically(_path(state, verdict.assignment, verdict.student), json.dumps(data))


def load_verdict(state: Path, assignment: str, student: str) -> Verdict | None:
    """A damaged file counts as none, since grading again restores it."""
    try:
        data = json.loads(_path(state, assignment, student).read_bytes())
    except (FileNotFoundError, ValueError):
        return None
    if data.pop("format") > FORMAT:
        raise UserError("This course was graded by a newer Regression Lab. Upgrade to open it.")
    data["exercises"] = {name: AutoMark(**mark) for name, mark in data["exercises"].items()}
    data["answers"] = {name: Answer(**answer) for name, answer in data["answers"].items()}
    return Verdict(**data)


def _path(state: Path, assignment: str, student: str) -> Path:
    return state / "results" / assignment / f"{student}.json"
