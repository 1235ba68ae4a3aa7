"""Probes call a candidate and return plain data; rules judge results that have many right forms.

Neither holds an answer. A probe runs beside the student's code, so it returns raw results and never an
opinion of them. A rule, `rule(got, expected, case) -> Fault | None`, runs in the judge.
"""

from collections.abc import Callable
from typing import Any

from reglab.checking.assess import Fault
from reglab.checking.compare import Tolerance, numbers, parts, same
from reglab.checking.wording import show, show_apart

__all__ = ["Fault", "Tolerance", "call", "numbers", "parts", "same", "show", "show_apart"]


def call(candidate: Callable[..., Any], /, **case: Any) -> Any:
    """Pass the arguments by position, so that a student may rename them."""
    return candidate(*case.values())


def _itself(candidate: Any, /) -> Any:
    """For a value or a choice, which is its own result."""
    return candidate
