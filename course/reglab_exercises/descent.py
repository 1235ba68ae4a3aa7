"""05-descent."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy import ndarray as Array

from reglab.probes.descent import catch_overflow, fair_batches, reports_divergence, three_deals, with_row_arrays
from reglab_grader import Case, Exercise
from reglab_solutions.descent import fit_batch_gd, fit_minibatch_gd, gradient_step, make_batches, max_stable_lr

from ._draws import problems, standardised, with_ones

Epochs = list[list[Any]]

_TINY: dict[str, Any] = {"Z": [[1, 5], [1, 3], [1, 0]], "y": [10, 8, 1]}
_PLANE: dict[str, Any] = {"Z": [[1, 1, 0], [1, -1, 2], [1, 0, -1], [1, 2, 1]], "y": [3, 0, 1, 6]}
# (2/n)ZᵀZ is twice the identity, so at lr = 0.25 each step halves the distance to the optimum, (3, 4).
_ROUGH: dict[str, Any] = {
    "Z": [[1, 0.4, -1.5], [1, -1.2, 0.7], [1, 2.1, -0.3], [1, -1.8, -0.6]],
    "y": [0.6, -2.3, 1.4, -3.5],
}
_ROUND: dict[str, Any] = {"Z": [[1, -1], [1, 1], [1, -1], [1, 1]], "y": [-2, 6, 0, 8]}


def _fits(rng: np.random.Generator) -> Iterator[tuple[str, Array, Array, Array, float]]:
    """A label, Z, y, a start and a stable learning rate for four small, standardised problems."""
    for (label, X, y), n in zip(problems(rng), (23, 19, 14, 17), strict=True):
        Z = with_ones(standardised(X[:n]))
        start = y.mean() + y.std() * rng.choice([-1, 1], Z.shape[1]) * rng.uniform(2, 3, Z.shape[1])
        yield label, Z, y[:n], start, rng.uniform(0.2, 0.3) * max_stable_lr(Z)


def _steps(rng: np.random.Generator) -> Iterator[Case]:
    for label, Z, y, start, lr in _fits(rng):
        # The shift takes the features off centre, where the order of the updates matters.
        yield Case(label, Z=with_ones(Z[:, 1:] + rng.uniform(0.5, 1)), y=y, w=start, lr=lr)


def _runs(rng: np.random.Generator) -> Iterator[Case]:
    for index, (label, Z, y, start, lr) in enumerate(_fits(rng)):
        path = [start]
        for _ in range(rng.integers(5, 8)):
            path.append(gradient_step(Z, y, path[-1], lr))
        # Steps shrink steadily, so a tolerance between two of their lengths is clear of every other.
        longer, shorter = np.linalg.norm(np.diff(path, axis=0), axis=1)[-2:]
        tol = 0.98 * longer + 0.02 * shorter
        yield Case(label, Z=Z, y=y, start=start, lr=lr, tol=tol, max_iter=3 if index == 2 else 20)


def _blow_ups(rng: np.random.Generator) -> Iterator[Case]:
    settings = [(1e40, 12), (1e200, 2), (1e8, 4), (1, 3)]
    for (label, Z, y, start, lr), (boost, max_iter) in zip(_fits(rng), settings, strict=True):
        yield Case(label, Z=Z, y=y, start=start, lr=lr * boost, tol=1e-6, max_iter=max_iter)
    yield Case("one weight overflows", **_TINY, start=rng.uniform([5, 3], [5.3, 3.3]), lr=6e306, tol=1e-6, max_iter=1)


def _designs(rng: np.random.Generator) -> Iterator[Case]:
    for label, Z, *_ in _fits(rng):
        yield Case(label, Z=with_ones(Z[:, 1:] * rng.uniform(1, 3) + rng.uniform(0.5, 2)))


def _deals(rng: np.random.Generator) -> Iterator[Case]:
    size, few = int(rng.integers(6, 9)), int(rng.integers(4, 8))
    for n, batch_size in ((4 * size + 2, size), (3 * size, size), (few, 1), (few, few), (few, few + 3)):
        yield Case(n=n, batch_size=batch_size, seed=int(rng.integers(2**31)))


def _training(label: str, epochs: Epochs, **arguments: Any) -> Case:
    case = Case(label, **arguments)
    # Set afterwards, since Case would turn row numbers into floats.
    case.arguments["epochs"] = epochs
    return case


def _trainings(rng: np.random.Generator) -> Iterator[Case]:
    for (label, Z, y, start, lr), size, count in zip(_fits(rng), (10, 8, 1, 40), (3, 2, 1, 2), strict=True):
        epochs = [[rows.tolist() for rows in make_batches(len(y), size, rng)] for _ in range(count)]
        yield _training(label, epochs, Z=Z, y=y, start=start, lr=lr / 4)


GRADIENT_STEP = Exercise(
    gradient_step,
    # The notebook's check of the step by hand reads its numbers and hints from the first case.
    visible=[
        Case(**_TINY, w=[5, 3], lr=0.05),
        Case(**_PLANE, w=[1, 0.5, -1], lr=0.1),
        Case(**_ROUGH, w=[-0.7, 1.6, 0.3], lr=0.15),
        Case(Z=[[1, 2], [1, -1], [1, 0.5], [1, 3], [1, -2]], y=[4, -1, 0, 5, -3], w=[0.5, -1], lr=0.2),
        Case("one row", Z=[[1, 2, -1]], y=[3], w=[0.5, -1, 2], lr=0.1),
    ],
    hidden=_steps,
)


@GRADIENT_STEP.mistake(
    "no_factor_2",
    "The step is exactly half as long as it should be. Differentiating a square brings down a 2, and this "
    "course's MSE has no ½ to cancel it.",
)
def _(Z: Array, y: Array, w: Array, lr: float) -> Any:
    return w - lr * Z.T @ (Z @ w - y) / len(y)


@GRADIENT_STEP.mistake(
    "summed",
    "The step is n times too long: you have a sum over the rows where the gradient of the MSE has a mean.",
)
def _(Z: Array, y: Array, w: Array, lr: float) -> Any:
    return w - lr * 2 * Z.T @ (Z @ w - y)


@GRADIENT_STEP.mistake(
    "uphill",
    "The step has the right length and the wrong sign, so it goes uphill. An error is prediction minus truth, "
    "and descent goes against the gradient.",
)
def _(Z: Array, y: Array, w: Array, lr: float) -> Any:
    return w + lr * 2 / len(y) * Z.T @ (Z @ w - y)


@GRADIENT_STEP.mistake(
    "one_after_another",
    "w₀ is right, but the weights were updated one after another: the next one saw errors made with the new w₀. "
    "Find the whole gradient at the old weights, then move them all together.",
)
def _(Z: Array, y: Array, w: Array, lr: float) -> Any:
    w = w.copy()
    for j in range(len(w)):
        w[j] -= lr * 2 * np.mean((Z @ w - y) * Z[:, j])
    return w


@GRADIENT_STEP.mistake(
    "rounded",
    "The method is right, but the gradient was rounded to one decimal before the step. "
    "Rounding early shifts the answer: keep full precision, and round only what you print.",
)
def _(Z: Array, y: Array, w: Array, lr: float) -> Any:
    return w - lr * np.round(2 / len(y) * Z.T @ (Z @ w - y), 1)


@GRADIENT_STEP.mistake(
    "sum_without_2",
    "That is the step for half the SSE, which some textbooks use. The gradient of the MSE has 2/n in front.",
)
def _(Z: Array, y: Array, w: Array, lr: float) -> Any:
    return w - lr * Z.T @ (Z @ w - y)


@GRADIENT_STEP.mistake("gradient_only", "That is the gradient. The question is where the weights are after the step.")
def _(Z: Array, y: Array, w: Array, lr: float) -> Any:
    return 2 / len(y) * Z.T @ (Z @ w - y)


@GRADIENT_STEP.mistake(
    "features_left_out",
    "Every weight moved as far as the intercept. For weight j, each error counts in proportion to feature j.",
)
def _(Z: Array, y: Array, w: Array, lr: float) -> Any:
    return w - lr * 2 * np.mean(Z @ w - y)


@GRADIENT_STEP.mistake(
    "in_place",
    "The numbers are right, but they were written into the caller's array, as `-=` or assigning to an entry does, so "
    "the old weights are lost. Return a new array.",
)
def _(Z: Array, y: Array, w: Array, lr: float) -> Any:
    w -= lr * 2 / len(y) * Z.T @ (Z @ w - y)
    return w


@GRADIENT_STEP.mistake("over_weights", "You divided by the number of weights. Here n is the number of rows.")
def _(Z: Array, y: Array, w: Array, lr: float) -> Any:
    return w - lr * 2 / len(w) * Z.T @ (Z @ w - y)


@GRADIENT_STEP.mistake(
    "gradient_averaged",
    "Every weight moved by the same amount, because a mean was taken over the gradient's entries. "
    "The product with Zᵀ has already added up the rows, so it only remains to divide by their number.",
)
def _(Z: Array, y: Array, w: Array, lr: float) -> Any:
    return w - lr * 2 * np.mean(Z.T @ (Z @ w - y))


@GRADIENT_STEP.alternative
def _(Z: Array, y: Array, w: Array, lr: float) -> Any:
    errors = [sum(a * b for a, b in zip(row, w, strict=True)) - truth for row, truth in zip(Z, y, strict=True)]
    slopes = [2 * sum(e * row[j] for e, row in zip(errors, Z, strict=True)) / len(y) for j in range(len(w))]
    return np.array([weight - lr * slope for weight, slope in zip(w, slopes, strict=True)])


@GRADIENT_STEP.alternative
def _(Z: Array, y: Array, w: Array, lr: float) -> Any:
    column = w.reshape(-1, 1)
    return (column + 2 * lr * (Z.T @ y.reshape(-1, 1) - Z.T @ Z @ column) / len(Z)).ravel()


FIT_BATCH_GD = Exercise(
    fit_batch_gd,
    visible=[
        Case("steps of length 2.5, 1.25, 0.625, 0.3125, …", **_ROUND, start=[0, 0], lr=0.25, tol=0.6, max_iter=10),
        Case("max_iter ends it", **_TINY, start=[5, 3], lr=0.05, tol=0.01, max_iter=2),
        Case("the first step is already short", **_PLANE, start=[1, 2, 0], lr=0.1, tol=0.5, max_iter=10),
        Case("the second step has length 1.25", **_ROUND, start=[0, 0], lr=0.25, tol=1.6, max_iter=10),
        Case(**_ROUGH, start=[0.7, -1.6, 0.3], lr=0.15, tol=0.2, max_iter=12),
        Case("max_iter ends it", **_ROUGH, start=[-0.7, 1.6, -2.3], lr=0.1, tol=0.01, max_iter=3),
        Case(
            "the steps go sideways, and hardly change the length of w",
            **_ROUND,
            start=[5, 0],
            lr=0.25,
            tol=0.5,
            max_iter=10,
        ),
        Case(
            Z=[[1, 1.6, -1.3], [1, -0.7, -0.6], [1, -1.2, 0.7], [1, 1.8, -1.5]],
            y=[-1.6, -1.4, 2.1, 1],
            start=[0.4, -3.7, -1.8],
            lr=0.3,
            tol=1.67,
            max_iter=11,
        ),
        Case(
            Z=[[1, 1.9], [1, 0.5], [1, 0.4], [1, 1]],
            y=[2.1, 1.1, -2.4, -0.8],
            start=[3.3, 2.1],
            lr=0.2,
            tol=0.214,
            max_iter=11,
        ),
        Case(
            "steps of length 250, 125, 62.5, 31.25, …",
            Z=_ROUND["Z"],
            y=[-200, 600, 0, 800],
            start=[0, 0],
            lr=0.25,
            tol=61,
            max_iter=10,
        ),
        Case("a step of exactly tol is not short", **_ROUND, start=[0, 0], lr=0.25, tol=2.5, max_iter=10),
        Case("one step is allowed", **_ROUND, start=[0, 0], lr=0.25, tol=0.6, max_iter=1),
    ],
    hidden=_runs,
)


@FIT_BATCH_GD.mistake(
    "count_one_short",
    "The weights are right and the count is one short. `range` starts at 0, but the first step is step 1.",
)
def _(Z: Array, y: Array, start: Array, lr: float, tol: float, max_iter: int) -> Any:
    w = start
    for i in range(max_iter):
        previous, w = w, gradient_step(Z, y, w, lr)
        if np.linalg.norm(w - previous) < tol or i == max_iter - 1:
            return w, i


@FIT_BATCH_GD.mistake(
    "short_step_dropped",
    "You stop at the right moment, but return the weights from before the short step. That step is taken too.",
)
def _(Z: Array, y: Array, start: Array, lr: float, tol: float, max_iter: int) -> Any:
    w = start
    for steps in range(1, max_iter + 1):
        new = gradient_step(Z, y, w, lr)
        if np.linalg.norm(new - w) < tol:
            return w, steps
        w = new
    return w, max_iter


@FIT_BATCH_GD.mistake(
    "stops_before_short_step",
    "You stop one step early. The first step shorter than `tol` is taken and counted; only then does the loop end.",
)
def _(Z: Array, y: Array, start: Array, lr: float, tol: float, max_iter: int) -> Any:
    w = start
    for steps in range(max_iter):
        new = gradient_step(Z, y, w, lr)
        if np.linalg.norm(new - w) < tol:
            return w, steps
        w = new
    return w, max_iter


@FIT_BATCH_GD.mistake(
    "tests_the_gradient",
    "You compare the gradient's length with `tol`. The rule is about the step, which is η times as long.",
)
def _(Z: Array, y: Array, start: Array, lr: float, tol: float, max_iter: int) -> Any:
    w = start
    for steps in range(1, max_iter + 1):
        previous, w = w, gradient_step(Z, y, w, lr)
        if np.linalg.norm(w - previous) / lr < tol:
            return w, steps
    return w, max_iter


@FIT_BATCH_GD.mistake(
    "tol_ignored",
    "The loop always runs to `max_iter`. Is the test for a short step missing, or never true? Measure each step from "
    "the weights just before it, and leave on a short one.",
)
def _(Z: Array, y: Array, start: Array, lr: float, tol: float, max_iter: int) -> Any:
    w = start
    for _ in range(max_iter):
        w = gradient_step(Z, y, w, lr)
    return w, max_iter


@FIT_BATCH_GD.mistake(
    "wrong_length",
    "You stop early, because the step is measured by its largest entry. The rule uses its Euclidean length.",
)
def _(Z: Array, y: Array, start: Array, lr: float, tol: float, max_iter: int) -> Any:
    w = start
    for steps in range(1, max_iter + 1):
        previous, w = w, gradient_step(Z, y, w, lr)
        if np.abs(w - previous).max() < tol:
            return w, steps
    return w, max_iter


@FIT_BATCH_GD.mistake(
    "squared_length", "You compare the step's squared length with `tol`. The Euclidean length ends with a root."
)
def _(Z: Array, y: Array, start: Array, lr: float, tol: float, max_iter: int) -> Any:
    w = start
    for steps in range(1, max_iter + 1):
        previous, w = w, gradient_step(Z, y, w, lr)
        if np.sum((w - previous) ** 2) < tol:
            return w, steps
    return w, max_iter


@FIT_BATCH_GD.mistake(
    "change_in_cost", "You stop when the cost changes by less than `tol`. The rule is about the length of the step."
)
def _(Z: Array, y: Array, start: Array, lr: float, tol: float, max_iter: int) -> Any:
    w = start
    for steps in range(1, max_iter + 1):
        previous, w = w, gradient_step(Z, y, w, lr)
        if abs(np.mean((Z @ w - y) ** 2) - np.mean((Z @ previous - y) ** 2)) < tol:
            return w, steps
    return w, max_iter


@FIT_BATCH_GD.mistake(
    "one_array_two_names",
    "It always stops after one step. Is the `return` inside the loop? Or are the old and the new weights already the "
    "same when you measure the step? That happens if the old are replaced too soon, or are a second name for an array "
    "that is changed in place.",
)
def _(Z: Array, y: Array, start: Array, lr: float, tol: float, max_iter: int) -> Any:
    w = start.copy()
    for steps in range(1, max_iter + 1):
        previous = w
        w -= lr * 2 / len(y) * Z.T @ (Z @ w - y)
        if np.linalg.norm(w - previous) < tol:
            return w, steps
    return w, max_iter


@FIT_BATCH_GD.mistake(
    "start_overwritten",
    "The fit is right, but the caller's `start` was changed. A second name makes no copy, so a change in place, such "
    "as `-=`, writes into it. A second fit would begin where the first one ended.",
)
def _(Z: Array, y: Array, start: Array, lr: float, tol: float, max_iter: int) -> Any:
    w = start
    for steps in range(1, max_iter + 1):
        step = lr * 2 / len(y) * Z.T @ (Z @ w - y)
        w -= step
        if np.linalg.norm(step) < tol:
            return w, steps
    return w, max_iter


@FIT_BATCH_GD.mistake("starts_at_zero", "Your descent begins at zero, whatever `start` is.")
def _(Z: Array, y: Array, start: Array, lr: float, tol: float, max_iter: int) -> Any:
    w = np.zeros(len(start))
    for steps in range(1, max_iter + 1):
        previous, w = w, gradient_step(Z, y, w, lr)
        if np.linalg.norm(w - previous) < tol:
            return w, steps
    return w, max_iter


@FIT_BATCH_GD.mistake("weights_only", "Those are the right weights. Return the number of steps with them, as a pair.")
def _(Z: Array, y: Array, start: Array, lr: float, tol: float, max_iter: int) -> Any:
    w = start
    for _ in range(max_iter):
        previous, w = w, gradient_step(Z, y, w, lr)
        if np.linalg.norm(w - previous) < tol:
            break
    return w


@FIT_BATCH_GD.mistake(
    "measured_from_start",
    "The loop runs on past a short step, because you measure the distance from `start`. "
    "A step runs from the weights just before it, so those must be renewed each time round.",
)
def _(Z: Array, y: Array, start: Array, lr: float, tol: float, max_iter: int) -> Any:
    w = start
    for steps in range(1, max_iter + 1):
        w = gradient_step(Z, y, w, lr)
        if np.linalg.norm(w - start) < tol:
            return w, steps
    return w, max_iter


@FIT_BATCH_GD.mistake(
    "entries_added",
    "You stop late, because the step is measured by adding up its entries. A step of (3, 4) has Euclidean length 5.",
)
def _(Z: Array, y: Array, start: Array, lr: float, tol: float, max_iter: int) -> Any:
    w = start
    for steps in range(1, max_iter + 1):
        previous, w = w, gradient_step(Z, y, w, lr)
        if np.abs(w - previous).sum() < tol:
            return w, steps
    return w, max_iter


@FIT_BATCH_GD.mistake("one_step_over", "When `max_iter` ends the run, you take one step too many. Try it with 1.")
def _(Z: Array, y: Array, start: Array, lr: float, tol: float, max_iter: int) -> Any:
    w = start
    for steps in range(1, max_iter + 2):
        previous, w = w, gradient_step(Z, y, w, lr)
        if np.linalg.norm(w - previous) < tol:
            return w, steps
    return w, max_iter + 1


FIT_BATCH_GD_DIVERGENCE = Exercise(
    fit_batch_gd,
    name="fit_batch_gd_divergence",
    visible=[
        Case("it overflows within ten steps", **_TINY, start=[5, 3], lr=1e40, tol=1e-6, max_iter=12),
        Case("the very last step overflows", **_TINY, start=[5, 3], lr=1e200, tol=1e-6, max_iter=2),
        Case("NaN, with no infinity before it", **_TINY, start=[5, np.nan], lr=0.05, tol=1e-6, max_iter=2),
        Case("only the slope overflows", **_TINY, start=[5, 3], lr=6e306, tol=1e-6, max_iter=1),
        Case("huge, but finite", **_TINY, start=[5, 3], lr=1e10, tol=1e-6, max_iter=4),
        Case("unfinished, but finite", **_TINY, start=[5, 3], lr=0.05, tol=1e-6, max_iter=2),
        Case("unfinished, but finite", **_ROUGH, start=[-0.7, 1.6, -2.3], lr=0.1, tol=1e-6, max_iter=3),
        Case("only the slope overflows, upwards", **_TINY, start=[-5, -3], lr=2e306, tol=1e-6, max_iter=1),
        Case(
            "infinities of both signs",
            Z=[[1, -5], [1, -3], [1, 0]],
            y=[10, 8, 1],
            start=[5, -3],
            lr=1e200,
            tol=1e-6,
            max_iter=2,
        ),
    ],
    hidden=_blow_ups,
    probe=catch_overflow,
    rule=reports_divergence,
)


@FIT_BATCH_GD_DIVERGENCE.mistake(
    "no_alarm",
    "Weights that are not finite came back as if they were a fit. NumPy only warns, so the `raise` must be yours. "
    "Test for both infinity and NaN after every step, the last one too, and not with `==`: NaN equals nothing.",
)
def _(Z: Array, y: Array, start: Array, lr: float, tol: float, max_iter: int) -> Any:
    w = start
    for steps in range(1, max_iter + 1):
        previous, w = w, gradient_step(Z, y, w, lr)
        if np.linalg.norm(w - previous) < tol:
            return w, steps
    return w, max_iter


@FIT_BATCH_GD_DIVERGENCE.mistake(
    "one_step_late",
    "The alarm comes one step late. Either it tests the old weights and not the new, or it waits for NaN: "
    "a weight becomes infinite first.",
)
def _(Z: Array, y: Array, start: Array, lr: float, tol: float, max_iter: int) -> Any:
    w = start
    for steps in range(1, max_iter + 1):
        previous, w = w, gradient_step(Z, y, w, lr)
        if np.isnan(w).any():
            raise OverflowError
        if np.linalg.norm(w - previous) < tol:
            return w, steps
    return w, max_iter


@FIT_BATCH_GD_DIVERGENCE.mistake(
    "gives_up_early",
    "Large weights, a rising cost and running out of steps are not errors here. Raise only for infinity or NaN.",
)
def _(Z: Array, y: Array, start: Array, lr: float, tol: float, max_iter: int) -> Any:
    w = start
    for steps in range(1, max_iter + 1):
        previous, w = w, gradient_step(Z, y, w, lr)
        if np.abs(w).max() > 1e10:
            raise OverflowError
        if np.linalg.norm(w - previous) < tol:
            return w, steps
    return w, max_iter


@FIT_BATCH_GD_DIVERGENCE.mistake(
    "waits_for_all",
    "Only one weight was lost, and the alarm stayed silent. A single inf, −inf or NaN is enough: does your test look "
    "at every weight, and fire for any one?",
)
def _(Z: Array, y: Array, start: Array, lr: float, tol: float, max_iter: int) -> Any:
    w = start
    for steps in range(1, max_iter + 1):
        previous, w = w, gradient_step(Z, y, w, lr)
        if not np.isfinite(w).any():
            raise OverflowError
        if np.linalg.norm(w - previous) < tol:
            return w, steps
    return w, max_iter


@FIT_BATCH_GD_DIVERGENCE.mistake(
    "not_raised",
    "No error was raised. Printing a message or returning something lets the caller carry on; only `raise` stops it.",
)
def _(Z: Array, y: Array, start: Array, lr: float, tol: float, max_iter: int) -> Any:
    w = start
    for steps in range(1, max_iter + 1):
        previous, w = w, gradient_step(Z, y, w, lr)
        if not np.isfinite(w).all():
            return OverflowError("diverged")
        if np.linalg.norm(w - previous) < tol:
            return w, steps
    return w, max_iter


@FIT_BATCH_GD_DIVERGENCE.mistake(
    "nothing_at_the_cap",
    "When the steps run out, the function gives back nothing. Is there a `return` after the loop?",
)
def _(Z: Array, y: Array, start: Array, lr: float, tol: float, max_iter: int) -> Any:
    w = start
    for steps in range(1, max_iter + 1):
        previous, w = w, gradient_step(Z, y, w, lr)
        if not np.isfinite(w).all():
            raise OverflowError
        if np.linalg.norm(w - previous) < tol:
            return w, steps


@FIT_BATCH_GD.alternative
@FIT_BATCH_GD_DIVERGENCE.alternative
def _(Z: Array, y: Array, start: Array, lr: float, tol: float, max_iter: int) -> Any:
    w, steps, length = start.reshape(-1, 1).copy(), 0, np.inf
    while steps < max_iter and length >= tol:
        step = 2 * lr * np.mean((Z @ w - y[:, None]) * Z, axis=0)[:, None]
        w -= step
        steps, length = steps + 1, np.sqrt(np.sum(step**2))
    if np.isnan(w).any() or np.isinf(w).any():
        raise OverflowError("diverged")
    return w, steps


@FIT_BATCH_GD.alternative
@FIT_BATCH_GD_DIVERGENCE.alternative
def _(Z: Array, y: Array, start: Array, lr: float, tol: float, max_iter: int) -> Any:
    path = [start.tolist()]
    while len(path) <= max_iter:
        path.append(gradient_step(Z, y, np.array(path[-1]), lr).tolist())
        if not all(abs(weight) < float("inf") for weight in path[-1]):
            raise OverflowError
        if sum((a - b) ** 2 for a, b in zip(path[-1], path[-2], strict=True)) ** 0.5 < tol:
            break
    return [path[-1], len(path) - 1]


MAX_STABLE_LR = Exercise(
    max_stable_lr,
    visible=[
        Case(Z=[[1, -2], [1, 2], [1, -2], [1, 2]]),
        Case(Z=_TINY["Z"]),
        Case(Z=_PLANE["Z"]),
        Case(Z=_ROUGH["Z"]),
        Case(Z=[[1, 1.2, 0.7], [1, -2.2, 1.4], [1, -1.3, -2.9], [1, -2.7, -1.9]]),
    ],
    hidden=_designs,
    atol=0,
)


@MAX_STABLE_LR.mistake(
    "no_factor_2",
    "That is twice the limit: right for a cost with a ½ in front, but the matrix H of our MSE has 2/n.",
)
def _(Z: Array) -> Any:
    return 2 / np.linalg.eigvalsh(Z.T @ Z / len(Z)).max()


@MAX_STABLE_LR.mistake(
    "half_the_limit",
    "That is half the limit: the rate that lands on the bottom of the steepest direction. "
    "Descent survives until it overshoots by as much as it started with.",
)
def _(Z: Array) -> Any:
    return 1 / np.linalg.eigvalsh(2 / len(Z) * Z.T @ Z).max()


@MAX_STABLE_LR.mistake(
    "smallest_eigenvalue",
    "You used the smallest eigenvalue. The steepest direction sets the limit, and NumPy does not list it first.",
)
def _(Z: Array) -> Any:
    return 2 / np.linalg.eigvalsh(2 / len(Z) * Z.T @ Z)[0]


@MAX_STABLE_LR.mistake("unscaled_matrix", "That eigenvalue belongs to ZᵀZ itself. H has a factor in front.")
def _(Z: Array) -> Any:
    return 2 / np.linalg.eigvalsh(Z.T @ Z).max()


@MAX_STABLE_LR.mistake(
    "largest_entry",
    "You took the largest entry of H. That is its largest eigenvalue only when H is diagonal.",
)
def _(Z: Array) -> Any:
    return 2 / (2 / len(Z) * Z.T @ Z).max()


@MAX_STABLE_LR.mistake("eigenvalue_only", "That is the largest eigenvalue. A steeper bowl must give a smaller rate.")
def _(Z: Array) -> Any:
    return np.linalg.eigvalsh(2 / len(Z) * Z.T @ Z).max()


@MAX_STABLE_LR.mistake("over_columns", "You divided by the number of columns of `Z`. Here n is its number of rows.")
def _(Z: Array) -> Any:
    return 2 / np.linalg.eigvalsh(2 / Z.shape[1] * Z.T @ Z).max()


@MAX_STABLE_LR.alternative
def _(Z: Array) -> Any:
    return len(Z) / np.linalg.svd(Z, compute_uv=False)[0] ** 2


@MAX_STABLE_LR.alternative
def _(Z: Array) -> Any:
    values, _ = np.linalg.eig(sum(2 * np.outer(row, row) for row in Z) / len(Z))
    return 2 / max(values)


MAKE_BATCHES = Exercise(
    make_batches,
    visible=[
        Case(n=7, batch_size=3, seed=0),
        Case(n=6, batch_size=2, seed=1),
        Case(n=22, batch_size=5, seed=2),
        Case(n=3, batch_size=1, seed=3),
        Case(n=4, batch_size=10, seed=4),
        Case(n=1, batch_size=1, seed=5),
    ],
    hidden=_deals,
    probe=three_deals,
    rule=fair_batches,
)


@MAKE_BATCHES.mistake(
    "last_dropped",
    "The rows left over after the full batches are never used. They make a last, shorter batch.",
)
def _(n: int, batch_size: int, rng: np.random.Generator) -> Any:
    order = rng.permutation(n)
    return [order[k * batch_size : (k + 1) * batch_size] for k in range(n // batch_size)]


@MAKE_BATCHES.mistake(
    "equal_parts",
    "You shared the rows out evenly, as `np.array_split` does when it is given a number of pieces. "
    "Every batch but the last must hold exactly `batch_size` rows.",
)
def _(n: int, batch_size: int, rng: np.random.Generator) -> Any:
    return np.array_split(rng.permutation(n), int(np.ceil(n / batch_size)))


@MAKE_BATCHES.mistake(
    "not_shuffled",
    "The rows were not shuffled before they were cut, so the same neighbours meet in every epoch. "
    "Note that `rng.permutation` returns its result, while `rng.shuffle` works in place.",
)
def _(n: int, batch_size: int, rng: np.random.Generator) -> Any:
    return [np.arange(n)[first : first + batch_size] for first in range(0, n, batch_size)]


@MAKE_BATCHES.mistake(
    "with_replacement",
    "Some rows come twice and others never. Are they drawn with replacement, as `rng.choice` does by default? Or is "
    "each batch drawn afresh, or cut from the same place? Shuffle once, and move along that one order.",
)
def _(n: int, batch_size: int, rng: np.random.Generator) -> Any:
    return [rng.choice(n, min(batch_size, n - first), replace=False) for first in range(0, n, batch_size)]


@MAKE_BATCHES.mistake(
    "empty_batch",
    "When `batch_size` divides n, nothing is left over, and you add an empty batch. Its mean error would be NaN.",
)
def _(n: int, batch_size: int, rng: np.random.Generator) -> Any:
    order = rng.permutation(n)
    return [order[k * batch_size : (k + 1) * batch_size] for k in range(n // batch_size + 1)]


@MAKE_BATCHES.mistake(
    "global_randomness",
    "A run cannot be repeated, so some of the randomness does not come from `rng`. Call a method of `rng`, and "
    "nothing from `np.random` or `random`.",
)
def _(n: int, batch_size: int, rng: np.random.Generator) -> Any:
    order = np.random.permutation(n)
    return [order[first : first + batch_size] for first in range(0, n, batch_size)]


@MAKE_BATCHES.mistake(
    "own_seed",
    "Every epoch would get the same batches. Is a seed set inside the function, or are the rows grouped before they "
    "are shuffled? Let the `rng` that you are given decide which rows meet.",
)
def _(n: int, batch_size: int, rng: np.random.Generator) -> Any:
    order = np.random.default_rng(42).permutation(n)
    return [order[first : first + batch_size] for first in range(0, n, batch_size)]


@MAKE_BATCHES.mistake(
    "not_cut", "That is one flat run of row numbers. Return a list of batches, each an array of them."
)
def _(n: int, batch_size: int, rng: np.random.Generator) -> Any:
    return rng.permutation(n)


@MAKE_BATCHES.alternative
def _(n: int, batch_size: int, rng: np.random.Generator) -> Any:
    left = list(range(n))
    while left:
        yield sorted(left.pop(rng.integers(len(left))) for _ in range(min(batch_size, len(left))))


@MAKE_BATCHES.alternative
def _(n: int, batch_size: int, rng: np.random.Generator) -> Any:
    return tuple(np.split(np.argsort(rng.random(n)), range(batch_size, n, batch_size)))


@MAKE_BATCHES.alternative
def _(n: int, batch_size: int, rng: np.random.Generator) -> Any:
    batch_of_row = np.arange(n) // batch_size
    rng.shuffle(batch_of_row)
    return [np.flatnonzero(batch_of_row == k) for k in range(batch_of_row.max() + 1)]


FIT_MINIBATCH_GD = Exercise(
    fit_minibatch_gd,
    visible=[
        _training("one epoch of SGD", [[[0], [1], [2]]], **_TINY, start=[5, 3], lr=0.05),
        _training("two epochs", [[[2, 0], [1]], [[1, 2], [0]]], **_TINY, start=[5, 3], lr=0.05),
        _training("three epochs of one batch", [[[3, 1, 0, 2]]] * 3, **_PLANE, start=[0, 0, 0], lr=0.1),
        _training("two epochs", [[[3, 0, 2], [1]], [[1, 3], [2, 0]]], **_ROUGH, start=[-0.7, 1.6, 0.3], lr=0.15),
        _training("three epochs", [[[1], [0, 2]], [[2, 1], [0]], [[0], [2], [1]]], **_TINY, start=[-1, 0.5], lr=0.02),
    ],
    hidden=_trainings,
    probe=with_row_arrays,
)


@FIT_MINIBATCH_GD.mistake(
    "divided_by_n",
    "Each batch's gradient is divided by the size of the whole table. Average over the batch's own rows.",
)
def _(Z: Array, y: Array, start: Array, lr: float, epochs: Epochs) -> Any:
    w, history = start, [start]
    for batches in epochs:
        for rows in batches:
            w = w - lr * 2 / len(y) * Z[rows].T @ (Z[rows] @ w - y[rows])
        history.append(w)
    return history


@FIT_MINIBATCH_GD.mistake(
    "short_batch_as_full",
    "The short last batch is divided by the size of a full one. Each batch is averaged over its own size.",
)
def _(Z: Array, y: Array, start: Array, lr: float, epochs: Epochs) -> Any:
    w, history = start, [start]
    for batches in epochs:
        for rows in batches:
            w = w - lr * 2 / len(batches[0]) * Z[rows].T @ (Z[rows] @ w - y[rows])
        history.append(w)
    return history


@FIT_MINIBATCH_GD.mistake(
    "all_rows_each_step",
    "Every step uses the whole table, so this is batch descent. Pick the batch's rows out of both `Z` and `y`.",
)
def _(Z: Array, y: Array, start: Array, lr: float, epochs: Epochs) -> Any:
    w, history = start, [start]
    for batches in epochs:
        for _ in batches:
            w = gradient_step(Z, y, w, lr)
        history.append(w)
    return history


@FIT_MINIBATCH_GD.mistake(
    "same_rows",
    "Every batch takes the first rows of the table. A batch holds row numbers: index with them, not with its length.",
)
def _(Z: Array, y: Array, start: Array, lr: float, epochs: Epochs) -> Any:
    w, history = start, [start]
    for batches in epochs:
        for rows in batches:
            w = gradient_step(Z[: len(rows)], y[: len(rows)], w, lr)
        history.append(w)
    return history


@FIT_MINIBATCH_GD.mistake(
    "weights_not_shared",
    "Each batch steps from `start` again. There is one set of weights, and each step goes on from the last.",
)
def _(Z: Array, y: Array, start: Array, lr: float, epochs: Epochs) -> Any:
    history = [start]
    for batches in epochs:
        for rows in batches:
            w = gradient_step(Z[rows], y[rows], start, lr)
        history.append(w)
    return history


@FIT_MINIBATCH_GD.mistake(
    "recorded_each_step",
    "There is a row for every batch. An epoch is a whole pass, and gets one row: is the recording inside the loop "
    "over batches?",
)
def _(Z: Array, y: Array, start: Array, lr: float, epochs: Epochs) -> Any:
    history = [start]
    for batches in epochs:
        for rows in batches:
            history.append(gradient_step(Z[rows], y[rows], history[-1], lr))
    return history


@FIT_MINIBATCH_GD.mistake("no_start", "The training is right, but row 0 of the history should be `start`.")
def _(Z: Array, y: Array, start: Array, lr: float, epochs: Epochs) -> Any:
    w, history = start, []
    for batches in epochs:
        for rows in batches:
            w = gradient_step(Z[rows], y[rows], w, lr)
        history.append(w)
    return history


@FIT_MINIBATCH_GD.mistake(
    "last_weights_only",
    "Those are the right final weights. Return the whole history: the start, then one row for each epoch.",
)
def _(Z: Array, y: Array, start: Array, lr: float, epochs: Epochs) -> Any:
    w = start
    for batches in epochs:
        for rows in batches:
            w = gradient_step(Z[rows], y[rows], w, lr)
    return w


@FIT_MINIBATCH_GD.mistake(
    "one_array_many_rows",
    "Every row shows the final weights. Does the list hold one array several times? A change in place, such as `-=`, "
    "then alters them all.",
)
def _(Z: Array, y: Array, start: Array, lr: float, epochs: Epochs) -> Any:
    w = start.copy()
    history = [w]
    for batches in epochs:
        for rows in batches:
            w -= lr * 2 / len(rows) * Z[rows].T @ (Z[rows] @ w - y[rows])
        history.append(w)
    return history


@FIT_MINIBATCH_GD.mistake(
    "restarts_each_epoch",
    "The first epoch is right, but each later one begins from `start` again. Set the weights once, before both loops.",
)
def _(Z: Array, y: Array, start: Array, lr: float, epochs: Epochs) -> Any:
    history = [start]
    for batches in epochs:
        w = start
        for rows in batches:
            w = gradient_step(Z[rows], y[rows], w, lr)
        history.append(w)
    return history


@FIT_MINIBATCH_GD.mistake(
    "last_batch_only",
    "Only the last batch of each epoch moves the weights. Is the step outside the loop over batches? Or does every "
    "batch step from the weights that the epoch began with? Each goes on from the one before.",
)
def _(Z: Array, y: Array, start: Array, lr: float, epochs: Epochs) -> Any:
    history = [start]
    for batches in epochs:
        history.append(gradient_step(Z[batches[-1]], y[batches[-1]], history[-1], lr))
    return history


@FIT_MINIBATCH_GD.alternative
def _(Z: Array, y: Array, start: Array, lr: float, epochs: Epochs) -> Any:
    history = np.tile(start, (len(epochs) + 1, 1))
    for k, batches in enumerate(epochs, start=1):
        history[k] = history[k - 1]
        for rows in batches:
            history[k] -= lr * sum(2 * (Z[i] @ history[k] - y[i]) * Z[i] for i in rows) / rows.size
    return history


@FIT_MINIBATCH_GD.alternative
def _(Z: Array, y: Array, start: Array, lr: float, epochs: Epochs) -> Any:
    w = start[:, None]
    history = [start]
    for batches in epochs:
        for rows in batches:
            w = w - 2 * lr / len(rows) * Z[rows].T @ (Z[rows] @ w - y[rows, None])
        history.append(w)
    return history
