"""Plots and explorers for 06-basis-functions."""

import time
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.collections import LineCollection
from numpy.polynomial import Polynomial

from reglab import datasets
from reglab.controls import choice, log_slider, slider, toggle
from reglab.explorer import Explorer, Scene
from reglab.guard import yours
from reglab.lessons._tables import advertising_units, literal
from reglab.plotting import BLUE, GREEN, GREY, INK, ORANGE, PALETTE, PURPLE, RED, Picture, drawable, figure

Function = Callable[..., Any]
AGE = "Age of the house (years)"


def price_against_age(sales: pd.DataFrame, degree: int) -> Picture:
    """The best line (degree 1) or parabola (degree 2), beside its errors."""
    shape, pattern = {1: ("line", "form an arch"), 2: ("parabola", "scatter about zero")}[degree]
    curve, grid = Polynomial.fit(sales.age, sales.price, degree), np.linspace(0, 140, 141)
    fig, (ax, errors) = figure(2)
    ax.scatter(sales.age, sales.price, s=16, alpha=0.7)
    ax.plot(grid, curve(grid), color=RED, linewidth=2)
    ax.set(xlabel=AGE, ylabel="Price ($1000)", ylim=(-15, 280), title=f"House sales of 1981, and the best {shape}")
    errors.axhline(0, color=RED)
    errors.scatter(sales.age, curve(sales.age) - sales.price, s=16, alpha=0.7)
    errors.set(xlabel=AGE, ylabel="Prediction − price ($1000)", ylim=(-170, 90), title=f"The {shape}'s errors")
    return Picture(fig, f"Price falls quickly with age and then levels off. The best {shape}'s errors {pattern}.")


def mix_by_hand(monomial_features: Function) -> Explorer:
    """Three sliders weight 1, x and x², and their sum is laid over a noisy parabola."""
    from sklearn.metrics import root_mean_squared_error

    def stage() -> Scene:
        quad, grid = datasets.quad(), np.linspace(-3, 3, 61)
        x, y = quad.x.to_numpy(), quad.y.to_numpy()
        colours = [GREEN, ORANGE, PURPLE]
        fig, (parts, total) = figure(2, sharey=True)
        for colour, label in zip(colours, ["w₀ · 1", "w₁ · x", "w₂ · x²"], strict=True):
            parts.plot([], [], color=colour, linewidth=2, label=label)
        parts.legend(loc="upper center", ncols=3)
        parts.set(xlabel="x", ylabel="y", xlim=(-3, 3), ylim=(-5, 12), title="Each column times its weight")
        total.scatter(x, y, s=12, alpha=0.7)
        total.set(xlabel="x", xlim=(-3, 3), title="Their sum, and 100 simulated points")

        def draw(w0: float, w1: float, w2: float) -> str:
            w = np.array([w0, w1, w2])
            pieces = yours(monomial_features)(grid, 2) * w
            parts.add_collection(_curves(grid, pieces, colours, 2))
            total.plot(grid, pieces.sum(axis=1), color=RED, linewidth=2.5)
            miss = root_mean_squared_error(y, (yours(monomial_features)(x, 2) * w).sum(axis=1))
            return f"w = ({w0:.2f}, {w1:.2f}, {w2:.2f}) gives an RMSE of {miss:.2f}."

        return fig, draw

    controls = {
        "w0": slider("Constant w₀", -1, 5, 3.5, 0.1),
        "w1": slider("Weight w₁ of x", -1.5, 1.5, 0.8, 0.05),
        "w2": slider("Weight w₂ of x²", -0.5, 1, 0, 0.05),
    }
    tries = [{"w2": 0.5}, {"w0": 1.8, "w1": 0.95, "w2": 0.55}]
    return Explorer(stage, controls, "A constant, a line and a parabola, beside their sum over curved data.", tries)


def term_explosion(count_terms: Function) -> Explorer:
    """The number of weights against the number of features, with a curve for each degree up to the chosen one."""

    def stage() -> Scene:
        fig, ax = figure(size=(7.4, 4))
        ax.set(xlabel="Features d", ylabel="Terms, and so weights", yscale="log", xlim=(0, 31), ylim=(1, 1e8))
        for rows, label in ((200, "200 rows"), (1e6, "A million rows")):
            ax.axhline(rows, color=INK, linestyle=":", linewidth=1)
            ax.text(0.4, rows * 1.3, label, fontsize=9)
        features = np.arange(1, 31)

        def draw(d: int, degree: int) -> str:
            counts, started = np.empty((len(features), degree)), time.process_time()
            for j in features:
                # An answer that lists the terms is right, but would take years to reach the end of the axis.
                if time.process_time() - started > 0.5:
                    return f"Your `count_terms` is too slow to go past d = {j - 1}. Does it list the terms one by one?"
                counts[j - 1] = [yours(count_terms)(int(j), m) for m in range(1, degree + 1)]
            ax.add_collection(_curves(features, counts, [GREY] * (degree - 1) + [BLUE], 1.8))
            count = counts[d - 1, -1]
            ax.plot(d, count, "o", color=RED, markersize=9)
            return f"d = {d} at degree {degree} (blue; the lower degrees are grey) makes {count:,.0f} terms."

        return fig, draw

    controls = {"d": slider("Features d", 1, 30, 3), "degree": slider("Degree M", 1, 8, 3)}
    tries = [{"d": 10, "degree": degree} for degree in (2, 3, 5)]
    return Explorer(stage, controls, "Curves of term count against feature count, on a logarithmic scale.", tries)


def budgets_together(polynomial_features: Function) -> Explorer:
    """Sales against the TV budget at one radio budget, with and without the product of the two."""

    def stage() -> Scene:
        table = datasets.advertising()
        budgets, sales = table[["TV", "radio"]].to_numpy(), table.sales.to_numpy()
        tv, radio = budgets.T
        fig, ax = figure(size=(7.4, 4.2))
        ax.scatter(tv, sales, s=12, color=GREY, alpha=0.4)
        money, sold = advertising_units()
        ax.set(xlabel=literal(f"TV budget ({money.thousands})"), ylabel=literal(f"Sales ({sold.thousands})"))
        ax.set(title=datasets.label("advertising"), ylim=(0, 1.1 * sales.max()))

        def draw(share: int, product: bool) -> str:
            kept = [0, 1, 2, 4] if product else [0, 1, 2]
            w = np.linalg.lstsq(yours(polynomial_features)(budgets, 2)[:, kept], sales)[0]
            level = np.percentile(radio, share)
            ends = np.array([(t, r) for r in (radio.min(), radio.max(), level) for t in (0, tv.max())])
            lines = (yours(polynomial_features)(ends, 2)[:, kept] * w).sum(axis=1).reshape(3, 2)
            near = np.abs(radio - level) <= 0.1 * np.ptp(radio)
            ax.plot(tv[near], sales[near], "o", color=BLUE, markersize=5)
            ax.add_collection(_curves(ends[:2, 0], lines[:2].T, [GREY], 1))
            ax.plot(ends[:2, 0], lines[2], color=RED, linewidth=2.5)
            gain = 1000 * (lines[2, 1] - lines[2, 0]) / tv.max()
            digits, places = (0 if top > 20 else 2 for top in (radio.max(), 1000 * sales.max() / tv.max()))
            return (
                f"With {level:.{digits}f} thousand {money.many} of radio (blue markets spend about that), "
                f"another thousand on TV predicts {gain:.{places}f} more {sold.many}. "
                "The grey lines are for the least and the most radio."
            )

        return fig, draw

    controls = {"share": slider("Radio (percentile)", 0, 100, 90, 5), "product": toggle("Include TV × radio")}
    tries = [{"share": share, "product": True} for share in (0, 50, 100)]
    return Explorer(stage, controls, "Sales against TV budget, with the fitted line for one radio budget.", tries)


def sum_of_bumps(rbf_features: Function, fit_basis: Function) -> Explorer:
    """A radial basis fitted to the noisy sine."""

    def stage() -> Scene:
        return _weighted(fit_basis, lambda count, s: _basis(rbf_features, np.linspace(0, 1, count), s), "bump")

    controls = {"count": slider("Centres k", 2, 9, 6), "s": log_slider("Width s", 0.001, 0.1, 0.002)}
    tries = [{"s": 0.02}]
    return Explorer(stage, controls, "Weighted bumps, beside their sum over a noisy sine wave.", tries)


def sum_of_steps(arctan_features: Function, fit_basis: Function) -> Explorer:
    """An arctan basis fitted to the noisy sine."""

    def stage() -> Scene:
        return _weighted(fit_basis, lambda count, s: _basis(arctan_features, s * np.linspace(0, 1, count), s), "step")

    controls = {"count": slider("Offsets k", 2, 9, 7), "s": log_slider("Slope s", 4, 400, 200)}
    tries = [{"s": 8.0}]
    return Explorer(stage, controls, "Weighted steps, beside their sum over a noisy sine wave.", tries)


def beyond_the_data(
    monomial_features: Function, rbf_features: Function, arctan_features: Function, fit_basis: Function
) -> Explorer:
    """The three bases, each with the same number of weights, followed out of the range of their data."""
    reach = {"The data": (0.04, 0), "A little beyond": (0.5, 3), "Far beyond": (4, 4)}

    def stage(view: str) -> Scene:
        margin, extra = reach[view]
        grid = np.linspace(-margin, 1 + margin, 400)
        fig, ax = figure(size=(8.6, 4.2))
        ax.axvspan(0, 1, color="#F2F2F2", zorder=0)
        ax.plot(grid, np.sin(2 * np.pi * grid), color=GREY, linestyle="--", linewidth=1, label="sin(2πx)")
        colours = [RED, GREEN, PURPLE]
        for colour, label in zip(colours, ["Powers", "Bumps", "Steps"], strict=True):
            ax.plot([], [], color=colour, linewidth=2, label=label)
        fig.legend(loc="outside upper center", ncols=4, frameon=False)
        ax.set(xlabel="x (the simulated data lie in the shaded band)", ylabel="y")
        ax.set(xlim=grid[[0, -1]], ylim=(-2 - extra, 2 + extra))

        def draw(count: int, seed: int) -> str:
            x, y = datasets.sine(25, 0.2, seed).to_numpy().T
            places = np.linspace(0, 1, count)
            bases = [
                _basis(monomial_features, count),
                _basis(rbf_features, places, 0.05),
                _basis(arctan_features, 8 * places, 8.0),
            ]
            fits = np.column_stack([_fit(fit_basis, basis, x, y, np.append(grid, 5))[1] for basis in bases])
            ax.plot(x, y, "o", color=BLUE, markersize=3.5)
            ax.add_collection(_curves(grid, drawable(fits[:-1]), colours, 2))
            powers, bumps, steps = fits[-1]
            return (
                f"With {count + 1} weights each, the predictions at x = 5 are {powers:,.0f} (powers), "
                f"{bumps:.2f} (bumps) and {steps:.2f} (steps). The truth is 0."
            )

        return fig, draw

    controls = {
        "view": choice("View", list(reach)),
        "count": slider("Basis functions", 3, 7, 6),
        "seed": slider("Sample", 1, 10, 1),
    }
    tries = [{"view": "A little beyond", "seed": seed} for seed in (2, 3, 4)]
    return Explorer(stage, controls, "Three fits that agree among the data and part company outside it.", tries)


def _weighted(fit_basis: Function, make_basis: Function, noun: str) -> Scene:
    from sklearn.metrics import root_mean_squared_error

    x, y = datasets.sine(25, 0.2).to_numpy().T
    grid = np.linspace(0, 1, 201)
    fig, (parts, total) = figure(2, sharey=True)
    parts.set(xlabel="x", ylabel="y", xlim=(0, 1), ylim=(-2.4, 2.4), title=f"Weighted {noun}s, and w₀ (dotted)")
    total.plot(grid, np.sin(2 * np.pi * grid), color=GREY, linestyle="--", label="sin(2πx)")
    total.scatter(x, y, s=18, label="Simulated data")
    total.set(xlabel="x", xlim=(-0.02, 1.02), title="Their sum")
    total.legend(loc="upper right")

    def draw(count: int, s: float) -> str:
        basis = make_basis(count, s)
        w, curve = _fit(fit_basis, basis, x, y, grid)
        parts.add_collection(_curves(grid, (basis(grid) * w)[:, 1:], list(PALETTE), 1.6))
        parts.plot([0, 1], w[[0, 0]], ":", color=INK)
        total.plot(grid, curve, color=RED, linewidth=2.5)
        miss = root_mean_squared_error(np.sin(2 * np.pi * grid), curve)
        return (
            f"{count} {noun}s with s = {s:.3g} miss the true curve by an RMSE of "
            f"{miss:.2f}. The largest weight has size {np.abs(w).max():.1f}."
        )

    return fig, draw


def _basis(features: Function, *settings: Any) -> Function:
    """A student's feature function as the one-argument `basis` that `fit_basis` takes."""
    return lambda x: np.atleast_2d(yours(features)(np.ravel(x), *settings))


def _fit(fit_basis: Function, *arguments: Any) -> list[np.ndarray]:
    return [np.ravel(part) for part in yours(fit_basis)(*arguments)]


def _curves(x: np.ndarray, columns: np.ndarray, colours: list[str], width: float) -> LineCollection:
    return LineCollection([np.column_stack([x, column]) for column in columns.T], colors=colours, linewidths=width)
