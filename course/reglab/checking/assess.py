"""From a trial to a finding: what happened, and apart from that, the advice."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple

import numpy as np

from reglab.checking.compare import DESCRIBED, Tolerance, difference, numbers, same
from reglab.checking.diagnosis import Miss, diagnose, narrow
from reglab.checking.drawings import Plot
from reglab.checking.errors import in_plain_words, same_complaint
from reglab.checking.labels import MismatchError, Table, arrangements
from reglab.checking.plain import encode, form_of, has_table
from reglab.checking.spec import Check, Example, Mistake, Response, resolve
from reglab.checking.trial import LEFT_IN, Trial
from reglab.checking.wording import show, show_apart, show_case

Kind = Literal["passed", "wrong", "error", "timeout", "not_attempted", "undecided"]  # the last never from the grader

FALLBACK = "Work this small case by hand, and compare each step with what your code computes."


@dataclass(frozen=True)
class Finding:
    """`place` names the piece of code at fault, and `listing` is the code before that piece, it, and the code after."""

    outcome: Kind
    happened: str = ""
    advice: str = ""
    misconception: str | None = None
    place: str = ""
    listing: tuple[str, ...] = ()
    named: bool = False  # whether the advice is that of a known mistake, which needs no place
    odd_form: bool = False  # whether a right result came in another form than the reference's, such as a list
    credit: float = 0  # the share of the points that an answer earns though it does not pass
    unmarked: bool = False  # whether a pass says only that there is an answer, and not that it is right

    @property
    def passed(self) -> bool:
        return self.outcome == "passed"

    @property
    def wants_a_place(self) -> bool:
        return self.outcome in ("wrong", "error", "timeout") and not self.named

    @property
    def hint(self) -> str:
        return " ".join(filter(None, (self.happened, self.place, self.advice)))


class Fault(NamedTuple):
    """A rule's objection: a clause such as "two batches share a row", and the listed mistake that it shows."""

    happened: str
    mistake: str | None = None


PASSED = Finding("passed")
NOT_ATTEMPTED = Finding("not_attempted", "Not attempted.")


def assess(check: Check, trial: Trial, hidden: bool = False) -> Finding:
    """Judge a trial. With `hidden`, the finding quotes no input, no result and no message."""
    if check.form:
        from reglab.checking.stated import assess_stated  # it builds on this module

        return assess_stated(check, trial.responses[0].value)
    runs = list(zip(check.examples, trial.responses, strict=True))
    if all(response.error == "NotImplementedError" and response.message != LEFT_IN for _, response in runs):
        return NOT_ATTEMPTED
    if trial.used in check.without:
        library = "scikit-learn" if trial.used == "sklearn" else f"`{trial.used}`"
        advice = f"This exercise is to be written without {library}."
        return Finding("wrong", f"Your code uses {library}.", advice, named=True)
    failed = [(example, response) for example, response in runs if not is_right(check, example, response)]
    if not failed:
        usual = all(form_of(response.data) == form_of(example.expected.data) for example, response in runs)
        return PASSED if usual else Finding("passed", odd_form=True)
    example, response = failed[0]
    fault = _fault(check, example, response)
    if hidden:
        ending = f"raised {response.error}" if response.error else "gave a wrong result"
        happened = f"It passes the notebook's examples, but {ending} on a further case of the same demands."
    else:
        happened = f"{show_case(example.label, example.arguments)} {_happened(check, example, response, fault)}"
    kind: Kind = "error" if response.error and not example.expected.error else "wrong"
    if mistake := _recognise(check, trial, fault):
        return Finding(kind, happened, mistake.hint, mistake.name, named=True, credit=mistake.credit)
    return Finding(kind, happened, _advice(check, trial, failed, hidden))


def credited(finding: Finding, others: Iterable[Finding]) -> Finding:
    """A mistake earns its credit only if the answer has no other fault, on the `others` of its cases."""
    alone = finding.credit and all(other.passed or other.misconception == finding.misconception for other in others)
    return finding if alone else replace(finding, credit=0)


def is_right(check: Check, example: Example, response: Response) -> bool:
    if response.error or example.expected.error:
        return response.error == example.expected.error
    if response.changed:
        return False
    if check.rule:
        return _fault(check, example, response) is None
    return same(response.value, example.expected.value, check.tolerance)


def _fault(check: Check, example: Example, response: Response) -> Fault | None:
    if not check.rule or response.error or example.expected.error:
        return None
    try:
        with np.errstate(all="ignore"):
            return resolve(check.rule)(response.value, example.expected.value, example.arguments)
    except (TypeError, ValueError, LookupError, AttributeError, OverflowError):
        # A rule is written for values of the right form; `release` has shown that it accepts the reference's.
        return Fault("the result does not have the form that the exercise asks for")


def _recognise(check: Check, trial: Trial, fault: Fault | None) -> Mistake | None:
    # Where the right result has no labels, those of a mistake's table are no part of the mistake.
    labelled = any(has_table(example.expected.data) for example in check.examples)
    for mistake in check.mistakes:
        listed = mistake.responses if labelled else map(_without_labels, mistake.responses)
        pairs = zip(trial.responses, listed, strict=True)
        if all(alike(got, theirs, check.tolerance) for got, theirs in pairs):
            return mistake
    return next((m for m in check.mistakes if fault and fault.mistake and m.name == fault.mistake), None)


def _without_labels(response: Response) -> Response:
    def bare(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: bare(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return type(value)(map(bare, value))
        return value.to_numpy() if isinstance(value, Table) else value

    return replace(response, data=encode(bare(response.value))) if has_table(response.data) else response


def alike(got: Response, theirs: Response, tolerance: Tolerance) -> bool:
    if got.error or theirs.error:
        # A refusal that the exercise asks for is stored with no message, and matches any wording.
        return got.error == theirs.error and (
            not theirs.message or same_complaint(str(got.error), got.message, theirs.message)
        )
    return got.changed == theirs.changed and (got.data == theirs.data or same(got.value, theirs.value, tolerance))


def _happened(check: Check, example: Example, response: Response, fault: Fault | None) -> str:
    expected = example.expected
    if response.error:
        where = f" at line {response.line}" if response.line else ""
        said = f": {response.message.rstrip('. ')}" if response.message else ""
        wanted = f" The exercise asks for a {expected.error} here." if expected.error else ""
        return f"your code raised {response.error}{where}{said}.{wanted}"
    if expected.error:
        return f"you returned {show(response.value)}; the exercise asks for a {expected.error} here."
    if response.changed:
        return f"your code changed the caller's `{response.changed[0]}`."
    if fault:
        return f"{fault.happened}."
    part, got, wanted = narrow(response.value, expected.value, check.tolerance, example.parts)
    if isinstance(wanted, DESCRIBED) and (clause := difference(got, wanted, check.tolerance)):
        return f"{clause}." if isinstance(wanted, Plot) else f"what you returned{part} {clause}."
    yours, right = show_apart(got, wanted)
    a, b = numbers(got), numbers(wanted)
    if yours == right and a is not None and b is not None and a.shape == b.shape and a.ndim:
        place = np.unravel_index(np.argmax(np.nan_to_num(np.abs(a - b), nan=np.inf)), a.shape)
        yours, right = show_apart(a[place].item(), b[place].item())
        part += f" at index {[int(i) for i in place]}"
    return f"you returned {yours}{part}; expected {right}."


def _advice(check: Check, trial: Trial, failed: list[tuple[Example, Response]], hidden: bool) -> str:
    example, response = failed[0]
    reads = ""
    if trial.reads:
        reads = f"It reads `{trial.reads[0]}`, which is a variable of the notebook and not one of its arguments."
    elif len(trial.unused) == 1:  # with more, it is barely begun
        reads = f"It never uses `{trial.unused[0]}`."
    if response.error == "NotImplementedError":
        return "A `raise NotImplementedError()` line is still in the way. Delete it."
    if response.error:
        words = in_plain_words(response.error, "" if hidden else response.message, check.target)
        return " ".join(filter(None, [words, reads])) or "Call the function yourself to see the full traceback."
    if example.expected.error:
        return "The exercise names an input that has no answer. Test for it before you compute."
    if response.changed:
        writes = "Something writes into what was passed in, as `-=`, `a[0] = …` and a NumPy function's `out` do."
        otherwise_right = is_right(check, example, replace(response, changed=[]))
        return f"{writes} {'Work on a copy.' if otherwise_right else 'The result is not right yet, either.'}"
    misses = [_miss(check, e, o) for e, o in failed if not o.error and not e.expected.error]
    general = None
    if response.value is None:
        general = (
            "The function gave back nothing. Does every path through it end in `return`? Printing is not returning."
        )
    elif isinstance(misses[0].expected, Plot):
        general = "Call the function yourself, and hold its picture against what the exercise asks for."
    elif not check.rule:
        general = diagnose(misses, check.tolerance)
    if hidden:
        general = "Does it rely on the examples' sizes or values? It must work for any input that the exercise allows."
    return " ".join(filter(None, [general, reads])) or FALLBACK


def _miss(check: Check, example: Example, response: Response) -> Miss:
    _, got, expected = narrow(response.value, example.expected.value, check.tolerance)
    if isinstance(expected, Table):
        try:
            got, expected = next(arrangements(got, expected, check.tolerance.labels, check.tolerance.ordered))
        except MismatchError:
            got = None  # its numbers have nothing to say until its labels are right
    sizes = tuple(size for value in example.arguments.values() for size in getattr(value, "shape", ()))
    return Miss(got, expected, sizes, example.arguments)
