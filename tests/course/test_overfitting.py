"""07's reference against scikit-learn and the numbers in the notebook, and the rule that judges a split."""

import numpy as np
import pytest
from pytest import approx
from sklearn import model_selection
from sklearn.dummy import DummyRegressor
from sklearn.linear_model import LinearRegression
from sklearn.metrics import root_mean_squared_error
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler

from reglab import datasets
from reglab.checking.assess import assess
from reglab.checking.trial import run_trial
from reglab.lessons import overfitting as lesson
from reglab_exercises.overfitting import TRAIN_VAL_SPLIT
from reglab_solutions.overfitting import choose_degree, degree_errors, kfold_rmse, learning_curve, train_val_split

RMSE = "neg_root_mean_squared_error"
DEGREES = np.arange(10)
QUAD = (*datasets.quad().to_numpy().T, *datasets.quad(1000, seed=7).to_numpy().T)


def model(degree):
    fit = LinearRegression(fit_intercept=False)
    fit.tol = 1e-12  # no parameter before version 1.7
    return make_pipeline(PolynomialFeatures(degree), fit)


def on_the_wave(n=10, noise=0.3, seed=1):
    validation = datasets.sine(500, noise, 1000 + seed)
    return degree_errors(*datasets.sine(n, noise, seed).to_numpy().T, *validation.to_numpy().T, DEGREES)


def split_verdicts(answer):
    checks = [TRAIN_VAL_SPLIT.visible_check(), TRAIN_VAL_SPLIT.hidden_check("secret")]
    return [assess(check, run_trial(answer, check.request() | {"without": []})) for check in checks]


@pytest.mark.parametrize("degree", [0, 1, 4])
def test_errors_and_learning_curves_agree_with_scikit_learn(degree):
    x, y, x_val, y_val = QUAD
    fitted = model(degree).fit(x[:, None], y)
    expected = [root_mean_squared_error(b, fitted.predict(a[:, None])) for a, b in ((x, y), (x_val, y_val))]
    assert np.ravel(degree_errors(*QUAD, [degree])) == approx(expected)
    sizes, train, val = model_selection.learning_curve(
        model(degree),
        np.append(x, x_val)[:, None],
        np.append(y, y_val),
        train_sizes=[12, 40, 100],
        cv=[(np.arange(100), np.arange(100, 1100))],
        scoring=RMSE,
    )
    assert np.ravel(learning_curve(*QUAD, degree, sizes)) == approx(-np.append(train, val))


@pytest.mark.parametrize(("n", "k"), [(20, 5), (23, 5), (6, 4), (7, 7)])
def test_folds_agree_with_scikit_learn(n, k):
    x, y = datasets.quad(n).to_numpy().T
    scores = model_selection.cross_val_score(model(2), x[:, None], y, cv=model_selection.KFold(k), scoring=RMSE)
    assert kfold_rmse(x, y, 2, k) == approx(-scores)


def test_the_rule_accepts_scikit_learns_split():
    def answer(x, y, n_val, seed):
        return model_selection.train_test_split(x, y, test_size=n_val, random_state=seed)

    assert all(verdict.passed for verdict in split_verdicts(answer))


def test_the_rule_names_a_mistake_whatever_the_generator():
    def apart(x, y, n_val, seed):
        x_train, x_val, _, _ = train_val_split(x, y, n_val, seed + 100)
        return x_train, x_val, *train_val_split(x, y, n_val, seed)[2:]

    def unseeded(x, y, n_val, seed):
        return train_val_split(x, y, n_val, next(seeds))

    def fixed(x, y, n_val, seed):
        return train_val_split(x, y, n_val, 5)

    seeds = iter(range(1000))
    for answer, mistake in ((apart, "shuffled_apart"), (unseeded, "seed_unused"), (fixed, "seed_fixed")):
        assert [verdict.misconception for verdict in split_verdicts(answer)] == [mistake] * 2


def test_the_rule_refuses_a_moving_block_and_a_shuffle_in_place():
    def block(x, y, n_val, seed):
        x, y = np.roll(x, seed), np.roll(y, seed)
        return x[n_val:], x[:n_val], y[n_val:], y[:n_val]

    def in_place(x, y, n_val, seed):
        for values in (x, y):
            np.random.default_rng(seed).shuffle(values)
        return x[n_val:], x[:n_val], y[n_val:], y[:n_val]

    for answer, words in ((block, "one block"), (in_place, "changed the caller's")):
        visible, hidden = split_verdicts(answer)
        assert words in visible.hint and not hidden.passed


def test_checking_a_split_leaves_numpys_global_generator_alone():
    np.random.seed(3)
    split_verdicts(train_val_split)
    assert np.random.rand() == np.random.RandomState(3).rand()


def test_the_examples_worked_by_hand():
    train, val = degree_errors(*map(np.array, ([-1, 0, 1], [0, 4, 2], [-2, 2], [1, 5], [0, 1, 2])))
    assert [*train, *val] == approx([1.63, 1.41, 0, 2.24, 1, 11], abs=5e-3)
    curve = learning_curve(np.arange(5), np.array([2, 4, 0, 6, 3]), np.arange(4), np.array([1, 5, 2, 6]), 0, [2])
    assert np.ravel(curve) == approx([1, 2.12], abs=5e-3)
    assert kfold_rmse(np.arange(5), np.arange(1, 10, 2), 0, 2) == approx([5.26, 5.10], abs=5e-3)
    assert choose_degree(np.arange(1, 6), np.array([50, 52, 31, 30, 36]), 0.05) == 3


def test_the_sine_and_quadratic_tables():
    rows = (*datasets.sine().to_numpy().T, *datasets.sine(1000, noise=0).to_numpy().T)
    train, val = degree_errors(*rows, [0, 1, 3, 9])
    assert [*train, *val] == approx([0.689, 0.510, 0.332, 0, 0.707, 0.463, 0.190, 1.997], abs=5e-4)
    assert np.ravel(learning_curve(*QUAD, 1, [20, 100])) == approx([1.860, 1.739, 1.675, 1.666], abs=5e-4)
    assert np.ravel(learning_curve(*QUAD, 10, [20, 100])) == approx([0.404, 0.860, 1.269, 1.054], abs=5e-4)


def test_the_diabetes_scores():
    X = datasets.diabetes()
    y, folds = X.pop("progression"), model_selection.KFold(5, shuffle=True, random_state=0)
    rivals = [
        DummyRegressor(),
        LinearRegression(),
        make_pipeline(StandardScaler(), PolynomialFeatures(2), LinearRegression()),
    ]
    scores = [-model_selection.cross_val_score(rival, X, y, cv=folds, scoring=RMSE).mean() for rival in rivals]
    assert scores == approx([76.9, 54.5, 58.3], abs=0.05)
    last = [line.get_ydata()[-1] for ax in lesson.two_diagnoses().figure.axes for line in ax.lines[:2]]
    assert last == approx([48, 58, 69, 69], abs=0.6)


def test_degree_nine_needs_noise_and_few_rows_to_fail():
    train, val = on_the_wave()
    assert (np.diff(train) <= 0).all() and val[9] > val[0] > val[3]
    assert on_the_wave(noise=0)[1][9] < 0.001
    val = on_the_wave(n=100)[1]
    assert val[9] < 1.05 * val.min()
    assert len({on_the_wave(seed=seed)[1].argmin() for seed in range(1, 6)}) > 2


def test_bias_and_variance_against_their_closed_forms():
    explorer = lesson.many_samples()
    for degree, n in [(1, 10), (3, 10), (9, 10), (1, 100), (9, 100)]:
        x = np.linspace(0, 1, n)
        smoother = np.vander(lesson.GRID, degree + 1) @ np.linalg.pinv(np.vander(x, degree + 1))
        words = explorer.frame(degree=degree, n=n).caption.split()
        assert float(words[1]) == approx(np.mean((smoother @ np.sin(2 * np.pi * x) - lesson.WAVE) ** 2), abs=6e-4)
        assert float(words[4]) == approx(0.09 * np.mean(np.sum(smoother**2, axis=1)), rel=0.2, abs=6e-4)


def test_small_splits_disagree_and_sorted_folds_extrapolate():
    x, y = datasets.sine(30).to_numpy().T
    splits = [train_val_split(x, y, 6, seed) for seed in range(1, 13)]
    assert len({degree_errors(a, c, b, d, DEGREES)[1].argmin() for a, b, c, d in splits}) >= 3
    assert kfold_rmse(x, y, 3, 5).argmax() == 0


def test_the_valuers_are_as_the_prose_says():
    sales = datasets.neighbourhoods().query("year == 1981").sample(frac=1, random_state=0)
    x, y = sales.age.to_numpy() / 100, sales.price.to_numpy()
    assert model(9).fit(x[:, None], y).predict([[1]]) == approx(-380, abs=5)
    chosen = []
    for seed in range(40):
        x_rest, _, y_rest, _ = train_val_split(x, y, 30, seed)
        scores = np.array([kfold_rmse(x_rest, y_rest, degree, 5).mean() for degree in DEGREES])
        chosen.append(choose_degree(DEGREES, scores, 0.05))
    assert chosen.count(2) / 40 == approx(0.9, abs=0.08)


def test_at_leave_one_out_the_mean_of_the_folds_is_the_mae():
    folds = kfold_rmse(np.arange(5.0), np.array([1.0, 3, 5, 7, 9]), 0, 5)
    assert folds == approx([5, 2.5, 0, 2.5, 5], abs=1e-9)
    assert (folds.mean(), np.sqrt(np.mean(folds**2))) == approx((3, 3.54), abs=0.005)
