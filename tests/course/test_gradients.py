"""04's reference against SciPy, finite differences and the numbers in its prose."""

import numpy as np
import pytest
from pytest import approx
from scipy.optimize import approx_fprime, minimize_scalar, rosen, rosen_der

from reglab import datasets
from reglab.lessons.gradients import CURVES, PLATEAU, TERRAINS, WELLS, gentle_cost
from reglab_solutions.gradients import (
    bowl_gradient,
    chain_gradient,
    gradient_descent,
    numerical_gradient,
    violates_convexity,
)

TS = np.linspace(0, 1, 41)


def walk(gradient, start, lr, tol=1e-6, max_iter=150):
    with np.errstate(all="ignore"):
        return gradient_descent(gradient, np.array(start, dtype=float), lr, tol, max_iter)


def test_gradients_against_independent_ones():
    w = np.array([1.3, -0.7])
    assert bowl_gradient(w) == approx(approx_fprime(w, lambda v: 0.5 * v[0] ** 2 + v[1] ** 2), rel=1e-6)
    point = np.array([0.3, -1.2, 0.8, 2.0])
    assert numerical_gradient(rosen, point, 1e-5) == approx(rosen_der(point))
    slopes = np.array([1.5, -0.4, 2.0, 0.7])
    for k, gradient in enumerate(chain_gradient(slopes)):
        assert gradient == approx(approx_fprime([1.0], lambda v, k=k: np.prod([v[0], *slopes[k:]]))[0])


@pytest.mark.parametrize("name", TERRAINS)
def test_each_terrains_slope_is_that_of_its_height(name):
    ground, x = TERRAINS[name], np.linspace(-2, 2, 9)
    assert ground.slope(x) == approx((ground.height(x + 1e-6) - ground.height(x - 1e-6)) / 2e-6, abs=1e-6)


def test_the_worked_numbers():
    assert list(bowl_gradient(np.array([10, 10]))) == [10, 20]
    assert numerical_gradient(lambda w: w[0] ** 2 * w[1], np.array([3.0, -2]), 1e-5) == approx([-12, 9])
    assert numerical_gradient(lambda w: w[0] ** 3, np.array([2.0]), 0.5) == approx([12.25])
    assert walk(bowl_gradient, [10, 10], 0.1, max_iter=2) == approx(np.array([[10, 10], [9, 8], [8.1, 6.4]]))
    assert list(chain_gradient(np.array([2, 3, 5]))) == [30, 15, 5]
    assert [f"{chain_gradient(np.full(50, a))[0]:.1e}" for a in (0.5, 1.5)] == ["8.9e-16", "6.4e+08"]


def test_the_best_nudge_is_neither_large_nor_tiny():
    def error(h):
        return abs(numerical_gradient(lambda w: np.exp(w[0]), np.ones(1), h)[0] - np.e)

    assert error(0.1) / error(0.01) == approx(100, rel=0.01)
    assert error(1e-5) < 1e-9 < min(error(1e-3), error(1e-11), error(1e-15))


def test_the_chords():
    ends = np.linspace(-2, 2, 9)
    convicted = {
        name for name, f in CURVES.items() if any(violates_convexity(f, a, b, TS, 1e-9) for a in ends for b in ends)
    }
    assert convicted == {"x⁴ − 3x² + x", "√|x|"}
    chords = [(-1.5, 1.2), (-1.8, -0.9), (-2, 2)]
    assert [violates_convexity(WELLS.height, a, b, TS, 1e-9) for a, b in chords] == [True, False, False]


def test_rates_on_the_bowl():
    assert np.linalg.norm(walk(bowl_gradient, [10, 10], 0.02, max_iter=40)[-1]) > 4
    assert walk(bowl_gradient, [10, 10], 0.5)[1, 1] == 0
    assert set(walk(bowl_gradient, [10, 10], 1)[:, 1]) == {10, -10}
    assert abs(walk(bowl_gradient, [10, 10], 1.02)[-1, 1]) > 1000


def test_the_wells_and_the_plateau():
    assert [walk(WELLS.slope, [x], 0.01, 1e-10, 999)[-1, 0] for x in (-2, 2)] == approx([-1.300840, 1.130901])
    assert sorted(np.roots([4, 0, -6, 1]))[1] == approx(0.17, abs=0.005)
    assert walk(WELLS.slope, [2], 0.1)[-1, 0] == approx(-1.30084, abs=1e-4)
    finite = np.isfinite(walk(WELLS.slope, [2], 0.3)[:, 0])
    assert finite[:-1].all() and not finite[-1]
    crawl = walk(PLATEAU.slope, [2], 0.01)
    assert len(crawl) == 151 and crawl[-1, 0] > 1.98


def test_the_saddle():
    stalled, escaped = (walk(lambda w: w * [2, -2], [1, y], 0.1, max_iter=70) for y in (0, 0.001))
    assert len(stalled) < 71 and stalled[-1] == approx([0, 0], abs=1e-5)
    assert escaped[-1, 1] > 100
    assert np.linalg.norm(escaped, axis=1).argmin() == 17


def test_the_walk_in_the_fog_finds_scipys_minimum():
    cost = gentle_cost(datasets.housing())
    path = walk(lambda w: numerical_gradient(cost, w, 1e-5), [20], 4, 1e-4, 500)
    assert path[-1, 0] == approx(minimize_scalar(cost, (50, 300)).x, abs=1e-3)
