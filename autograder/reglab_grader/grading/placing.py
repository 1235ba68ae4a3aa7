"""Where an answer that matches no listed mistake is at fault, for its feedback.

This runs once every mark is settled, and changes none. The student's process is given the visible check, which
students have anyway. What it says is used only to pick a piece of the answer as it was handed in.
"""

import contextlib
from collections.abc import Iterator

from reglab.checking.assess import assess
from reglab.checking.places import SEARCH_SECONDS, placed
from reglab_grader.grading.judge import Judge
from reglab_grader.grading.plan import Demand
from reglab_grader.grading.sandbox.watchdog import StoppedError
from reglab_grader.grading.verdict import AutoMark, digest_of_results


def with_places(judge: Judge) -> dict[str, AutoMark]:
    """The judge's marks, each with its place where one is found."""
    return judge.marks | dict(_placed(judge))


def _placed(judge: Judge) -> Iterator[tuple[str, AutoMark]]:
    told = set()  # one fault an answer is enough to be going on with
    for test in judge.tests.values():
        mark = judge.marks[test.name]
        if mark.passed or mark.answer in told:
            continue
        told.add(mark.answer)
        # An answer that was stopped gave no results, and would take as long again.
        if mark.wants_a_place and mark.results and judge.workspace.spent < judge.limits.submission_seconds / 2:
            try:
                for demand in test.demands:
                    mark = mark if mark.place else _with_place(judge, demand, mark, test.name)
            except (StoppedError, RuntimeError):
                judge.workspace.close()
            yield test.name, mark


def _with_place(judge: Judge, demand: Demand, mark: AutoMark, name: str) -> AutoMark:
    workspace, loan = judge.workspace, judge.loans.get((name, mark.results))
    answers = [step.source for step in judge.steps if step.students and step.answer == mark.answer]
    with workspace.borrowing(loan) if loan and loan.names else contextlib.nullcontext():
        # The notebook may end with another version of the answer than the one that was marked.
        trial = workspace.session.trial(demand.candidate, demand.visible, workspace.timeout)
        if not trial or digest_of_results(trial) != mark.results or assess(demand.visible, trial).passed:
            return mark
        apart = list(judge.plan.template.answers)
        spot = workspace.session.locate(demand.candidate, demand.visible, apart, SEARCH_SECONDS)
    spots = (spot and spot.within(text) for text in answers)
    return placed(mark, next(filter(None, spots), None))
