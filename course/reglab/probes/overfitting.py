"""The probe and the rule for `train_val_split`, where any random split that a seed repeats is right."""

from collections.abc import Callable
from typing import Any

import numpy as np

from reglab.probes import Fault, numbers, parts

# With this many, the chance that a fair shuffle looks like a fixed one is a few in a million.
OTHER_SEEDS = 5


def under_several_seeds(candidate: Callable[..., Any], /, x: Any, y: Any, n_val: int, seed: int) -> Any:
    """The split under `seed`, under `seed` again, and under the next few seeds."""
    copies = [(x.copy(), y.copy(), n_val, seed + step) for step in range(OTHER_SEEDS + 1)]
    state = np.random.get_state()
    # An answer that forgets its seed then still gets the same verdict every time.
    np.random.seed(0)
    try:
        first = candidate(x, y, n_val, seed)
        return None if first is None else [first, *(candidate(*arguments) for arguments in copies)]
    finally:
        np.random.set_state(state)


def fair_split(got: Any, expected: Any, case: dict[str, Any]) -> Fault | None:
    n, n_val = len(case["x"]), case["n_val"]
    rows = np.column_stack([case["x"], case["y"]])
    held_out = []
    for result in got:
        pieces = [numbers(piece) for piece in parts(result, 4) or []]
        flat = [np.atleast_1d(piece) for piece in pieces if piece is not None and piece.ndim < 2]
        if len(flat) != 4:
            return Fault("you did not return the four arrays `x_train, x_val, y_train, y_val`")
        if fault := _fault_in_sizes([len(piece) for piece in flat], n - n_val, n_val):
            return fault
        returned = np.column_stack([np.concatenate(flat[:2]), np.concatenate(flat[2:])])
        if fault := _fault_in_rows(returned, rows):
            return fault
        held_out.append(frozenset(np.abs(returned[-n_val:, None] - rows).sum(axis=2).argmin(axis=1).tolist()))
    first, again, *others = held_out
    if first != again:
        return Fault("two calls with the same seed held out different rows", "seed_unused")
    if all(other == first for other in others):
        at_an_end = first in (set(range(n_val)), set(range(n - n_val, n)))
        return Fault("every seed held out the same rows", "not_shuffled" if at_an_end else "seed_fixed")
    if 3 <= n_val <= n - 3 and all(sum((row + 1) % n not in held for row in held) == 1 for held in held_out):
        return Fault("every seed held out one block of neighbouring rows, which is not a random choice of rows")
    return None


def _fault_in_sizes(sizes: list[int], n_train: int, n_val: int) -> Fault | None:
    wanted = [n_train, n_val] * 2
    if sizes == wanted:
        return None
    known: dict[tuple[int, ...], str] = {
        (sizes[0], n_val, sizes[0], n_val): "rows_lost" if sizes[0] < n_train else "with_replacement",
        (n_train, n_train, n_val, n_val): "wrong_order",
        (n_val, n_train, n_val, n_train): "sizes_exchanged",
    }
    return Fault(f"your four arrays have the lengths {sizes}, and not {wanted}", known.get(tuple(sizes)))


def _fault_in_rows(returned: np.ndarray, rows: np.ndarray) -> Fault | None:
    if not np.allclose(np.sort(returned, axis=0), np.sort(rows, axis=0)):
        if np.isclose(returned[:, None], rows).all(axis=2).any(axis=1).all():
            return Fault("some rows appear twice, and others not at all", "with_replacement")
        return Fault("the values that you returned are not those of `x` and `y`")
    if not np.allclose(returned[np.lexsort(returned.T)], rows[np.lexsort(rows.T)]):
        return Fault("some values of `x` have lost their own `y`", "shuffled_apart")
    return None
