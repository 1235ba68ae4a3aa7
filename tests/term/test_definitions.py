"""An exercise's definition: what of its file travels with a probe, and what the verifier says of it."""

import pytest

from classroom import put
from reglab.checking.spec import check_text, parse_check, resolve
from reglab_grader import Case, Exercise
from reglab_grader.errors import UserError
from reglab_grader.questions.catalogue import Catalogue
from reglab_grader.questions.verifier import flaws

FILE = """
import math, os
from reglab_grader import Case, Exercise
from reglab_solutions.predictions import mse
from ._helpers import twice, twice as double

PRIVATE = "marker"
STEPS = {{"a": 1}}
STEPS["b"] = 10

def square(x):
    return x * x

def hidden(rng):
    yield Case(x=3)

{probe}
SQUARE = Exercise(square, visible=[Case(x=2)], hidden=hidden, probe={name})
"""


def check_with(folder, probe, name="probe"):
    put(folder / "_helpers.py", "FACTOR = 2\nUNUSED = 'marker'\ndef twice(x):\n    return FACTOR * x")
    put(folder / "mine.py", FILE.format(probe=probe, name=name))
    return parse_check(check_text(Catalogue([folder])["square"].visible_check()))


@pytest.mark.parametrize(
    ("probe", "name", "value"),
    [
        ("def probe(f, /, x):\n    return math.floor(f(x + STEPS['b']))", "probe", 144),
        ("def inner(f, x):\n    return f(twice(x))\ndef probe(f, /, x):\n    return double(inner(f, x))", "probe", 32),
        ("", "lambda f, x: f(x) + STEPS['a']", 5),
    ],
)
def test_a_probe_takes_along_what_it_needs_and_no_more(tmp_path, probe, name, value):
    check = check_with(tmp_path, probe, name)
    assert check.examples[0].expected.value == resolve(check.probe)(lambda x: x**2, x=2) == value
    assert not [word for word in ("marker", "x * x", "reglab_", "import os") if word in check.probe]


@pytest.mark.parametrize("use", ["square(x)", "SQUARE.reference(x)", "mse(x, x)", "hidden(x)", "helper(x)"])
def test_a_probe_that_would_give_an_answer_away_is_refused(tmp_path, use):
    with pytest.raises(UserError, match="goes to students with its check"):
        check_with(tmp_path, f"def helper(x):\n    return square(x)\ndef probe(f, /, x):\n    return f(x) - {use}")


def test_a_probe_that_cannot_travel_is_named(tmp_path):
    with pytest.raises(UserError, match="at the top level"):
        check_with(tmp_path, "def make():\n    def probe(f, /, x):\n        return f(x)\n    return probe", "make()")


def test_the_verifier_tells_a_wrong_mark_from_a_poor_hint():
    def double(x):
        return 2 * x

    exercise = Exercise(double, visible=[Case(x=2)], hidden=lambda rng: [Case(x=5)])
    variants = {"right": lambda x: x + x, "unseen": lambda x: x * x, "first": lambda x: 0, "twin": lambda x: x - 2}
    for name, variant in (variants | {"seen_only": lambda x: 10}).items():
        exercise.mistake(name, f"It is {name}.")(variant)
    exercise.alternative(lambda x: 4)
    found = list(flaws(exercise, exercise.visible_check(), [exercise.hidden_check("secret")]))
    expected = ["alternative answer", "`right` passes", "`unseen` passes the visible", "`twin`", "`seen_only`"]
    assert [words in flaw.text for words, flaw in zip(expected, found, strict=True)] == [True] * 5
    assert [flaw.costs_marks for flaw in found] == [True, True, False, False, False]
