"""Tell a cell that a student has changed from one that they have not."""

from __future__ import annotations

import hashlib
from typing import Any


def is_as_released(cell: dict[str, Any]) -> bool:
    """Whether a saved cell still has the checksum that nbgrader gave it, whichever edition it came from."""
    try:
        marking = cell["metadata"]["nbgrader"]
        grade, solution = bool(marking["grade"]), bool(marking["solution"])
        parts = [
            "".join(cell["source"]),
            cell["cell_type"],
            grade,
            solution,
            not solution and (grade or marking["locked"]),
        ]
        parts += [marking["grade_id"], *([float(marking["points"])] if grade else [])]
        return hashlib.md5("".join(map(str, parts)).encode(), usedforsecurity=False).hexdigest() == marking["checksum"]
    except (LookupError, TypeError, ValueError, OverflowError):
        return False
