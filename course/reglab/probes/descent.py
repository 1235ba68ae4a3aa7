"""Probes and rules for 05-descent."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from reglab.probes import Fault, numbers, parts, show

# From this many rows in three batches or more, two fair shuffles deal the same batches less than once in 10⁷.
ENOUGH_TO_SHUFFLE = 20


def catch_overflow(candidate: Callable[..., Any], /, **case: Any) -> Any:
    """What a fit returned, or that it raised OverflowError."""
    try:
        return {"raised": False, "result": candidate(*case.values())}
    except OverflowError:
        return {"raised": True}


def reports_divergence(got: Any, expected: Any, case: dict[str, Any]) -> Fault | None:
    """Judge only whether the alarm was raised. The weights and the count earn their points elsewhere."""
    if got["raised"]:
        early = Fault("your code raised OverflowError, although every weight stays finite", "gives_up_early")
        return None if expected["raised"] else early
    pair = parts(got["result"], 2)
    weights = numbers(pair[0]) if pair else None
    finite = weights is not None and bool(np.isfinite(weights).all())
    returned = f"you returned {show(got['result'])}"
    if expected["raised"]:
        cause = "not_raised" if weights is None else None if finite else "no_alarm"
        return Fault(f"{returned}; the exercise asks for an OverflowError here", cause)
    if weights is None or weights.shape != case["start"].shape or not finite:
        return Fault(f"{returned}; expected finite weights and the number of steps")
    return None


def three_deals(candidate: Callable[..., Any], /, n: int, batch_size: int, seed: int) -> Any:
    """Two epochs from one generator, then the first again from a new generator with the same seed."""
    # Seeding NumPy's global generator makes the verdict repeatable for an answer that draws on it.
    state = np.random.get_state()
    np.random.seed(seed)
    try:
        rng = np.random.default_rng(seed)
        deals = []
        for generator in (rng, rng, np.random.default_rng(seed)):
            batches = candidate(n, batch_size, generator)
            if batches is None:
                return None
            deals.append(_frozen(batches, most=n + 1))
        return deals
    finally:
        np.random.set_state(state)


def _frozen(batches: Any, most: int) -> Any:
    if isinstance(batches, Iterator):
        return [batch for _, batch in zip(range(most), batches, strict=False)]
    return batches


def fair_batches(got: Any, expected: Any, case: dict[str, Any]) -> Fault | None:
    """Accept any shuffle that comes from `rng`, changes with each call, and is cut to the right sizes."""
    if got is None:
        return Fault("you returned None")
    n, sizes = case["n"], [len(batch) for batch in expected[0]]
    first, second, again = ([np.ravel(batch).tolist() for batch in deal] for deal in got)
    for deal in (first, second):
        if fault := _badly_cut(deal, sizes, n):
            return fault
    if n >= ENOUGH_TO_SHUFFLE and len(sizes) >= 3 and sizes[0] > 1 and _groups(first) == _groups(second):
        if all(max(batch) - min(batch) < len(batch) for batch in first):
            return Fault(f"every batch is a run of neighbouring rows, such as {show(first[0])}", "not_shuffled")
        return Fault("two calls with one `rng` put the same rows together", "own_seed")
    if first != again:
        return Fault("two generators with the same seed gave different batches", "global_randomness")
    return None


def _badly_cut(deal: list[list[Any]], sizes: list[int], n: int) -> Fault | None:
    found = [len(batch) for batch in deal]
    if found != sizes:
        mistake = None
        if found == sizes[:-1] and sizes[-1] < sizes[0]:
            mistake = "last_dropped"
        elif found == [*sizes, 0]:
            mistake = "empty_batch"
        elif found == [1] * n:
            mistake = "not_cut"
        elif sum(found) == n and max(found) - min(found) <= 1:
            mistake = "equal_parts"
        return Fault(f"your batches have sizes {show(found)}; expected {show(sizes)}", mistake)
    rows = [row for batch in deal for row in batch]
    if not all(type(row) is int for row in rows):
        return Fault("your batches hold something other than integers, so they cannot pick rows of `Z`")
    if len(set(rows)) < n:
        return Fault(f"you returned {show(deal)}, which uses a row more than once", "with_replacement")
    if sorted(rows) != list(range(n)):
        return Fault(f"you returned {show(deal)}; the rows are numbered 0 to {n - 1}")
    return None


def _groups(deal: list[list[int]]) -> set[frozenset[int]]:
    return {frozenset(batch) for batch in deal}


def with_row_arrays(candidate: Callable[..., Any], /, epochs: list[list[list[int]]], **case: Any) -> Any:
    """Pass each batch as an integer array, the form that `make_batches` returns."""
    return candidate(*case.values(), [[np.array(rows) for rows in batches] for batches in epochs])
