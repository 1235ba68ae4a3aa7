"""00's reference against hand arithmetic and scikit-learn, and what its explorer says."""

import numpy as np
import pytest
from pytest import approx
from sklearn.preprocessing import normalize

from course_material import source_of
from reglab.lessons.welcome import broadcasting
from reglab_grader.cells import role
from reglab_solutions.welcome import bills, row_shares

ORDERS = np.array([[2.0, 6], [1, 0], [4, 12]])


def test_the_bills_worked_by_hand():
    assert bills(ORDERS, np.array([3, 0.5]), np.array([[2], [5], [0]])).tolist() == [9 + 2, 3 + 5, 18 + 0]


def test_shares_agree_with_scikit_learn():
    table = np.random.default_rng(0).uniform(size=(6, 4))
    assert row_shares(table) == approx(normalize(table, norm="l1"))
    assert row_shares(ORDERS).tolist() == [[0.25, 0.75], [1, 0], [0.25, 0.75]]


@pytest.mark.parametrize(
    ("first", "second", "words"),
    [
        ("(3, 2)", "(3,)", "NumPy refuses"),
        ("(3, 1)", "(3,)", "gives (3, 3). NumPy stretches both"),
        ("(3, 2)", "(3, 1)", "gives (3, 2). NumPy stretches `b`"),
        ("(3,)", "(3,)", "gives (3,). Nothing"),
    ],
)
def test_the_explorer_shows_what_the_prose_says(first, second, words):
    assert words in broadcasting().frame(first=first, second=second).caption


def test_nothing_is_marked():
    assert not {role(cell) for cell in source_of("00-welcome").cells} & {"test", "written"}
