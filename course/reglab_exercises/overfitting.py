"""07-overfitting."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from numpy import ndarray as Array

from reglab import datasets
from reglab.probes.overfitting import fair_split, under_several_seeds
from reglab_grader import Case, Exercise
from reglab_solutions.overfitting import choose_degree, degree_errors, kfold_rmse, learning_curve, train_val_split

from ._draws import Problem, problems, standardised


def _samples(rng: np.random.Generator) -> Iterator[Problem]:
    """One standardised feature in shuffled rows, so that any fair share of them fits a low degree accurately."""
    for label, X, y in problems(rng):
        order = rng.permutation(len(y))
        yield label, standardised(X)[order, 0], y[order]


def _held_out(x: Array, y: Array) -> dict[str, Any]:
    n = len(x) * 3 // 4
    return {"x_train": x[:n], "y_train": y[:n], "x_val": x[n:], "y_val": y[n:]}


def _splits(rng: np.random.Generator) -> Iterator[Case]:
    for (label, x, y), share in zip(_samples(rng), (0.2, 0.7, 0.35, 0), strict=True):
        yield Case(label, x=x, y=y, n_val=max(1, int(share * len(x))), seed=int(rng.integers(1, 10**6)))
    x = rng.permutation(np.repeat(rng.normal(size=3), 5))
    yield Case("repeated values of x", x=x, y=rng.normal(size=15), n_val=4, seed=int(rng.integers(1, 10**6)))


def _degrees(rng: np.random.Generator) -> Iterator[Case]:
    for (label, x, y), degrees in zip(_samples(rng), ([0, 1, 2], [2], [3, 0, 1], [1, 3]), strict=True):
        yield Case(label, **_held_out(x, y), degrees=np.array(degrees))


def _curves(rng: np.random.Generator) -> Iterator[Case]:
    for (label, x, y), degree in zip(_samples(rng), (1, 2, 3, 0), strict=True):
        n = len(x) * 3 // 4
        sizes = [*np.sort(rng.choice(np.arange(min(3 * degree + 3, n - 2), n), 2, replace=False)), n]
        yield Case(label, **_held_out(x, y), degree=degree, sizes=np.array(sizes))
    x, y = datasets.quad(40, seed=int(rng.integers(2**31))).to_numpy().T
    parts = {"x_train": x[:15], "y_train": y[:15], "x_val": x[15:], "y_val": y[15:]}
    yield Case("more validation rows than training rows", **parts, degree=1, sizes=np.array([6, 9, 11, 14]))


def _folds(rng: np.random.Generator) -> Iterator[Case]:
    for (label, x, y), (degree, k, spare) in zip(
        _samples(rng), ((1, 5, 2), (2, 3, 0), (3, 4, 3), (0, 2, 1)), strict=True
    ):
        n = len(x) - (len(x) - spare) % k
        yield Case(label, x=x[:n], y=y[:n], degree=degree, k=k)
    yield Case("leave one out", x=rng.permutation(7) + rng.uniform(0, 0.5, 7), y=rng.normal(size=7), degree=1, k=7)
    x = np.tile(rng.permutation(7) + rng.uniform(0, 0.5, 7), 2)
    yield Case("repeated values of x", x=x, y=rng.normal(size=14), degree=1, k=4)


def _scores(rng: np.random.Generator) -> Iterator[Case]:
    """An early dip, a shelf well inside the slack, the minimum, and a rise; listed up, down and at random."""
    for scale, listing, strict in ((200, "up", False), (0.02, "down", False), (3, "any", False), (9, "up", True)):
        slack = float(rng.uniform(0.04, 0.1))
        poor = [*rng.uniform(1.7, 2.5, rng.integers(3)), 1.3, 1.5]
        shelf = 1 + slack * np.sort(rng.uniform(0.2, 0.8, rng.integers(1, 4)))[::-1]
        errors = scale * rng.uniform(1, 2) * np.array([*poor, *shelf, 1, 1 + slack / 2, 1.8])
        degrees = np.arange(len(errors)) + rng.integers(1, 4)
        rising = np.arange(len(errors))
        order = {"up": rising, "down": rising[::-1], "any": rng.permutation(rising)}[listing]
        yield Case(degrees=degrees[order], errors=errors[order], slack=0.0 if strict else slack)


TRAIN_VAL_SPLIT = Exercise(
    train_val_split,
    visible=[
        Case(x=list(range(1, 11)), y=list(range(10, 110, 10)), n_val=3, seed=7),
        Case(x=[row // 2 + 0.5 for row in range(12)], y=[5, 3, 8, 1, 9, 2, 7, 4, 6, 0, 3, 5], n_val=1, seed=0),
        Case(
            x=[0.4, -1.2, 2.1, -1.8, 0.9, -0.3, 1.5, 0.4, -2.6],
            y=[0.6, -2.3, 1.4, -3.5, -0.2, -0.7, 2.2, 1.1, -1.9],
            n_val=6,
            seed=123456,
        ),
    ],
    hidden=_splits,
    probe=under_several_seeds,
    rule=fair_split,
)


@TRAIN_VAL_SPLIT.mistake(
    "shuffled_apart",
    "The pairs are broken, which destroys the pattern between `x` and `y`. Are the two shuffled or sorted separately, "
    "or only one of them? Use one order for both.",
)
def _(x: Array, y: Array, n_val: int, seed: int) -> Any:
    rng = np.random.default_rng(seed)
    x, y = rng.permutation(x), rng.permutation(y)
    return x[n_val:], x[:n_val], y[n_val:], y[:n_val]


@TRAIN_VAL_SPLIT.mistake(
    "not_shuffled",
    "The held-out rows are a piece off one end. In a sorted table those are unlike the rest, so choose them at "
    "random. If you do shuffle, is it the shuffled order that you cut?",
)
def _(x: Array, y: Array, n_val: int, seed: int) -> Any:
    return x[:-n_val], x[-n_val:], y[:-n_val], y[-n_val:]


@TRAIN_VAL_SPLIT.mistake(
    "seed_unused",
    "The split cannot be repeated. Is `seed` given to the very generator that you then draw from?",
)
def _(x: Array, y: Array, n_val: int, seed: int) -> Any:
    order = np.random.permutation(len(x))
    return x[order[n_val:]], x[order[:n_val]], y[order[n_val:]], y[order[:n_val]]


@TRAIN_VAL_SPLIT.mistake(
    "wrong_order",
    "The right lengths are there, in another order. Both parts of `x` come first, and then both parts of `y`.",
)
def _(x: Array, y: Array, n_val: int, seed: int) -> Any:
    order = np.random.RandomState(seed).permutation(len(x))
    return x[order[n_val:]], y[order[n_val:]], x[order[:n_val]], y[order[:n_val]]


@TRAIN_VAL_SPLIT.mistake(
    "sizes_exchanged",
    "The two parts have changed places. `n_val` counts the validation rows, and the training part is returned first.",
)
def _(x: Array, y: Array, n_val: int, seed: int) -> Any:
    order = np.random.RandomState(seed).permutation(len(x))
    return x[order[:n_val]], x[order[n_val:]], y[order[:n_val]], y[order[n_val:]]


@TRAIN_VAL_SPLIT.mistake(
    "with_replacement",
    "Some rows come more than once, so the model could be tested on a row that it was trained on. Are they drawn with "
    "replacement, or do the held-out rows stay in the training part? Each row belongs to exactly one part.",
)
def _(x: Array, y: Array, n_val: int, seed: int) -> Any:
    order = np.random.RandomState(seed).choice(len(x), len(x))
    return x[order[n_val:]], x[order[:n_val]], y[order[n_val:]], y[order[:n_val]]


@TRAIN_VAL_SPLIT.mistake(
    "seed_fixed",
    "The `seed` argument makes no difference. Is a number of your own written in its place, or are the rows picked "
    "without the generator?",
)
def _(x: Array, y: Array, n_val: int, seed: int) -> Any:
    order = np.random.RandomState(42).permutation(len(x))
    return x[order[n_val:]], x[order[:n_val]], y[order[n_val:]], y[order[:n_val]]


@TRAIN_VAL_SPLIT.mistake(
    "rows_lost",
    "The training part is too short: it must hold every row that is not held out. Check where your slices meet. `-` "
    "or `~` on row numbers counts from the end, and does not give the other rows. Nor does leaving rows out by value, "
    "since two rows may have the same `x`.",
)
def _(x: Array, y: Array, n_val: int, seed: int) -> Any:
    held = np.random.RandomState(seed).permutation(len(x))[:n_val]
    rest = ~np.isin(x, x[held])
    return x[rest], x[held], y[rest], y[held]


@TRAIN_VAL_SPLIT.alternative
def _(x: Array, y: Array, n_val: int, seed: int) -> Any:
    np.random.seed(seed)
    chosen = np.zeros(len(x), dtype=bool)
    chosen[np.random.choice(len(x), n_val, replace=False)] = True
    return [x[~chosen, None], x[chosen, None], y[~chosen], y[chosen]]


@TRAIN_VAL_SPLIT.alternative
def _(x: Array, y: Array, n_val: int, seed: int) -> Any:
    import random

    rows = list(zip(x, y, strict=True))
    random.Random(seed).shuffle(rows)
    x_train, y_train = zip(*rows[:-n_val], strict=True)
    x_val, y_val = zip(*rows[-n_val:], strict=True)
    return x_train, x_val, y_train, y_val


@TRAIN_VAL_SPLIT.alternative
def _(x: Array, y: Array, n_val: int, seed: int) -> Any:
    table = pd.DataFrame({"x": x, "y": y})
    val = table.sample(n_val, random_state=seed)
    train = table.drop(val.index)
    return train.x, val.x, train.y, val.y


_ROUGH: dict[str, Any] = {
    "x_train": [0.4, -1.2, 2.1, -1.8, 0.9, -0.3],
    "y_train": [0.6, -2.3, 1.4, -3.5, -0.2, -0.7],
    "x_val": [1.3, -2.5, 0.2],
    "y_val": [0.8, -1.7, -0.4],
}
DEGREE_ERRORS = Exercise(
    degree_errors,
    visible=[
        Case(x_train=[-1, 0, 1], y_train=[0, 4, 2], x_val=[-2, 2], y_val=[1, 5], degrees=np.array([0, 1, 2])),
        Case(
            x_train=[0, 1, 2, 3, 4],
            y_train=[1, 0, 2, 5, 7],
            x_val=[0.5, 2.5, 3.5, 5],
            y_val=[1, 2, 7, 9],
            degrees=np.array([2, 1]),
        ),
        Case(**_ROUGH, degrees=np.array([3, 0, 1])),
        Case(**_ROUGH, degrees=np.array([2])),
        Case(
            x_train=[-1.8, -0.7, -1, 2.6, 0.6],
            y_train=[-2.8, 2, -0.4, 0.3, -1.4],
            x_val=[2.9, 0.3, -2.4, 2.1],
            y_val=[-2.1, -0.6, 0, 0],
            degrees=np.array([2, 1]),
        ),
    ],
    hidden=_degrees,
    atol=1e-6,
)


@DEGREE_ERRORS.mistake(
    "refitted_on_validation",
    "The training errors are right, but you fitted a second polynomial to the validation rows. They are there to "
    "test the first one, and must never reach a fit.",
)
def _(x_train: Array, y_train: Array, x_val: Array, y_val: Array, degrees: Array) -> Any:
    return [
        [np.sqrt(np.mean((np.polyval(np.polyfit(x, y, degree), x) - y) ** 2)) for degree in degrees]
        for x, y in ((x_train, y_train), (x_val, y_val))
    ]


@DEGREE_ERRORS.mistake("no_root", "Those are mean squared errors. The exercise asks for their roots.")
def _(x_train: Array, y_train: Array, x_val: Array, y_val: Array, degrees: Array) -> Any:
    fits = [np.polyfit(x_train, y_train, degree) for degree in degrees]
    return [[np.mean((np.polyval(w, x) - y) ** 2) for w in fits] for x, y in ((x_train, y_train), (x_val, y_val))]


@DEGREE_ERRORS.mistake(
    "weights_reversed",
    "The weights meet the wrong powers. `np.polyfit` and `np.polyval` put the highest power first; "
    "our design matrices put it last. Keep to one order.",
)
def _(x_train: Array, y_train: Array, x_val: Array, y_val: Array, degrees: Array) -> Any:
    fits = [np.polyfit(x_train, y_train, degree)[::-1] for degree in degrees]
    parts = (x_train, y_train), (x_val, y_val)
    return [[np.sqrt(np.mean((np.polyval(w, x) - y) ** 2)) for w in fits] for x, y in parts]


@DEGREE_ERRORS.mistake(
    "position_for_degree",
    "That works for the degrees 0, 1, 2, … only: you use each entry's position in `degrees`, and not its value.",
)
def _(x_train: Array, y_train: Array, x_val: Array, y_val: Array, degrees: Array) -> Any:
    fits = [np.polyfit(x_train, y_train, degree) for degree in range(len(degrees))]
    parts = (x_train, y_train), (x_val, y_val)
    return [[np.sqrt(np.mean((np.polyval(w, x) - y) ** 2)) for w in fits] for x, y in parts]


@DEGREE_ERRORS.mistake(
    "fitted_on_everything",
    "The validation rows took part in the fit, so their error is too flattering. Fit on the training rows alone.",
)
def _(x_train: Array, y_train: Array, x_val: Array, y_val: Array, degrees: Array) -> Any:
    fits = [np.polyfit(np.append(x_train, x_val), np.append(y_train, y_val), degree) for degree in degrees]
    parts = (x_train, y_train), (x_val, y_val)
    return [[np.sqrt(np.mean((np.polyval(w, x) - y) ** 2)) for w in fits] for x, y in parts]


@DEGREE_ERRORS.mistake(
    "pair_per_degree",
    "The numbers are right, but you return a pair for each degree. Return two sequences: all the training errors, "
    "then all the validation errors.",
)
def _(x_train: Array, y_train: Array, x_val: Array, y_val: Array, degrees: Array) -> Any:
    fits = [np.polyfit(x_train, y_train, degree) for degree in degrees]
    parts = (x_train, y_train), (x_val, y_val)
    return [[np.sqrt(np.mean((np.polyval(w, x) - y) ** 2)) for x, y in parts] for w in fits]


@DEGREE_ERRORS.mistake(
    "one_count_for_both",
    "The validation errors are averaged with the number of training rows. Each mean divides by the size of its "
    "own set.",
)
def _(x_train: Array, y_train: Array, x_val: Array, y_val: Array, degrees: Array) -> Any:
    fits = [np.polyfit(x_train, y_train, degree) for degree in degrees]
    parts = (x_train, y_train), (x_val, y_val)
    return [[np.sqrt(np.sum((np.polyval(w, x) - y) ** 2) / len(x_train)) for w in fits] for x, y in parts]


@DEGREE_ERRORS.alternative
def _(x_train: Array, y_train: Array, x_val: Array, y_val: Array, degrees: Array) -> Any:
    errors = np.zeros((2, len(degrees)))
    for i, degree in enumerate(degrees):
        Z, V = (x[:, None] ** np.arange(degree + 1) for x in (x_train, x_val))
        w = np.linalg.inv(Z.T @ Z) @ Z.T @ y_train
        errors[:, i] = [np.linalg.norm(A @ w - y) / len(y) ** 0.5 for A, y in ((Z, y_train), (V, y_val))]
    return errors


@DEGREE_ERRORS.alternative
def _(x_train: Array, y_train: Array, x_val: Array, y_val: Array, degrees: Array) -> Any:
    curves = [np.polynomial.Polynomial.fit(x_train, y_train, degree) for degree in degrees]
    train = [
        (sum((f(a) - b) ** 2 for a, b in zip(x_train, y_train, strict=True)) / len(x_train)) ** 0.5 for f in curves
    ]
    return train, pd.Series([((f(x_val) - y_val) ** 2).mean() ** 0.5 for f in curves])


_GROWING: dict[str, Any] = {
    "x_train": [1, 0, -1, 3, 2],
    "y_train": [2, 4, 0, 6, 3],
    "x_val": [-2, 2, 0.5, 4],
    "y_val": [1, 5, 2, 6],
}

LEARNING_CURVE = Exercise(
    learning_curve,
    visible=[
        Case(**_GROWING, degree=0, sizes=np.array([2, 3, 5])),
        Case(**_GROWING, degree=1, sizes=np.array([3, 4])),
        Case(**_ROUGH, degree=2, sizes=np.array([4, 5, 6])),
        Case(**_ROUGH, degree=3, sizes=np.array([5, 6])),
        Case(**_GROWING, degree=1, sizes=np.array([5, 3, 4])),
    ],
    hidden=_curves,
    atol=1e-6,
)


@LEARNING_CURVE.mistake(
    "scored_on_unseen_rows",
    "The validation errors are right, but the training error covers all the training rows, even those that this "
    "fit never saw. Score it on the same m rows.",
)
def _(x_train: Array, y_train: Array, x_val: Array, y_val: Array, degree: int, sizes: Array) -> Any:
    fits = [np.polyfit(x_train[:m], y_train[:m], degree) for m in sizes]
    parts = (x_train, y_train), (x_val, y_val)
    return [[np.sqrt(np.mean((np.polyval(w, x) - y) ** 2)) for w in fits] for x, y in parts]


@LEARNING_CURVE.mistake(
    "validation_cut_too",
    "The validation set is cut to m rows as well. It stays whole, so that every fit sits the same exam.",
)
def _(x_train: Array, y_train: Array, x_val: Array, y_val: Array, degree: int, sizes: Array) -> Any:
    fits = [(m, np.polyfit(x_train[:m], y_train[:m], degree)) for m in sizes]
    parts = (x_train, y_train), (x_val, y_val)
    return [[np.sqrt(np.mean((np.polyval(w, x[:m]) - y[:m]) ** 2)) for m, w in fits] for x, y in parts]


@LEARNING_CURVE.mistake(
    "fitted_once",
    "The validation error never changes, because you fit all the training rows every time. Each size needs a fit "
    "of its own.",
)
def _(x_train: Array, y_train: Array, x_val: Array, y_val: Array, degree: int, sizes: Array) -> Any:
    w = np.polyfit(x_train, y_train, degree)
    train = [np.sqrt(np.mean((np.polyval(w, x_train[:m]) - y_train[:m]) ** 2)) for m in sizes]
    return train, [np.sqrt(np.mean((np.polyval(w, x_val) - y_val) ** 2))] * len(sizes)


@LEARNING_CURVE.mistake(
    "one_row_too_many",
    "Each fit uses m + 1 rows. Rows are numbered from 0, so the first m of them end just before row m.",
)
def _(x_train: Array, y_train: Array, x_val: Array, y_val: Array, degree: int, sizes: Array) -> Any:
    train, val = [], []
    for m in sizes + 1:
        w = np.polyfit(x_train[:m], y_train[:m], degree)
        train.append(np.sqrt(np.mean((np.polyval(w, x_train[:m]) - y_train[:m]) ** 2)))
        val.append(np.sqrt(np.mean((np.polyval(w, x_val) - y_val) ** 2)))
    return train, val


@LEARNING_CURVE.mistake(
    "last_rows",
    "Each fit uses the last m training rows. The exercise asks for the first m.",
)
def _(x_train: Array, y_train: Array, x_val: Array, y_val: Array, degree: int, sizes: Array) -> Any:
    pairs = [degree_errors(x_train[-m:], y_train[-m:], x_val, y_val, np.array([degree])) for m in sizes]
    return [train[0] for train, _ in pairs], [val[0] for _, val in pairs]


@LEARNING_CURVE.alternative
def _(x_train: Array, y_train: Array, x_val: Array, y_val: Array, degree: int, sizes: Array) -> Any:
    Z, V = np.vander(x_train, degree + 1), np.vander(x_val, degree + 1)
    train, val = [], []
    for m in sizes:
        w = np.linalg.solve(Z[:m].T @ Z[:m], Z[:m].T @ y_train[:m])
        train.append((sum((Z[:m] @ w - y_train[:m]) ** 2) / m) ** 0.5)
        val.append((sum((V @ w - y_val) ** 2) / len(y_val)) ** 0.5)
    return train, val


@LEARNING_CURVE.alternative
def _(x_train: Array, y_train: Array, x_val: Array, y_val: Array, degree: int, sizes: Array) -> Any:
    pairs = [degree_errors(x_train[:m], y_train[:m], x_val, y_val, np.array([degree])) for m in sizes]
    return [train for train, _ in pairs], [val for _, val in pairs]


KFOLD_RMSE = Exercise(
    kfold_rmse,
    visible=[
        Case(x=[0, 1, 2, 3, 4], y=[1, 3, 5, 7, 9], degree=0, k=2),
        Case(x=[3, 0, 5, 1, 4, 2], y=[4, 1, 9, 0, 5, 3], degree=1, k=4),
        Case("leave one out", x=[5, 3, 0], y=[10, 8, 1], degree=1, k=3),
        Case("repeated values of x", x=[1, 2, 1, 3], y=[2, 4, 6, 10], degree=0, k=2),
        Case(
            x=[0.4, -1.2, 2.1, -1.8, 0.9, -0.3, 1.5, -2.6],
            y=[0.6, -2.3, 1.4, -3.5, -0.2, -0.7, 2.2, -1.9],
            degree=2,
            k=3,
        ),
        Case(x=[3, 0, 5, 1, 4, 2, 6], y=[4, 1, 9, 0, 5, 3, 8], degree=1, k=4),
    ],
    hidden=_folds,
    atol=1e-6,
)


@KFOLD_RMSE.mistake(
    "leftovers_dropped",
    "When k does not divide n, your last rows are never held out. The first `n % k` folds take one extra row each.",
)
def _(x: Array, y: Array, degree: int, k: int) -> Any:
    folds = np.arange(len(x) // k * k).reshape(k, -1)
    fits = [(np.polyfit(np.delete(x, f), np.delete(y, f), degree), f) for f in folds]
    return [np.sqrt(np.mean((np.polyval(w, x[f]) - y[f]) ** 2)) for w, f in fits]


@KFOLD_RMSE.mistake(
    "leftovers_last",
    "Your last fold takes all the leftover rows. That is a fair scheme, but not the stated one: they go one each "
    "to the first folds.",
)
def _(x: Array, y: Array, degree: int, k: int) -> Any:
    folds = np.split(np.arange(len(x)), len(x) // k * np.arange(1, k))
    fits = [(np.polyfit(np.delete(x, f), np.delete(y, f), degree), f) for f in folds]
    return [np.sqrt(np.mean((np.polyval(w, x[f]) - y[f]) ** 2)) for w, f in fits]


@KFOLD_RMSE.mistake("averaged", "That is the mean over the folds. Return all k errors, so that their spread shows.")
def _(x: Array, y: Array, degree: int, k: int) -> Any:
    fits = [(np.polyfit(np.delete(x, f), np.delete(y, f), degree), f) for f in np.array_split(np.arange(len(x)), k)]
    return np.mean([np.sqrt(np.mean((np.polyval(w, x[f]) - y[f]) ** 2)) for w, f in fits])


@KFOLD_RMSE.mistake(
    "fold_not_held_out",
    "Each fold is scored by a fit that has seen it, so these are training errors. Fit anew for each fold, without it.",
)
def _(x: Array, y: Array, degree: int, k: int) -> Any:
    errors = np.polyval(np.polyfit(x, y, degree), x) - y
    return [np.sqrt(np.mean(part**2)) for part in np.array_split(errors, k)]


@KFOLD_RMSE.mistake(
    "dealt_like_cards",
    "Your folds take every k-th row. The exercise asks for blocks of consecutive rows.",
)
def _(x: Array, y: Array, degree: int, k: int) -> Any:
    folds = [np.arange(start, len(x), k) for start in range(k)]
    fits = [(np.polyfit(np.delete(x, f), np.delete(y, f), degree), f) for f in folds]
    return [np.sqrt(np.mean((np.polyval(w, x[f]) - y[f]) ** 2)) for w, f in fits]


@KFOLD_RMSE.mistake("no_root", "Those are the folds' mean squared errors. Take the root of each.")
def _(x: Array, y: Array, degree: int, k: int) -> Any:
    fits = [(np.polyfit(np.delete(x, f), np.delete(y, f), degree), f) for f in np.array_split(np.arange(len(x)), k)]
    return [np.mean((np.polyval(w, x[f]) - y[f]) ** 2) for w, f in fits]


@KFOLD_RMSE.mistake(
    "training_errors",
    "The folds and the fits are right, but each fit is scored on its own training rows. Score it on the fold that "
    "was held out.",
)
def _(x: Array, y: Array, degree: int, k: int) -> Any:
    rests = [(np.delete(x, f), np.delete(y, f)) for f in np.array_split(np.arange(len(x)), k)]
    return [np.sqrt(np.mean((np.polyval(np.polyfit(a, b, degree), a) - b) ** 2)) for a, b in rests]


@KFOLD_RMSE.mistake(
    "held_out_by_value",
    "A row is dropped from the fit whenever its `x` also occurs in the fold. Values may repeat, so leave rows out "
    "by their numbers.",
)
def _(x: Array, y: Array, degree: int, k: int) -> Any:
    splits = [(~np.isin(x, x[f]), f) for f in np.array_split(np.arange(len(x)), k)]
    fits = [(np.polyfit(x[rest], y[rest], degree), f) for rest, f in splits]
    return [np.sqrt(np.mean((np.polyval(w, x[f]) - y[f]) ** 2)) for w, f in fits]


@KFOLD_RMSE.alternative
def _(x: Array, y: Array, degree: int, k: int) -> Any:
    Z = np.array([[value**power for power in range(degree + 1)] for value in x])
    scores, start = [], 0
    for fold in range(k):
        stop = start + len(x) // k + (fold < len(x) % k)
        rest = [*range(start), *range(stop, len(x))]
        w = np.linalg.inv(Z[rest].T @ Z[rest]) @ Z[rest].T @ y[rest]
        scores.append((sum((Z[i] @ w - y[i]) ** 2 for i in range(start, stop)) / (stop - start)) ** 0.5)
        start = stop
    return scores


@KFOLD_RMSE.alternative
def _(x: Array, y: Array, degree: int, k: int) -> Any:
    fold = np.sort(np.arange(len(x)) % k)
    Z = np.vander(x, degree + 1)
    unseen = np.concatenate([Z[fold == i] @ np.linalg.pinv(Z[fold != i]) @ y[fold != i] for i in range(k)])
    return pd.Series((unseen - y) ** 2).groupby(fold).mean() ** 0.5


CHOOSE_DEGREE = Exercise(
    choose_degree,
    visible=[
        Case(degrees=np.array([1, 2, 3, 4, 5]), errors=[50, 52, 31, 30, 36], slack=0.05),
        Case(degrees=np.array([9, 5, 3, 1]), errors=[0.9, 0.3, 0.32, 0.38], slack=0.1),
        Case(degrees=np.array([0, 2, 4, 6]), errors=[7, 4.1, 4, 4], slack=0.0),
        Case(
            "each error is within the slack of the next",
            degrees=np.array([1, 2, 3, 4, 5]),
            errors=[1.36, 1.26, 1.17, 1.08, 1],
            slack=0.1,
        ),
        Case(degrees=np.array([4, 1, 6, 3, 2]), errors=[2.1, 5.4, 2, 2.15, 3.3], slack=0.1),
        Case(degrees=np.array([5, 8, 1, 3, 2]), errors=[1.14, 1.24, 1.25, 1.1, 1.1], slack=0.08),
        Case("a tie", degrees=np.array([3, 0, 1]), errors=[4, 4, 7], slack=0.0),
    ],
    hidden=_scores,
)


@CHOOSE_DEGREE.mistake(
    "slack_ignored",
    "That is the degree with the very smallest error. A lower degree wins if its error is within the slack.",
)
def _(degrees: Array, errors: Array, slack: float) -> Any:
    return degrees[np.argmin(errors)]


@CHOOSE_DEGREE.mistake("position", "That is the winner's position in the array. Return the degree that stands there.")
def _(degrees: Array, errors: Array, slack: float) -> Any:
    return np.argmin(np.where(errors <= (1 + slack) * errors.min(), degrees, np.inf))


@CHOOSE_DEGREE.mistake(
    "first_listed",
    "You take the first candidate that is good enough, but `degrees` need not be sorted. Take the lowest.",
)
def _(degrees: Array, errors: Array, slack: float) -> Any:
    return degrees[errors <= (1 + slack) * errors.min()][0]


@CHOOSE_DEGREE.mistake(
    "slack_added",
    "Those are the choices when the slack is added to the smallest error, so they would depend on the units of y. The "
    "slack is a share of that error.",
)
def _(degrees: Array, errors: Array, slack: float) -> Any:
    return degrees[errors <= errors.min() + slack].min()


@CHOOSE_DEGREE.mistake(
    "strictly_below",
    'With no slack, your code finds no candidate at all. Does the best one pass your test? "At most" includes '
    "equality.",
)
def _(degrees: Array, errors: Array, slack: float) -> Any:
    return degrees[errors < (1 + slack) * errors.min()].min()


@CHOOSE_DEGREE.alternative
def _(degrees: Array, errors: Array, slack: float) -> Any:
    for degree, error in sorted(zip(degrees, errors, strict=True)):
        if error - min(errors) <= slack * min(errors):
            return int(degree)


@CHOOSE_DEGREE.alternative
def _(degrees: Array, errors: Array, slack: float) -> Any:
    excess = pd.Series(errors / errors.min() - 1, index=degrees).sort_index()
    return (excess <= slack).idxmax()
