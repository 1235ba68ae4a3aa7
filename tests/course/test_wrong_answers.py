"""Wrong answers that tidy cases let through. Each must fail where the student can see it, with no false hint."""

import pytest

from course_material import ASSIGNMENTS, answer_in_notebook, exercises_of, shipped_check
from reglab.checking.assess import assess
from reglab.checking.trial import run_trial

EXERCISES = {name: (a, exercise) for a in ASSIGNMENTS for name, exercise in exercises_of(a).items()}
WALK = """
def gradient_descent(gradient, start, lr, tol, max_iter):
    path = [start]
    for _ in range(max_iter):
        old, new = path[-1], path[-1] - lr * gradient(path[-1])
        path.append(new)
        if not np.isfinite(new).all() or {} < tol:
            break
    return path"""
FIT = """
def fit_batch_gd(Z, y, start, lr, tol, max_iter):
    new, cost = start, lambda w: np.mean((Z @ w - y) ** 2)
    for steps in range(1, max_iter + 1):
        old, new = new, gradient_step(Z, y, new, lr)
        if {} < tol:
            break
    return new, steps"""
CHOICE = """
def select_model(scores):
    means = {{name: errors.mean() for name, errors in scores.items()}}
    for name, errors in scores.items():
        spread = errors.std() / np.sqrt(len(errors))
    best = {}
    limit = means[best] + {}
    return {}(name for name in means if means[name] <= limit)"""
BEST, ITS_ERROR = "min(means, key=means.get)", "scores[best].std() / np.sqrt(len(errors))"
LENGTH_CHANGE = "abs(np.linalg.norm(new) - np.linalg.norm(old))"
# The check, the answer, and the listed mistake that it is, if any.
WRONG = {
    "a walk stops on the change in w's length": ("gradient_descent", WALK.format(LENGTH_CHANGE), "change_in_length"),
    "a walk stops on the step's mean size": ("gradient_descent", WALK.format("abs(new - old).mean()"), None),
    "a walk stops on the step's first entry": ("gradient_descent", WALK.format("abs(new - old)[0]"), None),
    "a fit stops on the change in w's length": ("fit_batch_gd", FIT.format(LENGTH_CHANGE), None),
    "a fit stops on the change in cost": ("fit_batch_gd", FIT.format("abs(cost(new) - cost(old))"), "change_in_cost"),
    "a fit stops on the fall in cost": ("fit_batch_gd", FIT.format("cost(old) - cost(new)"), "change_in_cost"),
    "a fit stops on the cost": ("fit_batch_gd", FIT.format("cost(new)"), None),
    "the best model is the first by name": ("select_model", CHOICE.format("min(means)", ITS_ERROR, "next"), None),
    "the simplest model is the first by name": ("select_model", CHOICE.format(BEST, ITS_ERROR, "min"), None),
    "the simplest model is the last by name": ("select_model", CHOICE.format(BEST, ITS_ERROR, "max"), None),
    "the standard error is the last model's": ("select_model", CHOICE.format(BEST, "spread", "next"), None),
    "σ is tested for zero": (
        "zscore_constant_column",
        "def zscore_scale(A, B):\n    s = A.std(axis=0)\n    return (B - A.mean(axis=0)) / np.where(s == 0, 1, s)",
        "sigma_tested",
    ),
    "σ stands in for the range": (
        "minmax_constant_column",
        """def minmax_scale(A, B, lo, hi):
    return lo + (hi - lo) * (B - A.min(axis=0)) / np.where(A.std(axis=0) == 0, 1, np.ptp(A, axis=0) + 1e-300)""",
        None,
    ),
    "the variance is tested for zero": (
        "fit_simple_constant_x",
        """def fit_simple(x, y):
    if x.var() == 0:
        raise ValueError
    slope = np.mean((x - x.mean()) * (y - y.mean())) / x.var()
    return y.mean() - slope * x.mean(), slope""",
        "spread_tested",
    ),
    "the codes are written into strings": (
        "encode_binary",
        "def encode_binary(v, positive):\n    out = np.zeros_like(v)\n    out[v == positive] = 1\n    return out",
        None,
    ),
    "the given model is left unfitted": (
        "describe_fit",
        """right = describe_fit
def describe_fit(model, *others):
    return right(LinearRegression(), *others)""",
        "own_estimator",
    ),
    "the slack compounds": (
        "choose_degree",
        """def choose_degree(degrees, errors, slack):
    chosen, allowed = degrees[errors.argmin()], errors.min() * (1 + slack)
    for degree, error in sorted(zip(degrees, errors), reverse=True):
        if error <= allowed:
            chosen, allowed = degree, max(allowed, error * (1 + slack))
    return chosen""",
        None,
    ),
    "the degrees are sorted without their errors": (
        "choose_degree",
        "def choose_degree(d, e, slack):\n    return np.sort(d)[np.argmax(e <= (1 + slack) * e.min())]",
        None,
    ),
    "every model is tried with every σ": (
        "best_by_likelihood",
        """def best_by_likelihood(Z, y, candidates, sigmas):
    return np.argmax([max(gaussian_log_likelihood(y, Z @ w, s) for s in sigmas) for w in candidates])""",
        "least_error",
    ),
}


def finding(check, text):
    assignment, exercise = EXERCISES[check.name]
    return assess(check, run_trial(answer_in_notebook(assignment, text, exercise.target), check.request()))


@pytest.mark.parametrize("fault", WRONG)
def test_it_fails_the_visible_check_and_is_taken_for_no_other_mistake(fault):
    name, text, mistake = WRONG[fault]
    found = finding(shipped_check(name), text)
    assert (found.outcome, found.misconception) == ("wrong", mistake)


def test_the_outlines_of_those_answers_pass_once_they_are_mended():
    step = "np.linalg.norm(new - old)"
    mended = {"gradient_descent": WALK.format(step), "fit_batch_gd": FIT.format(step)}
    for name, text in (mended | {"select_model": CHOICE.format(BEST, ITS_ERROR, "next")}).items():
        assert finding(shipped_check(name), text).passed, name


@pytest.mark.parametrize("fault", ["σ is tested for zero", "the variance is tested for zero"])
def test_a_rounded_mean_is_among_the_hidden_cases_of_every_secret(fault):
    name, text, _ = WRONG[fault]
    for secret in range(10):
        assert not finding(EXERCISES[name][1].hidden_check(str(secret), mistakes=False), text).passed
