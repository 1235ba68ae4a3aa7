"""03's reference against scikit-learn, and the numbers and claims of its notebook."""

from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
import sklearn
from pytest import approx
from scipy import sparse
from sklearn.linear_model import LinearRegression
from sklearn.preprocessing import MinMaxScaler, OneHotEncoder, StandardScaler

from reglab import datasets
from reglab.lessons import features as lesson
from reglab_solutions.features import (
    LinearModel,
    decimal_scale,
    describe_fit,
    encode_binary,
    minmax_scale,
    one_hot,
    zscore_scale,
)

COLOURS = ["Red", "Green", "Blue", "Black"]
each_table = pytest.mark.parametrize("table", [datasets.housing, datasets.advertising, datasets.sine])


def described(X, y, X_new=None, sample_weight=None, **params):
    return describe_fit(LinearRegression(), params, X, y, sample_weight, X if X_new is None else X_new)


@pytest.mark.parametrize("drop", [None, "first"])
def test_one_hot_agrees_with_scikit_learn(drop):
    values = np.random.default_rng(0).choice(COLOURS[1:], 20)
    encoder = OneHotEncoder(categories=[COLOURS], drop=drop, sparse_output=False)
    assert one_hot(values, COLOURS, drop == "first") == approx(encoder.fit_transform(values[:, None]))


def test_the_colours_fall_into_the_trap_until_one_is_dropped():
    values = datasets.colours().colour.to_numpy()
    assert one_hot(values, COLOURS) == approx(np.eye(4))
    assert np.linalg.matrix_rank(np.insert(one_hot(values, COLOURS), 0, 1, axis=1)) == 4
    for levels, weights in ((COLOURS, [21, -5, -2, 5]), (["Black", *COLOURS[:3]], [26, -5, -10, -7])):
        model = LinearRegression().fit(one_hot(values, levels, True), [21, 16, 19, 26])
        assert [model.intercept_, *model.coef_] == approx(weights)


def test_an_indicators_weight_is_a_difference_of_means():
    boston = datasets.boston()
    means = boston.groupby("colonial").price.mean()
    line = np.polyfit(encode_binary(boston.colonial.to_numpy(), "yes"), boston.price, 1)
    assert line == approx([means["yes"] - means["no"], means["no"]])


@each_table
@pytest.mark.parametrize("constant", [0, 4, 0.1])
def test_the_scalers_agree_with_scikit_learn(table, constant):
    rows = table().to_numpy()
    train, new = np.insert(rows[:7], 1, constant, axis=1), np.insert(rows[7:], 1, 6, axis=1)
    assert minmax_scale(train, new, -1, 3) == approx(MinMaxScaler((-1, 3)).fit(train).transform(new))
    assert zscore_scale(train, new) == approx(StandardScaler().fit(train).transform(new))


@pytest.mark.parametrize("value", [0, 0.03, 0.5, 0.999, 1, 9.99, 10, 999, 1000, -1000, -250, 1e6, 1e12])
def test_decimal_scaling_follows_its_definition(value):
    j = next(j for j in range(20) if abs(Fraction(value)) < 10**j)
    assert decimal_scale(np.array([[0], [value]]), np.ones((1, 1))).item() == approx(10.0**-j, abs=0)


def test_the_five_areas():
    area = datasets.houses()[["area"]].to_numpy()
    assert zscore_scale(area, area).ravel() == approx([0, -0.886042, 0.520374, -1.209517, 1.575185], abs=1e-6)
    assert minmax_scale(area, area).ravel() == approx([0.434343, 0.116162, 0.621212, 0, 1], abs=1e-6)
    assert minmax_scale(area, np.array([[3500]])).item() == approx(1.316, abs=5e-4)
    assert decimal_scale(area, area)[0] == approx(0.2104)
    assert [area.std(), area.std(ddof=1)] == approx([568.821941, 635.962263])
    mistyped = np.vstack([area[:4], [9000]])
    for scale in (minmax_scale, zscore_scale):
        assert np.ptp(scale(mistyped, area[:4])) / np.ptp(scale(area, area[:4])) == approx(0.2, abs=0.01)


def test_standardising_rounds_the_bowl():
    X = datasets.houses()[["area", "bedrooms"]].to_numpy()
    designs = [np.insert(rows, 0, 1, axis=1) for rows in (X, zscore_scale(X, X))]
    assert [np.linalg.cond(Z.T @ Z) for Z in designs] == approx([1.44e8, 15.75], rel=3e-3)


def test_the_manuals_example():
    lib = datasets.lib()
    X = lib[["x1", "x2"]]
    report = described(X, lib.y, pd.DataFrame({"x1": [3], "x2": [5]}))
    defaults = {"fit_intercept": True, "copy_X": True, "n_jobs": None, "positive": False}
    assert report.pop("params") in (defaults, defaults | {"tol": 1e-6})  # before version 1.7, and since
    assert list(report.pop("feature_names_in_")) == ["x1", "x2"]
    assert report == {
        "coef_": approx([1, 2]),
        "intercept_": approx(3),
        "rank_": 2,
        "singular_": approx([1.618034, 0.618034]),
        "n_features_in_": 2,
        "predictions": approx([16]),
        "score": approx(1),
    }
    assert described(X, lib.y, fit_intercept=False)["coef_"] == approx([2.090909, 2.545455])


def test_the_small_print():
    rows = datasets.ads().to_numpy()
    X, y = rows[:, :-1], rows[:, -1]
    twice = [0, 0, 1, 2, 3, 4]
    weighted, repeated = described(X, y, sample_weight=np.bincount(twice)), described(X[twice], y[twice])
    assert [*weighted["coef_"], weighted["score"]] == approx([*repeated["coef_"], repeated["score"]])
    assert described(X, np.column_stack([y, y]))["coef_"].shape == (2, 3)
    assert described(X[:2], y[:2])["singular_"].shape == (2,)
    for report in (described(X, y, positive=True), described(sparse.csr_array(X), y)):
        assert [report[name] for name in ("rank_", "singular_", "feature_names_in_")] == [None] * 3


@pytest.mark.skipif(tuple(map(int, sklearn.__version__.split(".")[:2])) < (1, 9), reason="tol is for sparse data only")
def test_the_default_tol_drops_bedrooms_beside_square_millimetres():
    houses = datasets.houses()
    X = houses[["area", "bedrooms"]].to_numpy() * [92_903, 1]
    assert [described(X, houses.price, tol=tol)["rank_"] for tol in (1e-6, 1e-12)] == [1, 2]


@each_table
@pytest.mark.parametrize("fit_intercept", [True, False])
def test_the_linear_model_agrees_with_scikit_learn(table, fit_intercept):
    rows = table().to_numpy()
    X, y = rows[:, :-1], rows[:, -1]
    ours, theirs = (kind(fit_intercept=fit_intercept).fit(X[::2], y[::2]) for kind in (LinearModel, LinearRegression))
    assert [ours.intercept_, *ours.coef_] == approx([theirs.intercept_, *theirs.coef_])
    assert ours.predict(X[1::2]) == approx(theirs.predict(X[1::2]))
    assert ours.score(X[1::2], y[1::2]) == approx(theirs.score(X[1::2], y[1::2]))


def test_the_explorers_read_as_the_prose_says():
    dummies = lesson.dummy_columns(one_hot)
    assert "Columns: 5. Rank: 4." in dummies.frame().caption
    assert "one best fit is: Red 21, Green 16, Blue 19, Black 26." in dummies.frame(ones=False).caption
    assert "Ones 18.5," in dummies.frame(red=False, green=False).caption

    reports = []
    panel = lesson.estimator_panel(lambda *arguments: reports.append(describe_fit(*arguments)) or reports[-1])
    for settings in ({}, {"positive": True}, {"fit_intercept": False}, {"weight": 10}):
        panel.frame(**settings)
    plain, flat, through_origin, outvoted = ((report["coef_"].item(), report["score"]) for report in reports)
    assert flat == approx((0, 0))
    assert through_origin[1] < 0 < through_origin[0]
    assert plain[0] < -0.8 and abs(outvoted[0]) < 0.2


def test_the_neighbourhoods_are_as_the_prose_says():
    sales = datasets.neighbourhoods()
    means = sales.groupby("neighbourhood").price.mean()
    assert round(means[0] - means[4]) == 48
    train, y = sales.index % 4 != 0, sales.price.to_numpy()
    measures = sales[["area", "rooms", "age", "year"]].to_numpy(dtype=float)
    places = one_hot(sales.neighbourhood.astype(str).to_numpy(), list("0123456"), True)
    for X, score in ((measures, 0.64), (np.hstack([measures, places]), 0.65)):
        model = LinearModel().fit(X[train], y[train])
        assert round(model.score(X[~train], y[~train]), 2) == score
    assert round(model.coef_[-3]) == round(model.coef_[-6:].min()) == -17
