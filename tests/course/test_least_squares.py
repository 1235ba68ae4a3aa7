"""02's reference against scikit-learn, SciPy, the published tables and the lecture's numbers."""

import re

import numpy as np
import pytest
from pytest import approx
from scipy import optimize, stats
from sklearn.linear_model import LinearRegression
from sklearn.metrics import mean_squared_error, r2_score

from course_material import published, source_of
from reglab import datasets
from reglab.lessons import least_squares as lesson
from reglab_grader.authoring.walkthrough import walk
from reglab_solutions.least_squares import (
    best_by_likelihood,
    fit_normal_equation,
    fit_simple,
    gaussian_log_likelihood,
    mse_gradient,
)

each_table = pytest.mark.parametrize("table", [datasets.housing, datasets.advertising, datasets.sine])


def problem(table):
    """The design matrix and the response, which is the last column."""
    rows = table.to_numpy(dtype=float)
    return np.insert(rows[:, :-1], 0, 1, axis=1), rows[:, -1]


def as_printed(figures):
    """Each figure, to within one unit of its last printed digit: the books round some and cut others off."""
    return [approx(float(figure), abs=10.0 ** -len(figure.partition(".")[2])) for figure in figures.split()]


@each_table
def test_the_fits_agree_with_scikit_learn(table):
    Z, y = problem(table())
    model = LinearRegression().fit(Z[:, 1:], y)
    assert fit_normal_equation(Z, y) == approx([model.intercept_, *model.coef_])
    model.fit(Z[:, 1:2], y)
    assert fit_simple(Z[:, 1], y) == approx((model.intercept_, *model.coef_))


@each_table
def test_the_gradient_agrees_with_finite_differences(table):
    Z, y = problem(table())
    w = np.random.default_rng(0).normal(size=Z.shape[1])
    slopes = [
        (mean_squared_error(y, Z @ (w + step)) - mean_squared_error(y, Z @ (w - step))) / 2e-3
        for step in 1e-3 * np.eye(len(w))
    ]
    assert mse_gradient(Z, y, w) == approx(slopes)
    assert mse_gradient(Z, y, fit_normal_equation(Z, y)) == approx(0, abs=1e-7)


@each_table
@pytest.mark.parametrize("sigma", [0.01, 1, 70])
def test_the_log_likelihood_agrees_with_scipy(table, sigma):
    Z, y = problem(table())
    fitted = Z @ fit_normal_equation(Z, y)
    assert gaussian_log_likelihood(y, fitted, sigma) == approx(stats.norm.logpdf(y, fitted, sigma).sum())


@pytest.mark.parametrize(
    ("name", "columns", "figures", "r2"),
    [
        ("housing", "area price", "71.27 0.1345", None),
        ("housing", "area bedrooms price", "89.60 0.1392 -8.738", None),
        ("advertising", "TV sales", "7.0325 0.0475", 0.612),
        ("advertising", "TV radio newspaper sales", "2.939 0.046 0.189 -0.001", 0.897),
        ("advertising", "TV radio both sales", "6.7502 0.0191 0.0289 0.0011", 0.968),
        ("sine", "x y", "0.82 -1.27", None),
        ("sine", "x square cube y", "0.31 7.99 -25.43 17.37", None),
    ],
)
def test_the_published_tables_are_reproduced(name, columns, figures, r2):
    """Ng's CS229 notes; tables 3.1, 3.4 and 3.9 of James, Witten, Hastie and Tibshirani; Bishop's table 1.1."""
    table = published(name)
    table.columns = datasets.SWAPPABLE.get(name, ("x", "y"))
    derived = {
        "housing": "price = price / 1000",
        "advertising": "both = TV * radio",
        "sine": "square = x ** 2\ncube = x ** 3",
    }
    Z, y = problem(table.eval(derived[name])[columns.split()])
    w = fit_normal_equation(Z, y)
    assert list(w) == as_printed(figures)
    if len(w) == 2:
        assert list(fit_simple(Z[:, 1], y)) == as_printed(figures)
    if r2:
        assert r2_score(y, Z @ w) == approx(r2, abs=5e-4)


@pytest.mark.parametrize(
    ("table", "weights"),
    [
        (datasets.tiny(), [27 / 19, 35 / 19]),
        (datasets.line(), [4.215096, 2.770113]),
        (datasets.houses()[["area", "price"]], [26.789881, 0.165119]),
        (datasets.houses(), [-70.434602, 0.063843, 103.436047]),
        (datasets.ads(), [-0.141990, 0.070544, 0.239617, -0.040178]),
        (datasets.housing(), [-19.314996, 0.128436, 15.198191]),
    ],
)
def test_the_lectures_fits(table, weights):
    assert fit_normal_equation(*problem(table)) == approx(weights, abs=1e-6)


def test_the_worked_numbers():
    Z, y = problem(datasets.tiny())
    assert mse_gradient(Z, y, np.array([5, 3])) == approx([40 / 3, 136 / 3])
    assert gaussian_log_likelihood(y, Z @ fit_normal_equation(Z, y), 1) == approx(-3.598921)
    assert gaussian_log_likelihood(y, Z @ [5, 3], 1) == approx(-78.76, abs=0.005)
    forecasters, sigmas = np.array([[1, 2], [0, 2], [2, 2]]), np.array([0.25, 1, 5])
    assert list(((forecasters @ Z.T - y) ** 2).sum(axis=1)) == [2, 5, 5]
    scores = stats.norm.logpdf(y, forecasters @ Z.T, sigmas[:, None]).sum(axis=1)
    assert scores == approx([-14.60, -5.26, -7.69], abs=0.005)
    assert best_by_likelihood(Z, y, forecasters, sigmas) == 1


def test_a_constant_x_is_refused_even_when_its_mean_is_inexact():
    with pytest.raises(ValueError, match="constant"):
        fit_simple(np.full(3, 0.1), np.arange(3.0))


def test_maximum_likelihood_finds_least_squares_and_its_rmse():
    Z, y = problem(datasets.line())
    found = optimize.minimize(lambda p: -gaussian_log_likelihood(y, Z @ p[:2], np.exp(p[2])), [3, 3, 0]).x
    assert found[:2] == approx([4.215096, 2.770113], abs=1e-4)
    assert np.exp(found[2]) == approx(np.sqrt(mean_squared_error(y, Z @ found[:2])), abs=1e-4)
    assert np.exp(found[2]) == approx(0.9, abs=0.005)


def test_the_explorers_read_as_the_prose_says():
    houses = datasets.houses()

    def slope(area, price):
        return fit_simple(np.append(houses.area, area), np.append(houses.price, price))[1]

    assert [slope(2100, 50), slope(2100, 800)] == approx([0.165, 0.165], abs=0.001)
    assert slope(4100, 50) < 0
    Z, y = problem(datasets.line())
    assert (mse_gradient(Z, y, np.array([2, 2.8])) < -4).all()
    assert np.linalg.norm(mse_gradient(Z, y, np.array([7, 0]))) < 2
    assert f"MSE {mean_squared_error(y, Z @ [2, 2.8]):.2f}." in lesson.line_and_bowl(mse_gradient).frame().caption
    timer = lesson.solve_time()
    assert "about 100 ms" in timer.frame().caption
    assert re.search("about 10 s .* Z takes 81 GB", timer.frame(n=1e8).caption)
    assert re.search("about 17 minutes .* Z takes 80 GB", timer.frame(d=1e4).caption)
    assert "ZᵀZ 80 GB" in timer.frame(d=1e5).caption


def test_the_full_tables_are_fitted_without_any_answer_or_scikit_learn(capsys):
    cells = [cell for cell in source_of("02-least-squares").cells if cell.cell_type == "code"]
    assert not any("sklearn" in cell.source for cell in cells)
    namespace = {}
    needed = [c for c in cells if re.search(r"^(import numpy|housing = )", c.source, re.M)]
    list(walk({"cells": needed}, namespace))
    exec(next(cell.source for cell in cells if "fits = [" in cell.source), namespace)
    printed = capsys.readouterr().out
    assert printed.count("intercept") == 4
    assert "intercept -19.3150, area 0.128436, bedrooms 15.1982" in printed
