"""04-gradients."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy import ndarray as Array

from reglab.probes.gradients import ends_at_divergence, with_curve, with_gradient, with_surface
from reglab_grader import Case, Exercise
from reglab_solutions.gradients import (
    bowl_gradient,
    chain_gradient,
    gradient_descent,
    numerical_gradient,
    violates_convexity,
)

from ._draws import problems, standardised, with_ones


def _quadratics(rng: np.random.Generator) -> Iterator[tuple[str, tuple[Array, Array]]]:
    """The MSE of each shared problem, standardised, as the pair (A, b) that the probes take."""
    for label, X, y in problems(rng):
        Z = with_ones(standardised(X))
        yield label, (2 / len(y) * Z.T @ Z, 2 / len(y) * Z.T @ standardised(y))


def _points(rng: np.random.Generator) -> Iterator[Case]:
    for spread in (0.5, 3, 100):
        yield Case(w=spread * rng.uniform(0.5, 2, 2) * rng.choice([-1, 1], 2))
    yield Case(w=[0, -rng.uniform(1, 5)])


def _surfaces(rng: np.random.Generator) -> Iterator[Case]:
    def point(d: int) -> Array:
        # Binary fractions, here and in h, let an answer nudge w in place and restore it with no rounding.
        return (2 * rng.integers(32, 96, d) + 1) / 64 * rng.choice([-1, 1], d)

    for label, (A, b) in _quadratics(rng):
        yield Case(label, f=(A, b), w=point(len(b)), h=2.0**-10)
    yield Case(f="sin(2πx)", w=point(1), h=0.125)
    yield Case(f="xy + z³", w=point(3), h=0.25)


def _chords(rng: np.random.Generator) -> Iterator[Case]:
    def chord(f: str, a: float, b: float, ts: Any, tol: float = 1e-9) -> Case:
        a, b = np.array([a, b]) + rng.uniform(-0.03, 0.03, 2)
        return Case(f=f, a=a, b=b, ts=np.array(ts) + rng.uniform(-0.01, 0.01, len(ts)), tol=tol)

    # From −2 to 3, x³ is above its chord only for t > 0.8.
    cases = [
        chord("x³", -2, 3, [0.3, 0.92, 0.55]),
        chord("x³", -2, 3, [0.1, 0.4, 0.7]),
        chord("x³", 3, -2, [0.7, 0.5, 0.3, 0.08]),
        chord("x²", -3, 2, np.linspace(0.05, 0.95, 7)),
        chord("2x + 1", -4, 5, np.linspace(0.05, 0.95, 9)),
        chord("−x²", -1, 1, [0.3, 0.5], tol=rng.uniform(1.5, 2)),
        chord("−x²", -1, 1, [0.4], tol=rng.uniform(0.2, 0.5)),
        chord("sin(2πx)", 0.05, 0.45, [0.25, 0.6]),
        chord("sin(2πx)", 0.55, 0.95, [0.2, 0.5, 0.8]),
    ]
    yield from (cases[index] for index in rng.permutation(len(cases)))


def _walks(rng: np.random.Generator) -> Iterator[Case]:
    for label, (A, b) in _quadratics(rng):
        start = rng.uniform(2, 3, len(b)) * rng.choice([-1, 1], len(b))
        lr = rng.uniform(0.4, 0.6) / np.linalg.norm(A, 2)
        path = with_gradient(gradient_descent, (A, b), start=start, lr=lr, tol=0, max_iter=rng.integers(5, 9))
        # Steps shrink steadily, so a tolerance between two of their lengths is clear of every other.
        longer, shorter = np.linalg.norm(np.diff(path, axis=0), axis=1)[-2:]
        yield Case(label, gradient=(A, b), start=start, lr=lr, tol=0.98 * longer + 0.02 * shorter, max_iter=20)
    yield Case(gradient="2π cos(2πx)", start=[rng.uniform(0.35, 0.5)], lr=0.01, tol=1e-4, max_iter=4)
    yield Case(gradient="(2x, 2y)", start=rng.uniform(1, 2, 2), lr=0.1, tol=5, max_iter=10)


def _runaways(rng: np.random.Generator) -> Iterator[Case]:
    yield Case(gradient="(4x³, 2y)", start=rng.uniform(8, 12, 2), lr=0.1, tol=1e-6, max_iter=12)
    for (label, pair), lr in zip(_quadratics(rng), (1e70, 1e10, 1e200), strict=False):
        yield Case(label, gradient=pair, start=rng.uniform(2, 3, len(pair[1])), lr=lr, tol=1e-6, max_iter=8)


def _chains(rng: np.random.Generator) -> Iterator[Case]:
    for depth, size in ((1, 2), (6, 1), (50, 0.5), (40, 1.5)):
        yield Case(slopes=size * rng.uniform(0.7, 1.3, depth) * rng.choice([-1, 1], depth))
    yield Case(slopes=rng.uniform(1.2, 2, 7) * [1, -1, 0, 1, 1, -1, 1])


BOWL_GRADIENT = Exercise(
    bowl_gradient, visible=[Case(w=[10, 10]), Case(w=[-3, 0.5]), Case(w=[0, -4]), Case(w=[1.4, -0.3])], hidden=_points
)


@BOWL_GRADIENT.mistake("half_lost", "The first entry is twice too large. The x² has a coefficient, which stays.")
def _(w: Array) -> Any:
    return 2 * w


@BOWL_GRADIENT.mistake("power_not_brought_down", "Both entries are half their size. What is the derivative of t²?")
def _(w: Array) -> Any:
    return np.array([0.5 * w[0], w[1]])


@BOWL_GRADIENT.mistake("first_power_lost", "The first entry is half its size. The x² brings down a 2, just as y² does.")
def _(w: Array) -> Any:
    return np.array([0.5 * w[0], 2 * w[1]])


@BOWL_GRADIENT.mistake(
    "added_up",
    "You added the partial derivatives. A gradient keeps them apart, one entry for each variable.",
)
def _(w: Array) -> Any:
    return w[0] + 2 * w[1]


@BOWL_GRADIENT.mistake("downhill", "That points downhill. The gradient points uphill; the minus sign comes later.")
def _(w: Array) -> Any:
    return -np.array([w[0], 2 * w[1]])


@BOWL_GRADIENT.mistake(
    "other_term_kept",
    "Each entry still holds the other variable's term. While one variable moves, the other's term is a constant, "
    "and a constant has no slope.",
)
def _(w: Array) -> Any:
    return np.array([w[0] + w[1] ** 2, 0.5 * w[0] ** 2 + 2 * w[1]])


@BOWL_GRADIENT.alternative
def _(w: Array) -> Any:
    return w[0], w[1] + w[1]


@BOWL_GRADIENT.alternative
def _(w: Array) -> Any:
    return np.diag([1, 2]) @ w.reshape(2, 1)


NUMERICAL_GRADIENT = Exercise(
    numerical_gradient,
    visible=[
        Case(f="x³", w=[2], h=0.5),
        Case(f="x²y", w=[3, -2], h=0.25),
        Case(f="xy + z³", w=[1.5, 4, -1], h=2.0**-6),
        Case(f="xy + z³", w=[-0.75, -1.25, 0.25], h=0.125),
        Case(
            "f is ½wᵀAw − bᵀw, for this pair (A, b)",
            f=(np.array([[2.0, 1, 0], [1, 4, -1], [0, -1, 3]]), np.array([1.0, 0, 2])),
            w=[1.75, -0.5, 2.25],
            h=0.125,
        ),
        Case(f="x²y", w=[2, 2], h=0.5),
    ],
    hidden=_surfaces,
    probe=with_surface,
    atol=1e-8,
)


@NUMERICAL_GRADIENT.mistake(
    "one_sided",
    "That is the one-sided difference, from w to a point ahead. The central one looks as far behind as ahead.",
)
def _(f: Callable, w: Array, h: float) -> Any:
    return [(f(w + u) - f(w)) / h for u in h * np.eye(len(w))]


@NUMERICAL_GRADIENT.mistake("over_h", "That is exactly double. How far apart are the two points that you compare?")
def _(f: Callable, w: Array, h: float) -> Any:
    return [(f(w + u) - f(w - u)) / h for u in h * np.eye(len(w))]


@NUMERICAL_GRADIENT.mistake(
    "times_h",
    "That is the difference multiplied by h, where it should be divided. Python reads `/ 2 * h` from left to right: "
    "has the denominator its brackets?",
)
def _(f: Callable, w: Array, h: float) -> Any:
    return [(f(w + u) - f(w - u)) / 2 * h for u in h * np.eye(len(w))]


@NUMERICAL_GRADIENT.mistake(
    "all_at_once",
    "`w + h` moves every coordinate together, which gives one slope along a diagonal. Move one at a time.",
)
def _(f: Callable, w: Array, h: float) -> Any:
    return (f(w + h) - f(w - h)) / (2 * h)


@NUMERICAL_GRADIENT.mistake(
    "nudges_pile_up",
    "The first entry is right, but earlier nudges are still in place for the later ones. Begin each from w itself.",
)
def _(f: Callable, w: Array, h: float) -> Any:
    ahead, behind, slopes = w.copy(), w.copy(), []
    for j in range(len(w)):
        ahead[j] += h
        behind[j] -= h
        slopes.append((f(ahead) - f(behind)) / (2 * h))
    return slopes


@NUMERICAL_GRADIENT.mistake(
    "no_copy",
    "Every slope is zero. Are your two points one array under two names? `=` makes no copy; `.copy()` does. If they "
    "differ, is each slope stored in the result?",
)
def _(f: Callable, w: Array, h: float) -> Any:
    slopes = []
    for j in range(len(w)):
        ahead = behind = w
        ahead[j] += h
        behind[j] -= h
        slopes.append((f(ahead) - f(behind)) / (2 * h))
    return slopes


@NUMERICAL_GRADIENT.mistake("own_h", "That is the slope for a tiny h of your own. Use the `h` that is passed in.")
def _(f: Callable, w: Array, h: float) -> Any:
    return [(f(w + u) - f(w - u)) / 2e-4 for u in 1e-4 * np.eye(len(w))]


@NUMERICAL_GRADIENT.alternative
def _(f: Callable, w: Array, h: float) -> Any:
    slopes = np.zeros_like(w)
    for j in range(len(w)):
        w[j] += h
        ahead = f(w)
        w[j] -= 2 * h
        slopes[j] = (ahead - f(w)) / (2 * h)
        w[j] += h
    return slopes


@NUMERICAL_GRADIENT.alternative
def _(f: Callable, w: Array, h: float) -> Any:
    def moved(j: int, by: float) -> Any:
        return f([value + by * (k == j) for k, value in enumerate(w)])

    return [0.5 * (moved(j, h) - moved(j, -h)) / h for j in range(len(w))]


VIOLATES_CONVEXITY = Exercise(
    violates_convexity,
    visible=[
        Case(f="−x²", a=-1, b=1, ts=[0.25, 0.5], tol=1e-9),
        Case(f="x²", a=-1, b=3, ts=[0, 0.25, 0.5, 0.75, 1], tol=1e-9),
        Case("only one t shows it", f="x³", a=-2, b=3, ts=[0.3, 0.9, 0.5], tol=1e-9),
        Case("only the first t shows it", f="x³", a=3, b=-2, ts=[0.1, 0.5], tol=1e-9),
        Case("these ts miss the bulge", f="x³", a=-2, b=3, ts=[0.1, 0.5], tol=1e-9),
        Case("above the chord, but by less than tol", f="−x²", a=-1, b=1, ts=[0.5], tol=1.5),
        Case("a straight line", f="2x + 1", a=-4, b=5, ts=[0.25, 0.5, 0.75], tol=1e-9),
        Case("only the last t shows it", f="x³", a=-2, b=3, ts=[0.2, 0.6, 0.85], tol=1e-9),
        Case("only the midpoint shows it", f="−x²", a=-1, b=1, ts=[0.1, 0.5, 0.8], tol=0.7),
        Case(f="−x²", a=-2.5, b=-2.1, ts=[0.3], tol=1e-09),
        Case(f="2x + 1", a=1.8, b=-1.2, ts=[0.9, 0.2], tol=1e-09),
        Case(f="sin(2πx)", a=0.83, b=-0.52, ts=[0.2, 0.4], tol=0.44),
        Case(f="x²", a=-2.3, b=-1.7, ts=[0.5], tol=1e-09),
        Case("above the chord by exactly tol, and no more", f="−x²", a=-1, b=1, ts=[0.5], tol=1.0),
    ],
    hidden=_chords,
    probe=with_curve,
)


@VIOLATES_CONVEXITY.mistake(
    "answer_inverted",
    "Every answer is the opposite of the right one. True means that a violation was found.",
)
def _(f: Callable, a: float, b: float, ts: Array, tol: float) -> Any:
    return np.all(f(ts * a + (1 - ts) * b) <= ts * f(a) + (1 - ts) * f(b) + tol)


@VIOLATES_CONVEXITY.mistake(
    "below_the_chord",
    "You report a curve that lies below its chord, which is what a convex one does. Look at the inequality.",
)
def _(f: Callable, a: float, b: float, ts: Array, tol: float) -> Any:
    return np.any(f(ts * a + (1 - ts) * b) + tol < ts * f(a) + (1 - ts) * f(b))


@VIOLATES_CONVEXITY.mistake(
    "first_t_only",
    "Only the first t counts. Is there a `return False` inside the loop? You know that only after the last t.",
)
def _(f: Callable, a: float, b: float, ts: Array, tol: float) -> Any:
    for t in ts:
        return f(t * a + (1 - t) * b) > t * f(a) + (1 - t) * f(b) + tol


@VIOLATES_CONVEXITY.mistake(
    "one_is_not_enough",
    "You answer True only when every t shows a violation, as `all` does, or a loop that gives up at the first t that "
    "shows none. Any one of `ts` is enough.",
)
def _(f: Callable, a: float, b: float, ts: Array, tol: float) -> Any:
    return np.all(f(ts * a + (1 - ts) * b) > ts * f(a) + (1 - ts) * f(b) + tol)


@VIOLATES_CONVEXITY.mistake(
    "last_t_only", "Only the last t counts. Does each turn of the loop overwrite what the earlier ones found?"
)
def _(f: Callable, a: float, b: float, ts: Array, tol: float) -> Any:
    for t in ts:
        found = f(t * a + (1 - t) * b) > t * f(a) + (1 - t) * f(b) + tol
    return found


@VIOLATES_CONVEXITY.mistake(
    "midpoint_only", "You try the midpoint, whatever `ts` holds. Try each t that you are given."
)
def _(f: Callable, a: float, b: float, ts: Array, tol: float) -> Any:
    return f((a + b) / 2) > (f(a) + f(b)) / 2 + tol


@VIOLATES_CONVEXITY.mistake(
    "no_allowance",
    "A curve that is above its chord by less than `tol` is reported. Is `tol` missing, or on the wrong side? Without "
    "it, rounding alone can lift a straight line above its own chord.",
)
def _(f: Callable, a: float, b: float, ts: Array, tol: float) -> Any:
    return np.any(f(ts * a + (1 - ts) * b) > ts * f(a) + (1 - ts) * f(b))


@VIOLATES_CONVEXITY.mistake(
    "from_the_other_end",
    "You measure t from the other end. Here t is the weight on a, so t = 1 is at a and t = 0 is at b.",
)
def _(f: Callable, a: float, b: float, ts: Array, tol: float) -> Any:
    return np.any(f(a + ts * (b - a)) > f(a) + ts * (f(b) - f(a)) + tol)


@VIOLATES_CONVEXITY.mistake(
    "weights_crossed",
    "The curve and the chord are read at different places. Whatever weight a has on one side, f(a) has on the other.",
)
def _(f: Callable, a: float, b: float, ts: Array, tol: float) -> Any:
    return np.any(f(ts * a + (1 - ts) * b) > (1 - ts) * f(a) + ts * f(b) + tol)


@VIOLATES_CONVEXITY.mistake(
    "either_side",
    "You report a gap on either side of the chord. Is there an `abs`? Only a curve above its chord is a violation.",
)
def _(f: Callable, a: float, b: float, ts: Array, tol: float) -> Any:
    return np.any(np.abs(f(ts * a + (1 - ts) * b) - ts * f(a) - (1 - ts) * f(b)) > tol)


@VIOLATES_CONVEXITY.alternative
def _(f: Callable, a: float, b: float, ts: Array, tol: float) -> Any:
    x = b + ts * (a - b)
    return np.max(f(x) - f(b) - (f(a) - f(b)) / (a - b) * (x - b)) > tol


@VIOLATES_CONVEXITY.alternative
def _(f: Callable, a: float, b: float, ts: Array, tol: float) -> Any:
    found = 0
    for t in ts.tolist():
        if f(t * a + (1 - t) * b) - tol > t * f(a) + (1 - t) * f(b):
            found = 1
    return found


GRADIENT_DESCENT = Exercise(
    gradient_descent,
    visible=[
        Case("steps of length 5, 2.5, 1.25, 0.625, …", gradient="(2x, 2y)", start=[6, 8], lr=0.25, tol=1.2, max_iter=9),
        Case("max_iter ends it", gradient="4x³ − 6x + 1", start=[2], lr=0.01, tol=0.01, max_iter=2),
        Case("the first step is already short", gradient="(2x, −2y)", start=[1, 0], lr=0.1, tol=0.5, max_iter=5),
        Case("the second step has length 2.5", gradient="(2x, 2y)", start=[6, 8], lr=0.25, tol=3, max_iter=9),
        Case(
            "the steps cross the minimum, with lengths 9, 7.2, 5.76, 4.608, …",
            gradient="(2x, 2y)",
            start=[3, -4],
            lr=0.9,
            tol=5,
            max_iter=9,
        ),
        Case(
            "steps of length 0.52, 0.312, 0.1872, 0.1123, …",
            gradient="(2x, 2y)",
            start=[-1.2, 0.5],
            lr=0.2,
            tol=0.18,
            max_iter=7,
        ),
        Case(
            "the steps grow, away from a saddle",
            gradient="(2x, −2y)",
            start=[1, 2],
            lr=0.1,
            tol=0.2,
            max_iter=4,
        ),
        Case(gradient="(2x, 2y)", start=[0, 0.7], lr=0.1, tol=0.114, max_iter=6),
        Case(gradient="(2x, −2y)", start=[-0.6, 1.9], lr=0.3, tol=2.98, max_iter=5),
        Case("a step of exactly tol is not short", gradient="(2x, 2y)", start=[6, 8], lr=0.25, tol=5, max_iter=9),
        Case("one step is allowed", gradient="(2x, 2y)", start=[6, 8], lr=0.25, tol=1.2, max_iter=1),
    ],
    hidden=_walks,
    probe=with_gradient,
)


@GRADIENT_DESCENT.mistake("no_start", "The steps are right, but row 0 of the path should be `start`.")
def _(gradient: Callable, start: Array, lr: float, tol: float, max_iter: int) -> Any:
    w, path = start, []
    for _ in range(max_iter):
        step = lr * gradient(w)
        w = w - step
        path.append(w)
        if np.linalg.norm(step) < tol:
            break
    return path


@GRADIENT_DESCENT.mistake(
    "short_step_dropped",
    "The path ends one point early. The first step shorter than `tol` is taken and recorded; then the walk ends.",
)
def _(gradient: Callable, start: Array, lr: float, tol: float, max_iter: int) -> Any:
    path = [start]
    for _ in range(max_iter):
        step = lr * gradient(path[-1])
        if np.linalg.norm(step) < tol:
            break
        path.append(path[-1] - step)
    return path


@GRADIENT_DESCENT.mistake("uphill", "Your path climbs. The gradient points uphill, so a step goes against it.")
def _(gradient: Callable, start: Array, lr: float, tol: float, max_iter: int) -> Any:
    path = [start]
    for _ in range(max_iter):
        path.append(path[-1] + lr * gradient(path[-1]))
        if np.linalg.norm(path[-1] - path[-2]) < tol:
            break
    return path


@GRADIENT_DESCENT.mistake(
    "tests_the_gradient",
    "You compare the gradient's length with `tol`. The rule is about the step, which is η times as long.",
)
def _(gradient: Callable, start: Array, lr: float, tol: float, max_iter: int) -> Any:
    path = [start]
    for _ in range(max_iter):
        slope = gradient(path[-1])
        path.append(path[-1] - lr * slope)
        if np.linalg.norm(slope) < tol:
            break
    return path


@GRADIENT_DESCENT.mistake(
    "tol_ignored",
    "The walk always runs to `max_iter`. Is the test for a short step missing, or never true? Measure each step from "
    "the point just before it, and end on a short one.",
)
def _(gradient: Callable, start: Array, lr: float, tol: float, max_iter: int) -> Any:
    path = [start]
    for _ in range(max_iter):
        path.append(path[-1] - lr * gradient(path[-1]))
    return path


@GRADIENT_DESCENT.mistake(
    "largest_entry",
    "You stop early, because each coordinate is tested on its own. The rule uses the step's Euclidean length.",
)
def _(gradient: Callable, start: Array, lr: float, tol: float, max_iter: int) -> Any:
    path = [start]
    for _ in range(max_iter):
        path.append(path[-1] - lr * gradient(path[-1]))
        if np.all(np.abs(path[-1] - path[-2]) < tol):
            break
    return path


@GRADIENT_DESCENT.mistake(
    "one_array_many_rows",
    "Every row shows the final point. Does the list hold one array several times? A change in place, such as `-=`, "
    "then alters them all.",
)
def _(gradient: Callable, start: Array, lr: float, tol: float, max_iter: int) -> Any:
    w = start.copy()
    path = [w]
    for _ in range(max_iter):
        step = lr * gradient(w)
        w -= step
        path.append(w)
        if np.linalg.norm(step) < tol:
            break
    return path


@GRADIENT_DESCENT.mistake(
    "start_overwritten",
    "The path is right, but the caller's `start` was changed. A second name makes no copy, so a change in place, such "
    "as `-=`, writes into it. Make a new array at each step.",
)
def _(gradient: Callable, start: Array, lr: float, tol: float, max_iter: int) -> Any:
    w, path = start, [start.copy()]
    for _ in range(max_iter):
        step = lr * gradient(w)
        w -= step
        path.append(w.copy())
        if np.linalg.norm(step) < tol:
            break
    return path


@GRADIENT_DESCENT.mistake(
    "stale_gradient",
    "Every step is the same, because the gradient is only ever found at `start`. Feel the slope where you stand.",
)
def _(gradient: Callable, start: Array, lr: float, tol: float, max_iter: int) -> Any:
    path = [start]
    for _ in range(max_iter):
        path.append(path[-1] - lr * gradient(start))
        if np.linalg.norm(path[-1] - path[-2]) < tol:
            break
    return path


@GRADIENT_DESCENT.mistake(
    "counts_points",
    "When `max_iter` ends the walk, you are one step short. It counts steps, and the start is not a step.",
)
def _(gradient: Callable, start: Array, lr: float, tol: float, max_iter: int) -> Any:
    path = [start]
    while len(path) < max_iter:
        path.append(path[-1] - lr * gradient(path[-1]))
        if np.linalg.norm(path[-1] - path[-2]) < tol:
            break
    return path


@GRADIENT_DESCENT.mistake(
    "last_point_only", "That is where the walk ends. Return every point on the way, one to a row."
)
def _(gradient: Callable, start: Array, lr: float, tol: float, max_iter: int) -> Any:
    w = start
    for _ in range(max_iter):
        step = lr * gradient(w)
        w = w - step
        if np.linalg.norm(step) < tol:
            break
    return w


@GRADIENT_DESCENT.mistake(
    "one_step_only",
    "The walk ends at its first step, however long. Is the `return` inside the loop, or the test for stopping "
    "always true?",
)
def _(gradient: Callable, start: Array, lr: float, tol: float, max_iter: int) -> Any:
    return [start, start - lr * gradient(start)]


@GRADIENT_DESCENT.mistake(
    "change_in_length",
    "You test how much the length of w changes, and a long step can leave that as it was. "
    "Subtract the points first, and then take the length.",
)
def _(gradient: Callable, start: Array, lr: float, tol: float, max_iter: int) -> Any:
    path = [start]
    for _ in range(max_iter):
        path.append(path[-1] - lr * gradient(path[-1]))
        if abs(np.linalg.norm(path[-1]) - np.linalg.norm(path[-2])) < tol:
            break
    return path


@GRADIENT_DESCENT.mistake(
    "squared_length", "You compare the step's squared length with `tol`. The Euclidean length ends with a root."
)
def _(gradient: Callable, start: Array, lr: float, tol: float, max_iter: int) -> Any:
    path = [start]
    for _ in range(max_iter):
        path.append(path[-1] - lr * gradient(path[-1]))
        if np.sum((path[-1] - path[-2]) ** 2) < tol:
            break
    return path


@GRADIENT_DESCENT.mistake(
    "difference_of_lengths",
    "You subtract one length from another, which is negative for any step towards the origin. "
    "Subtract the points first, and then take the length.",
)
def _(gradient: Callable, start: Array, lr: float, tol: float, max_iter: int) -> Any:
    path = [start]
    for _ in range(max_iter):
        path.append(path[-1] - lr * gradient(path[-1]))
        if np.linalg.norm(path[-1]) - np.linalg.norm(path[-2]) < tol:
            break
    return path


@GRADIENT_DESCENT.mistake(
    "length_overstated",
    "You stop late, because the step is measured by adding up its entries. A step of (3, 4) has Euclidean length 5.",
)
def _(gradient: Callable, start: Array, lr: float, tol: float, max_iter: int) -> Any:
    path = [start]
    for _ in range(max_iter):
        path.append(path[-1] - lr * gradient(path[-1]))
        if np.abs(path[-1] - path[-2]).sum() < tol:
            break
    return path


@GRADIENT_DESCENT.mistake("one_step_over", "When `max_iter` ends the walk, you take one step too many. Try it with 1.")
def _(gradient: Callable, start: Array, lr: float, tol: float, max_iter: int) -> Any:
    path = [start]
    for _ in range(max_iter + 1):
        path.append(path[-1] - lr * gradient(path[-1]))
        if np.linalg.norm(path[-1] - path[-2]) < tol:
            break
    return path


GRADIENT_DESCENT_DIVERGENCE = Exercise(
    gradient_descent,
    name="gradient_descent_divergence",
    visible=[
        Case("both coordinates overflow", gradient="(2x, 2y)", start=[1, 2], lr=1e70, tol=1e-6, max_iter=9),
        Case("only x overflows", gradient="(4x³, 2y)", start=[10, 1], lr=0.1, tol=1e-6, max_iter=9),
        Case("huge, but finite", gradient="(2x, 2y)", start=[1, 2], lr=1e10, tol=1e-6, max_iter=8),
        Case(
            "only x overflows, and y stands still", gradient="(4x³, 2y)", start=[-10, 0], lr=0.1, tol=1e-6, max_iter=9
        ),
        Case(gradient="(4x³, 2y)", start=[0, 1.1], lr=0.1, tol=1e-06, max_iter=9),
        Case(gradient="(4x³, 2y)", start=[0.1, 0], lr=0.1, tol=1e-06, max_iter=9),
        Case(
            "the gradient is Aw − b, for this pair (A, b)",
            gradient=(np.diag([2.0, 4, 1]), np.ones(3)),
            start=[1, -2, 3],
            lr=1e70,
            tol=1e-6,
            max_iter=8,
        ),
        Case("it overflows halfway to max_iter", gradient="(2x, −2y)", start=[-3, 2], lr=1e70, tol=1e-6, max_iter=10),
        Case(
            "NaN, with no infinity before it: the gradient is Aw − b, for this pair (A, b)",
            gradient=(np.eye(2), np.array([np.nan, 0])),
            start=[1, 2],
            lr=0.1,
            tol=1e-6,
            max_iter=4,
        ),
    ],
    hidden=_runaways,
    probe=with_gradient,
    rule=ends_at_divergence,
)


@GRADIENT_DESCENT_DIVERGENCE.mistake(
    "walks_on",
    "The walk carries on from a point that is not finite. That needs a test of its own, which catches −inf as "
    "well as inf. Neither `<`, `==` nor `in` will find a NaN, which is not even equal to itself.",
)
def _(gradient: Callable, start: Array, lr: float, tol: float, max_iter: int) -> Any:
    path = [start]
    for _ in range(max_iter):
        path.append(path[-1] - lr * gradient(path[-1]))
        if np.linalg.norm(path[-1] - path[-2]) < tol:
            break
    return path


@GRADIENT_DESCENT_DIVERGENCE.mistake(
    "waits_for_nan",
    "You stop one step late, at NaN. A coordinate becomes infinite first, and that already ends the walk.",
)
def _(gradient: Callable, start: Array, lr: float, tol: float, max_iter: int) -> Any:
    path = [start]
    for _ in range(max_iter):
        path.append(path[-1] - lr * gradient(path[-1]))
        if np.isnan(path[-1]).any() or np.linalg.norm(path[-1] - path[-2]) < tol:
            break
    return path


@GRADIENT_DESCENT_DIVERGENCE.mistake(
    "evidence_dropped",
    "You stop in time, but leave out the point that is not finite. It is the caller's only sign of divergence.",
)
def _(gradient: Callable, start: Array, lr: float, tol: float, max_iter: int) -> Any:
    path = [start]
    for _ in range(max_iter):
        new = path[-1] - lr * gradient(path[-1])
        if not np.isfinite(new).all():
            break
        path.append(new)
        if np.linalg.norm(new - path[-2]) < tol:
            break
    return path


@GRADIENT_DESCENT_DIVERGENCE.mistake(
    "waits_for_all",
    "You wait until every coordinate is lost. One that is not finite is enough: look at your `any` and `all`.",
)
def _(gradient: Callable, start: Array, lr: float, tol: float, max_iter: int) -> Any:
    path = [start]
    for _ in range(max_iter):
        path.append(path[-1] - lr * gradient(path[-1]))
        if not np.isfinite(path[-1]).any() or np.linalg.norm(path[-1] - path[-2]) < tol:
            break
    return path


@GRADIENT_DESCENT_DIVERGENCE.mistake(
    "tests_the_length",
    "You test a length, whose squares overflow while the point is still finite. Test the coordinates themselves.",
)
def _(gradient: Callable, start: Array, lr: float, tol: float, max_iter: int) -> Any:
    path = [start]
    for _ in range(max_iter):
        path.append(path[-1] - lr * gradient(path[-1]))
        length = np.linalg.norm(path[-1] - path[-2])
        if not np.isfinite(length) or length < tol:
            break
    return path


@GRADIENT_DESCENT.alternative
@GRADIENT_DESCENT_DIVERGENCE.alternative
def _(gradient: Callable, start: Array, lr: float, tol: float, max_iter: int) -> Any:
    w, length = list(start), np.inf
    path = [w]
    while len(path) <= max_iter and length >= tol and all(abs(value) < np.inf for value in w):
        step = [lr * slope for slope in gradient(w)]
        w = [value - change for value, change in zip(w, step, strict=True)]
        length = sum(change * change for change in step) ** 0.5
        path.append(w)
    return path


@GRADIENT_DESCENT.alternative
@GRADIENT_DESCENT_DIVERGENCE.alternative
def _(gradient: Callable, start: Array, lr: float, tol: float, max_iter: int) -> Any:
    path = np.tile(start, (max_iter + 1, 1))
    for k in range(1, max_iter + 1):
        path[k] = path[k - 1] - gradient(path[k - 1]) * lr
        if np.isinf(path[k]).any() or np.isnan(path[k]).any() or np.sum((path[k] - path[k - 1]) ** 2) < tol**2:
            return path[: k + 1]
    return path


CHAIN_GRADIENT = Exercise(
    chain_gradient,
    visible=[
        Case(slopes=[2, 3, 5]),
        Case(slopes=[0.5, -0.5, 0.5, 4]),
        Case(slopes=[3, 0, 2]),
        Case(slopes=[7]),
        Case(slopes=[-1.5, 0.2, 2.5, -0.4, -1.2]),
    ],
    hidden=_chains,
    atol=0,
)


@CHAIN_GRADIENT.mistake(
    "forwards",
    "You multiplied from the first layer up to layer k. A change that enters at layer k passes through the "
    "layers after it, so begin at the output.",
)
def _(slopes: Array) -> Any:
    return np.cumprod(slopes)


@CHAIN_GRADIENT.mistake(
    "left_reversed",
    "The numbers are right, but last layer first. Working backwards is the right idea; turn the result round.",
)
def _(slopes: Array) -> Any:
    return np.cumprod(slopes[::-1])


@CHAIN_GRADIENT.mistake(
    "reversed_too_late",
    "You multiplied from the first layer on, and then turned the result round. The running product itself must "
    "begin at the last layer, whose gradient is just its own slope.",
)
def _(slopes: Array) -> Any:
    return np.cumprod(slopes)[::-1]


@CHAIN_GRADIENT.mistake(
    "own_slope_left_out",
    "Each entry lacks its own layer's slope. A change to the input of layer k goes through layer k too.",
)
def _(slopes: Array) -> Any:
    return [np.prod(slopes[k + 1 :]) for k in range(len(slopes))]


@CHAIN_GRADIENT.mistake("first_only", "That is the gradient at the first layer's input. Return one for every layer.")
def _(slopes: Array) -> Any:
    return np.prod(slopes)


@CHAIN_GRADIENT.mistake("added", "The slopes were added. Each layer scales the change that it is given.")
def _(slopes: Array) -> Any:
    return np.cumsum(slopes[::-1])[::-1]


@CHAIN_GRADIENT.mistake(
    "divided_out",
    "The result is NaN after a slope of 0, as 0/0 is. Do you divide slopes out of the whole product? Build the "
    "products by multiplying only.",
)
def _(slopes: Array) -> Any:
    return np.prod(slopes) / np.cumprod([1, *slopes[:-1]])


@CHAIN_GRADIENT.alternative
def _(slopes: Array) -> Any:
    return [np.prod(slopes[k:]) for k in range(len(slopes))]


@CHAIN_GRADIENT.alternative
def _(slopes: Array) -> Any:
    gradients = [1.0]
    for slope in reversed(slopes.tolist()):
        gradients.insert(0, slope * gradients[0])
    return gradients[:-1]
