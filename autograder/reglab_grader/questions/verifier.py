"""The test of an exercise's tests, whoever wrote it."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from reglab.checking.assess import Finding, assess
from reglab.checking.spec import Check
from reglab.checking.trial import run_trial
from reglab_grader.questions.exercise import Exercise
from reglab_grader.questions.stated import Stated


class Flaw(NamedTuple):
    """A flaw that `costs_marks` would give a wrong mark. Any other gives at worst a poor hint."""

    text: str
    costs_marks: bool


def flaws(exercise: Exercise | Stated, visible: Check, hidden: Sequence[Check]) -> Iterator[Flaw]:
    """Every right answer must pass every check, and every mistake fail each, with its own hint."""
    if isinstance(exercise, Stated):  # it has tried its own, in making its checks
        return

    def findings(candidate: Callable[..., Any]) -> list[Finding]:
        return [assess(check, run_trial(candidate, check.request())) for check in (visible, *hidden)]

    for alternative in exercise.alternatives:
        if failed := [finding for finding in findings(alternative) if not finding.passed]:
            yield Flaw(f"An alternative answer to {exercise.name} fails. {failed[0].hint}", True)
    for mistake in exercise.misconceptions:
        seen, *unseen = findings(mistake.variant)
        subject = f"The mistake `{mistake.name}`"
        if seen.passed and all(finding.passed for finding in unseen):
            yield Flaw(f"{subject} passes {exercise.name}. Add a case that shows it.", True)
        elif mistake.credit and {f.misconception for f in (seen, *unseen) if not f.passed} != {mistake.name}:
            yield Flaw(
                f"{subject} of {exercise.name} is not told apart from others, so would not get its credit.", True
            )
        elif seen.passed:
            yield Flaw(f"{subject} passes the visible check of {exercise.name}, so students get no warning.", False)
        elif (seen.misconception, seen.advice) != (mistake.name, mistake.hint):
            yield Flaw(f"{subject} of {exercise.name} gets another hint than its own: {seen.advice}", False)
        elif any(finding.passed for finding in unseen):
            yield Flaw(f"{subject} of {exercise.name} shows on the visible cases only.", False)
