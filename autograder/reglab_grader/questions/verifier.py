"""The test of an exercise's tests, whoever wrote it."""

import inspect
import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from reglab.checking.assess import Finding, assess
from reglab.checking.plain import has_table
from reglab.checking.spec import Check
from reglab.checking.trial import run_trial
from reglab_grader.questions.exercise import Exercise
from reglab_grader.questions.stated import Stated, Value


class Flaw(NamedTuple):
    """A flaw that `costs_marks` would give a wrong mark. Any other gives at worst a poor hint."""

    text: str
    costs_marks: bool


def flaws(exercise: Exercise | Stated, visible: Check, hidden: Sequence[Check]) -> Iterator[Flaw]:
    """Every right answer must pass every check, and every mistake fail each, with its own hint."""
    if isinstance(exercise, Stated):  # it has tried its own, in making its checks
        if isinstance(exercise, Value) and exercise.seems_rounded:
            advice = "If you rounded it, give `rtol` or `atol`, or the exact answer fails. If not, give rtol=1e-6."
            yield Flaw(f"The Value `{exercise.name}` has few figures and no tolerance. {advice}", False)
        return

    def findings(candidate: Callable[..., Any]) -> list[Finding]:
        return [assess(check, run_trial(candidate, check.request())) for check in (visible, *hidden)]

    if _sorts_unchecked(exercise, visible):
        idle = any(
            all(finding.passed for finding in findings(lambda *given, n=n: given[n]))
            for n in range(len(visible.examples[0].given))
        )
        harm = "an answer that does nothing passes" if idle else "any order passes"
        advice = "Give it ordered=True, and ask for the order in its text; or ordered=False."
        yield Flaw(f"The reference for {exercise.name} sorts a table, but {harm}. {advice}", idle)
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


def _sorts_unchecked(exercise: Exercise, visible: Check) -> bool:
    if exercise.ordered is not None or visible.tolerance.ordered or exercise.rule:
        return False
    sorts = re.search(r"\.(sort_values|sort_index|nlargest|nsmallest)\(", inspect.getsource(exercise.reference))
    return bool(sorts) and any(has_table(example.expected.data) for example in visible.examples)
