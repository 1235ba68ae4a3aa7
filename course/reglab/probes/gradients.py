"""Probes and rules for 04-gradients. A case names its function by a formula, which a hint can then quote."""

from collections.abc import Callable
from typing import Any

import numpy as np

from reglab.probes import Fault, numbers, show

CURVES: dict[str, Callable[[Any], Any]] = {
    "x²": lambda x: x**2,
    "−x²": lambda x: -(x**2),
    "x³": lambda x: x**3,
    "2x + 1": lambda x: 2 * x + 1,
    "sin(2πx)": lambda x: np.sin(2 * np.pi * x),
}
SURFACES: dict[str, Callable[..., Any]] = {
    "x³": lambda x: x**3,
    "x²y": lambda x, y: x**2 * y,
    "xy + z³": lambda x, y, z: x * y + z**3,
    "sin(2πx)": lambda x: np.sin(2 * np.pi * x),
}
GRADIENTS: dict[str, Callable[..., Any]] = {
    "(2x, 2y)": lambda x, y: (2 * x, 2 * y),
    "(2x, −2y)": lambda x, y: (2 * x, -2 * y),
    "(4x³, 2y)": lambda x, y: (4 * x**3, 2 * y),
    "4x³ − 6x + 1": lambda x: 4 * x**3 - 6 * x + 1,
    "2π cos(2πx)": lambda x: 2 * np.pi * np.cos(2 * np.pi * x),
}


def with_curve(candidate: Callable[..., Any], /, f: str, **case: Any) -> Any:
    return candidate(CURVES[f], *case.values())


def with_surface(candidate: Callable[..., Any], /, f: str | tuple[np.ndarray, np.ndarray], **case: Any) -> Any:
    """`f` is a formula, or the pair (A, b) of the quadratic ½wᵀAw − bᵀw."""

    def height(point: Any) -> Any:
        w = _flat(point)
        return SURFACES[f](*w) if isinstance(f, str) else w @ f[0] @ w / 2 - f[1] @ w

    return candidate(height, *case.values())


def with_gradient(candidate: Callable[..., Any], /, gradient: str | tuple[np.ndarray, np.ndarray], **case: Any) -> Any:
    """`gradient` is a formula, or the pair (A, b) of Aw − b. It answers in the shape that it is asked in."""

    def slope(point: Any) -> np.ndarray:
        w = _flat(point)
        entries = GRADIENTS[gradient](*w) if isinstance(gradient, str) else gradient[0] @ w - gradient[1]
        return np.reshape(entries, np.shape(point))

    return candidate(slope, *case.values())


def _flat(point: Any) -> np.ndarray:
    return np.asarray(point, dtype=float).ravel()


def ends_at_divergence(got: Any, expected: Any, case: dict[str, Any]) -> Fault | None:
    """Judge only how the path ends. A row too few or too many is paid for in the main exercise."""
    path = numbers(got)
    if path is None or path.ndim != 2 or path.shape[1] != expected.shape[1]:
        return Fault(f"you returned {show(got)}; expected a path with one row for each point")
    lost = ~np.isfinite(path).all(axis=1)
    if lost[:-1].any():
        # Rows that were overwritten, or never filled in, are other mistakes.
        walked = abs(lost.argmax() + 1 - len(expected)) <= 1 and lost[lost.argmax() :].all()
        happened = f"your path goes on after row {lost.argmax()}, {show(path[lost.argmax()])}"
        return Fault(happened, "walks_on" if walked else None)
    diverges = not np.isfinite(expected).all()
    if lost[-1] != diverges or abs(len(path) - len(expected)) > 1:
        return Fault(
            f"your path ends at {show(path[-1])}, in row {len(path) - 1}; "
            f"expected {show(expected[-1])}, in row {len(expected) - 1}"
        )
    return None
