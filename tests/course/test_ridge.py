"""08's reference against scikit-learn, finite differences and the numbers in the notebook."""

import numpy as np
import pytest
from pytest import approx
from scipy.optimize import approx_fprime, root
from sklearn.linear_model import Ridge, SGDRegressor
from sklearn.preprocessing import StandardScaler, add_dummy_feature

from reglab import datasets
from reglab.lessons import ridge as lesson
from reglab_exercises.ridge import FIT_RIDGE, RIDGE_GRADIENT
from reglab_solutions.ridge import fit_ridge, p_norm, ridge_cost, ridge_gradient, to_sklearn_ridge

TINY = np.array([[1.0, 5], [1, 3], [1, 0]]), np.array([10.0, 8, 1])


def problem(table):
    rows = table().to_numpy()
    X = StandardScaler().fit_transform(rows[:, :-1]) + 0.5
    return X, add_dummy_feature(X), rows[:, -1]


def weights(model):
    return np.r_[model.intercept_, model.coef_]


def variant(exercise, name):
    return next(m.variant for m in exercise.misconceptions if m.name == name)


@pytest.mark.parametrize("p", [1, 1.5, 2, 3, np.inf])
def test_norms_agree_with_numpy(p):
    v = np.random.default_rng(0).normal(size=7)
    assert p_norm(v, p) == approx(np.linalg.norm(v, p))


@pytest.mark.parametrize("alpha", [0.01, 0.3, 2])
@pytest.mark.parametrize("table", [datasets.housing, datasets.advertising, datasets.sine, datasets.diabetes])
def test_agrees_with_the_ridge_class(table, alpha):
    X, Z, y = problem(table)
    expected = weights(Ridge(alpha=to_sklearn_ridge(alpha, len(y))).fit(X, y))
    assert fit_ridge(Z, y, alpha) == approx(expected, rel=1e-9)
    assert ridge_gradient(Z, y, expected, alpha) == approx(0, abs=1e-9)


@pytest.mark.parametrize("alpha", [0, 0.3])
def test_sgd_regressor_takes_the_same_steps_at_half_the_alpha_and_twice_the_rate(alpha):
    X, Z, y = problem(datasets.advertising)
    lr, epochs = 0.01, 3
    w = np.zeros(4)
    for i in list(range(len(y))) * epochs:
        w = w - lr * ridge_gradient(Z[[i]], y[[i]], w, alpha)
    same_steps = {"learning_rate": "constant", "eta0": 2 * lr, "shuffle": False, "tol": None, "max_iter": epochs}
    model = SGDRegressor(penalty="l2" if alpha else None, alpha=alpha / 2, **same_steps)
    assert w == approx(weights(model.fit(X, y)), rel=1e-10)


def test_the_gradient_is_the_slope_of_the_cost():
    _, Z, y = problem(datasets.advertising)
    w = np.array([3.0, -1, 2, 0.5])
    assert ridge_gradient(Z, y, w, 0.7) == approx(approx_fprime(w, lambda w: ridge_cost(Z, y, w, 0.7)), abs=1e-4)


def test_more_features_than_rows():
    random = np.random.default_rng(1)
    X, y = random.normal(size=(4, 9)), random.normal(size=4)
    assert fit_ridge(add_dummy_feature(X), y, 0.5) == approx(weights(Ridge(alpha=1).fit(X, y)))


def test_the_worked_numbers():
    assert [p_norm(np.array([3, -4]), p) for p in (1, 2, 3, np.inf)] == approx([7, 5, 4.497941, 4])
    assert ridge_cost(*TINY, np.array([5, 3]), 1) == approx(55.166667)
    assert ridge_gradient(*TINY, np.array([5, 3]), 1) == approx([40 / 3, 145 / 3])
    assert fit_ridge(*TINY, 1) == approx([1.941176, 1.647059])
    assert fit_ridge(*TINY, 0) == approx([1.421053, 1.842105])
    assert to_sklearn_ridge(1, 3) == 1.5


@pytest.mark.parametrize(
    ("name", "rejected", "really"),
    [("alpha_unscaled", [1.780488, 1.707317], 2 / 3), ("penalty_halved", [1.695652, 1.739130], 1 / 2)],
)
def test_the_other_forms_of_the_solution_are_listed_mistakes(name, rejected, really):
    assert variant(FIT_RIDGE, name)(*TINY, 1) == approx(rejected)
    assert fit_ridge(*TINY, really) == approx(rejected)


def test_the_gradient_that_keeps_its_half_vanishes_at_the_third_answer():
    halved = variant(RIDGE_GRADIENT, "penalty_halved")
    assert root(lambda w: halved(*TINY, w, 1), [0, 0]).x == approx([1.695652, 1.739130])


def test_the_polynomial_behaves_as_the_prose_says():
    x, y = datasets.sine().to_numpy().T
    grid = np.linspace(0, 1, 400)
    powers = [v[:, None] ** np.arange(1, 10) for v in (x, grid)]
    Z, Z_grid = (add_dummy_feature(StandardScaler().fit(powers[0]).transform(P)) for P in powers)

    def against_truth(w):
        return np.sqrt(np.mean((Z_grid @ w - np.sin(2 * np.pi * grid)) ** 2))

    assert against_truth(np.linalg.lstsq(Z, y)[0]) == approx(2, abs=0.01)
    assert max(against_truth(fit_ridge(Z, y, alpha)) for alpha in np.logspace(-9, -3, 25)) < 0.2
    path = np.array([fit_ridge(Z, y, alpha) for alpha in np.logspace(-11, 2, 53)])
    assert (np.diff(np.linalg.norm(path @ Z.T - y, axis=1)) > 0).all()
    assert (np.diff(np.linalg.norm(path[:, 1:], axis=1)) < 0).all()
    assert (np.diff(np.abs(path[:, 1:]), axis=0) > 0).any()
    assert Z_grid @ fit_ridge(Z, y, 1e6) == approx(y.mean(), abs=1e-4)


def test_units_matter_until_the_features_are_standardised():
    explorer = lesson.change_units(fit_ridge)

    def payments(**settings):
        return {explorer.frame(unit=u, **settings).caption.partition("pays")[2] for u in lesson.SQUARE_FEET_IN}

    assert len(payments(standardise=True)) == 1 < len(payments(standardise=False))
    assert "pays 0 dollars for a square foot" in explorer.frame(unit="acres").caption


def test_a_free_intercept_absorbs_a_shift_of_the_response():
    Z, y = TINY
    assert fit_ridge(Z, y + 273.15, 1) - fit_ridge(Z, y, 1) == approx([273.15, 0])
