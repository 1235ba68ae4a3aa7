"""05's reference against scikit-learn, finite differences and the numbers in its prose."""

import numpy as np
import pytest
from pytest import approx
from scipy.optimize import approx_fprime
from sklearn.linear_model import LinearRegression, SGDRegressor
from sklearn.metrics import mean_squared_error
from sklearn.preprocessing import scale

from course_material import beside, shipped_check
from reglab import datasets
from reglab.checking.assess import assess
from reglab.checking.trial import run_trial
from reglab.lessons.descent import check_my_step
from reglab_solutions.descent import fit_batch_gd, fit_minibatch_gd, gradient_step, make_batches, max_stable_lr

Z, Y, START = np.array([[1.0, 5], [1, 3], [1, 0]]), np.array([10.0, 8, 1]), np.array([5.0, 3])
WRONG_STEPS = {
    "rounded": (4.335, 0.735),
    "no_factor_2": (4.666667, 1.866667),
    "one_after_another": (4.333333, 0.911111),
    "summed": (3, -3.8),
    "uphill": (5.666667, 5.266667),
}
each_table = pytest.mark.parametrize("table", [datasets.housing, datasets.advertising, datasets.sine])


def design(X):
    return np.insert(X, 0, 1, axis=1)


def scaled(table):
    rows = table().to_numpy()
    return scale(rows[:, :-1]), rows[:, -1]


def verdict(name, answer):
    check = shipped_check(name)
    return assess(check, run_trial(answer, check.request()))


@each_table
def test_a_step_follows_finite_differences(table):
    X, y = scaled(table)
    w = np.arange(X.shape[1] + 1.0) + 1
    slope = approx_fprime(w, lambda v: mean_squared_error(y, design(X) @ v), 1e-6)
    assert (w - gradient_step(design(X), y, w, 0.1)) / 0.1 == approx(slope, rel=1e-4)


@each_table
def test_batch_descent_reaches_scikit_learns_fit(table):
    X, y = scaled(table)
    model = LinearRegression().fit(X, y)
    w, steps = fit_batch_gd(design(X), y, np.zeros(X.shape[1] + 1), 0.2, 1e-11, 2000)
    assert w == approx([model.intercept_, *model.coef_], abs=1e-8) and steps < 2000


@each_table
def test_sgd_takes_scikit_learns_steps(table):
    X, y = scaled(table)
    model = SGDRegressor(penalty=None, learning_rate="constant", eta0=0.02, shuffle=False, tol=None, max_iter=3)
    model.fit(X, y)
    epochs = [list(np.arange(len(y))[:, None])] * 3
    history = fit_minibatch_gd(design(X), y, np.zeros(X.shape[1] + 1), 0.01, epochs)
    assert history[-1] == approx([*model.intercept_, *model.coef_])


@each_table
def test_the_limit_parts_convergence_from_divergence(table):
    X, y = scaled(table)
    start, limit = np.zeros(X.shape[1] + 1), max_stable_lr(design(X))
    assert fit_batch_gd(design(X), y, start, 0.99 * limit, 1e-6, 2000)[1] < 2000
    assert np.abs(fit_batch_gd(design(X), y, start, 1.01 * limit, 1e-6, 2000)[0]).max() > 1e6


def test_the_worked_numbers():
    w = gradient_step(Z, Y, START, 0.05)
    assert w == approx([13 / 3, 11 / 15])
    assert mean_squared_error(Y, Z @ w) == approx(5.754074)
    assert max_stable_lr(Z) == approx(0.083466, abs=1e-6)
    assert max_stable_lr(design(datasets.line()[["x"]].to_numpy())) == approx(0.484, abs=5e-4)
    low, high = np.linalg.eigvalsh(2 / 3 * np.array([[3, 8], [8, 34]]))
    assert [low, high, high / low, 1 - 0.05 * low] == approx([0.705, 23.96, 34, 0.965], rel=1e-3)
    assert round(1 - 0.05 * high, 2) == -0.20
    one_by_one = [[np.array([row])] for row in range(3)]
    assert fit_minibatch_gd(Z, Y, START, 0.05, one_by_one) == approx(np.array([[5, 3], [4, -2], [5, 1], [4.6, 1]]))


def test_a_larger_rate_is_faster_then_slower_then_fatal():
    runs = [fit_batch_gd(Z, Y, START, lr, 1e-6, 10_000) for lr in (0.01, 0.05, 0.08, 0.083)]
    assert all(list(w.round(3)) == [1.421, 1.842] for w, _ in runs)
    slow, usual, fast, bouncing = (steps for _, steps in runs)
    assert slow > usual == 326 > fast < bouncing
    with np.errstate(all="ignore"), pytest.raises(OverflowError):
        fit_batch_gd(Z, Y, START, 0.09, 1e-6, 10_000)


def test_the_five_houses_raw_and_scaled():
    area, price = datasets.houses()[["area", "price"]].to_numpy().T
    raw, standard, start = design(area[:, None]), design(scale(area)[:, None]), np.array([300.0, 0])
    assert gradient_step(standard, price, start, max_stable_lr(standard) / 2) == approx(
        np.polyfit(scale(area), price, 1)[::-1]
    )
    for share in (0.05, 0.5, 0.95):
        assert fit_batch_gd(raw, price, start, share * max_stable_lr(raw), 0, 60)[0][0] == approx(300, abs=0.01)


def test_sgd_leads_the_race_and_is_overtaken():
    x, y = datasets.line().to_numpy().T
    costs = []
    for size in (1, 10, 100):
        rng = np.random.default_rng(0)
        epochs = [make_batches(100, size, rng) for _ in range(12)]
        history = fit_minibatch_gd(design(x[:, None]), y, np.array([1, 0.5]), 0.05, epochs)
        costs.append([mean_squared_error(y, w0 + w1 * x) for w0, w1 in history[[1, 12]]])
    assert list(np.argmin(costs, axis=0)) == [0, 1]


@pytest.mark.parametrize("name", WRONG_STEPS)
def test_each_wrong_step_gets_its_own_hint_in_code_and_by_hand(name):
    mistake = next(m for m in shipped_check("gradient_step").mistakes if m.name == name)
    assert mistake.responses[0].value == approx(WRONG_STEPS[name], abs=1e-6)
    with beside("05-descent"):
        assert mistake.hint in repr(check_my_step(*np.round(WRONG_STEPS[name], 3)))


@pytest.mark.parametrize(
    ("w0", "w1", "tone"),
    [
        (4.333, 0.733, "good"),
        (13 / 3, 11 / 15, "good"),
        (4.33, 0.73, "idle"),
        (None, 1, "idle"),
        (1, 1, "bad"),
        ("a", 1, "bad"),
    ],
)
def test_the_step_by_hand(w0, w1, tone):
    assert check_my_step(w0, w1).tone == tone


def test_batches_are_judged_by_their_properties():
    def dealt_from_the_end(n, size, rng):
        order = rng.choice(n, n, replace=False).tolist()[::-1]
        return [order[i : i + size] for i in range(0, n, size)]

    def blocks_in_random_order(n, size, rng):
        blocks = [list(range(i, min(i + size, n))) for i in range(0, n, size)]
        return [blocks[k] for k in rng.permutation(len(blocks) - 1)] + blocks[-1:]

    def drawn_with_replacement(n, size, rng):
        return [rng.integers(n, size=min(size, n - i)) for i in range(0, n, size)]

    np.random.seed(1)
    assert verdict("make_batches", dealt_from_the_end).passed
    assert verdict("make_batches", blocks_in_random_order).misconception == "not_shuffled"
    assert verdict("make_batches", drawn_with_replacement).misconception == "with_replacement"
    assert np.random.rand() == np.random.RandomState(1).rand(), "the check disturbed the student's own random numbers"
