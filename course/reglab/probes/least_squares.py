"""Rules for 02-least-squares."""

from typing import Any

from reglab.probes import Fault


def any_answer(got: Any, expected: Any, case: dict[str, Any]) -> Fault | None:
    """Accept whatever comes back, for a check that marks only which inputs are refused."""
    return Fault("you returned nothing, though these points have a best line") if got is None else None
