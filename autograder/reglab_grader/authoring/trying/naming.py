"""A cell as an instructor can find it in their own notebook."""

from pathlib import Path
from typing import Any

from reglab_grader.cells import grade_id, read_source
from reglab_grader.questions.given import GIVEN_TAG, given_in
from reglab_grader.questions.headings import headings


def cell_named(path: Path, notebook: Any, place: int) -> str:
    """`notebook` is the one at `path` as solved, which may have gained a header or a given cell."""
    cell, typed = notebook.cells[place], read_source(path).cells
    alike = [index for index, other in enumerate(typed) if other.get("id", 0) == cell.get("id")]
    alike = alike or [index for index, other in enumerate(typed) if other.source == cell.source]
    if not alike and grade_id(cell) in given_in(notebook):
        return f"the {GIVEN_TAG} `{grade_id(cell)}` of source/{path.parent.name}/{path.name}"
    index = min(alike or [place], key=lambda index: abs(index - place))
    above = [heading for heading in headings(typed) if heading.place < index]
    under = f" under “{above[-1].text}”," if above else ""
    first = (cell.source.strip().splitlines() or [""])[0][:80]
    return f"cell {index + 1} of source/{path.parent.name}/{path.name},{under} which begins `{first}`"
