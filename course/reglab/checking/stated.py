"""The finding on an answer that is stated, as a value or a choice, and not written as a function.

The check that students hold has the answer's `form` and no expected value, so it can only say that there is an answer.
"""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from reglab.checking.assess import NOT_ATTEMPTED, PASSED, Finding
from reglab.checking.choices import chosen, letters_of
from reglab.checking.compare import difference, numbers, same
from reglab.checking.diagnosis import Miss, diagnose
from reglab.checking.plain import Opaque
from reglab.checking.spec import Check
from reglab.checking.wording import show

ANSWERED = Finding("passed", advice="This check sees only the form of your answer, not if it is right.", unmarked=True)
FORMS = {
    "number": "one number",
    "truth": "True or False",
    "text": "some text, in quotes",
    "array": "an array of numbers",
    "list": "a list",
    "set": "a set",
    "series": "a Series with its labels",
    "table": "a DataFrame with its labels",
}


def assess_stated(check: Check, got: Any) -> Finding:
    expected = check.examples[0].expected.value
    if got is None or (isinstance(got, Opaque) and got.description.endswith(" ellipsis")):
        return NOT_ATTEMPTED
    finding = _choice(check, got, expected) if "options" in check.form else _value(check, got, expected)
    return replace(finding, named=not finding.passed)


def _choice(check: Check, got: Any, expected: list[str] | None) -> Finding:
    options, several = check.form["options"], check.form["several"]
    texts, picked = dict(zip(letters_of(options), options, strict=True)), chosen(got, options)
    how = f"Give {'a list of letters' if several else 'one letter'}, in quotes, from a to {max(texts)}."
    if not picked:
        return Finding("wrong", f"`{check.target}` is {show(got)}, which is not among the options.", how)
    said = "You chose " + "; ".join(f"({letter}) {texts[letter].rstrip('.')}" for letter in sorted(picked)) + "."
    if len(picked) > 1 and not several:
        return Finding("wrong", said, "Only one option may be chosen.")
    if expected is None:
        return replace(ANSWERED, happened=said)
    right, reasons = set(expected), check.form["reasons"]
    if picked == right:
        return PASSED
    name = f"chose {', '.join(sorted(picked))}"
    if not several:
        return Finding("wrong", said, reasons.get(min(picked), "That is not the right option."), name)
    advice = [f"({letter}) is wrong. {reasons.get(letter, '')}".strip() for letter in sorted(picked - right)]
    advice += [f"You left out ({letter}). {reasons[letter]}" for letter in sorted(right - picked) if letter in reasons]
    hits, misses, wrong = len(picked & right), len(picked - right), len(options) - len(right)
    tally = f"{hits} of the {len(right)} right option{'s' * (len(right) > 1)}"
    advice.append(f"You have {tally}{f', and {misses} of the {wrong} wrong' * bool(misses)}.")
    # Ticking every option, or ticking at random, must earn nothing.
    credit = max(hits / len(right) - misses / max(wrong, 1), 0) if check.form["partial"] else 0
    if misses and hits and check.form["partial"]:
        advice.append("The share of the wrong is taken from the share of the right.")
    return Finding("wrong", said, " ".join(advice), name, credit=credit)


def _value(check: Check, got: Any, expected: Any) -> Finding:
    kind, name = check.form["kind"], f"`{check.target}`"
    said = f"{name} is {show(got, 7)}."
    got = _in_form(kind, got)
    if got is None:
        return Finding("wrong", said, f"It should be {FORMS[kind]}.")
    if expected is None:
        return replace(ANSWERED, happened=said)
    if _is(got, expected, check):
        return PASSED
    for mistake in check.mistakes:
        if _is(got, mistake.responses[0].value, check):
            return Finding("wrong", said, mistake.hint, mistake.name, credit=mistake.credit)
    return Finding("wrong", said, _advice(check, got, expected) or "That is not the right answer.")


def _is(got: Any, expected: Any, check: Check) -> bool:
    wanted = _in_form(check.form["kind"], expected)
    # As floats, whole numbers would not be compared exactly.
    return same(got, np.asarray(expected) if isinstance(wanted, np.ndarray) else wanted, check.tolerance)


def _in_form(kind: str, value: Any) -> Any:
    """The value as it is compared, or None if it is not of this kind."""
    array = numbers(value)
    match kind:
        case "number":
            return array if array is not None and not array.ndim and not np.isnan(array) else None
        case "truth":
            return array if array is not None and not array.ndim and array in (0, 1) else None
        case "array":
            return array
        case "series" | "table":
            return value if isinstance(value, pd.Series | pd.DataFrame | dict) else None
    items = np.ravel(value).tolist() if isinstance(value, np.ndarray | pd.Series) else value
    if kind == "text":
        text = items[0] if isinstance(items, list) and len(items) == 1 else items
        return " ".join(text.casefold().split()) if isinstance(text, str) else None
    if kind == "set" and isinstance(items, list | tuple | set):
        return set(items) if all(isinstance(item, str | int | float) for item in items) else None
    return (value if kind == "list" else None) if isinstance(items, list | tuple) else None


def _advice(check: Check, got: Any, expected: Any) -> str | None:
    """It never quotes the right answer, since a student may be allowed another attempt."""
    if isinstance(expected, pd.Series | pd.DataFrame):
        return f"It {difference(got, expected, check.tolerance, quoting=False)}."
    if check.form["kind"] == "number" and expected:
        return diagnose([Miss(got, expected, (), {})], check.tolerance)
    if check.form["kind"] == "array" and (wanted := numbers(expected)) is not None:
        if got.shape != wanted.shape:
            return f"Its shape should be {np.shape(expected)}."
        right = sum(same(a, b, check.tolerance) for a, b in zip(got.flat, wanted.flat, strict=True))
        return f"It is right in {right} of its {wanted.size} entries."
    return None
