"""The tests of the tests. Variants run as the text of an answer cell, against the checks that the kit ships."""

import os
from functools import cache

import pytest

from course_material import ASSIGNMENTS, answer_in_notebook, topic_of
from reglab.checking.assess import assess
from reglab.checking.spec import load_check
from reglab.checking.trial import run_trial
from reglab_grader.authoring.answers import as_answer, solution_cell
from reglab_grader.catalogue import built_in

SECRETS = [f"secret-{number}" for number in range(int(os.environ.get("REGLAB_TEST_SECRETS", "2")))]
EXERCISES = {f"{a}/{name}": (a, e) for a in ASSIGNMENTS for name, e in built_in(topic_of(a)).items()}
each_exercise = pytest.mark.parametrize("key", EXERCISES)


@cache
def hidden_checks(key):
    return [EXERCISES[key][1].hidden_check(secret) for secret in SECRETS]


def verdicts(key, text):
    """The visible check's verdict, then the hidden test's under each secret."""
    assignment, exercise = EXERCISES[key]
    candidate = answer_in_notebook(assignment, text, exercise.target)
    return [assess(c, run_trial(candidate, c.request())) for c in [load_check(exercise.name), *hidden_checks(key)]]


@each_exercise
def test_the_reference_and_each_alternative_pass(key):
    _, exercise = EXERCISES[key]
    assert exercise.alternatives
    for text in [
        solution_cell(exercise.reference),
        *(as_answer(a, exercise.target) for a in exercise.alternatives),
    ]:
        assert [v.hint for v in verdicts(key, text) if not v.passed] == [], text


@each_exercise
def test_each_wrong_variant_fails_with_its_own_hint(key):
    _, exercise = EXERCISES[key]
    assert exercise.misconceptions
    for mistake in exercise.misconceptions:
        visible, *hidden = verdicts(key, as_answer(mistake.variant, exercise.target))
        assert (visible.misconception, visible.advice) == (mistake.name, mistake.hint), visible
        assert not any(verdict.passed for verdict in hidden), f"the hidden cases miss {mistake.name}"
    assert len({m.name for m in exercise.misconceptions}) == len(exercise.misconceptions)
    assert len({m.hint for m in exercise.misconceptions}) == len(exercise.misconceptions)


@each_exercise
def test_an_answer_that_returns_nonsense_fails_and_breaks_nothing(key):
    _, exercise = EXERCISES[key]
    for value in ("None", "0", "'text'", "[]", "{}", "np.full((7, 7), np.nan)", "object()", "([], [[1], 2])"):
        found = verdicts(key, f"def {exercise.target}(*arguments, **named):\n    return {value}")
        assert not any(verdict.passed for verdict in found), value
        assert all(verdict.hint for verdict in found)


@each_exercise
def test_the_secret_decides_the_hidden_cases(key):
    first, second = hidden_checks(key)[:2]
    again = EXERCISES[key][1].hidden_check(SECRETS[0])
    assert repr([e.data for e in first.examples]) == repr([e.data for e in again.examples])
    assert repr([e.data for e in first.examples]) != repr([e.data for e in second.examples])


def test_exercise_names_are_unique_across_the_course():
    names = [exercise.name for _, exercise in EXERCISES.values()]
    assert len(names) == len(set(names))


def test_the_courses_own_data_is_among_the_hidden_cases():
    for key in ("01-predictions/mse", "02-least-squares/fit_normal_equation"):
        assert {"house prices", "advertising", "sin(2πx)"} <= {case.label for case in hidden_checks(key)[0].examples}
