"""A rule for the classification losses at extreme scores, in 10-logistic and 11-softmax."""

from typing import Any

import numpy as np

from reglab.probes import Fault, Tolerance, numbers, same, show_apart


def uncapped_loss(got: Any, expected: float, case: dict[str, Any]) -> Fault | None:
    """The usual comparison, but it knows a clipped logarithm whatever the size of the clip."""
    if same(got, expected, Tolerance(1e-6, 1e-6)):
        return None
    happened = "you returned {}; expected {}".format(*show_apart(got, expected))
    loss = numbers(got)
    if loss is None or loss.ndim:
        return Fault(f"{happened}, which is one number")
    if not np.isfinite(loss):
        return Fault(happened, "log_of_zero")
    return Fault(happened, "clipped" if 2 < loss < expected / 10 else None)
