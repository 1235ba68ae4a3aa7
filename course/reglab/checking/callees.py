"""The earlier answers that an answer calls."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from reglab.checking.assess import Finding
from reglab.checking.compare import numbers
from reglab.checking.names import names_read
from reglab.checking.spec import Check, check_on
from reglab.checking.untouched import untouched


def callees(spec: Check, namespace: dict[str, Any]) -> list[Check]:
    """The checks of the notebook's other answers that this one calls."""
    read = names_read(namespace[spec.target]).items()
    found = (check_on(name) for name, value in read if name != spec.target and callable(value))
    return [other for other in found if other and other.topic == spec.topic and other.target in namespace]


def with_usual_forms(spec: Check, namespace: dict[str, Any], attempt: Callable[[], Finding]) -> Finding | None:
    """A pass or a listed mistake, if either shows once the callees' lists and tables come as the course's arrays.

    A check accepts such forms, so the grader lends the reference there. The kit has none to lend.
    """
    reformed: set[str] = set()

    others = (other for other in callees(spec, namespace) if not other.rule)
    plain = {
        other.target: reforming(namespace[other.target], usual_form(other), reformed, other.target) for other in others
    }
    if not plain:
        return None
    with untouched(namespace, namespace[spec.target]):
        namespace.update(plain)
        finding = attempt()
    if not finding.passed or not reformed:
        return finding if reformed and finding.named else None
    advice = f"It cannot use the form of your `{min(reformed)}`'s result. That costs no marks, but later cells may fail"
    return replace(finding, advice=f"{advice} until `{min(reformed)}` returns just what its docstring says.")


def usual_form(check: Check) -> Any:
    """How many axes the reference's result has, or a list of that for a tuple. None stands for any other kind."""

    def axes(value: Any) -> Any:
        if isinstance(value, tuple):
            return list(map(axes, value))
        return np.ndim(value) if isinstance(value, np.ndarray | float) else None

    return axes(check.examples[0].expected.value)


def reforming(function: Callable[..., Any], form: Any, reformed: set[str], name: str) -> Callable[..., Any]:
    """`function`, with its results in this form. `name` is added to `reformed` when one had another."""

    def call(*given: Any, **named: Any) -> Any:
        tidy = _in_form(form, result := function(*given, **named))
        reformed.update([name] * (tidy is not result))
        return tidy

    return call


def _in_form(form: Any, result: Any) -> Any:
    if isinstance(form, list) and isinstance(result, tuple | list) and len(form) == len(result):
        items = tuple(map(_in_form, form, result))
        return result if all(a is b for a, b in zip(items, result, strict=True)) else items
    usual = isinstance(result, float) or type(result) is np.ndarray and result.ndim == form
    if usual or not isinstance(form, int) or (array := numbers(result)) is None:
        return result
    if not form:
        return array[()]
    return np.asarray(result, float) if np.ndim(result) == form else np.array(array, ndmin=form)
