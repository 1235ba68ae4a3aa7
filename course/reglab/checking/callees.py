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
    """A pass, if the answer earns one once its callees' lists and tables come to it as the course's arrays.

    A check accepts such forms, so the grader lends the reference there. The kit has none to lend.
    """
    reformed: set[str] = set()

    def usual(other: Check) -> Callable[..., Any]:
        function, model = namespace[other.target], other.examples[0].expected.value

        def call(*given: Any, **named: Any) -> Any:
            tidy = _shaped_like(model, result := function(*given, **named))
            reformed.update([other.target] * (tidy is not result))
            return tidy

        return call

    plain = {other.target: usual(other) for other in callees(spec, namespace) if not other.rule}
    if not plain:
        return None
    with untouched(namespace, namespace[spec.target]):
        namespace.update(plain)
        finding = attempt()
    if not finding.passed or not reformed:
        return None
    advice = f"It cannot use the form of your `{min(reformed)}`'s result. That costs no marks, but later cells may fail"
    return replace(finding, advice=f"{advice} until `{min(reformed)}` returns just what its docstring says.")


def _shaped_like(model: Any, result: Any) -> Any:
    if isinstance(model, tuple) and isinstance(result, tuple | list) and len(model) == len(result):
        items = tuple(map(_shaped_like, model, result))
        return result if all(a is b for a, b in zip(items, result, strict=True)) else items
    array = numbers(result) if isinstance(model, np.ndarray | float) else None
    if array is None or isinstance(result, float) or type(result) is np.ndarray and result.ndim == np.ndim(model):
        return result
    if not np.ndim(model):
        return array[()]
    return np.asarray(result, float) if np.ndim(result) == np.ndim(model) else np.array(array, ndmin=np.ndim(model))
