"""The blank cell of a value or a choice."""

import re
from typing import Any

from reglab_grader.cells import exercises_named, grade_id, role


def quieten_blanks(notebook: Any) -> Any:
    """nbgrader's `raise` waits inside a blank function, but outside one it would stop Run All."""
    checked = exercises_named(notebook)
    for cell in notebook.cells:
        if role(cell) == "answer" and (name := grade_id(cell)) in checked:
            stub = r"(?m)^# YOUR CODE HERE\nraise NotImplementedError\(\)$"
            if not re.search(rf"\b(def|class) {name}\b", cell.source):
                cell.source = re.sub(stub, f"# YOUR ANSWER HERE: {name} = …", cell.source)
    return notebook
