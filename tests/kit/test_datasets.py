"""The data sets against the figures published for them."""

import numpy as np
import pytest
from pytest import approx

from reglab import datasets


def fit(table, *features):
    return np.linalg.lstsq(np.column_stack([np.ones(len(table)), *features]), table.iloc[:, -1])[0]


def test_housing_is_wooldridges():
    housing = datasets.housing()
    assert len(housing) == 88
    assert fit(housing, housing.area, housing.bedrooms) == approx([-19.314996, 0.128436, 15.198191], abs=1e-6)


def test_simulated_advertising_has_the_published_shape_and_says_that_it_is_simulated():
    table = datasets.advertising()
    budgets = table[["TV", "radio", "newspaper"]]
    assert len(table) == 200 and table.head().equals(datasets.ads())
    assert list(budgets.mean()) == approx([147.0, 23.3, 30.6], rel=0.04)
    assert list(budgets.std()) == approx([85.9, 14.8, 21.8], rel=0.04)
    assert budgets.corr().radio.newspaper == approx(0.35, abs=0.05)
    assert fit(table, table.TV, table.radio, table.TV * table.radio) == approx(
        [6.7502, 0.0191, 0.0289, 0.0011], rel=0.4
    )
    assert "simulated" in datasets.about("advertising") and "simulated" in datasets.label("advertising")


@pytest.mark.parametrize(
    "name",
    [
        "houses",
        "ads",
        "tiny",
        "lib",
        "colours",
        "line",
        "quad",
        "sine",
        "boston",
        "neighbourhoods",
        "housing",
        "advertising",
        "iris",
        "penguins",
    ],
)
def test_about_names_every_column(name):
    assert [column for column in getattr(datasets, name)() if column not in datasets.about(name)] == []
