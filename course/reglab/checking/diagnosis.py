"""The likely cause of a wrong value that matches no listed mistake."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np

from reglab.checking.compare import Tolerance, numbers, parts, same

_LOOSE = Tolerance(1e-5, 1e-9)


@dataclass(frozen=True)
class Miss:
    """A wrong value beside the right one, the sizes of the axes of the case's arrays, and its arguments."""

    got: Any
    expected: Any
    sizes: tuple[int, ...]
    arguments: dict[str, Any]


def narrow(got: Any, expected: Any, tolerance: Tolerance, names: Sequence[str] = ()) -> tuple[str, Any, Any]:
    """The first part of a dict or of a tuple that is wrong, and words that say which part it is."""
    if isinstance(expected, dict) and isinstance(got, dict):
        for key, value in expected.items():
            if key in got and not same(got[key], value, tolerance):
                return f" as `{key}`", got[key], value
    if isinstance(expected, tuple) and isinstance(got, tuple | list) and (items := parts(got, len(expected))):
        wrong = [place for place, pair in enumerate(zip(items, expected, strict=True)) if not same(*pair, tolerance)]
        # A few numbers that are all wrong are best seen together.
        if wrong and (len(wrong) < len(expected) or any(isinstance(item, np.ndarray | list) for item in expected)):
            name = f"`{names[wrong[0]]}`" if len(names) == len(expected) else f"item {wrong[0] + 1} of {len(expected)}"
            return f" as {name}", items[wrong[0]], expected[wrong[0]]
    return "", got, expected


def diagnose(misses: list[Miss], tolerance: Tolerance) -> str | None:
    """Advice that fits every miss, or None if they follow no pattern."""
    first = misses[0]
    if first.got is None:
        return None
    if isinstance(first.expected, dict) and isinstance(first.got, dict):
        missing = ", ".join(f"`{key}`" for key in first.expected if key not in first.got)
        return f"The dictionary lacks {missing}." if missing else None
    got, expected = numbers(first.got), numbers(first.expected)
    if got is None or expected is None:
        if isinstance(first.expected, tuple) and parts(first.got, len(first.expected)) is None:
            return f"The exercise asks for {len(first.expected)} things, returned together."
        return "That is not the kind of value that the exercise asks for." if expected is not None else None
    if got.shape != expected.shape:
        return _shape(got, expected, misses)
    if (~np.isfinite(got) & np.isfinite(expected)).any():
        return (
            "The result holds NaN or infinity. Look for a division by zero, the logarithm of zero, "
            "the root of a negative number, or an exponential that overflows."
        )
    if np.asarray(first.expected).dtype.kind in "biu" and expected.ndim == 0:
        return None  # a truth value, an index or a count, of which "twice" or "off by 1" would say nothing
    pairs = [(numbers(miss.got), numbers(miss.expected), miss.sizes) for miss in misses]
    alike = [(a, b, s) for a, b, s in pairs if a is not None and b is not None and a.shape == b.shape]
    for name in first.arguments:
        if expected.size > 1 and all(same(miss.got, miss.arguments.get(name), tolerance) for miss in misses):
            return f"That is `{name}` just as it came in."
    with np.errstate(all="ignore"):
        for advice, holds in _patterns(got, expected, sum(b.size for _, b, _ in alike), tolerance):
            if all(holds(a, b, sizes) for a, b, sizes in alike):
                return advice
    return None


def _is_square(miss: Miss) -> bool:
    got = numbers(miss.got)
    return got is not None and any(got.shape == (size, size) for size in miss.sizes[:1])


def _on_another_axis(miss: Miss) -> bool:
    got, expected = numbers(miss.got), numbers(miss.expected)
    return got is None or expected is None or got.size in miss.sizes and expected.size in miss.sizes


def _shape(got: np.ndarray, expected: np.ndarray, misses: list[Miss]) -> str:
    if expected.ndim < 2 and all(map(_is_square, misses)):
        return (
            "A square table appears when a column of shape (n, 1) meets a flat vector of shape (n,): "
            "NumPy pairs every entry with every other. Keep both flat."
        )
    if expected.ndim == 0:
        return "That is several numbers where one is wanted. A sum or a mean over them is missing."
    if got.ndim == 0:
        return (
            "That is one number where several are wanted. Is there a sum with no `axis`, or a loop that keeps only one?"
        )
    if got.shape == expected.shape[::-1]:
        return "Rows and columns have changed places. Look at each `.T`, `axis` and stacking call."
    if got.ndim == expected.ndim == 1 and all(_on_another_axis(miss) for miss in misses):
        return "That is one value for each entry of the wrong axis. `axis=0` runs down rows, `axis=1` across columns."
    if got.ndim > expected.ndim:
        return "Each row has several values where one is wanted. Is a sum missing, or is there a `*` for an `@`?"
    if got.ndim == expected.ndim and got.shape[1:] == expected.shape[1:]:
        return f"Its length is {len(got)} and should be {len(expected)}."
    return f"The shape should be {expected.shape}. Print the shape of each step to see where it goes astray."


def _patterns(got: np.ndarray, expected: np.ndarray, count: int, tolerance: Tolerance) -> Iterator[Any]:
    """Pairs of advice and a test of (got, expected, sizes), the most telling first."""
    yield "The size is right and the sign is flipped. Check the order of each subtraction.", _times(-1)
    yield "That is exactly twice the answer. Look for a factor of 2 too many, or a ½ left out.", _times(2)
    yield "That is exactly half the answer. Look for a factor of 2 left out, or a ½ too many.", _times(0.5)
    yield (
        "That is n times the answer, n being the number of rows. Is there a sum where the formula has a mean?",
        lambda a, b, sizes: bool(sizes) and same(a, b * sizes[0], _LOOSE),
    )
    yield (
        "That is the answer divided by the number of rows. Is there a mean where the formula has a sum?",
        lambda a, b, sizes: bool(sizes) and same(a * sizes[0], b, _LOOSE),
    )
    yield "That is the square of the answer. Is a square root missing?", lambda a, b, _: same(a, b**2, _LOOSE)
    yield "That is the square root of the answer.", lambda a, b, _: same(a, np.sqrt(b), _LOOSE)
    if count > 1:
        # One number is a multiple of any other, so these need at least two to mean anything.
        place = np.argmax(np.abs(expected))
        factor, offset = got.flat[place] / expected.flat[place], got.flat[place] - expected.flat[place]
        if np.isfinite(factor) and abs(factor) > 1e-3 and abs(factor - 1) > 1e-3:
            ratio = Fraction(factor).limit_denominator(12)
            words = str(ratio) if np.isclose(float(ratio), factor) else f"{factor:.4g}"
            yield (
                f"Every value is {words} times what it should be. Look at the constant factors.",
                _times(factor),
            )
        if abs(offset) > 1e-3:
            yield (
                f"Every value is off by the same {offset:.4g}. Look for a term added or left out.",
                lambda a, b, _: same(a - offset, b, _LOOSE),
            )
    if expected.size > 2:
        yield from _of_entries(expected.ndim)
    yield (
        "The right numbers are there, in the wrong order.",
        lambda a, b, _: same(np.sort(a, axis=None), np.sort(b, axis=None), tolerance),
    )
    yield (
        "The decimals are gone. An array of integers cuts off whatever is stored in it, and so does `//`.",
        lambda a, b, _: bool(((a == np.trunc(b)).all() or (a == np.floor(b)).all()) and a[a != b].any()),
    )
    yield (
        "That is close, but not close enough. Keep full precision: round only when you print.",
        lambda a, b, _: same(a, b, Tolerance(5e-3, 1e-6)) and bool((a == a.round(5)).all()),
    )
    yield (
        "That is close, but not close enough. Look for a small term left out, or for a number rounded along the way.",
        lambda a, b, _: same(a, b, Tolerance(5e-3, 1e-6)),
    )
    yield (
        "The result is negative, which it cannot be here.",
        lambda a, b, _: count > 2 and bool((b >= 0).all() and (a < 0).any()) and expected.ndim == 0,
    )


def _of_entries(axes: int) -> Iterator[Any]:
    """Patterns among the entries of a vector, or the rows and columns of a table."""
    each = "entry" if axes == 1 else "row"
    yield (
        f"Each {each} is the right one plus all those before it: a running total. Something is not reset.",
        lambda a, b, _: b.ndim > 0 and same(a, b.cumsum(axis=0), _LOOSE),
    )
    for axis, line in ((0, each), (1, "column"))[:axes]:
        rest, ends = (slice(1, None), slice(None, -1)), (("first", 0), ("last", -1))
        yield f"Every {line} is the same, though they should differ.", _along(axis, lambda a, b: (a == a[0]).all())
        for (end, index), others in zip(ends, rest, strict=True):
            yield f"Only the {end} {line} is wrong.", _along(axis, partial(_agree, others))
            yield f"Only the {end} {line} is right.", _along(axis, partial(_agree_only, index, others))


def _along(axis: int, holds: Callable[[np.ndarray, np.ndarray], Any]) -> Any:
    return lambda a, b, _: b.ndim > axis and b.shape[axis] > 1 and holds(a.swapaxes(0, axis), b.swapaxes(0, axis))


def _agree(where: Any, got: np.ndarray, expected: np.ndarray) -> bool:
    return same(got[where], expected[where], _LOOSE)


def _agree_only(index: int, others: slice, got: np.ndarray, expected: np.ndarray) -> bool:
    rest = zip(got[others], expected[others], strict=True)
    return _agree(index, got, expected) and not any(same(a, b, _LOOSE) for a, b in rest)


def _times(factor: float) -> Any:
    return lambda got, expected, _: same(got, factor * expected, _LOOSE)
