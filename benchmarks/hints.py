"""What the visible checks say to model-written answers that nothing was tuned on, and how soon."""

import json
import re
import statistics
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from benchmarks.written_answers import Written, checks_of, notebook_with, written
from reglab.checking.assess import Finding
from reglab.checking.visible import examine

OUTCOMES = ("Named", "Placed on a marked line", "Placed on another line", "Neither", "Passes")


class Result(NamedTuple):
    answer: Written
    finding: Finding
    seconds: float

    @property
    def outcome(self) -> str:
        if self.finding.passed or self.finding.named:
            return "Passes" if self.finding.passed else "Named"
        if not (line := re.match(r"Line (\d+),", self.finding.place)):
            return "Neither"
        return "Placed on a marked line" if int(line[1]) in self.answer.faulty else "Placed on another line"


def result_of(answer: Written) -> Result:
    """Of the first of its checks that it fails."""
    with notebook_with(answer.assignment, answer.code) as namespace:
        for name in checks_of(answer.assignment, answer.target):
            start = time.perf_counter()
            result = Result(answer, examine(name, namespace, locating=True), time.perf_counter() - start)
            if not result.finding.passed:
                break
    return result


def table(pattern: str = "fresh", record: Path = Path("build/hints.json")) -> Iterator[tuple[str, ...]]:
    """`record` gets each hint beside the writer's own account of the fault, so that the two can be compared."""
    yield "Answers", "Number", *OUTCOMES, "Median", "Slowest"
    results = list(map(result_of, written(pattern)))
    for title, right in (("Wrong", False), ("Right", True)):
        some = [result for result in results if (result.answer.kind == "right") == right]
        counts, seconds = Counter(result.outcome for result in some), [result.seconds for result in some]
        shares = (f"{counts[outcome]} ({counts[outcome] / len(some):.1%})" for outcome in OUTCOMES)
        yield title, str(len(some)), *shares, f"{statistics.median(seconds):.3f} s", f"{max(seconds):.1f} s"
    rows = [
        vars(r.answer)
        | {"faulty": sorted(r.answer.faulty), "outcome": r.outcome, "hint": r.finding.hint, "s": r.seconds}
        for r in results
    ]
    record.parent.mkdir(exist_ok=True)
    record.write_text(json.dumps(rows, indent=1))
