"""The notebook that goes to `autograded/`, for a person to mark in Formgrader or for nbval to run again."""

import json
import re
from typing import Any

from reglab_grader.cells import Cell, tags
from reglab_grader.intake.rebuild import Step
from reglab_grader.intake.template import Template


def graded_notebook(template: Template, steps: list[Step], outputs: dict[Step, list[dict[str, Any]]]) -> str:
    cells = [_cell(step, index, outputs.get(step)) for index, step in enumerate(steps)]
    return json.dumps({"cells": cells, "metadata": template.metadata, "nbformat": 4, "nbformat_minor": 5})


def _cell(step: Step, index: int, outputs: list[dict[str, Any]] | None) -> Cell:
    cell = dict(step.slot.cell) if step.slot else {"cell_type": "code" if step.is_code else "markdown", "metadata": {}}
    cell |= {"id": cell.get("id", f"cell-{index}"), "source": step.source}
    if step.is_code:
        cell |= {"outputs": outputs or [], "execution_count": None if outputs is None else index + 1}
        # Under nbval only the test cells should fail, so what was not run, or carries no marks and broke, is skipped.
        broke = any(output["output_type"] == "error" for output in outputs or [])
        kept = [tag for tag in tags(cell) if not tag.startswith("nbval-")]
        skipped = outputs is None or (broke and step.role != "test" and outputs[-1]["ename"] == "Stopped")
        extra = ["nbval-skip"] if skipped else ["nbval-raises-exception"] if broke and step.role != "test" else []
        cell["metadata"] = cell["metadata"] | {"tags": kept + extra}
    elif step.students:
        cell["source"] = _inert(step.source)
        cell |= {"attachments": cell.get("attachments", {}) | step.attachments} if step.attachments else {}
    return cell


def _inert(markdown: str) -> str:
    """Formgrader renders Markdown's HTML. A space after `<` makes a tag text, and leaves mathematics as it was."""
    return re.sub(r"(?i)(?<=\]\()\s*(javascript|vbscript):", r"\1 :", re.sub(r"<(?=[A-Za-z/!?])", "< ", markdown))
