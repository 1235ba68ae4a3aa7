"""What a lecturer should reteach, and what still needs a person."""

import math
import re
import statistics
from collections import Counter
from dataclasses import dataclass, field

from reglab_grader.grading.verdict import AutoMark
from reglab_grader.marks.standing import Ledger, Line, Standing
from reglab_grader.pages import render

_KINDS = {"passed": "passed", "recognised": "a known mistake", "other": "another mistake", "blank": "not attempted"}
_MOST_COLUMNS = 21
_TROUBLES = {"unreadable": "Unreadable", "grader_error": "Grader error", "not_graded": "Not graded"}


@dataclass
class Group:
    title: str
    exercise: str = ""
    advice: str = ""
    example: str = ""
    students: list[str] = field(default_factory=list)


@dataclass
class Rate:
    name: str
    counts: Counter[str] = field(default_factory=Counter)

    @property
    def share(self) -> float:
        return self.counts["passed"] / self.counts.total()


class Part:
    """One assignment's part of the report."""

    def __init__(self, ledger: Ledger) -> None:
        self.assignment, self.warnings, self.most = ledger.assignment, ledger.warnings, ledger.plan.max_score
        self._guides = {slot.grade_id: slot.solved.replace("**", "") for slot in ledger.plan.template.slots}
        self._rates: dict[str, Rate] = {}
        self._groups: dict[str, dict[tuple[str, str], Group]] = {}
        self.scores = [sum(line.mark.points for line in s.lines if line.mark) for s in ledger.standings if s.lines]
        self.mean, self.median = (average(self.scores or [0]) for average in (statistics.fmean, statistics.median))
        for standing in ledger.standings:
            self._add_standing(standing)
        self.rates = list(self._rates.values())
        self.hardest = min(self.rates, key=lambda rate: rate.share, default=None)
        self.mistakes, self.unrecognised, self.to_do, self.notes = (
            sorted(self._groups.get(heading, {}).values(), key=lambda group: -len(group.students))
            for heading in ("mistakes", "unrecognised", "to_do", "notes")
        )

    @property
    def histogram(self) -> list[tuple[str, int]]:
        width = math.ceil((self.most + 1) / _MOST_COLUMNS)
        counts = Counter(int(score // width) for score in self.scores)
        return [(f"{n * width}{'+' * (width > 1)}", counts[n]) for n in range(int(self.most // width) + 1)]

    def _add_standing(self, standing: Standing) -> None:
        student = standing.person.id
        if standing.status in _TROUBLES:
            self._file("to_do", student, Group(f"{_TROUBLES[standing.status]}: {' '.join(standing.notes)}"))
        else:
            for note in standing.notes + ["Handed nothing in."] * (standing.status == "missing"):
                self._file("notes", student, Group(note))
        if standing.lateness.doubt:
            self._file("to_do", student, Group(standing.lateness.doubt))
        for line in standing.lines:
            if line.points is None:
                again = " again: a resubmission changed it" if line.by_hand else ""
                guide = "" if line.mark else self._guides[line.name]
                self._file("to_do", student, Group(f"Mark `{line.name}` in Formgrader{again}.", example=guide))
            if line.mark:
                self._add_mark(student, line, line.mark)

    def _add_mark(self, student: str, line: Line, mark: AutoMark) -> None:
        kind = {"passed": "passed", "not_attempted": "blank"}.get(mark.outcome)
        kind = kind or ("recognised" if mark.misconception else "other")
        self._rates.setdefault(line.name, Rate(line.name)).counts[kind] += 1
        if kind == "recognised":
            self._file("mistakes", student, Group(str(mark.misconception), line.name, mark.advice))
        elif kind == "other":
            behaviour = re.sub(r" at line \d+", "", mark.happened)
            code = line.answer.text if line.answer else ""
            self._file("unrecognised", student, Group(behaviour, line.name, mark.advice, code))

    def _file(self, heading: str, student: str, group: Group) -> None:
        self._groups.setdefault(heading, {}).setdefault((group.exercise, group.title), group).students.append(student)


def report(ledgers: list[Ledger]) -> str:
    return render("report", parts=[Part(ledger) for ledger in ledgers], kinds=_KINDS)
