"""11's reference against scikit-learn, finite differences and the lecture's numbers."""

import subprocess
import sys

import numpy as np
import pytest
from pytest import approx
from scipy import optimize, special
from sklearn import metrics
from sklearn.linear_model import LogisticRegression

from course_material import answer_in_notebook, exercises_of, source_of
from reglab import datasets
from reglab.checking.assess import assess
from reglab.checking.trial import run_trial
from reglab.lessons.logistic import library_weights
from reglab_grader.cells import role
from reglab_solutions.softmax import cross_entropy, fit_softmax, predict_softmax, softmax, softmax_gradient

IRIS = datasets.iris()
PETALS = IRIS[["petal_length", "petal_width"]].to_numpy()
SCALED = (PETALS - PETALS.mean(axis=0)) / PETALS.std(axis=0)
SPECIES = IRIS.species.to_numpy()
Y = np.eye(3)[SPECIES]


def with_ones(X):
    return np.column_stack([np.ones(len(X)), X])


def library(X, y, C):
    return LogisticRegression(C=C, solver="newton-cg", tol=1e-12).fit(X, y)


@pytest.mark.parametrize("alpha", [0.003, 0.01, 0.3])
def test_with_three_classes_c_is_one_over_n_alpha(alpha):
    model = library(SCALED, SPECIES, 1 / (150 * alpha))
    W = fit_softmax(with_ones(SCALED), Y, alpha, 1 / (0.5 + alpha), 3000)
    assert np.vstack([model.intercept_, model.coef_.T]) == approx(W, abs=1e-6)
    assert softmax(with_ones(SCALED) @ W) == approx(model.predict_proba(SCALED), abs=1e-6)
    assert list(predict_softmax(with_ones(SCALED), W)) == list(model.predict(SCALED))


@pytest.mark.parametrize("alpha", [0.003, 0.01, 0.3])
def test_with_two_classes_c_is_two_over_n_alpha(alpha):
    y = (SPECIES == 2).astype(int)
    model = library(SCALED, y, 2 / (150 * alpha))
    W = fit_softmax(with_ones(SCALED), np.eye(2)[y], alpha, 1 / (0.5 + alpha), 3000)
    w = np.append(model.intercept_, model.coef_)
    assert np.column_stack([-w / 2, w / 2]) == approx(W, abs=1e-6)
    assert softmax(with_ones(SCALED) @ W) == approx(model.predict_proba(SCALED), abs=1e-6)


@pytest.mark.parametrize("alpha", [0, 0.7])
def test_the_loss_and_its_gradient(alpha):
    Z, W = with_ones(IRIS.to_numpy()[:, :4]), np.random.default_rng(0).normal(0, 0.3, (5, 3))
    loss = metrics.log_loss(SPECIES, special.softmax(Z @ W, axis=1))
    assert cross_entropy(Z, Y, W, alpha) == approx(loss + alpha / 2 * np.linalg.norm(W[1:]) ** 2)
    slopes = optimize.approx_fprime(W.ravel(), lambda v: cross_entropy(Z, Y, v.reshape(5, 3), alpha))
    assert softmax_gradient(Z, Y, W, alpha).ravel() == approx(slopes, abs=1e-6)


def test_two_classes_reduce_to_the_log_loss():
    Z, y, W = with_ones(SCALED), (SPECIES == 2).astype(int), np.random.default_rng(1).normal(size=(3, 2))
    assert cross_entropy(Z, np.eye(2)[y], W, 0) == approx(metrics.log_loss(y, special.expit(Z @ (W[:, 1] - W[:, 0]))))


def test_the_worked_numbers():
    for row in softmax(np.array([[1, 2, 3], [998, 999, 1000], [-1000, -999, -998]])):
        assert row == approx([0.090031, 0.244728, 0.665241], abs=1e-6)
    one, W = np.ones((1, 2)), np.array([[1, 1, 1], [0, 1, 2]])
    costs = [cross_entropy(one, np.eye(3)[[k]], W, alpha) for k, alpha in ((2, 0), (0, 0), (2, 0.2))]
    assert costs == approx([0.408, 2.408, 0.908], abs=5e-4)
    assert cross_entropy(one, np.eye(3)[[2]], np.array([[1000, 0, -1000], [0, 0, 0]]), 0) == 2000
    four = with_ones([-2, -1, 1, 2]), np.eye(3)[[0, 1, 1, 2]]
    assert cross_entropy(*four, np.zeros((2, 3)), 1) == approx(1.099, abs=5e-4)
    assert softmax_gradient(*four, np.zeros((2, 3)), 0) == approx(np.array([[1, -2, 1], [6, 0, -6]]) / 12)
    assert fit_softmax(*four, 0, 0.6, 1) == approx(np.array([[-0.05, 0.1, -0.05], [-0.3, 0, 0.3]]))


def test_the_lectures_iris_fit():
    W = library_weights(PETALS, SPECIES, 10)
    assert softmax_gradient(with_ones(PETALS), Y, W, 1 / 1500) == approx(0, abs=1e-7)
    assert softmax(np.array([[1, 5, 2]]) @ W)[0] == approx([0.000001, 0.057493, 0.942506], abs=1e-6)
    assert np.mean(predict_softmax(with_ones(PETALS), W) == SPECIES) == 0.96
    assert softmax(np.array([[1, 7, 2.9]]) @ W).max() > softmax(with_ones(PETALS) @ W)[:, 2].max()


def test_what_the_prose_says_of_the_explorers():
    by_hand = np.array([[3.7 * 6, 7, -3.7 * 6], [-6, 0, 6]])
    assert round(cross_entropy(with_ones(PETALS[:, 0]), Y, by_hand, 0), 2) == 0.12
    Z = with_ones(SCALED)
    assert 1 not in predict_softmax(Z, fit_softmax(Z, Y, 0, 1, 1))[SPECIES == 1]
    slow, usual, wild = (
        cross_entropy(Z, Y, fit_softmax(Z, Y, 0, lr, epochs), 0) for lr, epochs in ((0.1, 300), (1, 30), (30, 2))
    )
    assert slow == approx(usual, rel=0.03) and wild > 2 * np.log(3)
    faded = library_weights(PETALS, SPECIES, 0.001)
    assert softmax(np.array([[1, 5, 2]]) @ faded) == approx(1 / 3, abs=0.06)
    assert np.sum(predict_softmax(with_ones(PETALS), faded) == 1) < 25


@pytest.mark.parametrize("eps", [1e-6, 1e-8, 1e-12, 1e-15])
@pytest.mark.parametrize("guarded", ["np.clip(P, {eps}, 1 - {eps})", "P + {eps}"])
def test_a_clip_costs_only_the_stability_point(guarded, eps):
    text = f"""def cross_entropy(Z, Y, W, alpha):
    P = softmax(Z @ W)
    return -np.sum(Y * np.log({guarded.format(eps=eps)})) / len(Z) + alpha / 2 * np.sum(W[1:] ** 2)"""
    answer = answer_in_notebook("11-softmax", text, "cross_entropy")
    for name, result in (("cross_entropy", ("passed", None)), ("cross_entropy_stable", ("wrong", "clipped"))):
        exercise = exercises_of("11-softmax")[name]
        for check in (exercise.visible_check(), exercise.hidden_check(str(eps))):
            verdict = assess(check, run_trial(answer, check.request()))
            assert (verdict.outcome, verdict.misconception) == result


def test_neither_the_set_up_nor_the_cases_load_scikit_learn():
    script = [cell.source for cell in source_of("11-softmax").cells if role(cell) == "setup"]
    script += [
        "import sys",
        "from reglab_grader.authoring.sync import Course, exercises_of",
        "[(e.visible_check(), e.hidden_check('secret')) for e in exercises_of(Course.shipped(), '11-softmax')]",
        "assert 'sklearn' not in sys.modules",
    ]
    subprocess.run([sys.executable, "-c", "\n".join(script)], check=True)
