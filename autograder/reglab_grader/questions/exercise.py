"""The one definition of an exercise, from which its checks, hints and simulated answers all derive."""

import contextlib
import hashlib
import inspect
import itertools
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from reglab.checking.assess import PASSED, Fault, Finding, assess, credited
from reglab.checking.compare import Tolerance
from reglab.checking.plain import encode
from reglab.checking.spec import Check, Example, Mistake, Response
from reglab.checking.trial import Trial, run_trial
from reglab.locating.place import can_be_searched
from reglab.probes import call
from reglab_grader.errors import UserError
from reglab_grader.questions.defaults import (
    asks_for_labels,
    asks_for_order,
    default_probe,
    with_axes,
    without_statements,
)
from reglab_grader.questions.probes import portable
from reglab_grader.questions.routes import names_of_parts, with_routes

if TYPE_CHECKING:
    from reglab_grader.questions.stated import Stated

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
    variant: Any  # a function, or for a value or a choice, a `Given`
    credit: float = 0

    def __post_init__(self) -> None:
        if not isinstance(self.credit, int | float) or not 0 <= self.credit < 1:
            raise UserError(f"The credit for `{self.name}` is a share of the points: at least 0, and below 1.")


@dataclass
class Exercise:
    """A reference function or class, its cases, its known mistakes and some other right answers.

    `name` differs from the reference's only for a separately marked demand on the same function.
    `without` lists packages, or functions such as "numpy.polyfit", that an answer may not call.
    `calls` are what is done with an instance of a class. With `ordered`, a table's order is part of the answer;
    by default it is, if the docstring speaks of an order.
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
    calls: Sequence[str] = ()
    ordered: bool | None = None
    misconceptions: list[Misconception] = field(default_factory=list, init=False)
    alternatives: list[Callable[..., Any]] = field(default_factory=list, init=False)
    earlier_forms: dict[str, "Exercise"] = field(default_factory=dict, init=False)

    def __post_init__(self) -> None:
        self.name = self.name or self.target

    @property
    def target(self) -> str:
        """The name that the student defines, which is also the answer cell's `grade_id`."""
        return self.reference.__name__

    @property
    def topic(self) -> str:
        return self.reference.__module__.rpartition(".")[2]

    def mistake(self, name: str, hint: str, *, credit: float = 0) -> Callable[[Answer], Answer]:
        """Decorate a wrong answer. A student whose results match it gets `hint`, and this share of the points."""

        def register(variant: Answer) -> Answer:
            self.misconceptions.append(Misconception(name, hint, variant, credit))
            return variant

        return register

    def alternative(self, variant: Answer) -> Answer:
        """Decorate another right answer, which must pass."""
        self.alternatives.append(variant)
        return variant

    def earlier(self, wording: str, **settings: Any) -> None:
        """Grade a notebook that has this `wording` with these settings, as when its edition asked for less."""
        form = self.earlier_forms[wording] = replace(self, **settings)
        form.misconceptions, form.alternatives = self.misconceptions, self.alternatives

    def visible_check(self, mistakes: bool = True) -> Check:
        """Without `mistakes` it only tells right from wrong, and is made without running any of them."""
        check = self._check(self.visible)
        if not mistakes:
            return check
        check = self._with_mistakes(check, self.visible, hidden=False)
        return replace(check, examples=list(map(self._with_parts, check.examples)))

    def routed(self, visible: Check, folder: Path) -> Check:
        """The visible check with all that finding a faulty line needs. `folder` is where `sync` keeps it."""
        if not can_be_searched(visible):
            return visible
        return with_routes(visible, [self.reference, *self.alternatives], folder / f"{self.name}.json")

    def hidden_check(self, secret: str, mistakes: bool = True) -> Check:
        """The hidden cases that `secret` draws. The same secret always draws the same ones."""
        digest = hashlib.sha256(f"{secret}:{self.name}".encode()).digest()
        cases = list(self.hidden(np.random.default_rng(list(digest))))
        check = self._check(cases)
        return self._with_mistakes(check, cases, hidden=True) if mistakes else check

    def _is_private(self, value: Any) -> bool:
        """Whether a value of this exercise's file is an answer, or draws hidden cases."""
        if hasattr(value, "hidden_check"):  # any kind of question
            return True
        files = [getattr(function, "__globals__", {}) for function in (self.probe, self.rule)]
        for exercise in [self, *(v for file in files for v in file.values() if isinstance(v, Exercise))]:
            variants = (*exercise.alternatives, *(mistake.variant for mistake in exercise.misconceptions))
            if any(value is part for part in (exercise.reference, exercise.hidden, *variants)):
                return True
        return False

    @cached_property
    def _probe(self) -> str:
        if self.probe is call:
            case = min(self.visible, key=lambda case: bool(case.raises))
            return default_probe(self.name, self.reference, self.calls, self._encoded(case))
        if self.calls:
            raise UserError(f"The exercise {self.name} has both `calls` and a probe. Keep one.")
        return portable(self.probe, self._is_private)

    def _check(self, cases: Sequence[Case]) -> Check:
        if not cases or not self.visible:
            raise UserError(f"The exercise {self.name} needs at least one visible and one hidden case.")
        check = Check(
            name=self.name,
            target=self.target,
            topic=self.topic,
            probe=self._probe,
            rule=portable(self.rule, self._is_private) if self.rule else None,
            without=list(self.without),
            tolerance=Tolerance(self.rtol, self.atol, asks_for_labels(self.reference), bool(self.ordered)),
            examples=[Example(case.label, self._encoded(case), Response()) for case in cases],
            mistakes=[],
        )
        expected = _responses(self.reference, check, cases)
        if self.probe is call and inspect.isclass(self.reference):
            expected = list(map(without_statements, expected))
        for case, response in zip(cases, expected, strict=True):
            if response.error != (case.raises.__name__ if case.raises else None):
                if lost := re.search(r"\{'opaque': '(.*?)'", repr(self._encoded(case))):
                    raise UserError(
                        f"A case of {self.name} holds {lost[1]}. A case may hold numbers and text, alone or in lists, "
                        "arrays and tables. Give dates as text."
                    )
                did = f"raised {response.error}: {response.message}" if response.error else "did not raise"
                raise UserError(f"The reference for {self.name} {did} on the case {case.label or case.arguments}.")
        examples = [replace(e, expected=response) for e, response in zip(check.examples, expected, strict=True)]
        check = replace(check, examples=examples)
        if self.ordered is None and asks_for_order(self.reference, expected):
            check = replace(check, tolerance=replace(check.tolerance, ordered=True))
        if not (finding := assess(check, Trial(expected))).passed:
            raise UserError(f"The reference for {self.name} fails its own check. {finding.hint}")
        return check

    def _with_mistakes(self, check: Check, cases: Sequence[Case], hidden: bool) -> Check:
        listed = [Mistake(m.name, m.hint, _responses(m.variant, check, cases), m.credit) for m in self.misconceptions]
        return replace(check, mistakes=listed if hidden else [*listed, *self._derived_mistakes(check)])

    def _with_parts(self, example: Example) -> Example:
        value = example.expected.value
        return (
            replace(example, parts=names_of_parts(self.reference, len(value))) if isinstance(value, tuple) else example
        )

    def _encoded(self, case: Case) -> dict[str, Any]:
        by_position = self.probe is call and not inspect.isclass(self.reference)
        arguments = with_axes(self.reference, case.arguments) if by_position else case.arguments
        given = [name for name in arguments if not name.startswith("_")]
        order = list(inspect.signature(self.reference).parameters)
        if by_position and given != order[: len(given)]:
            raise UserError(f"A case of {self.name} gives {given}, but the function takes {order}, in that order.")
        return {name: encode(value) for name, value in arguments.items()}

    def _derived_mistakes(self, check: Check) -> Iterator[Mistake]:
        """Slips that any function invites: two arguments exchanged, or the work done along the other axis."""
        if not check.probe.endswith(":call") or self.rule:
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
            responses = _responses(variant, check, self.visible)
            ran = all(not o.error or o == e.expected for o, e in zip(responses, check.examples, strict=True))
            if ran and not assess(check, Trial(responses)).passed:
                yield Mistake(None, hint, responses)


@contextlib.contextmanager
def blamed_on(exercise: "Exercise | Stated") -> Iterator[None]:
    """Report whatever an exercise's own code raises as a fault in its definition."""
    try:
        yield
    except UserError:
        raise
    except Exception as error:
        raise UserError(f"The definition of {exercise.name} raised {type(error).__name__}: {error}") from error


def judge(exercise: "Exercise | Stated", candidate: Any, secret: str) -> Finding:
    """The finding on visible and then hidden cases. Running every mistake is slow, so it waits for a failure."""
    for hidden in (False, True):
        make = partial(exercise.hidden_check, secret) if hidden else partial(exercise.visible_check)
        check = make(mistakes=False)
        trial = run_trial(candidate, check.request())
        if not assess(check, trial).passed:
            rest = map(exercise.hidden_check, [] if hidden else [secret])
            others = (assess(other, run_trial(candidate, other.request())) for other in rest)
            return credited(assess(make(), trial, hidden), others)
    return PASSED


def _responses(candidate: Callable[..., Any], check: Check, cases: Sequence[Case]) -> list[Response]:
    responses = run_trial(candidate, check.request() | {"without": []}).responses
    return [
        Response(error=o.error) if case.raises and o.error == case.raises.__name__ else replace(o, line=None)
        for case, o in zip(cases, responses, strict=True)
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
