"""06's reference against scikit-learn, the published tables and the numbers in the notebook."""

import itertools
from functools import partial

import numpy as np
import pytest
from pytest import approx
from sklearn.linear_model import LinearRegression
from sklearn.metrics import r2_score, root_mean_squared_error
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.preprocessing import PolynomialFeatures

from course_material import published, source_of
from reglab import datasets
from reglab.lessons.basis_functions import term_explosion
from reglab.probes.basis_functions import with_basis
from reglab_exercises.basis_functions import FIT_BASIS
from reglab_solutions.basis_functions import (
    arctan_features,
    count_terms,
    fit_basis,
    monomial_features,
    polynomial_features,
    rbf_features,
)

GRID = np.linspace(0, 1, 201)


def powers(degree):
    return partial(monomial_features, degree=degree)


def bumps(count, s):
    return partial(rbf_features, centres=np.linspace(0, 1, count), s=s)


def steps(count, s):
    return partial(arctan_features, offsets=s * np.linspace(0, 1, count), s=s)


def on_the_wave(basis, x_new=GRID, seed=1):
    return fit_basis(basis, *datasets.sine(25, 0.2, seed).to_numpy().T, x_new)


@pytest.mark.parametrize(("d", "degree"), [(1, 0), (1, 6), (2, 2), (3, 0), (3, 4), (5, 3)])
def test_polynomials_agree_with_scikit_learn(d, degree):
    X = np.random.default_rng(d).normal(size=(7, d))
    expected = PolynomialFeatures(degree).fit_transform(X)
    assert polynomial_features(X, degree) == approx(expected)
    assert count_terms(d, degree) == expected.shape[1]
    assert monomial_features(X[:, 0], degree) == approx(PolynomialFeatures(degree).fit_transform(X[:, :1]))


def test_bumps_are_scikit_learns_kernel_with_gamma_one_over_s():
    centres = np.array([0.7, -1, 0.2])
    assert rbf_features(GRID, centres, 0.3)[:, 1:] == approx(rbf_kernel(GRID[:, None], centres[:, None], gamma=1 / 0.3))


@pytest.mark.parametrize("basis", [powers(3), bumps(6, 0.05), steps(7, 8)])
def test_the_fit_agrees_with_scikit_learn(basis):
    x, y = datasets.sine(25, 0.2).to_numpy().T
    model = LinearRegression().fit(basis(x)[:, 1:], y)
    w, curve = on_the_wave(basis)
    assert w == approx([model.intercept_, *model.coef_])
    assert curve == approx(model.predict(basis(GRID)[:, 1:]))


def test_the_worked_numbers():
    assert [count_terms(*size) for size in [(2, 2), (3, 3), (10, 5), (10, 2), (10, 3)]] == [6, 20, 3003, 66, 286]
    assert polynomial_features(np.array([[2, 3]]), 3).tolist() == [[1, 2, 3, 4, 6, 9, 8, 12, 18, 27]]
    assert rbf_features(np.array([0.5]), np.zeros(1), 0.25)[0] == approx([1, 0.367879], abs=1e-6)
    assert arctan_features(np.array([0.5]), np.zeros(1), 2)[0] == approx([1, 0.785398], abs=1e-6)
    assert arctan_features(np.array([1.5]), np.array([3]), 2)[0, 1] == 0
    w, y_new = with_basis(fit_basis, "1, x²", [0, 1, 2], [1, 3, 9], [3])
    assert [*w, *y_new] == approx([1, 2, 19])


def test_the_quadratic_and_its_sliders():
    x, y = datasets.quad().to_numpy().T
    assert fit_basis(powers(2), x, y, x)[0] == approx([1.781346, 0.933669, 0.564563], abs=1e-6)
    assert fit_basis(powers(1), x, y, x)[0] == approx([3.5, 0.8], abs=0.07)
    assert root_mean_squared_error(y, monomial_features(x, 2) @ [1.8, 0.95, 0.55]) < 0.9


def test_the_published_interaction_table():
    table = published("advertising")

    def tv_radio_and_product(X):
        return polynomial_features(X, 2)[:, [0, 1, 2, 4]]

    budgets = table[["TV", "radio"]].to_numpy()
    w, fitted = fit_basis(tv_radio_and_product, budgets, table.sales.to_numpy(), budgets)
    assert w == approx([6.7502, 0.0191, 0.0289, 0.0011], abs=5e-5)
    assert r2_score(table.sales, fitted) == approx(0.968, abs=5e-4)


def test_the_notebook_prints_the_published_table_with_no_answer_written(monkeypatch, capsys):
    table = published("advertising")
    monkeypatch.setattr(datasets, "advertising", lambda: table)
    namespace = {"datasets": datasets}
    for cell in source_of("06-basis-functions").cells:
        if cell.cell_type == "code" and "make_pipeline(" in cell.source:
            exec(cell.source, namespace)
    printed = dict(line.split() for line in capsys.readouterr().out.splitlines() if line.startswith("  "))
    assert list(printed) == ["intercept", "TV", "radio", "TV×radio", "R²"]
    *weights, r2 = map(float, printed.values())
    assert weights == approx([6.7502, 0.0191, 0.0289, 0.0011], abs=5e-5)
    assert r2 == approx(0.968, abs=5e-4)


@pytest.mark.parametrize(("degree", "expected"), [(1, [0.82, -1.27]), (3, [0.31, 7.99, -25.43, 17.37])])
def test_bishops_published_weights(degree, expected):
    x, y = published("sine").to_numpy().T
    assert fit_basis(powers(degree), x, y, x)[0] == approx(expected, abs=5e-3)


def test_graded_fits_are_well_conditioned():
    def condition(basis, x, y, x_new):
        return np.linalg.cond(basis(x).T @ basis(x))

    for case in [*FIT_BASIS.visible, *(c for seed in range(20) for c in FIT_BASIS.hidden(np.random.default_rng(seed)))]:
        assert with_basis(condition, **case.arguments) < 1e5


def test_the_houses_are_as_the_prose_says():
    sales = datasets.neighbourhoods().query("year == 1981")
    age, price = sales.age.to_numpy(float), sales.price.to_numpy()
    oldest, middle_aged = age.argmax(), (age >= 15) & (age <= 60)
    w, line = fit_basis(powers(1), age, price, age)
    assert (len(age), (age > 81).sum()) == (142, 2)
    assert [round(value) for value in (w[1], line[oldest], price[oldest])] == [-1, 2, 120]
    assert (line > price)[middle_aged].mean() > 0.9
    parabola = fit_basis(powers(2), age, price, np.array([0.0, 1, 69, 70]))[1]
    assert np.diff(parabola)[[0, 2]] == approx([-2.7, 0], abs=0.05)


def test_bumps_and_steps_behave_as_the_prose_says():
    def miss(basis):
        return root_mean_squared_error(np.sin(2 * np.pi * GRID), on_the_wave(basis)[1])

    def largest(basis):
        return np.abs(on_the_wave(basis)[0][1:]).max()

    assert max(miss(bumps(6, 0.02)), miss(bumps(6, 0.1)), miss(steps(7, 8))) < 0.12 < miss(bumps(6, 0.002))
    assert largest(bumps(6, 0.02)) < largest(bumps(6, 0.1)) < largest(bumps(9, 0.1))
    assert largest(bumps(9, 0.1)) > 5
    assert (on_the_wave(steps(7, 200))[0][3:6] < 0).all()


def test_the_limits_beyond_the_data():
    far = np.array([1e9])
    w, limit = on_the_wave(bumps(6, 0.05), far)
    assert limit == approx(w[0])
    w, limit = on_the_wave(steps(6, 8), far)
    assert limit == approx(w[0] + np.pi / 2 * w[1:].sum())
    assert {np.sign(on_the_wave(powers(6), far, seed)[1][0]) for seed in range(1, 11)} == {-1, 1}


def test_counting_by_brute_force_does_not_freeze_the_explorer():
    def by_listing(d, degree):
        return sum(sum(term) <= degree for term in itertools.product(range(degree + 1), repeat=d))

    assert "too slow" in term_explosion(by_listing).frame(degree=1).caption
