"""10's reference against scikit-learn, finite differences and the lecture's numbers."""

import numpy as np
import pytest
from pytest import approx
from scipy import optimize, special
from sklearn import metrics
from sklearn.linear_model import LogisticRegression, SGDClassifier

from course_material import answer_in_notebook, exercises_of
from reglab import datasets
from reglab.checking.assess import assess
from reglab.checking.trial import run_trial
from reglab.lessons import logistic as lesson
from reglab_solutions.logistic import (
    decision_boundary,
    fit_logistic,
    log_loss,
    log_loss_gradient,
    predict_class,
    sigmoid,
)

IRIS = datasets.iris()
PETALS = IRIS[["petal_length", "petal_width"]].to_numpy()
WIDTH = PETALS[:, 1:]
VIRGINICA = (IRIS.species == 2).to_numpy(dtype=float)
THREE = np.array([[1.0, -1], [1, 0], [1, 2]]), np.array([0.0, 1, 1])


def with_ones(X):
    return np.column_stack([np.ones(len(X)), X])


def scaled(X):
    return (X - X.mean(axis=0)) / X.std(axis=0)


def library(X, y, C):
    model = LogisticRegression(C=C, solver="newton-cg", tol=1e-12).fit(X, y)
    return model, np.append(model.intercept_, model.coef_)


def batch_fit(X, y, alpha, lr, epochs):
    return fit_logistic(with_ones(X), y, alpha, lr, len(y), np.tile(np.arange(len(y)), (epochs, 1)))


@pytest.mark.parametrize("alpha", [0.001, 0.01, 0.3])
def test_c_is_one_over_n_alpha(alpha):
    X = scaled(PETALS)
    model, expected = library(X, VIRGINICA, 1 / (150 * alpha))
    w = batch_fit(X, VIRGINICA, alpha, 1 / (0.25 + alpha), 4000)
    assert w == approx(expected, abs=1e-6)
    assert sigmoid(with_ones(X) @ w) == approx(model.predict_proba(X)[:, 1], abs=1e-6)
    assert list(predict_class(with_ones(X), w)) == list(model.predict(X))


def test_no_penalty_is_infinite_c():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(200, 5))
    y = (X @ rng.normal(size=5) + rng.logistic(size=200) > 0.5).astype(float)
    assert batch_fit(X, y, 0, 3, 500) == approx(library(X, y, np.inf)[1], abs=1e-7)


@pytest.mark.parametrize("alpha", [0, 0.1])
def test_single_rows_take_the_steps_of_sgd_classifier(alpha):
    order = np.random.default_rng(1).permutation(150)
    X = scaled(PETALS)
    settings = {"learning_rate": "constant", "eta0": 0.05, "shuffle": False, "tol": None, "max_iter": 3}
    model = SGDClassifier("log_loss", alpha=alpha, **settings).fit(X[order], VIRGINICA[order])
    w = fit_logistic(with_ones(X), VIRGINICA, alpha, 0.05, 1, np.tile(order, (3, 1)))
    assert w == approx(np.append(model.intercept_, model.coef_))


@pytest.mark.parametrize("alpha", [0, 0.7])
def test_the_loss_and_its_gradient(alpha):
    Z, w = with_ones(PETALS), np.array([-4, 0.5, 1.2])
    loss = metrics.log_loss(VIRGINICA, special.expit(Z @ w))
    assert log_loss(Z, VIRGINICA, w, alpha) == approx(loss + alpha * 1.69 / 2)
    slopes = optimize.approx_fprime(w, lambda v: log_loss(Z, VIRGINICA, v, alpha))
    assert log_loss_gradient(Z, VIRGINICA, w, alpha) == approx(slopes, abs=1e-6)


def test_the_worked_numbers():
    w = np.array([0.0, 1])
    assert sigmoid(np.array([-1, 0, 2])) == approx([0.268941, 0.5, 0.880797], abs=1e-6)
    assert list(predict_class(THREE[0], w)) == [0, 1, 1]
    assert [log_loss(*THREE, w, alpha) for alpha in (0, 0.2)] == approx([0.378, 0.478], abs=5e-4)
    assert log_loss_gradient(*THREE, w, 0) == approx([-0.117, -0.169], abs=5e-4)
    assert log_loss_gradient(*THREE, w, 0.2) == approx([-0.117, 0.031], abs=5e-4)
    assert fit_logistic(*THREE, 0, 0.6, 2, np.array([[2, 0, 1]])) == approx([0.3, 0.45])
    assert decision_boundary(np.array([-6, 1, 2]), np.array([0, 2, 6])) == approx([3, 2, 0])
    assert log_loss(np.array([[1, 1000]]), np.zeros(1), w, 0) == 1000
    assert sigmoid(36) < sigmoid(37) == 1


def test_the_lectures_iris_fits():
    w = batch_fit(WIDTH, VIRGINICA, 1 / 150, 2, 2500)
    assert [*w, -w[0] / w[1]] == approx([-7.194701, 4.333079, 1.660413], abs=1e-6)
    free = lesson.library_weights(WIDTH, VIRGINICA, np.inf)
    assert round(-free[0] / free[1], 2) == 1.63
    w = lesson.library_weights(PETALS, VIRGINICA, 1)
    assert w == approx([-17.548111, 2.777626, 2.385520], abs=1e-4)
    assert np.sum(predict_class(with_ones(PETALS), w) == VIRGINICA) == 145
    length = np.array([4.0, 6.0])
    on_line = np.column_stack([length, decision_boundary(w, length)])
    assert library(PETALS, VIRGINICA, 1)[0].predict_proba(on_line) == approx(0.5, abs=1e-5)


def test_what_the_prose_says_of_the_irises():
    spans = IRIS.groupby("species").petal_width.agg(["min", "max"]).to_numpy()
    assert spans.tolist() == [[0.1, 0.6], [1, 1.8], [1.4, 2.5]]
    narrowest, one_cm = np.polyval(np.polyfit(WIDTH[:, 0], VIRGINICA, 1), [0.1, 1])
    assert narrowest < 0 and one_cm == approx(0.25, abs=0.02)
    Z = with_ones(WIDTH)
    mistakes = {b: np.sum(predict_class(Z, np.array([-b, 100])) != VIRGINICA) for b in range(105, 226, 2)}
    assert [b for b, count in mistakes.items() if count <= 6] == list(range(161, 180, 2))
    assert min(mistakes.values()) == 6
    losses = {s: log_loss(Z, VIRGINICA, np.array([-1.65 * s, s]), 0) for s in range(1, 21)}
    assert min(losses, key=losses.get) == 13 and round(losses[13], 2) == 0.11
    assert sigmoid(Z @ library(WIDTH, VIRGINICA, 0.01)[1]).max() < 0.5
    assert sigmoid(Z @ library(WIDTH, VIRGINICA, 1e-5)[1]) == approx(1 / 3, abs=1e-3)


def test_what_the_prose_says_of_batch_sizes():
    Z, orders = with_ones(scaled(WIDTH)), lesson.shuffles(10, 150)
    lowest = log_loss(Z, VIRGINICA, library(scaled(WIDTH), VIRGINICA, 1 / 1.5)[1], 0.01)

    def excess(lr, size, epochs):
        return log_loss(Z, VIRGINICA, fit_logistic(Z, VIRGINICA, 0.01, lr, size, orders[:epochs]), 0.01) - lowest

    assert excess(0.3, 1, 1) < 0.02 < excess(0.3, 16, 1) < excess(0.3, 150, 1)
    assert max(excess(3, 1, epochs) for epochs in range(5, 11)) > 0.05
    assert max(excess(0.3, 16, 10), excess(3, 16, 10), excess(3, 150, 10)) < 0.025


def test_on_separable_data_only_a_penalty_stops_the_weights():
    setosa = (IRIS.species == 0).to_numpy(dtype=float)
    free, held = (
        [abs(batch_fit(scaled(WIDTH), setosa, alpha, 4, epochs)[1]) for epochs in (1000, 3000)] for alpha in (0, 0.001)
    )
    assert free[1] > free[0] + 2
    assert held[1] == approx(held[0], abs=0.01)


@pytest.mark.parametrize("eps", [1e-6, 1e-8, 1e-12, 1e-15])
@pytest.mark.parametrize("guarded", ["np.clip(q, {eps}, 1 - {eps})", "q + {eps}"])
def test_a_clip_costs_only_the_stability_point(guarded, eps):
    text = f"""def log_loss(Z, y, w, alpha):
    q = np.where(y == 1, sigmoid(Z @ w), 1 - sigmoid(Z @ w))
    return -np.mean(np.log({guarded.format(eps=eps)})) + alpha / 2 * np.sum(w[1:] ** 2)"""
    answer = answer_in_notebook("10-logistic", text, "log_loss")
    for name, result in (("log_loss", ("passed", None)), ("log_loss_stable", ("wrong", "clipped"))):
        exercise = exercises_of("10-logistic")[name]
        for check in (exercise.visible_check(), exercise.hidden_check(str(eps))):
            verdict = assess(check, run_trial(answer, check.request()))
            assert (verdict.outcome, verdict.misconception) == result
