"""The one definition of an exercise, from which its checks, hints and simulated answers all derive."""

import hashlib
import inspect
import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Any, TypeVar

import numpy as np

from reglab.checking.assess import PASSED, Fault, Verdict, assess
from reglab.checking.compare import Tolerance
from reglab.checking.plain import encode
from reglab.checking.spec import Check, Example, Mistake, Outcome
from reglab.checking.trial import Trial, run_trial
from reglab.probes import call
from reglab_grader.errors import UserError

Answer = TypeVar("Answer", bound=Callable[..., Any])


class Case:
    """One input: an optional label, then the arguments in the function's order.

    A list of numbers becomes a float array. An argument whose name starts with an underscore goes to the
    exercise's rule alone. With `raises=ValueError`, the right answer is to refuse the input.
    """

    def __init__(self, label: str = "", /, *, raises: type[Exception] | None = None, **arguments: Any) -> None:
        self.label = label
        self.raises = raises
        self.arguments = {name: _as_array(value) for name, value in arguments.items()}


@dataclass(frozen=True)
class Misconception:
    name: str
    hint: str
    variant: Callable[..., Any]


@dataclass
class Exercise:
    """A reference function or class, its cases, its known mistakes and some other right answers.

    `name` differs from the reference's only for a separately marked demand on the same function.
    `without` lists packages, or functions such as "numpy.polyfit", that an answer may not call.
    """

    reference: Callable[..., Any]
    _: KW_ONLY
    visible: Sequence[Case]
    hidden: Callable[[np.random.Generator], Iterable[Case]]
    name: str = ""
    rtol: float = 1e-6
    atol: float = 1e-9
    without: Sequence[str] = ("sklearn",)
    probe: Callable[..., Any] = call
    rule: Callable[[Any, Any, dict[str, Any]], Fault | None] | None = None
    misconceptions: list[Misconception] = field(default_factory=list, init=False)
    alternatives: list[Callable[..., Any]] = field(default_factory=list, init=False)

    def __post_init__(self) -> None:
        self.name = self.name or self.target

    @property
    def target(self) -> str:
        """The name that the student defines, which is also the answer cell's `grade_id`."""
        return self.reference.__name__

    @property
    def topic(self) -> str:
        return self.reference.__module__.rpartition(".")[2]

    def mistake(self, name: str, hint: str) -> Callable[[Answer], Answer]:
        """Decorate a wrong answer. A student whose results match it gets `hint`."""

        def register(variant: Answer) -> Answer:
            self.misconceptions.append(Misconception(name, hint, variant))
            return variant

        return register

    def alternative(self, variant: Answer) -> Answer:
        """Decorate another right answer, which must pass."""
        self.alternatives.append(variant)
        return variant

    def visible_check(self) -> Check:
        return self._with_mistakes(self._check(self.visible), self.visible, hidden=False)

    def hidden_check(self, secret: str) -> Check:
        """The hidden cases that `secret` draws. The same secret always draws the same ones."""
        cases = self._drawn(secret)
        return self._with_mistakes(self._check(cases), cases, hidden=True)

    def _drawn(self, secret: str) -> list[Case]:
        digest = hashlib.sha256(f"{secret}:{self.name}".encode()).digest()
        return list(self.hidden(np.random.default_rng(list(digest))))

    def _check(self, cases: Sequence[Case]) -> Check:
        """A check that tells right from wrong, but knows no mistake."""
        if not cases:
            raise UserError(f"The exercise {self.name} needs at least one visible and one hidden case.")
        check = Check(
            name=self.name,
            target=self.target,
            topic=self.topic,
            probe=_kit_path(self.probe),
            rule=_kit_path(self.rule) if self.rule else None,
            without=list(self.without),
            tolerance=Tolerance(self.rtol, self.atol),
            examples=[Example(case.label, self._encoded(case), Outcome()) for case in cases],
            mistakes=[],
        )
        expected = _outcomes(self.reference, check, cases)
        for case, outcome in zip(cases, expected, strict=True):
            if outcome.error != (case.raises.__name__ if case.raises else None):
                did = f"raised {outcome.error}: {outcome.message}" if outcome.error else "did not raise"
                raise UserError(f"The reference for {self.name} {did} on the case {case.label or case.arguments}.")
        examples = [replace(e, expected=outcome) for e, outcome in zip(check.examples, expected, strict=True)]
        check = replace(check, examples=examples)
        if not (verdict := assess(check, Trial(expected))).passed:
            raise UserError(f"The reference for {self.name} fails its own check. {verdict.hint}")
        return check

    def _with_mistakes(self, check: Check, cases: Sequence[Case], hidden: bool) -> Check:
        listed = [Mistake(m.name, m.hint, _outcomes(m.variant, check, cases)) for m in self.misconceptions]
        return replace(check, mistakes=listed if hidden else [*listed, *self._derived_mistakes(check)])

    def _encoded(self, case: Case) -> dict[str, Any]:
        given = [name for name in case.arguments if not name.startswith("_")]
        order = list(inspect.signature(self.reference).parameters)
        if self.probe is call and given != order[: len(given)]:
            raise UserError(f"A case of {self.name} gives {given}, but the function takes {order}, in that order.")
        return {name: encode(value) for name, value in case.arguments.items()}

    def _derived_mistakes(self, check: Check) -> Iterator[Mistake]:
        """Slips that any function invites: two arguments exchanged, or the work done along the other axis."""
        if self.probe is not call or self.rule:
            return
        names = list(check.examples[0].given)
        slips = [
            (
                f"That is the answer with `{names[i]}` and `{names[j]}` exchanged. Check where each one is used.",
                _exchanged(self.reference, i, j),
            )
            for i, j in itertools.combinations(range(len(names)), 2)
            if np.ndim(self.visible[0].arguments[names[i]]) == np.ndim(self.visible[0].arguments[names[j]])
        ]
        axis = "That is the answer along the wrong axis. `axis=0` runs down the rows, `axis=1` across the columns."
        for hint, variant in [*slips, (axis, _transposed(self.reference))]:
            outcomes = _outcomes(variant, check, self.visible)
            ran = all(not o.error or o == e.expected for o, e in zip(outcomes, check.examples, strict=True))
            if ran and not assess(check, Trial(outcomes)).passed:
                yield Mistake(None, hint, outcomes)


def judge(exercise: Exercise, candidate: Any, secret: str) -> Verdict:
    """The verdict on visible and then hidden cases. Running every mistake is slow, so it waits for a failure."""
    for hidden in (False, True):
        cases = exercise._drawn(secret) if hidden else exercise.visible
        check = exercise._check(cases)
        trial = run_trial(candidate, check.request())
        if not assess(check, trial).passed:
            return assess(exercise._with_mistakes(check, cases, hidden), trial, hidden)
    return PASSED


def _outcomes(candidate: Callable[..., Any], check: Check, cases: Sequence[Case]) -> list[Outcome]:
    outcomes = run_trial(candidate, check.request() | {"without": []}).outcomes
    return [
        Outcome(error=o.error) if case.raises and o.error == case.raises.__name__ else replace(o, line=None)
        for case, o in zip(cases, outcomes, strict=True)
    ]


def _exchanged(reference: Callable[..., Any], i: int, j: int) -> Callable[..., Any]:
    def variant(*arguments: Any) -> Any:
        swapped = list(arguments)
        swapped[i], swapped[j] = swapped[j], swapped[i]
        return reference(*swapped)

    return variant


def _transposed(reference: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *arguments: reference(*(a.T if isinstance(a, np.ndarray) else a for a in arguments)).T


def _as_array(value: Any) -> Any:
    if isinstance(value, list):
        try:
            array = np.array(value)
        except ValueError:
            return value
        if array.dtype.kind in "iuf":
            return array.astype(float)
    return value


def _kit_path(function: Callable[..., Any]) -> str:
    if not function.__module__.startswith("reglab.probes"):
        raise UserError(f"{function.__name__} must come from reglab.probes, since students' kits run it too.")
    return f"{function.__module__}:{function.__name__}"
