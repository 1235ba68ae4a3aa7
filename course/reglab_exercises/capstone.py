"""12-capstone.

The penguins are a public table, so models are tried on simulated colonies, whose answers cannot be looked up.
A hidden case has a wider margin than the visible one, so that passing the check is not undone by an unlucky draw.
"""

from collections.abc import Callable, Iterator
from functools import cache
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from pandas import DataFrame as Table
from pandas import Series
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from reglab import datasets
from reglab.probes.capstone import fit_and_predict, names_well, prepare_twice, same_features, weighs_well, with_fitter
from reglab_grader import Case, Exercise
from reglab_solutions.capstone import evaluate, fit_mass_model, fit_species_model, prepare_features, select_model

from ._editions import FIRST_SETUP

# The visible colony comes from a RandomState, whose stream is the same in every version of NumPy.
Random: TypeAlias = np.random.Generator | np.random.RandomState
Scores = dict[str, np.ndarray]
Fit = Callable[..., Any]

MEASURED = ["bill_length_mm", "bill_depth_mm", "flipper_length_mm", "body_mass_g"]
FEATURES = {"body_mass_g": ["species", "island", *MEASURED[:3], "sex"], "species": MEASURED}
VISIBLE_MARGIN = {"body_mass_g": 1.2, "species": 0.08}
HIDDEN_MARGIN = {"body_mass_g": 1.28, "species": 0.12}


@cache
def _penguins() -> Table:
    return datasets.penguins().dropna()


def _colony(rng: Random, size: int, direction: int = 1) -> Table:
    """Birds with the real means and covariances of each species and sex, in random order and secret units.

    Each column grows or shrinks by 30 to 60 per cent, so that a model fitted to the real table is of no use.
    """
    real = _penguins()
    picks = rng.permutation(size) % len(real) if size >= len(real) else rng.permutation(len(real))[:size]
    birds = real.iloc[picks].set_axis(rng.permutation(size))
    groups, measured = real.groupby(["species", "sex"]).ngroup().to_numpy(), real[MEASURED].to_numpy()
    values = rng.standard_normal((size, len(MEASURED)))
    for group in np.unique(groups):
        kin, rows = measured[groups == group], groups[picks] == group
        values[rows] = kin.mean(axis=0) + values[rows] @ np.linalg.cholesky(np.cov(kin.T)).T
    units = rng.uniform(1.3, 1.6, len(MEASURED)) ** (direction * np.array([1, -1, -1, 1]))
    return birds.assign(**dict(zip(MEASURED, (values * units).round(2).T, strict=True)))


def _study(birds: Table, n: int, target: str, margins: dict[str, float]) -> Case:
    X, y = birds[FEATURES[target]], birds[target]
    return Case(
        "a simulated colony",
        X=X.iloc[:n],
        y=y.iloc[:n],
        X_new=X.iloc[n:],
        _y_new=y.iloc[n:].to_numpy(),
        _margin=margins[target],
    )


def _visible_study(target: str, seed: int = 0) -> list[Case]:
    return [_study(_colony(np.random.RandomState(seed), 900), 400, target, VISIBLE_MARGIN)]


def _hidden_studies(target: str) -> Callable[[np.random.Generator], Iterator[Case]]:
    def draw(rng: np.random.Generator) -> Iterator[Case]:
        for direction in (1, -1):
            yield _study(_colony(rng, 1500, direction), int(rng.integers(480, 520)), target, HIDDEN_MARGIN)

    return draw


def _raw_tables(rng: np.random.Generator) -> Iterator[Case]:
    birds = _colony(rng, 120)
    train, test = birds.iloc[:90], birds.iloc[90:]
    known = train[train.island != "Torgersen"]
    stranger = test.iloc[:12].assign(island=[*known.island.iloc[:11], "Torgersen"])
    yield Case("an island that training lacks", train=known, test=stranger)
    yield Case("numbers only", train=train[MEASURED].iloc[:20], test=test[MEASURED].iloc[:7])
    no_adelie = test[test.species != "Adelie"].iloc[:2]
    yield Case("text only", train=train[["sex", "species"]], test=no_adelie[["sex", "species"]])


PREPARE_FEATURES = Exercise(
    prepare_features,
    visible=[
        Case(
            "nothing in order",
            train=Table(
                {"mass": [4600, 3000, 5000], "sex": ["male", "female", "male"], "bill": [42.5, 36.1, 48.2]},
                index=[8, 3, 5],
            ),
            test=Table({"mass": [4000, 3500], "sex": ["male", "female"], "bill": [45.0, 39.4]}, index=[6, 1]),
        ),
        Case(
            "shuffled row labels, and an island that training lacks",
            train=Table(
                {"island": ["Dream", "Biscoe", "Anvers", "Dream"], "bill": [38.0, 46, 40, 44]}, index=[7, 2, 5, 0]
            ),
            test=Table({"island": ["Dream", "Torgersen"], "bill": [42.0, 50]}, index=[3, 9]),
        ),
        Case(
            "numbers only",
            train=Table({"bill": [36.0, 42, 48], "mass": [3000, 5000, 4600]}),
            test=Table({"bill": [45.0], "mass": [4000]}),
        ),
        Case(
            "text only, and two columns with the same levels",
            train=Table(
                {
                    "species": ["Gentoo", "Adelie", "Chinstrap"],
                    "sex": ["male", "male", "female"],
                    "chick": ["female", "male", "male"],
                }
            ),
            test=Table({"species": ["Gentoo", "Gentoo"], "sex": ["female", "male"], "chick": ["male", "female"]}),
        ),
        Case(
            "fractions, and two columns of each kind",
            train=Table(
                {
                    "depth": [0.4, -1.2, 2.1, -1.8],
                    "sex": ["male", "female", "male", "male"],
                    "bill": [3.6, 4.1, 3.9, 4.8],
                    "island": ["Dream", "Dream", "Biscoe", "Anvers"],
                }
            ),
            test=Table(
                {"depth": [1.3, -2.5], "sex": ["female", "male"], "bill": [4.4, 3.2], "island": ["Biscoe", "Dream"]}
            ),
        ),
    ],
    hidden=_raw_tables,
    without=(),
    probe=prepare_twice,
    rule=same_features,
)


@PREPARE_FEATURES.mistake(
    "own_statistics",
    "A test row is not treated alone as it is in company. Look for a `fit`, a `fit_transform`, a mean or a list of "
    "levels that comes from `test`, or a step that needs several rows. One row must be treated as it would be among a "
    "thousand.",
)
def _(train: Table, test: Table) -> Any:
    numeric = list(train.select_dtypes("number"))
    A = pd.get_dummies(train)
    B = pd.get_dummies(test).reindex(columns=A.columns, fill_value=0)
    for table in (A, B):
        table[numeric] = (table[numeric] - table[numeric].mean()) / table[numeric].std(ddof=0)
    return A, B


@PREPARE_FEATURES.mistake(
    "pooled",
    "That is leakage: the test rows helped to decide the means, the deviations or the levels. Are the two tables, or "
    "their levels, joined anywhere? Learn from `train`, then apply what you learned to both.",
)
def _(train: Table, test: Table) -> Any:
    numeric = list(train.select_dtypes("number"))
    both = pd.get_dummies(pd.concat([train, test]))
    both[numeric] = (both[numeric] - both[numeric].mean()) / both[numeric].std(ddof=0)
    return both.iloc[: len(train)], both.iloc[len(train) :]


@PREPARE_FEATURES.mistake(
    "separate_levels",
    "A weight belongs to a column, so `test` needs exactly the columns of `train`. Does each table get columns for "
    "the levels that it happens to hold, as it does from `pd.get_dummies`?",
)
def _(train: Table, test: Table) -> Any:
    numeric = train.select_dtypes("number")
    A, B = pd.get_dummies(train), pd.get_dummies(test)
    for table in (A, B):
        table[numeric.columns] = (table[numeric.columns] - numeric.mean()) / numeric.std(ddof=0)
    return A, B


@PREPARE_FEATURES.mistake(
    "sample_deviation",
    "You divided by the sample standard deviation, which is what pandas gives unless told otherwise. "
    "The course uses `ddof=0`, as NumPy and scikit-learn do.",
)
def _(train: Table, test: Table) -> Any:
    numeric = train.select_dtypes("number")
    A = pd.get_dummies(train)
    B = pd.get_dummies(test).reindex(columns=A.columns, fill_value=0)
    for table in (A, B):
        table[numeric.columns] = (table[numeric.columns] - numeric.mean()) / numeric.std()
    return A, B


@PREPARE_FEATURES.mistake(
    "scaled_indicators",
    "Indicator columns stay as 0 and 1, so that a weight reads as the difference between two levels. Were they "
    "standardised along with the measurements?",
)
def _(train: Table, test: Table) -> Any:
    A = pd.get_dummies(train)
    B = pd.get_dummies(test).reindex(columns=A.columns, fill_value=0)
    scaler = StandardScaler().fit(A)
    return scaler.transform(A), scaler.transform(B)


@PREPARE_FEATURES.mistake(
    "not_standardised",
    "In the training rows, each numeric column should end with mean 0 and standard deviation 1. "
    "That goes for columns of whole numbers too.",
)
def _(train: Table, test: Table) -> Any:
    A = pd.get_dummies(train)
    return A, pd.get_dummies(test).reindex(columns=A.columns, fill_value=0)


@PREPARE_FEATURES.mistake(
    "gaps",
    "Look for a division by a deviation of 0, or for something that pandas could not line up and filled with NaN: a "
    "level that `test` lacks, or two tables joined side by side whose row labels differ.",
)
def _(train: Table, test: Table) -> Any:
    numeric = train.select_dtypes("number")
    A = pd.get_dummies(train, dtype=float)
    B = pd.get_dummies(test, dtype=float).reindex(columns=A.columns)
    for table in (A, B):
        table[numeric.columns] = (table[numeric.columns] - numeric.mean()) / numeric.std(ddof=0)
    return A, B


@PREPARE_FEATURES.mistake(
    "level_codes",
    "A text column must become indicators of 0 and 1, and a numeric one its z-score, even if it holds whole numbers. "
    "Is a numeric column treated as text, or are the levels numbered 0, 1, 2? Each level needs a column of its own, "
    "which is 0 for every other level, even one that `train` lacks.",
)
def _(train: Table, test: Table) -> Any:
    A, B = train.copy(), test.copy()
    for name in train:
        for table in (A, B):
            if name in train.select_dtypes("number"):
                table[name] = (table[name] - train[name].mean()) / train[name].std(ddof=0)
            else:
                table[name] = pd.Index(sorted(set(train[name]))).get_indexer(table[name])
    return A, B


@PREPARE_FEATURES.mistake(
    "column_lost",
    "Every column must come through, and a text column may lose one level at most. "
    "A `ColumnTransformer` silently drops the columns that it is not told about.",
)
def _(train: Table, test: Table) -> Any:
    recipe = make_column_transformer((StandardScaler(), list(train.select_dtypes("number"))))
    return recipe.fit_transform(train), recipe.transform(test)


@PREPARE_FEATURES.mistake(
    "statistics_lost",
    "The test rows need the mean and deviation of the raw training column. "
    "Were they left unscaled, or did you work those out after the training column had become z-scores?",
)
def _(train: Table, test: Table) -> Any:
    numeric = list(train.select_dtypes("number"))
    A = pd.get_dummies(train)
    B = pd.get_dummies(test).reindex(columns=A.columns, fill_value=0)
    for table in (A, B):
        table[numeric] = (table[numeric] - A[numeric].mean()) / A[numeric].std(ddof=0)
    return A, B


@PREPARE_FEATURES.mistake(
    "levels_misread",
    "An indicator must mean the same in both tables, and be 0 for a level that `train` lacks. "
    "`drop_first=True` on `test` drops the first level that `test` happens to hold, which may be one that you need.",
)
def _(train: Table, test: Table) -> Any:
    numeric = train.select_dtypes("number")
    A = pd.get_dummies(train, drop_first=True)
    B = pd.get_dummies(test, drop_first=True).reindex(columns=A.columns, fill_value=0)
    for table in (A, B):
        table[numeric.columns] = (table[numeric.columns] - numeric.mean()) / numeric.std(ddof=0)
    return A, B


@PREPARE_FEATURES.alternative
def _(train: Table, test: Table) -> Any:
    A, B = [], []
    for name in train.columns:
        if pd.api.types.is_numeric_dtype(train[name]):
            mean, deviation = np.mean(train[name].to_numpy()), np.std(train[name].to_numpy())
            A.append([(value - mean) / deviation for value in train[name]])
            B.append([(value - mean) / deviation for value in test[name]])
        else:
            for level in list(train[name].unique())[:-1]:
                A.append([int(value == level) for value in train[name]])
                B.append([int(value == level) for value in test[name]])
    return [np.transpose(A).tolist(), np.transpose(B).tolist()]


@PREPARE_FEATURES.alternative
def _(train: Table, test: Table) -> Any:
    numeric = train.select_dtypes("number")
    A = pd.get_dummies(train, drop_first=True)
    B = pd.get_dummies(test).reindex(columns=A.columns, fill_value=False)
    for table in (A, B):
        table[numeric.columns] = (table[numeric.columns] - numeric.mean()) / numeric.std(ddof=0)
        table.insert(0, "one", 1)
    return A, B


@PREPARE_FEATURES.alternative
def _(train: Table, test: Table) -> Any:
    numeric = list(train.select_dtypes("number"))
    text = [name for name in train if name not in numeric]
    recipe = make_column_transformer(
        (StandardScaler(), numeric),
        (OneHotEncoder(handle_unknown="ignore", sparse_output=False), text),
    )
    return recipe.fit_transform(train), recipe.transform(test)


@PREPARE_FEATURES.alternative
def _(train: Table, test: Table) -> Any:
    encoder = OneHotEncoder(drop="if_binary", handle_unknown="ignore")
    text = list(train.select_dtypes(exclude="number"))
    recipe = make_column_transformer((encoder, text), remainder=StandardScaler(), sparse_threshold=1).fit(train)
    return recipe.transform(train), recipe.transform(test)


def _contests(rng: np.random.Generator) -> Iterator[Case]:
    """Means lie at set numbers of standard errors above the best, clear of the limit under either `ddof`."""
    for k, gaps in (
        (5, [4, 1.6, 0.75, 0.3, 0, 0.5]),
        (10, [9, 2, 0, 0.6]),
        (4, [0.7, 3, 0]),
        (6, [2.1, 0.2, 0, 5]),
        (12, [30, 1.4, 0]),
    ):
        level, error = rng.uniform(200, 400), rng.uniform(2, 6)
        scores = {}
        for gap, letter in zip(gaps, rng.permutation(list("ABCDEFGH")), strict=False):
            noise = rng.normal(size=k)
            spread = error * np.sqrt(k) * (5 if gap > 2 else 0.2 if gap else 1)
            scores[f"model {letter}"] = level + gap * error + spread * (noise - noise.mean()) / noise.std()
        yield Case("random scores", scores=scores)


def _contest(**scores: list[float]) -> Case:
    return Case(scores={name: np.array(errors, dtype=float) for name, errors in scores.items()})


SELECT_MODEL = Exercise(
    select_model,
    visible=[
        _contest(line=[11, 12, 11, 12], quadratic=[10, 11, 11, 11], cubic=[8, 12, 8, 12]),
        _contest(lasso=[6, 20, 6, 20], ridge=[10, 10, 10, 11], forest=[8, 12, 8, 12], network=[10, 11, 10, 11]),
        _contest(mean=[9, 8, 10], line=[3, 4, 5]),
        _contest(mean=[30, 32] * 4, line=[11, 11.5] * 4, cubic=[7, 13] * 4),
        _contest(line=[0.5, 0.6, 0.5, 0.6], cubic=[0.3, 0.7, 0.3, 0.7]),
        _contest(simple=[5, 6, 7], medium=[3, 4, 5], fancy=[8, 9, 10]),
        _contest(line=[10.8, 11, 10.9, 10.9], cubic=[8, 12, 8, 12], forest=[12, 12.2, 12, 12.2]),
        _contest(line=[10.8, 11, 10.9, 10.9], cubic=[9.9, 10.1, 9.9, 10.1], forest=[8, 16, 8, 16]),
        _contest(line=[10.5, 10.7, 10.5, 10.7], cubic=[10.2, 10.4, 10.2, 10.4], tree=[8, 12, 8, 12]),
        _contest(
            lasso=[60, 45, 54, 53, 44],
            ridge=[53, 56, 38, 51, 24],
            tree=[53, 53, 55, 57, 57],
            network=[58, 48, 46, 52, 58],
        ),
        _contest(lasso=[1.61, 1.57, 1.63, 1.58, 1.39], ridge=[0.85, 1.24, 1.7, 1.02, 1.51]),
        _contest(lasso=[59, 58, 59, 56], ridge=[25, 47, 56, 97], tree=[19, 41, 72, 63], network=[61, 45, 51, 44]),
        _contest(lasso=[26, 14, 24], ridge=[27, 22, 30], tree=[22, 18, 15]),
        _contest(
            simple=[52, 52, 40, 64, 52],
            medium=[49, 47, 51, 49, 47],
            fancy=[48, 40, 38, 52, 31],
            grand=[40, 56, 37, 38, 23],
        ),
    ],
    hidden=_contests,
    without=(),
)


@SELECT_MODEL.mistake(
    "lowest_mean",
    "That model has the lowest mean, but a simpler one is within a standard error of it. The best model only sets the "
    "limit: is yours too tight, or never used?",
)
def _(scores: Scores) -> Any:
    return min(scores, key=lambda name: scores[name].mean())


@SELECT_MODEL.mistake(
    "deviation_for_error",
    "Your limit is too generous. Is it a whole standard deviation above the best mean? That says how much one fold "
    "varies; a mean of k folds varies less.",
)
def _(scores: Scores) -> Any:
    best = min(scores.values(), key=np.mean)
    return next(name for name, errors in scores.items() if errors.mean() <= best.mean() + best.std())


@SELECT_MODEL.mistake(
    "own_error",
    "Each model is being allowed its own standard error, which rewards a model for being erratic. "
    "There is one limit, and it comes from the best model's folds.",
)
def _(scores: Scores) -> Any:
    lowest = min(errors.mean() for errors in scores.values())
    return next(name for name, e in scores.items() if e.mean() <= lowest + e.std() / np.sqrt(len(e)))


@SELECT_MODEL.mistake(
    "last_within",
    "That is the most complex model under the limit. Does your loop carry on after it has found one?",
)
def _(scores: Scores) -> Any:
    best = min(scores.values(), key=np.mean)
    return [name for name, e in scores.items() if e.mean() <= best.mean() + best.std() / np.sqrt(len(best))][-1]


@SELECT_MODEL.mistake(
    "divided_by_k",
    "Your limit is too tight. Do you divide s by k? Averaging k folds does not cut the spread by that much.",
)
def _(scores: Scores) -> Any:
    best = min(scores.values(), key=np.mean)
    return next(name for name, errors in scores.items() if errors.mean() <= best.mean() + best.std() / len(best))


@SELECT_MODEL.mistake(
    "counts_models",
    "Those are the choices when k is the number of models. Look at your k: it is the length of one model's array.",
)
def _(scores: Scores) -> Any:
    best = min(scores.values(), key=np.mean)
    return next(name for name, e in scores.items() if e.mean() <= best.mean() + best.std() / np.sqrt(len(scores)))


@SELECT_MODEL.mistake(
    "spread_of_means",
    "Those are the choices when s measures how the models' means differ from one another. It should measure the best "
    "model's own folds.",
)
def _(scores: Scores) -> Any:
    table = pd.DataFrame(scores)
    means = table.mean()
    return (means <= means.min() + means.std() / np.sqrt(len(table))).idxmax()


@SELECT_MODEL.mistake(
    "no_root",
    "Those are the choices when s²/k is added, which is the variance of the mean. The standard error is its root.",
)
def _(scores: Scores) -> Any:
    best = min(scores.values(), key=np.mean)
    return next(name for name, errors in scores.items() if errors.mean() <= best.mean() + best.var() / len(best))


@SELECT_MODEL.mistake("position", "That is the right model's place in the order. Return its name.")
def _(scores: Scores) -> Any:
    table = np.array(list(scores.values()))
    best = table[table.mean(axis=1).argmin()]
    return np.argmax(table.mean(axis=1) <= best.mean() + best.std() / np.sqrt(len(best)))


@SELECT_MODEL.alternative
def _(scores: Scores) -> Any:
    table = pd.DataFrame(scores)
    best = table.mean().idxmin()
    return (table.mean() <= table[best].mean() + table[best].sem()).idxmax()


@SELECT_MODEL.alternative
def _(scores: Scores) -> Any:
    names, table = np.array(list(scores)), np.array(list(scores.values()))
    means = table.mean(axis=1)
    return names[means - means.min() <= np.sqrt(table[means.argmin()].var() / table.shape[1])][0]


_LEAK = (
    "A prediction should depend on its own row alone. Are the new rows scaled or encoded from what they say about "
    "themselves? Learn all of that once, from `X`, and keep it inside the model, as a pipeline does."
)
_OTHER_COLUMNS = (
    "`predict` is given raw rows, with every column of `X`. If you chose or encoded columns before fitting, "
    "the same must happen inside what you return: a pipeline, or a function of `rows`."
)
_NOT_A_MODEL = "Return the fitted model itself, not its predictions, weights or score. The check calls its `predict`."

FIT_MASS_MODEL = Exercise(
    fit_mass_model,
    visible=_visible_study("body_mass_g"),
    hidden=_hidden_studies("body_mass_g"),
    without=(),
    probe=fit_and_predict,
    rule=weighs_well,
)


@FIT_MASS_MODEL.mistake(
    "too_simple",
    "The model is missing something that matters. Go back to the explorer of errors: which columns pulled the "
    "six groups towards zero? If you use them already, look for too strong a penalty, or features on unequal scales.",
)
def _(X: Table, y: Series) -> Any:
    flipper = make_column_transformer(("passthrough", ["flipper_length_mm"]))
    return make_pipeline(flipper, LinearRegression()).fit(X, y)


@FIT_MASS_MODEL.mistake(
    "text_not_encoded",
    "Text has reached something that needs numbers. Three columns of `X` hold text: is each encoded or left out? That "
    "has to be part of the model that you return, since `predict` is given raw rows too.",
)
def _(X: Table, y: Series) -> Any:
    return LinearRegression().fit(X, y)


@FIT_MASS_MODEL.mistake(
    "needs_company",
    "One bird has one species, one island, one sex and no spread. Do the new rows decide the columns, as with "
    "`pd.get_dummies`, or their own scaling? Take the levels and the scales from `X`. Or does a table of one row lose "
    "an axis?",
)
def _(X: Table, y: Series) -> Any:
    model = LinearRegression().fit(pd.get_dummies(X, drop_first=True), y)
    return lambda rows: model.predict(pd.get_dummies(rows, drop_first=True))


@FIT_MASS_MODEL.mistake("leak", _LEAK)
def _(X: Table, y: Series) -> Any:
    columns = pd.get_dummies(X, drop_first=True).columns

    def prepared(rows: Table) -> Any:
        return StandardScaler().fit_transform(pd.get_dummies(rows).reindex(columns=columns, fill_value=0))

    model = LinearRegression().fit(prepared(X), y)
    return lambda rows: model.predict(prepared(rows))


@FIT_MASS_MODEL.mistake(
    "memorised",
    "On its own training rows the model's error is less than half of that, so it is overfitting. "
    "Make it less flexible: a penalty, a shallower tree, more neighbours.",
)
def _(X: Table, y: Series) -> Any:
    from sklearn.neighbors import KNeighborsRegressor

    encode = make_column_transformer((OneHotEncoder(), ["species", "island", "sex"]), remainder=StandardScaler())
    return make_pipeline(encode, KNeighborsRegressor(1)).fit(X, y)


@FIT_MASS_MODEL.mistake(
    "mean_only",
    "That is about the error of giving every bird the mean mass, so the features are having almost no effect. "
    "Are they reaching the estimator? Is a penalty flattening every weight?",
)
def _(X: Table, y: Series) -> Any:
    return lambda rows: np.full(len(rows), y.mean())


@FIT_MASS_MODEL.mistake(
    "other_data",
    "That is worse than predicting the mean, so the predictions do not belong to these birds. Is everything learned "
    "from the arguments? The colony has units of its own. Is a change to `y` undone, and are new rows prepared as `X` "
    "was? If you keep several models, is each a separate object? `fit` overwrites the last fit.",
)
def _(X: Table, y: Series) -> Any:
    real = datasets.penguins().dropna()
    encode = make_column_transformer((OneHotEncoder(), ["species", "island", "sex"]), remainder="passthrough")
    return make_pipeline(encode, LinearRegression()).fit(real[X.columns], real.body_mass_g)


@FIT_MASS_MODEL.mistake("not_a_model", _NOT_A_MODEL)
def _(X: Table, y: Series) -> Any:
    return LinearRegression().fit(pd.get_dummies(X), y).predict(pd.get_dummies(X))


@FIT_MASS_MODEL.mistake("other_columns", _OTHER_COLUMNS)
def _(X: Table, y: Series) -> Any:
    return LinearRegression().fit(pd.get_dummies(X), y)


@FIT_MASS_MODEL.alternative
def _(X: Table, y: Series) -> Any:
    def design(rows: Table) -> Any:
        return np.column_stack([np.ones(len(rows)), rows.species == "Gentoo", rows.sex == "male"])

    w = np.linalg.pinv(design(X)) @ np.log(y.to_numpy()).reshape(-1, 1)
    return lambda rows: np.exp(design(rows) @ w)


@FIT_MASS_MODEL.alternative
def _(X: Table, y: Series) -> Any:
    class GroupMeans:
        means = y.groupby([X.species, X.sex]).mean().to_dict()

        def predict(self, rows: Table) -> Any:
            return [self.means[pair] for pair in zip(rows.species, rows.sex, strict=True)]

    return GroupMeans()


@FIT_MASS_MODEL.alternative
def _(X: Table, y: Series) -> Any:
    from sklearn.ensemble import RandomForestRegressor

    encode = make_column_transformer((OneHotEncoder(), ["species", "island", "sex"]), remainder="passthrough")
    return make_pipeline(encode, RandomForestRegressor(15, min_samples_leaf=3, random_state=0)).fit(X, y)


FIT_SPECIES_MODEL = Exercise(
    fit_species_model,
    # Most colonies let some classifier that leans on the units, or on the order of the names, be lucky. Not this one.
    visible=_visible_study("species", seed=106),
    hidden=_hidden_studies("species"),
    without=(),
    probe=fit_and_predict,
    rule=names_well,
)
# A model at the margin must meet the colony that its own check had.
FIT_SPECIES_MODEL.earlier(FIRST_SETUP, visible=_visible_study("species"))


@FIT_SPECIES_MODEL.mistake(
    "too_weak",
    "Some species are being confused. No single measurement separates all three, so give the model several, on "
    "comparable scales, and learn only from the arguments: the colony has units of its own. If you turn numbers back "
    "into names, are the names in the model's own order?",
)
def _(X: Table, y: Series) -> Any:
    flipper = make_column_transformer((StandardScaler(), ["flipper_length_mm"]))
    return make_pipeline(flipper, LogisticRegression()).fit(X, y)


@FIT_SPECIES_MODEL.mistake(
    "unscaled_distances",
    "Body mass is in the thousands and the bill in the tens, so the nearest neighbours are simply the birds of "
    "nearest mass. Put the columns on one scale first.",
)
def _(X: Table, y: Series) -> Any:
    from sklearn.neighbors import KNeighborsClassifier

    return KNeighborsClassifier().fit(X, y)


@FIT_SPECIES_MODEL.mistake(
    "commonest_only",
    "Every bird gets the same name. Was the model fitted on scaled features and then given raw ones? What you return "
    "must scale them, by the means and deviations of the raw `X`. Too strong a penalty does this too, and so do "
    "thresholds that were not learned from `X`.",
)
def _(X: Table, y: Series) -> Any:
    return LogisticRegression().fit(StandardScaler().fit_transform(X), y)


@FIT_SPECIES_MODEL.mistake("leak", _LEAK)
def _(X: Table, y: Series) -> Any:
    model = LogisticRegression().fit(StandardScaler().fit_transform(X), y)
    return lambda rows: model.predict(StandardScaler().fit_transform(rows))


@FIT_SPECIES_MODEL.mistake(
    "needs_company",
    "One bird has no standard deviation. Are the new rows scaled by their own? Keep the means and deviations of `X`, "
    "and use those. Or does a table of one row lose an axis?",
)
def _(X: Table, y: Series) -> Any:
    model = LogisticRegression().fit((X - X.mean()) / X.std(), y)
    return lambda rows: model.predict((rows - rows.mean()) / rows.std())


@FIT_SPECIES_MODEL.mistake(
    "codes",
    "The model should answer with names, spelt as in `y`. If you numbered the species, turn the numbers back; "
    "scikit-learn's classifiers take names as they are.",
)
def _(X: Table, y: Series) -> Any:
    return make_pipeline(StandardScaler(), LogisticRegression()).fit(X, pd.factorize(y)[0])


@FIT_SPECIES_MODEL.mistake(
    "not_one_each",
    "Give one name for each bird. If those are the three probabilities, pick the likeliest species in each row.",
)
def _(X: Table, y: Series) -> Any:
    return make_pipeline(StandardScaler(), LogisticRegression()).fit(X, y).predict_proba


@FIT_SPECIES_MODEL.mistake("not_a_model", _NOT_A_MODEL)
def _(X: Table, y: Series) -> Any:
    return make_pipeline(StandardScaler(), LogisticRegression()).fit(X, y).score(X, y)


@FIT_SPECIES_MODEL.mistake("other_columns", _OTHER_COLUMNS)
def _(X: Table, y: Series) -> Any:
    return make_pipeline(StandardScaler(), LogisticRegression()).fit(X[["bill_length_mm", "bill_depth_mm"]], y)


@FIT_SPECIES_MODEL.alternative
def _(X: Table, y: Series) -> Any:
    centres = X.groupby(y).mean()
    spread = (X - X.groupby(y).transform("mean")).std().to_numpy()

    def nearest_centre(rows: Table) -> Any:
        gaps = (rows.to_numpy()[:, None] - centres.to_numpy()) / spread
        return pd.Series(centres.index[np.sum(gaps**2, axis=2).argmin(axis=1)], index=rows.index)

    return nearest_centre


@FIT_SPECIES_MODEL.alternative
def _(X: Table, y: Series) -> Any:
    from sklearn.tree import DecisionTreeClassifier

    return DecisionTreeClassifier(max_depth=4, random_state=0).fit(X, y)


def _splits(rng: np.random.Generator) -> Iterator[Case]:
    for fit, d in (("least squares", 3), ("nearest neighbour", 2)):
        birds, n = _colony(rng, 45), int(rng.integers(26, 34))
        # Rounded measurements could tie for the nearest neighbour.
        X, y = birds[MEASURED[:d]] + rng.normal(0, 0.01, (45, d)), birds.body_mass_g
        yield Case(fit, fit=fit, X_train=X.iloc[:n], y_train=y.iloc[:n], X_test=X.iloc[n:], y_test=y.iloc[n:])


def _small_split(fit: str) -> Case:
    rows = Table({"x": [0.0, 1, 2, 3, 5], "y": [1.0, 6, 5, 10, 12]}, index=[4, 0, 3, 1, 2])
    train, test = rows.iloc[:3], rows.iloc[3:]
    return Case(fit=fit, X_train=train[["x"]], y_train=train.y, X_test=test[["x"]], y_test=test.y)


def _rough_split(fit: str) -> Case:
    X = Table({"a": [0.4, -1.2, 2.1, -1.8, 1.3, -2.5, 0.2], "b": [-1.5, 0.7, -0.3, -0.6, 0.9, 0.4, -1.1]})
    y = pd.Series([0.6, -2.3, 1.4, -3.5, 0.8, -1.7, -0.4], name="y")
    return Case(fit=fit, X_train=X.iloc[:4], y_train=y.iloc[:4], X_test=X.iloc[4:], y_test=y.iloc[4:])


EVALUATE = Exercise(
    evaluate,
    visible=[_rough_split("least squares"), _small_split("nearest neighbour")],
    hidden=_splits,
    without=(),
    probe=with_fitter,
)


@EVALUATE.mistake(
    "baseline_peeks",
    "Your baseline predicts the mean of `y_test`, which it could not have known. "
    "It is a model like any other, and learns its one number from the training rows.",
)
def _(fit: Fit, X_train: Table, y_train: Series, X_test: Table, y_test: Series) -> Any:
    model = fit(X_train, y_train)
    errors = model.predict(X_train) - y_train, model.predict(X_test) - y_test, y_test.mean() - y_test
    return dict(zip(["train", "test", "baseline"], [np.sqrt(np.mean(e**2)) for e in errors], strict=True))


@EVALUATE.mistake(
    "baseline_on_train",
    "Your baseline is scored on the training rows. To be compared with the test error, it must sit the same test.",
)
def _(fit: Fit, X_train: Table, y_train: Series, X_test: Table, y_test: Series) -> Any:
    model = fit(X_train, y_train)
    errors = model.predict(X_train) - y_train, model.predict(X_test) - y_test, y_train.mean() - y_train
    return dict(zip(["train", "test", "baseline"], [np.sqrt(np.mean(e**2)) for e in errors], strict=True))


@EVALUATE.mistake(
    "refitted_on_test",
    "The test error comes from a second model, fitted to the test rows, so it is a training error in disguise. "
    "Call `fit` once.",
)
def _(fit: Fit, X_train: Table, y_train: Series, X_test: Table, y_test: Series) -> Any:
    errors = [fit(X, y).predict(X) - y for X, y in ((X_train, y_train), (X_test, y_test))] + [y_train.mean() - y_test]
    return dict(zip(["train", "test", "baseline"], [np.sqrt(np.mean(e**2)) for e in errors], strict=True))


@EVALUATE.mistake(
    "r2_as_error",
    "Those are values of R², which is what a model's `score` gives. An RMSE is made from the predictions' errors.",
)
def _(fit: Fit, X_train: Table, y_train: Series, X_test: Table, y_test: Series) -> Any:
    model = fit(X_train, y_train)
    baseline = np.sqrt(np.mean((y_train.mean() - y_test) ** 2))
    return {"train": model.score(X_train, y_train), "test": model.score(X_test, y_test), "baseline": baseline}


@EVALUATE.mistake("no_root", "Those are mean squared errors. Report RMSEs, which are in the units of y.")
def _(fit: Fit, X_train: Table, y_train: Series, X_test: Table, y_test: Series) -> Any:
    model = fit(X_train, y_train)
    errors = model.predict(X_train) - y_train, model.predict(X_test) - y_test, y_train.mean() - y_test
    return dict(zip(["train", "test", "baseline"], [np.mean(e**2) for e in errors], strict=True))


@EVALUATE.mistake(
    "fit_ignored",
    "You always score a linear regression. The model to be judged is whichever one the argument `fit` makes.",
)
def _(fit: Fit, X_train: Table, y_train: Series, X_test: Table, y_test: Series) -> Any:
    model = LinearRegression().fit(X_train, y_train)
    errors = model.predict(X_train) - y_train, model.predict(X_test) - y_test, y_train.mean() - y_test
    return dict(zip(["train", "test", "baseline"], [np.sqrt(np.mean(e**2)) for e in errors], strict=True))


@EVALUATE.mistake(
    "errors_cancel", "The errors were averaged before they were squared, so they cancel. Look at your brackets."
)
def _(fit: Fit, X_train: Table, y_train: Series, X_test: Table, y_test: Series) -> Any:
    model = fit(X_train, y_train)
    errors = model.predict(X_train) - y_train, model.predict(X_test) - y_test, y_train.mean() - y_test
    return dict(zip(["train", "test", "baseline"], [np.sqrt(np.mean(e) ** 2) for e in errors], strict=True))


@EVALUATE.mistake(
    "training_count", "The test errors are divided by the number of training rows. Each mean has its own count."
)
def _(fit: Fit, X_train: Table, y_train: Series, X_test: Table, y_test: Series) -> Any:
    model = fit(X_train, y_train)
    errors = model.predict(X_train) - y_train, model.predict(X_test) - y_test, y_train.mean() - y_test
    return dict(zip(["train", "test", "baseline"], [np.sqrt(np.sum(e**2) / len(y_train)) for e in errors], strict=True))


@EVALUATE.alternative
def _(fit: Fit, X_train: Table, y_train: Series, X_test: Table, y_test: Series) -> Any:
    from sklearn.dummy import DummyRegressor
    from sklearn.metrics import root_mean_squared_error

    model, lazy = fit(X_train, y_train), DummyRegressor().fit(X_train, y_train)
    return pd.Series(
        {
            "baseline": root_mean_squared_error(y_test, lazy.predict(X_test)),
            "test": root_mean_squared_error(y_test, model.predict(X_test)),
            "train": root_mean_squared_error(y_train, model.predict(X_train)),
        }
    )


@EVALUATE.alternative
def _(fit: Fit, X_train: Table, y_train: Series, X_test: Table, y_test: Series) -> Any:
    def score(actual: Any, predicted: Any) -> float:
        return (sum((a - p) ** 2 for a, p in zip(actual, predicted, strict=True)) / len(actual)) ** 0.5

    model = fit(X_train.to_numpy(), y_train.to_numpy())
    return {
        "train": score(y_train, model.predict(X_train.to_numpy())),
        "test": score(y_test, model.predict(X_test.to_numpy())),
        "baseline": score(y_test, [sum(y_train) / len(y_train)] * len(y_test)),
    }
