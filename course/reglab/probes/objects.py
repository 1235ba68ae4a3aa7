"""The probe for a class: make one, and use it."""

import re
from collections.abc import Callable
from typing import Any

import numpy as np

from reglab.checking.plain import decode, encode

ITSELF = "the object itself"


def using(made_with: list[str], calls: list[str]) -> Callable[..., Any]:
    """`made_with` names the constructor's parameters. Each call is code, such as "fit(X, y)", on the one object."""
    codes = [compile(call if re.search(r"\bself\b", call) else f"self.{call}", "<call>", "eval") for call in calls]

    def probe(candidate: Callable[..., Any], /, **case: Any) -> dict[str, Any]:
        # By position as far as possible, so that a student may rename the parameters.
        placed = next((place for place, name in enumerate(made_with) if name not in case), len(made_with))
        named = {name: case[name] for name in made_with[placed:] if name in case}
        made = candidate(*(case[name] for name in made_with[:placed]), **named)
        results: dict[str, Any] = {}
        for number, (call, code) in enumerate(zip(calls, codes, strict=True), 1):
            result = eval(code, {"__name__": __name__, "np": np, **case, "self": made})
            # A later call may change in place what this one gave.
            results[f"{call}, at step {number}" if call in results else call] = (
                ITSELF if result is made else decode(encode(result))
            )
        return results

    return probe
