"""01's reference against scikit-learn and the lecture's numbers."""

import numpy as np
import pytest
from pytest import approx
from sklearn import metrics
from sklearn.linear_model import LinearRegression

from reglab import datasets
from reglab_solutions.predictions import add_intercept, mae, mse, predict, r2, rmse


@pytest.mark.parametrize("table", [datasets.housing, datasets.advertising, datasets.sine])
def test_agrees_with_scikit_learn(table):
    rows = table().to_numpy()
    X, y = rows[:, :-1], rows[:, -1]
    model = LinearRegression().fit(X, y)
    fitted = predict(add_intercept(X), np.array([model.intercept_, *model.coef_]))
    assert fitted == approx(model.predict(X))
    assert mse(y, fitted) == approx(metrics.mean_squared_error(y, fitted))
    assert rmse(y, fitted) == approx(metrics.root_mean_squared_error(y, fitted))
    assert mae(y, fitted) == approx(metrics.mean_absolute_error(y, fitted))
    assert r2(y, fitted) == approx(metrics.r2_score(y, fitted))


def test_the_worked_numbers():
    tiny = datasets.tiny()
    y, fitted = tiny.y.to_numpy(), predict(add_intercept(tiny[["x"]].to_numpy()), np.array([5, 3]))
    assert list(fitted) == [20, 14, 5]
    assert [f(y, fitted) for f in (mse, rmse, mae, r2)] == approx([50.666667, 7.118052, 6.666667, -2.402985])
    assert predict(add_intercept(np.array([[12], [13]])), np.array([59.95, 3.17])) == approx([97.99, 101.16])


def test_the_best_line_through_the_five_houses_is_as_the_prose_says():
    houses = datasets.houses()
    assert round(mse(houses.price, 26.789881 + 0.165119 * houses.area)) == 1250


def test_a_steeper_line_shrinks_all_five_opening_squares():
    houses = datasets.houses()
    opening, steeper = (abs(w0 + w1 * houses.area - houses.price) for w0, w1 in [(250, 0.04), (205, 0.07)])
    assert (steeper < opening).all()
