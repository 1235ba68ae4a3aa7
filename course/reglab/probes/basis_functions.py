"""The probe for `fit_basis`, whose first argument is a function."""

from collections.abc import Callable
from typing import Any

import numpy as np

# The columns after the constant, under the name by which a check shows the basis.
_COLUMNS: dict[str, Callable[[np.ndarray], list[np.ndarray]]] = {
    "1, x": lambda x: [x],
    "1, x²": lambda x: [x * x],
    "1, x, x²": lambda x: [x, x * x],
    "1, x, x², x³": lambda x: [x, x * x, x * x * x],
    "1, √x": lambda x: [np.sqrt(x)],
    "1, sin 2πx, cos 2πx": lambda x: [np.sin(2 * np.pi * x), np.cos(2 * np.pi * x)],
}


def with_basis(candidate: Callable[..., Any], /, basis: str, x: Any, y: Any, x_new: Any) -> Any:
    """Call the candidate with the named basis, which takes its values flat, as a column or one at a time."""

    def expand(x: Any) -> np.ndarray:
        flat = np.ravel(np.asarray(x, dtype=float))
        return np.column_stack([np.ones(len(flat)), *_COLUMNS[basis](flat)])

    return candidate(expand, x, y, x_new)
