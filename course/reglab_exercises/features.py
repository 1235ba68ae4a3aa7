"""03-features."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy import ndarray as Array
from sklearn.linear_model import LinearRegression

from reglab.probes.features import fit_and_predict, fit_and_use, with_new_estimator
from reglab_grader import Case, Exercise
from reglab_solutions.features import (
    LinearModel,
    decimal_scale,
    describe_fit,
    encode_binary,
    minmax_scale,
    one_hot,
    zscore_scale,
)

from ._draws import problems
from ._editions import FIRST_SETUP

_WORDS = ["brick", "stone", "timber", "steel", "glass", "clay", "slate"]
_HELD_OUT = 6


def _words(text: str) -> Array:
    return np.array(text.split())


def _two_levels(rng: np.random.Generator) -> Iterator[Case]:
    for pair in (["yes", "no"], ["paved", "unpaved"], rng.choice(_WORDS, 2, replace=False).tolist()):
        values = rng.permutation([*pair, *rng.choice(pair, rng.integers(10, 16))])
        for positive in pair:
            yield Case("two levels", values=values, positive=positive)
    for positive in pair:
        yield Case("one level", values=np.array([pair[0]] * 3), positive=positive)


def _categories(rng: np.random.Generator) -> Iterator[Case]:
    for count, absent, drop_first in ((3, 0, False), (4, 0, True), (6, 1, False), (5, 1, True)):
        # Never alphabetical, whichever words are drawn.
        levels = np.roll(sorted(rng.choice(_WORDS, count, replace=False)), rng.integers(1, count)).tolist()
        present = levels[absent:]
        values = np.array([*present[::-1], *rng.choice(present, rng.integers(5, 12))])
        yield Case("building materials", values=values, levels=levels, drop_first=drop_first)


def _splits(rng: np.random.Generator) -> Iterator[tuple[str, Array, Array]]:
    """Training rows and new rows, of which the last two lie beyond the training range at either end."""
    for label, X, _ in problems(rng):
        train = X[_HELD_OUT:30]
        beyond = np.array([train.min(axis=0), train.max(axis=0)]) + [[-0.5], [11]] * np.ptp(train, axis=0)
        yield label, train, np.vstack([X[: _HELD_OUT - 1], beyond])
    yield "one new row", X, rng.normal(size=(1, X.shape[1]))


def _scalings(rng: np.random.Generator) -> Iterator[Case]:
    for label, train, new in _splits(rng):
        yield Case(label, X_train=train, X_new=new)


def _ranges(rng: np.random.Generator) -> Iterator[Case]:
    for label, train, new in _splits(rng):
        yield Case(label, X_train=train, X_new=new, lo=rng.uniform(-3, -1), hi=rng.uniform(2, 5))


def _constant_columns(rng: np.random.Generator) -> Iterator[Case]:
    """The first constant is a whole number. The second has a rounded mean, so its computed σ is not quite 0."""
    for n, d, whole in ((9, 3, True), (7, 4, False)):
        train, new = rng.normal(5, 3, (n, d)), rng.normal(5, 3, (5, d))
        tenths = [value for value in np.arange(1, 90) / 10 if np.full((n, d), value).std(axis=0).all()]
        train[:, rng.integers(d)] = rng.integers(1, 9) if whole else rng.choice(tenths)
        yield Case("a constant column", X_train=train, X_new=new)


def _constant_ranges(rng: np.random.Generator) -> Iterator[Case]:
    for case in _constant_columns(rng):
        yield Case(case.label, **case.arguments, lo=rng.uniform(-3, -1), hi=rng.uniform(2, 5))


def _magnitudes(rng: np.random.Generator) -> Iterator[Case]:
    yield from _scalings(rng)
    train = rng.uniform(0.2, 0.9, (7, 5)) * [1000, -100, 0.01, 0, 1]
    train[rng.integers(7), 0] = 1000
    train[rng.integers(7), 1] = 3
    yield Case("awkward columns", X_train=train, X_new=rng.normal(0, 50, (3, 5)))


def _configurations(rng: np.random.Generator) -> Iterator[Case]:
    housing, advertising, _, noise = ((label, X[:20], y[:20]) for label, X, y in problems(rng))
    label, X, y = housing
    table = pd.DataFrame(X, columns=["area", "bedrooms"])
    yield Case(label, params={}, X=table[3:], y=y[3:], sample_weight=rng.uniform(0.2, 3, len(y) - 3), X_new=table[:3])
    label, X, y = advertising
    both = np.column_stack([y, rng.normal(size=len(y))])
    yield Case(label, params={"fit_intercept": False}, X=X[4:], y=both[4:], sample_weight=None, X_new=X[:4])
    label, X, _ = noise
    y = X @ [2, -3, 1, 4] + rng.normal(size=len(X))
    yield Case(label, params={"positive": True, "n_jobs": 1}, X=X[2:], y=y[2:], sample_weight=None, X_new=X[:2])


def _holdouts(rng: np.random.Generator) -> Iterator[Case]:
    for label, X, y in problems(rng):
        new = np.arange(len(y)) % 4 == 1
        yield Case(label, X=X[~new], y=y[~new], X_new=X[new], y_new=y[new])


def _through_the_origin(rng: np.random.Generator) -> Iterator[Case]:
    for label, X, y in problems(rng):
        yield Case(label, X=X[3:], y=y[3:], X_new=X[:3], fit_intercept=False)


def _with_strings(candidate: Callable[..., Any], /, values: Any, **case: Any) -> Any:
    """Pass the array that `np.array` makes of strings. A stored case holds objects, which can be numbers too."""
    strings = values.astype(str)
    result = candidate(strings, *case.values())
    values[:] = strings.tolist()  # so that a change to the argument still shows
    return result


ENCODE_BINARY = Exercise(
    encode_binary,
    visible=[
        Case(values=_words("yes no no yes"), positive="yes"),
        Case(values=_words("rural rural urban"), positive="rural"),
        Case(values=_words("no yes yes"), positive="yes"),
        Case(values=_words("suburban urban"), positive="urban"),
        Case(values=_words("yes yes"), positive="yes"),
        Case(values=_words("no no"), positive="yes"),
    ],
    hidden=_two_levels,
    probe=_with_strings,
)


@ENCODE_BINARY.mistake("always_yes", 'You look for "yes" whatever is asked. The level that gets the 1 is `positive`.')
def _(values: Array, positive: str) -> Any:
    return np.where(values == "yes", 1, 0)


@ENCODE_BINARY.mistake(
    "alphabetical",
    "The levels are numbered alphabetically, so the code depends on which of them turn up. `positive` decides.",
)
def _(values: Array, positive: str) -> Any:
    return np.unique(values, return_inverse=True)[1]


@ENCODE_BINARY.mistake("flipped", "The 0s and 1s have changed places. `positive` names the level that becomes 1.")
def _(values: Array, positive: str) -> Any:
    return np.where(values == positive, 0, 1)


@ENCODE_BINARY.mistake(
    "whole_array",
    "An array stands where Python needs one truth value, as after `if`, `and` or `or`. Is it a comparison with all of "
    "`values`? That gives n truth values, which are nearly your answer.",
)
def _(values: Array, positive: str) -> Any:
    return 1 if values == positive else 0


@ENCODE_BINARY.mistake(
    "name_in_quotes",
    "Every entry is 0, so either no value ever matches or the 1s are never stored. Is `positive` in quotes? Or do you "
    "assign to a loop's variable, which leaves the array as it was?",
)
def _(values: Array, positive: str) -> Any:
    return np.where(values == "positive", 1, 0)


@ENCODE_BINARY.mistake(
    "substring",
    'Between strings, `in` finds one inside the other, so "urban" is in "suburban". The two must be equal.',
)
def _(values: Array, positive: str) -> Any:
    return [positive in value for value in values]


@ENCODE_BINARY.alternative
def _(values: Array, positive: str) -> Any:
    return [int(value == positive) for value in values]


@ENCODE_BINARY.alternative
def _(values: Array, positive: str) -> Any:
    return pd.Series(values).eq(positive).to_frame()


ONE_HOT = Exercise(
    one_hot,
    visible=[
        Case(values=_words("Blue Red Green Red"), levels=["Red", "Green", "Blue"], drop_first=False),
        Case(values=_words("Red Green Blue Black"), levels=["Red", "Green", "Blue", "Black"], drop_first=True),
        Case(values=_words("Black Green Black"), levels=["Red", "Green", "Blue", "Black"], drop_first=False),
        Case(values=_words("Blue Green Blue"), levels=["Red", "Green", "Blue"], drop_first=True),
        Case(values=_words("Red Blue Red Green Green"), levels=["Green", "Red", "Blue"], drop_first=True),
        Case(values=_words("suburban urban urban"), levels=["urban", "suburban"], drop_first=False),
        Case(values=_words("Blue"), levels=["Red", "Blue"], drop_first=True),
    ],
    hidden=_categories,
    probe=_with_strings,
)


@ONE_HOT.mistake(
    "levels_from_data",
    "Your columns are the values that occur, in alphabetical order, as `np.unique` and `pd.get_dummies` give them. "
    "They must follow `levels`.",
)
def _(values: Array, levels: list[str], drop_first: bool) -> Any:
    return pd.get_dummies(values, drop_first=drop_first)


@ONE_HOT.mistake("never_dropped", "`drop_first` is ignored. When it is true, there is one column fewer.")
def _(values: Array, levels: list[str], drop_first: bool) -> Any:
    return np.column_stack([values == level for level in levels])


@ONE_HOT.mistake("last_dropped", "You dropped the last level. The reference level is `levels[0]`.")
def _(values: Array, levels: list[str], drop_first: bool) -> Any:
    return np.column_stack([values == level for level in (levels[:-1] if drop_first else levels)])


@ONE_HOT.mistake("row_dropped", "You dropped the first row, which is an example. A level is a column.")
def _(values: Array, levels: list[str], drop_first: bool) -> Any:
    table = np.column_stack([values == level for level in levels])
    return table[1:] if drop_first else table


@ONE_HOT.mistake("transposed", "You have a row for each level. Each value gets a row, and each level a column.")
def _(values: Array, levels: list[str], drop_first: bool) -> Any:
    return np.array([values == level for level in (levels[1:] if drop_first else levels)])


@ONE_HOT.mistake(
    "levels_changed",
    "You removed the first level from the caller's own list, so a second call would drop another. "
    "A slice leaves the list alone.",
)
def _(values: Array, levels: list[str], drop_first: bool) -> Any:
    if drop_first:
        levels.pop(0)
    return np.column_stack([values == level for level in levels])


@ONE_HOT.alternative
def _(values: Array, levels: list[str], drop_first: bool) -> Any:
    return np.eye(len(levels))[[levels.index(value) for value in values], int(drop_first) :]


@ONE_HOT.alternative
def _(values: Array, levels: list[str], drop_first: bool) -> Any:
    return pd.get_dummies(pd.Categorical(values, categories=levels), drop_first=drop_first)


@ONE_HOT.alternative
def _(values: Array, levels: list[str], drop_first: bool) -> Any:
    return [[1 if value == level else 0 for level in levels][drop_first:] for value in values]


_TRAIN, _NEW = [[1, 10], [3, 50], [5, 30]], [[2, 20], [7, 0]]
_FLAT_TRAIN, _FLAT_NEW = [[1, 4], [5, 4]], [[1, 4], [3, 4], [5, 6]]
_OWN_STATISTICS = (
    "You measured `X_new` and scaled it by its own statistics, so the same house would get different numbers "
    "in different company. Measure `X_train` only."
)

MINMAX = Exercise(
    minmax_scale,
    visible=[
        Case(X_train=_TRAIN, X_new=_TRAIN, lo=0.0, hi=1.0),
        Case(X_train=_TRAIN, X_new=_NEW, lo=0.0, hi=1.0),
        Case(X_train=[[2], [6], [10]], X_new=[[2], [4], [10]], lo=-1.0, hi=3.0),
        Case(X_train=[[0.25], [0.75]], X_new=[[0.5], [1]], lo=0.0, hi=1.0),
        Case(X_train=[[0.4, -1.5], [-1.2, -0.7], [2.1, -3.3], [0.9, -2]], X_new=[[-2.6, 0.3]], lo=-1.5, hi=2.2),
        Case(X_train=[[3.5, 0.2], [1.4, -0.3], [-0.6, 0.4]], X_new=[[1.2, -0.9], [4.1, 0.3]], lo=0.5, hi=1.2),
        Case(X_train=[[1], [0.2]], X_new=[[-2.7], [1.4]], lo=0.0, hi=1.0),
        Case(X_train=[[-0.6, 1.3], [-0.7, -2], [1.8, -0.5]], X_new=[[0, 2.7], [-2.9, 1]], lo=0.5, hi=1.2),
    ],
    hidden=_ranges,
    atol=1e-6,
)


@MINMAX.mistake("own_statistics", _OWN_STATISTICS)
def _(X_train: Array, X_new: Array, lo: float, hi: float) -> Any:
    return lo + (hi - lo) * (X_new - X_new.min(axis=0)) / np.ptp(X_new, axis=0)


@MINMAX.mistake(
    "whole_table",
    "You used one minimum and one maximum for the whole table. Each column needs its own: look up `axis`.",
)
def _(X_train: Array, X_new: Array, lo: float, hi: float) -> Any:
    return lo + (hi - lo) * (X_new - X_train.min()) / np.ptp(X_train)


@MINMAX.mistake("always_unit", "That is always [0, 1]. It still has to be stretched and moved onto [lo, hi].")
def _(X_train: Array, X_new: Array, lo: float, hi: float) -> Any:
    return (X_new - X_train.min(axis=0)) / np.ptp(X_train, axis=0)


@MINMAX.mistake("stretched_by_hi", "The minimum lands on `lo`, but the maximum misses `hi`. How wide is [lo, hi]?")
def _(X_train: Array, X_new: Array, lo: float, hi: float) -> Any:
    return lo + hi * (X_new - X_train.min(axis=0)) / np.ptp(X_train, axis=0)


@MINMAX.mistake("clipped", "A new value beyond the training range belongs beyond [lo, hi]. Do not clip it.")
def _(X_train: Array, X_new: Array, lo: float, hi: float) -> Any:
    return lo + (hi - lo) * np.clip((X_new - X_train.min(axis=0)) / np.ptp(X_train, axis=0), 0, 1)


@MINMAX.mistake(
    "small_range_replaced",
    "Every range below 1 has been raised to 1. Only a range of exactly 0 is replaced.",
)
def _(X_train: Array, X_new: Array, lo: float, hi: float) -> Any:
    return lo + (hi - lo) * (X_new - X_train.min(axis=0)) / np.maximum(np.ptp(X_train, axis=0), 1)


@MINMAX.alternative
def _(X_train: Array, X_new: Array, lo: float, hi: float) -> Any:
    ends = [(min(column), max(column)) for column in X_train.T]
    return [[lo + (v - a) * (hi - lo) / (b - a) for v, (a, b) in zip(row, ends, strict=True)] for row in X_new]


@MINMAX.alternative
def _(X_train: Array, X_new: Array, lo: float, hi: float) -> Any:
    train = pd.DataFrame(X_train)
    share = (pd.DataFrame(X_new) - train.min()) / (train.max() - train.min())
    return (1 - share) * lo + share * hi


MINMAX_CONSTANT = Exercise(
    minmax_scale,
    name="minmax_constant_column",
    visible=[
        Case(X_train=_FLAT_TRAIN, X_new=_FLAT_NEW, lo=0.0, hi=1.0),
        Case(X_train=[[7], [7], [7]], X_new=[[7], [8]], lo=-1.0, hi=3.0),
        Case(
            X_train=[[1.5, 0.1, -0.7], [-2.4, 0.1, -0.2], [0.3, 0.1, -0.4]],
            X_new=[[0.6, 0.3, 1.2], [-3.1, -0.4, -0.5]],
            lo=-1.5,
            hi=2.2,
        ),
        Case(X_train=[[-3, 2.6], [-3, 0.8], [-3, -1.7]], X_new=[[-2.4, 0.5]], lo=0.5, hi=1.2),
    ],
    hidden=_constant_ranges,
)


@MINMAX_CONSTANT.mistake(
    "divided_by_zero",
    "The constant column comes out as NaN or infinity, so its range of 0 still reaches the division. Replace it "
    "before you divide.",
)
def _(X_train: Array, X_new: Array, lo: float, hi: float) -> Any:
    return lo + (hi - lo) * (X_new - X_train.min(axis=0)) / np.ptp(X_train, axis=0)


@MINMAX_CONSTANT.mistake(
    "column_blanked",
    "You fill the constant column with `lo`, whatever the new rows hold. Replace the range, and keep the formula.",
)
def _(X_train: Array, X_new: Array, lo: float, hi: float) -> Any:
    span = np.ptp(X_train, axis=0)
    return np.where(span == 0, lo, lo + (hi - lo) * (X_new - X_train.min(axis=0)) / span)


@MINMAX_CONSTANT.mistake(
    "all_replaced",
    "One constant column has switched off the scaling of the others. Replace only the ranges that are 0.",
)
def _(X_train: Array, X_new: Array, lo: float, hi: float) -> Any:
    span = np.ptp(X_train, axis=0)
    return lo + (hi - lo) * (X_new - X_train.min(axis=0)) / (span if span.all() else 1)


@MINMAX_CONSTANT.alternative
def _(X_train: Array, X_new: Array, lo: float, hi: float) -> Any:
    scaled = X_new.copy()
    for j, column in enumerate(X_train.T):
        scaled[:, j] = lo + (hi - lo) * (X_new[:, j] - min(column)) / (max(column) - min(column) or 1)
    return scaled


ZSCORE = Exercise(
    zscore_scale,
    visible=[
        Case(X_train=[[1, 10], [1, 30], [5, 30], [5, 10]], X_new=[[3, 40], [7, 5], [0, 20]]),
        Case(X_train=[[5], [3], [0]], X_new=[[5], [3], [0]]),
        Case(X_train=[[0], [0.5]], X_new=[[0.5], [1]]),
        Case(X_train=[[0.4, -1.5], [-1.2, -0.7], [2.1, -3.3], [0.9, -2]], X_new=[[-2.6, 0.3]]),
        Case(X_train=[[1.7], [-0.3], [0.1]], X_new=[[-1.7], [1.6], [-2.6]]),
    ],
    hidden=_scalings,
    atol=1e-6,
)


@ZSCORE.mistake(
    "ddof_1",
    "Your standard deviation divides by n − 1, as pandas does unless told `ddof=0`. This course divides by n.",
)
def _(X_train: Array, X_new: Array) -> Any:
    return (X_new - X_train.mean(axis=0)) / X_train.std(axis=0, ddof=1)


@ZSCORE.mistake("own_statistics", _OWN_STATISTICS)
def _(X_train: Array, X_new: Array) -> Any:
    return (X_new - X_new.mean(axis=0)) / X_new.std(axis=0)


@ZSCORE.mistake(
    "whole_table",
    "You used one mean and one σ for the whole table, which mixes the columns' units. Look up `axis`.",
)
def _(X_train: Array, X_new: Array) -> Any:
    return (X_new - X_train.mean()) / X_train.std()


@ZSCORE.mistake("variance", "You divided by the variance, which is in squared units. σ is its root.")
def _(X_train: Array, X_new: Array) -> Any:
    return (X_new - X_train.mean(axis=0)) / X_train.var(axis=0)


@ZSCORE.mistake("no_brackets", "Only the mean was divided by σ. Division binds more tightly than subtraction.")
def _(X_train: Array, X_new: Array) -> Any:
    return X_new - X_train.mean(axis=0) / X_train.std(axis=0)


@ZSCORE.mistake(
    "small_sigma_replaced",
    "Every σ below 1 has been raised to 1. Only a constant column's is replaced.",
)
def _(X_train: Array, X_new: Array) -> Any:
    return (X_new - X_train.mean(axis=0)) / np.maximum(X_train.std(axis=0), 1)


@ZSCORE.alternative
def _(X_train: Array, X_new: Array) -> Any:
    train = pd.DataFrame(X_train)
    return (pd.DataFrame(X_new) - train.mean()) / train.std(ddof=0)


@ZSCORE.alternative
def _(X_train: Array, X_new: Array) -> Any:
    columns = []
    for old, new in zip(X_train.T, X_new.T, strict=True):
        mean = sum(old) / len(old)
        sigma = (sum(value**2 for value in old) / len(old) - mean**2) ** 0.5
        columns.append([(value - mean) / sigma for value in new])
    return list(zip(*columns, strict=True))


ZSCORE_CONSTANT = Exercise(
    zscore_scale,
    name="zscore_constant_column",
    visible=[
        Case(X_train=_FLAT_TRAIN, X_new=_FLAT_NEW),
        Case(X_train=[[7], [7], [7]], X_new=[[7], [4]]),
        Case(
            "a constant column whose mean is rounded",
            X_train=[[1.5, 0.1, -0.7], [-2.4, 0.1, -0.2], [0.3, 0.1, -0.4]],
            X_new=[[0.6, 0.3, 1.2], [-3.1, -0.4, -0.5]],
        ),
        Case(X_train=[[-3, 2.6], [-3, 0.8], [-3, -1.7], [-3, 2.6]], X_new=[[-2.4, 0.5]]),
        Case(X_train=[[2.8, 0.1, 2.2], [2.9, 0.1, -2.1], [2.8, 0.1, 1.9]], X_new=[[2.5, -1.4, 0.2], [-0.3, 2.6, -2.8]]),
    ],
    hidden=_constant_columns,
)
ZSCORE_CONSTANT.earlier(
    r"For the third, replace a $\sigma$ of 0 by 1",
    visible=ZSCORE_CONSTANT.visible[:2],
    hidden=lambda rng: [next(_constant_columns(rng)) for _ in range(2)],
)


@ZSCORE_CONSTANT.mistake(
    "divided_by_zero",
    "The constant column is still divided by its own σ, and it has no spread to divide by. Use 1 for its σ, before "
    "you divide.",
)
def _(X_train: Array, X_new: Array) -> Any:
    return (X_new - X_train.mean(axis=0)) / X_train.std(axis=0)


@ZSCORE_CONSTANT.mistake(
    "sigma_tested",
    "A test for σ = 0 misses this constant column: its mean is rounded, so its computed σ is about 10⁻¹⁷. "
    "Ask whether the column's values are all equal.",
)
def _(X_train: Array, X_new: Array) -> Any:
    sigma = X_train.std(axis=0)
    return (X_new - X_train.mean(axis=0)) / np.where(sigma == 0, 1, sigma)


@ZSCORE_CONSTANT.mistake(
    "tiny_sigma",
    "Adding a tiny number to σ avoids NaN, but a new value that differs from the constant then explodes. Use 1.",
)
def _(X_train: Array, X_new: Array) -> Any:
    return (X_new - X_train.mean(axis=0)) / (X_train.std(axis=0) + 1e-8)


@ZSCORE_CONSTANT.mistake(
    "column_blanked",
    "You fill the constant column with zeros, whatever the new rows hold. Replace σ, and keep the formula.",
)
def _(X_train: Array, X_new: Array) -> Any:
    return np.where(np.ptp(X_train, axis=0) == 0, 0, (X_new - X_train.mean(axis=0)) / X_train.std(axis=0))


@ZSCORE_CONSTANT.mistake(
    "all_replaced",
    "One constant column has switched off the scaling of the others. Replace only the constant ones' σ.",
)
def _(X_train: Array, X_new: Array) -> Any:
    return (X_new - X_train.mean(axis=0)) / (X_train.std(axis=0) if np.ptp(X_train, axis=0).all() else 1)


@ZSCORE_CONSTANT.alternative
def _(X_train: Array, X_new: Array) -> Any:
    train = pd.DataFrame(X_train)
    return (pd.DataFrame(X_new) - train.mean()) / train.std(ddof=0).mask(train.nunique() == 1, 1)


@ZSCORE_CONSTANT.alternative
def _(X_train: Array, X_new: Array) -> Any:
    sigma = X_train.std(axis=0)
    sigma[(X_train == X_train[0]).all(axis=0)] = 1
    return (X_new - X_train.mean(axis=0)) / sigma


DECIMAL = Exercise(
    decimal_scale,
    visible=[
        Case(X_train=[[2104, 3], [1416, 2]], X_new=[[2500, 12], [900, 4], [1600, 3]]),
        Case(X_train=[[1000, -250], [40, 7]], X_new=[[1000, -250], [40, 7]]),
        Case(X_train=[[0.5, 0.03, 0], [0.2, 0.01, 0]], X_new=[[0.4, 0.02, 5]]),
        Case(X_train=[[-0.3, 9.6], [-41.5, 0.2], [2.7, -1.4]], X_new=[[-7.5, 0.4]]),
        Case(X_train=[[0.7, -3.5, 10.5], [100.4, 0.2, -1.2], [-6, 45, 0.3]], X_new=[[1.5, -20, 7], [30, 0.6, -0.1]]),
        Case(X_train=[[2.7, 1.4], [2.4, -2.4], [-1.6, 2.1]], X_new=[[1.8, 1.4]]),
        Case(X_train=[[1, -100], [0.5, 7]], X_new=[[2, 30]]),
    ],
    hidden=_magnitudes,
)


@DECIMAL.mistake(
    "rounded_up",
    "A column whose largest magnitude is 1000 comes out at exactly 1, and must be *below* 1. "
    "Rounding a logarithm up does nothing to a whole number.",
)
def _(X_train: Array, X_new: Array) -> Any:
    return X_new / 10 ** np.maximum(np.ceil(np.log10(np.abs(X_train).max(axis=0))), 0)


@DECIMAL.mistake(
    "signed_maximum",
    "A column's large negative values are overlooked. −250 is smaller than 7, but it has more digits: take the "
    "magnitudes before you look for the largest.",
)
def _(X_train: Array, X_new: Array) -> Any:
    return X_new / 10 ** np.maximum(np.floor(np.log10(X_train.max(axis=0))) + 1, 0)


@DECIMAL.mistake("negative_j", "A column that is already below 1, or all zeros, is left alone: j is never below 0.")
def _(X_train: Array, X_new: Array) -> Any:
    return X_new / 10 ** (np.floor(np.log10(np.abs(X_train).max(axis=0))) + 1)


@DECIMAL.mistake(
    "zero_as_a_digit",
    "Counting digits goes wrong below 1, where the 0 before the point is counted. Such a column needs no division.",
)
def _(X_train: Array, X_new: Array) -> Any:
    return X_new / [10 ** len(str(int(largest))) for largest in np.abs(X_train).max(axis=0)]


@DECIMAL.mistake(
    "whole_table",
    "Every column is divided by the power that the largest one needs. Each column has its own j.",
)
def _(X_train: Array, X_new: Array) -> Any:
    return X_new / 10 ** max(np.floor(np.log10(np.abs(X_train).max())) + 1, 0)


@DECIMAL.mistake(
    "j_carried_over",
    "A small column gets the j of a larger one before it. Is j counted up from 0 afresh for each column?",
)
def _(X_train: Array, X_new: Array) -> Any:
    return X_new / 10 ** np.maximum.accumulate(np.maximum(np.floor(np.log10(np.abs(X_train).max(axis=0))) + 1, 0))


@DECIMAL.mistake("own_statistics", _OWN_STATISTICS)
def _(X_train: Array, X_new: Array) -> Any:
    return X_new / 10 ** np.maximum(np.floor(np.log10(np.abs(X_new).max(axis=0))) + 1, 0)


@DECIMAL.alternative
def _(X_train: Array, X_new: Array) -> Any:
    scaled = pd.DataFrame(X_new, copy=True)
    for j, column in enumerate(X_train.T):
        largest = max(abs(column))
        while largest >= 1:
            largest /= 10
            scaled[j] /= 10
    return scaled


@DECIMAL.alternative
def _(X_train: Array, X_new: Array) -> Any:
    return X_new / [10 ** len(str(int(largest)).lstrip("0")) for largest in np.abs(X_train).max(axis=0)]


_LIB_X, _LIB_Y = [[1, 1], [1, 2], [2, 2], [2, 3]], [6, 8, 9, 11]
_LIB, _LIB_NEW = (pd.DataFrame(rows, columns=["x1", "x2"], dtype=float) for rows in (_LIB_X, [[3, 5]]))

_ROUGH: dict[str, Any] = {
    "X": [[0.4, -1.5], [-1.2, 0.7], [2.1, -0.3], [-1.8, -0.6]],
    "y": [0.6, -2.3, 1.4, -3.5],
    "X_new": [[1.3, -0.4], [-0.9, 2.2], [0.2, 0.5]],
}


def _with_estimator(candidate: Callable[..., Any], /, **case: Any) -> Any:
    """Pass a new `LinearRegression`. Beside the report, say what has become of it."""
    from sklearn.linear_model import LinearRegression

    report = candidate(model := LinearRegression(), *case.values())
    report = report.to_dict() if hasattr(report, "to_dict") else report
    if not isinstance(report, Mapping):
        return report
    seen = {**report, "model is fitted": hasattr(model, "coef_")}
    if isinstance(given := report.get("params"), Mapping | pd.Series):
        # The student's version of the library may not be the instructor's, and newer ones have more parameters.
        lasting = ("copy_X", "fit_intercept", "n_jobs", "positive")
        newer = {name: value for name, value in model.get_params().items() if name not in lasting}
        seen["params"] = {name: value for name, value in given.items() if name not in newer}
        whole = all(name in given for name in (*lasting, *newer))
        seen['"params" has every parameter'] = whole and all(given[name] == newer[name] for name in newer)
    return seen


DESCRIBE_FIT = Exercise(
    describe_fit,
    visible=[
        Case(
            "arrays, with two targets",
            params={},
            X=_ROUGH["X"],
            y=[[0.6, 2], [-2.3, 0.5], [1.4, -1], [-3.5, 3]],
            sample_weight=None,
            X_new=_ROUGH["X_new"],
        ),
        Case(
            "a DataFrame, with positive=True",
            params={"positive": True},
            X=_LIB,
            y=[6, 4, 9, 8],
            sample_weight=[2, 1, 1, 3],
            X_new=_LIB_NEW,
        ),
        Case(
            "arrays, with two targets and sample weights",
            params={"fit_intercept": False},
            X=_LIB_X,
            y=[[6, 1], [8, 0], [9, 4], [11, 2]],
            sample_weight=[1, 1, 2, 4],
            X_new=[[3, 5]],
        ),
    ],
    hidden=_configurations,
    rtol=1e-5,
    atol=1e-7,
    without=(),
    probe=_with_estimator,
)
# A fit of a new estimator passed there, in place of the one given.
DESCRIBE_FIT.earlier(FIRST_SETUP, probe=with_new_estimator)


@DESCRIBE_FIT.mistake(
    "attribute_assumed",
    "Not every fit makes every attribute: an array has no column names, and `positive=True` computes no rank. "
    "Report `None` for those.",
)
def _(model: Any, params: dict, X: Any, y: Array, sample_weight: Any, X_new: Any) -> Any:
    model.set_params(**params).fit(X, y, sample_weight)
    names = ["coef_", "intercept_", "rank_", "singular_", "n_features_in_", "feature_names_in_"]
    report = {"params": model.get_params()} | {name: getattr(model, name) for name in names}
    return report | {"predictions": model.predict(X_new), "score": model.score(X, y, sample_weight)}


@DESCRIBE_FIT.mistake("score_unweighted", "The fit uses the sample weights, but the score does not. It takes them too.")
def _(model: Any, params: dict, X: Any, y: Array, sample_weight: Any, X_new: Any) -> Any:
    model.set_params(**params).fit(X, y, sample_weight)
    names = ["coef_", "intercept_", "rank_", "singular_", "n_features_in_", "feature_names_in_"]
    report = {"params": model.get_params()} | {name: getattr(model, name, None) for name in names}
    return report | {"predictions": model.predict(X_new), "score": model.score(X, y)}


@DESCRIBE_FIT.mistake("weights_unused", "That is the fit in which every row counts alike. Pass `sample_weight` on.")
def _(model: Any, params: dict, X: Any, y: Array, sample_weight: Any, X_new: Any) -> Any:
    model.set_params(**params).fit(X, y)
    names = ["coef_", "intercept_", "rank_", "singular_", "n_features_in_", "feature_names_in_"]
    report = {"params": model.get_params()} | {name: getattr(model, name, None) for name in names}
    return report | {"predictions": model.predict(X_new), "score": model.score(X, y)}


@DESCRIBE_FIT.mistake(
    "not_unpacked",
    "`set_params` takes keyword arguments, and you gave it one dictionary. Python can unpack it in the call.",
)
def _(model: Any, params: dict, X: Any, y: Array, sample_weight: Any, X_new: Any) -> Any:
    return model.set_params(params)


@DESCRIBE_FIT.mistake(
    "set_too_late",
    "The parameters are reported, but the weights were learned without them. `set_params` does not refit.",
)
def _(model: Any, params: dict, X: Any, y: Array, sample_weight: Any, X_new: Any) -> Any:
    model.fit(X, y, sample_weight).set_params(**params)
    names = ["coef_", "intercept_", "rank_", "singular_", "n_features_in_", "feature_names_in_"]
    report = {"params": model.get_params()} | {name: getattr(model, name, None) for name in names}
    return report | {"predictions": model.predict(X_new), "score": model.score(X, y, sample_weight)}


@DESCRIBE_FIT.mistake(
    "params_echoed",
    "You handed back the parameters that you were given. Ask the model, which knows the defaults as well.",
)
def _(model: Any, params: dict, X: Any, y: Array, sample_weight: Any, X_new: Any) -> Any:
    model.set_params(**params).fit(X, y, sample_weight)
    names = ["coef_", "intercept_", "rank_", "singular_", "n_features_in_", "feature_names_in_"]
    report = {"params": params} | {name: getattr(model, name, None) for name in names}
    return report | {"predictions": model.predict(X_new), "score": model.score(X, y, sample_weight)}


@DESCRIBE_FIT.mistake(
    "own_estimator",
    "The report is right, but it is on another estimator: the caller's `model` is still unfitted. Fit that one.",
)
def _(model: Any, params: dict, X: Any, y: Array, sample_weight: Any, X_new: Any) -> Any:
    model = LinearRegression(**params).fit(X, y, sample_weight)
    names = ["coef_", "intercept_", "rank_", "singular_", "n_features_in_", "feature_names_in_"]
    report = {"params": model.get_params()} | {name: getattr(model, name, None) for name in names}
    return report | {"predictions": model.predict(X_new), "score": model.score(X, y, sample_weight)}


@DESCRIBE_FIT.alternative
def _(model: Any, params: dict, X: Any, y: Array, sample_weight: Any, X_new: Any) -> Any:
    model = model.set_params(**params)
    model.fit(X, y, sample_weight)
    return {
        "score": model.score(X, y, sample_weight),
        "predictions": pd.DataFrame(model.predict(X_new)),
        "params": model.get_params(deep=False),
        "coef_": model.coef_.tolist(),
        "intercept_": model.intercept_,
        "rank_": None if model.positive else int(model.rank_),
        "singular_": None if model.positive else tuple(model.singular_),
        "n_features_in_": X.shape[1],
        "feature_names_in_": list(X.columns) if isinstance(X, pd.DataFrame) else None,
    }


@DESCRIBE_FIT.alternative
def _(model: Any, params: dict, X: Any, y: Array, sample_weight: Any, X_new: Any) -> Any:
    for name, value in params.items():
        model.set_params(**{name: value})
    report = dict.fromkeys(["rank_", "singular_", "feature_names_in_"]) | vars(model.fit(X, y, sample_weight))
    report.update(params=model.get_params(), predictions=model.predict(X_new), score=model.score(X, y, sample_weight))
    return report


_LIB_HOLDOUT: dict[str, Any] = {"X": _LIB_X, "y": _LIB_Y, "X_new": [[3, 5], [0, 0], [1, 0]], "y_new": [12, 1, 2]}
_TINY_HOLDOUT: dict[str, Any] = {"X": [[5], [3], [0]], "y": [10, 8, 1], "X_new": [[1], [4]], "y_new": [7, 5]}

LINEAR_MODEL = Exercise(
    LinearModel,
    visible=[
        Case(**_LIB_HOLDOUT),
        Case(**_TINY_HOLDOUT),
        Case(**_ROUGH, y_new=[0.8, -1.7, -0.4]),
        Case(X=_ROUGH["X"], y=[1.8, -2.1, -0.4, 2.5], X_new=_ROUGH["X_new"], y_new=[-0.6, -2.7, 1.4]),
        Case(
            X=[[1.5, 1], [1.1, 1.2], [2.7, 2.4], [-1.5, -0.6]],
            y=[0.3, 0.2, -2.4, 1.3],
            X_new=[[-2, -1.2], [-1, -2.8], [2.3, 1.7]],
            y_new=[-0.1, 1.4, 2.3],
        ),
    ],
    hidden=_holdouts,
    rtol=1e-5,
    atol=1e-6,
    probe=fit_and_use,
)


@LINEAR_MODEL.mistake(
    "self_not_returned",
    "The numbers are right, but `fit` does not return the model itself, which `LinearModel().fit(X, y).predict(X)` "
    "relies on. What must `fit` give back?",
)
class _ReturnsNothing:
    def fit(self, X: Array, y: Array) -> Any:
        self.intercept_, *self.coef_ = np.linalg.lstsq(np.insert(X, 0, 1, axis=1), y)[0]

    def predict(self, X: Array) -> Any:
        return self.intercept_ + X @ self.coef_

    def score(self, X: Array, y: Array) -> Any:
        return 1 - np.mean((self.predict(X) - y) ** 2) / np.var(y)


@LINEAR_MODEL.mistake(
    "intercept_in_coef",
    "`coef_` is the whole of w. The library keeps w₀ apart in `intercept_`, leaving one entry for each feature.",
)
class _WholeVector:
    def fit(self, X: Array, y: Array) -> Any:
        self.coef_ = np.linalg.lstsq(np.insert(X, 0, 1, axis=1), y)[0]
        self.intercept_ = self.coef_[0]
        return self

    def predict(self, X: Array) -> Any:
        return np.insert(X, 0, 1, axis=1) @ self.coef_

    def score(self, X: Array, y: Array) -> Any:
        return 1 - np.mean((self.predict(X) - y) ** 2) / np.var(y)


@LINEAR_MODEL.mistake(
    "intercept_not_added",
    "The weights are right, but each prediction is short by `intercept_`. This `X` has no column of ones.",
)
class _ForgetsIntercept:
    def fit(self, X: Array, y: Array) -> Any:
        self.intercept_, *self.coef_ = np.linalg.lstsq(np.insert(X, 0, 1, axis=1), y)[0]
        return self

    def predict(self, X: Array) -> Any:
        return X @ self.coef_

    def score(self, X: Array, y: Array) -> Any:
        return 1 - np.mean((self.predict(X) - y) ** 2) / np.var(y)


@LINEAR_MODEL.mistake(
    "training_mean",
    "Your R² has the training rows' mean as its baseline. The library uses the mean of the `y` given to `score`.",
)
class _RemembersMean:
    def fit(self, X: Array, y: Array) -> Any:
        self.intercept_, *self.coef_ = np.linalg.lstsq(np.insert(X, 0, 1, axis=1), y)[0]
        self.mean = y.mean()
        return self

    def predict(self, X: Array) -> Any:
        return self.intercept_ + X @ self.coef_

    def score(self, X: Array, y: Array) -> Any:
        return 1 - np.sum((self.predict(X) - y) ** 2) / np.sum((y - self.mean) ** 2)


@LINEAR_MODEL.mistake("score_is_mse", "Your `score` is the MSE. In scikit-learn higher is better, and the score is R².")
class _ScoresByMse:
    def fit(self, X: Array, y: Array) -> Any:
        self.intercept_, *self.coef_ = np.linalg.lstsq(np.insert(X, 0, 1, axis=1), y)[0]
        return self

    def predict(self, X: Array) -> Any:
        return self.intercept_ + X @ self.coef_

    def score(self, X: Array, y: Array) -> Any:
        return np.mean((self.predict(X) - y) ** 2)


@LINEAR_MODEL.mistake(
    "mean_of_predictions",
    "Your R² has the mean of the predictions as its baseline. ȳ is the mean of the true `y` given to `score`.",
)
class _CentresOnPredictions:
    def fit(self, X: Array, y: Array) -> Any:
        self.intercept_, *self.coef_ = np.linalg.lstsq(np.insert(X, 0, 1, axis=1), y)[0]
        return self

    def predict(self, X: Array) -> Any:
        return self.intercept_ + X @ self.coef_

    def score(self, X: Array, y: Array) -> Any:
        return 1 - np.sum((self.predict(X) - y) ** 2) / np.sum((y - self.predict(X).mean()) ** 2)


NO_INTERCEPT = Exercise(
    LinearModel,
    name="linear_model_no_intercept",
    visible=[
        Case(X=_LIB_X, y=_LIB_Y, X_new=[[3, 5], [0, 0], [1, 0]], fit_intercept=False),
        Case(X=[[5], [3], [0]], y=[10, 8, 1], X_new=[[1], [4]], fit_intercept=False),
        Case(**_ROUGH, fit_intercept=False),
        Case(X=_ROUGH["X"], y=[1.8, -2.1, -0.4, 2.5], X_new=_ROUGH["X_new"], fit_intercept=False),
    ],
    hidden=_through_the_origin,
    rtol=1e-5,
    atol=1e-6,
    probe=fit_and_predict,
)


@NO_INTERCEPT.mistake(
    "parameter_ignored",
    "You fit an intercept regardless. `__init__` must store the value that it is given, and `fit` must consult it.",
)
class _AlwaysIntercept:
    def __init__(self, fit_intercept: bool = True) -> None:
        self.fit_intercept = fit_intercept

    def fit(self, X: Array, y: Array) -> Any:
        self.intercept_, *self.coef_ = np.linalg.lstsq(np.insert(X, 0, 1, axis=1), y)[0]
        return self

    def predict(self, X: Array) -> Any:
        return self.intercept_ + X @ self.coef_

    def score(self, X: Array, y: Array) -> Any:
        return 1 - np.mean((self.predict(X) - y) ** 2) / np.var(y)


@NO_INTERCEPT.mistake(
    "zeroed_afterwards",
    "`intercept_` is 0, but the other weights are those of a fit with an intercept. A column of ones gives those, and "
    "so does centring the data. They must be learned with neither, so that they can make up for the loss.",
)
class _ZeroesIntercept:
    def __init__(self, fit_intercept: bool = True) -> None:
        self.fit_intercept = fit_intercept

    def fit(self, X: Array, y: Array) -> Any:
        w = np.linalg.lstsq(np.insert(X, 0, 1, axis=1), y)[0]
        self.intercept_, self.coef_ = w[0] if self.fit_intercept else 0, w[1:]
        return self

    def predict(self, X: Array) -> Any:
        return self.intercept_ + X @ self.coef_

    def score(self, X: Array, y: Array) -> Any:
        return 1 - np.mean((self.predict(X) - y) ** 2) / np.var(y)


@LINEAR_MODEL.alternative
@NO_INTERCEPT.alternative
class _Centred:
    def __init__(self, fit_intercept: bool = True) -> None:
        self.centre = fit_intercept

    def fit(self, X: Array, y: Array) -> Any:
        middle, level = self.centre * X.mean(axis=0), self.centre * y.mean()
        self.coef_ = list(np.linalg.pinv(X - middle) @ (y - level))
        self.intercept_ = level - middle @ self.coef_
        return self

    def predict(self, X: Array) -> Any:
        return [self.intercept_ + np.dot(row, self.coef_) for row in X]

    def score(self, X: Array, y: Array) -> Any:
        return 1 - pd.Series(y - self.predict(X)).pow(2).mean() / np.var(y)


@LINEAR_MODEL.alternative
@NO_INTERCEPT.alternative
class _InColumns:
    def __init__(self, fit_intercept: bool = True) -> None:
        self.ones = int(fit_intercept)

    def design(self, X: Array) -> Any:
        return np.hstack([np.ones((len(X), self.ones)), X])

    def fit(self, X: Array, y: Array) -> Any:
        Z = self.design(X)
        self.w = np.linalg.inv(Z.T @ Z) @ Z.T @ y.reshape(-1, 1)
        self.intercept_, self.coef_ = self.w[0] * self.ones, self.w[self.ones :]
        return self

    def predict(self, X: Array) -> Any:
        return self.design(X) @ self.w

    def score(self, X: Array, y: Array) -> Any:
        errors = self.predict(X) - y.reshape(-1, 1)
        return 1 - errors.T @ errors / (len(y) * np.var(y))
