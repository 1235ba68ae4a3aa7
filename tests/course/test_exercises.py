"""The tests of the tests. Variants run as the text of an answer cell, against the checks that the kit ships."""

import os
from dataclasses import replace
from functools import cache

import pytest

from course_material import ASSIGNMENTS, answer_in_notebook, exercises_of, shipped_check
from reglab.checking.assess import assess
from reglab.checking.trial import run_trial
from reglab_grader.questions.answers import as_answer, solution_cell
from reglab_grader.questions.catalogue import Catalogue
from reglab_grader.questions.verifier import flaws
from reglab_grader.shipped import shipped_exercises

SECRETS = [f"secret-{number}" for number in range(int(os.environ.get("REGLAB_TEST_SECRETS", "2")))]
EXERCISES = {f"{a}/{name}": (a, e) for a in ASSIGNMENTS for name, e in exercises_of(a).items()}
each_exercise = pytest.mark.parametrize("key", EXERCISES)


@cache
def hidden_checks(key):
    return [EXERCISES[key][1].hidden_check(secret, mistakes=False) for secret in SECRETS]


def findings(key, text):
    """The visible check's finding, then the hidden test's under each secret."""
    assignment, exercise = EXERCISES[key]
    candidate = answer_in_notebook(assignment, text, exercise.target)
    return [assess(c, run_trial(candidate, c.request())) for c in [shipped_check(exercise.name), *hidden_checks(key)]]


@each_exercise
def test_the_verifier_finds_no_flaw_when_each_variant_is_typed_into_the_notebook(key):
    assignment, exercise = EXERCISES[key]
    assert exercise.alternatives and exercise.misconceptions
    for attribute in ("name", "hint"):
        assert len({getattr(m, attribute) for m in exercise.misconceptions}) == len(exercise.misconceptions)

    def typed(variant):
        return answer_in_notebook(assignment, as_answer(variant, exercise.target), exercise.target)

    copy = replace(exercise)
    copy.alternative(answer_in_notebook(assignment, solution_cell(exercise.reference), exercise.target))
    for alternative in exercise.alternatives:
        copy.alternative(typed(alternative))
    for mistake in exercise.misconceptions:
        copy.mistake(mistake.name, mistake.hint)(typed(mistake.variant))
    assert list(flaws(copy, shipped_check(exercise.name), hidden_checks(key))) == []


@each_exercise
def test_an_answer_that_returns_nonsense_fails_and_breaks_nothing(key):
    _, exercise = EXERCISES[key]
    for value in ("None", "0", "'text'", "[]", "{}", "np.full((7, 7), np.nan)", "object()", "([], [[1], 2])"):
        found = findings(key, f"def {exercise.target}(*arguments, **named):\n    return {value}")
        assert not any(finding.passed for finding in found), value
        assert all(finding.hint for finding in found)


@each_exercise
def test_the_secret_decides_the_hidden_cases(key):
    first, second = hidden_checks(key)[:2]
    again = EXERCISES[key][1].hidden_check(SECRETS[0], mistakes=False)
    assert repr([e.data for e in first.examples]) == repr([e.data for e in again.examples])
    assert repr([e.data for e in first.examples]) != repr([e.data for e in second.examples])


def test_each_shipped_exercise_is_in_one_notebook():
    names = [exercise.name for _, exercise in EXERCISES.values()]
    assert sorted(names) == sorted(Catalogue([shipped_exercises()]))


def test_the_courses_own_data_is_among_the_hidden_cases():
    for key in ("01-predictions/mse", "02-least-squares/fit_normal_equation"):
        assert {"house prices", "advertising", "sin(2πx)"} <= {case.label for case in hidden_checks(key)[0].examples}
