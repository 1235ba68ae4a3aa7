"""The checks that a student runs in a notebook."""

import os
import sys
from dataclasses import replace
from typing import Any

from IPython.display import display

from reglab.checking.assess import NOT_ATTEMPTED, Verdict, assess
from reglab.checking.cards import Card, progress_card, verdict_card
from reglab.checking.names import names_read
from reglab.checking.spec import Check, load_check
from reglab.checking.trial import Printed, run_trial


def check(name: str) -> None:
    """Try your answer to the exercise called `name` on small examples, and show how it did."""
    printed = Printed()
    try:
        verdict = examine(name, sys._getframe(1).f_globals, printed)
    except LookupError as error:
        display(Card("bad", str(error)))
    else:
        display(verdict_card(name, verdict, printed.getvalue()))
        # nbgrader's Validate button calls any cell that raises nothing a success.
        if not verdict.passed and os.environ.get("NBGRADER_EXECUTION") == "validate":
            raise AssertionError(f"{name}: {verdict.hint}")


def progress(*names: str) -> None:
    """Run the named checks again, and show which pass."""
    namespace = sys._getframe(1).f_globals
    try:
        display(progress_card({name: examine(name, namespace) for name in names}))
    except LookupError as error:
        display(Card("bad", str(error)))


def examine(name: str, namespace: dict[str, Any], printed: Printed | None = None) -> Verdict:
    """The visible check's verdict on the answer in `namespace`."""
    spec = load_check(name)
    if spec.target not in namespace:
        return replace(NOT_ATTEMPTED, advice=f"`{spec.target}` is not defined yet. Run the cell that defines it.")
    verdict = _verdict(spec, namespace, printed)
    if not verdict.passed and (earlier := _failing_callee(spec, namespace)):
        advice = f"It calls `{earlier}`, which does not pass its own check yet. Mend that first."
        return replace(verdict, advice=advice, misconception=None)
    return verdict


def _verdict(spec: Check, namespace: dict[str, Any], printed: Printed | None = None) -> Verdict:
    return assess(spec, run_trial(namespace[spec.target], spec.request(), printed))


def _failing_callee(spec: Check, namespace: dict[str, Any]) -> str | None:
    for name, value in names_read(namespace[spec.target]).items():
        if name == spec.target or not callable(value):
            continue
        try:
            other = load_check(name)
        except LookupError:
            continue
        if other.topic == spec.topic and other.target in namespace and not _verdict(other, namespace).passed:
            return name
    return None
