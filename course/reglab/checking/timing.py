"""The grader's time limit, as a student's checks know it."""

import json
from dataclasses import replace

from reglab.checking.assess import Finding
from reglab.files import LIMITS, course_file

TIMEOUT = 10.0
# The hidden cases are larger than the visible ones, and the grader's machine may be slower.
_SAFE_SHARE = 0.25
STOPPED = "It was stopped"
TOO_SLOW = (
    "Either it does too much, or a loop never ends. Run any search or long experiment in a cell of its own, "
    "and write what it found into the answer."
)


def time_limit() -> float:
    """Seconds for one cell, or for one check."""
    path = course_file(LIMITS)
    return json.loads(path.read_bytes())["timeout"] if path else TIMEOUT


def timed(finding: Finding, seconds: float, limit: float) -> Finding:
    """The finding, given that the check took so long."""
    if finding.passed and seconds > limit:
        happened = f"It is right, but too slow: it took {seconds:.1f} seconds, and the grader's limit is {limit:g}."
        return Finding("timeout", happened, TOO_SLOW)
    if finding.passed and seconds > _SAFE_SHARE * limit:
        caution = f"It took {seconds:.1f} seconds, which may be too slow: the grader allows {limit:g} for larger cases."
        return replace(finding, advice=caution)
    return finding
