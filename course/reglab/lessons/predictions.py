"""Plots and explorers for 01-predictions."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.collections import LineCollection, PolyCollection

from reglab import datasets
from reglab.controls import slider
from reglab.explorer import Explorer, Scene
from reglab.guard import yours
from reglab.lessons._tables import advertising_units, housing_axes, housing_units, literal, measures
from reglab.plotting import BLUE, GREEN, GREY, INK, ORANGE, RED, Picture, figure
from reglab.units import figures

AREA, PRICE = "Living area (ft²)", "Price ($1000)"


def price_against_area(housing: pd.DataFrame) -> Picture:
    fig, ax = figure()
    ax.scatter(housing.area, housing.price, s=22, alpha=0.8)
    size, (area, _) = measures("housing").for_sale, housing_units()
    label = literal(f"A {figures(size)} {area.short} house comes up for sale")
    ax.axvline(size, color=ORANGE, linestyle="--", label=label)
    ax.set(**housing_axes())
    ax.legend(loc="upper left")
    return Picture(fig, "Price against living area. Larger houses cost more, with wide scatter about the trend.")


def sales_against_budgets(advertising: pd.DataFrame) -> Picture:
    fig, axes = figure(3, size=(9.2, 3.1), sharey=True)
    money, sold = advertising_units()
    for ax, medium in zip(axes, ["TV", "radio", "newspaper"], strict=True):
        ax.scatter(advertising[medium], advertising.sales, s=10, alpha=0.7)
        ax.set(xlabel=literal(f"{medium[0].upper()}{medium[1:]} budget ({money.thousands})"))
    axes[0].set(ylabel=literal(f"Sales ({sold.thousands})"))
    fig.suptitle(datasets.label("advertising"))
    if datasets.is_swapped("advertising"):
        r = advertising.corr().sales
        trends = f"{r['TV']:.2f} with TV, {r['radio']:.2f} with radio and {r['newspaper']:.2f} with newspaper"
        return Picture(fig, f"Sales against three budgets. The correlation is {trends}.")
    return Picture(fig, "Sales against three budgets: a clear rise with TV, less with radio, little with newspaper.")


def fit_by_hand(predict: Callable[..., Any], mse: Callable[..., Any]) -> Explorer:
    """A line through the five houses, with each squared error drawn as a square."""

    def stage() -> Scene:
        houses = datasets.houses()
        area, price = houses.area.to_numpy(), houses.price.to_numpy()
        grid = np.array([1000.0, 3600.0])
        stretch = 2.6  # square feet that take as much room on the page as $1000 does
        fig, ax = figure(size=(7.4, 4.4))
        ax.scatter(area, price, color=BLUE, s=50)
        ax.set(xlabel=AREA, ylabel=PRICE, xlim=grid, ylim=(100, 680), aspect=stretch)

        def draw(w0: float, w1: float) -> str:
            w = np.array([w0, w1], dtype=float)
            fitted, ends = (yours(predict)(np.vander(x, 2, increasing=True), w) for x in (area, grid))
            squares = [
                [(x, y), (x, p), (x + stretch * abs(p - y), p), (x + stretch * abs(p - y), y)]
                for x, y, p in zip(area, price, fitted, strict=True)
            ]
            ax.add_collection(PolyCollection(squares, facecolor=ORANGE, edgecolor=RED, alpha=0.35))
            ax.plot(grid, ends, color=INK, linewidth=2)
            cost = yours(mse)(price, fitted)
            return f"price = {w0:g} + {w1:.3f} × area. The average square has area MSE = {cost:,.0f} ($1000)²."

        return fig, draw

    controls = {
        "w0": slider("Intercept w₀", -150, 350, 250, 5),
        "w1": slider("Slope w₁", 0, 0.3, 0.04, 0.005),
    }
    tries = [{"w0": 205, "w1": 0.07}, {"w0": 120, "w1": 0.12}, {"w0": 25, "w1": 0.165}]
    return Explorer(stage, controls, "Five houses, a line, and a square on each house's error.", tries)


def rotate_plane(predict: Callable[..., Any]) -> Explorer:
    """The model with two features, as a plane over the five houses."""
    low, high = np.array([1200, 1.5, 0]), np.array([3200, 4.5, 700])

    def stage() -> Scene:
        points = datasets.houses().to_numpy()
        floor = np.array([(a, b) for a in np.linspace(1200, 3200, 6) for b in np.linspace(1.5, 4.5, 6)])
        fig, ax = figure(size=(7, 4.6))
        ax.set(xlim=(-1.15, 1.15), ylim=(-0.85, 0.8))
        ax.set_axis_off()

        def draw(w1: float, w2: float, angle: float) -> str:
            sin, cos = np.sin(np.radians(angle)), np.cos(np.radians(angle))
            camera = np.array([[cos, 0.3 * sin], [-sin, 0.3 * cos], [0, 1]])

            def seen(xyz: Any) -> np.ndarray:
                return ((np.asarray(xyz) - low) / (high - low) - 0.5) @ camera

            def on_plane(features: np.ndarray) -> np.ndarray:
                Z = np.insert(features, 0, 1, axis=1)
                return seen(np.column_stack([features, yours(predict)(Z, np.array([-70.0, w1, w2]))]))

            corners = seen([(1200, 1.5, 0), (3200, 1.5, 0), (3200, 4.5, 0), (1200, 4.5, 0), (1200, 4.5, 700)])
            ax.add_collection(PolyCollection([corners[:4]], facecolor="#F2F2F2", edgecolor=GREY))
            ax.plot(*corners[3:].T, color=GREY, linewidth=1)
            for place, text, side in (
                (seen((2200, 1.1, -40)), "Area, 1200 to 3200 ft²", "left"),
                (seen((1000, 3, -40)), "Bedrooms, 2 to 4", "right"),
                (seen((1200, 4.5, 730)), "Price, 0 to 700 ($1000)", "center"),
            ):
                ax.text(*place, text, ha=side, va="center", fontsize=9)
            mesh, fitted, actual = on_plane(floor).reshape(6, 6, 2), on_plane(points[:, :2]), seen(points)
            ax.add_collection(PolyCollection([mesh[[0, 0, 5, 5], [0, 5, 5, 0]]], facecolor=GREEN, alpha=0.15))
            ax.add_collection(LineCollection([*mesh, *mesh.transpose(1, 0, 2)], color=GREEN, linewidth=0.7))
            ax.add_collection(LineCollection(list(np.stack([actual, fitted], axis=1)), color=RED, linewidth=2))
            ax.plot(*actual.T, "o", color=BLUE, markersize=8)
            worst = np.abs(actual - fitted)[:, 1].max() * 700
            return (
                f"price = −70 + {w1:.3f} × area + {w2:g} × bedrooms. "
                f"The longest red stalk is an error of {worst:,.0f} thousand dollars."
            )

        return fig, draw

    controls = {
        "w1": slider("Area weight w₁", 0, 0.15, 0.065, 0.005),
        "w2": slider("Bedroom weight w₂", 0, 140, 50, 5),
        "angle": slider("Walk round (°)", 0, 90, 35, 5),
    }
    tries = [{"w2": 100}]
    return Explorer(stage, controls, "A plane over area and bedrooms, with a stalk to each of five houses.", tries)


def move_outlier(rmse: Callable[..., Any], mae: Callable[..., Any]) -> Explorer:
    """One mistyped price among twenty, under a line that stays put."""

    def stage() -> Scene:
        area = np.linspace(1200, 3200, 20)
        fitted = 27 + 0.165 * area
        price = fitted + np.random.RandomState(4).normal(0, 25, 20)
        price[8] = fitted[8]
        fig, (ax, bars) = figure(2, width_ratios=[2, 1])
        ax.plot(area, fitted, color=INK)
        ax.scatter(np.delete(area, 8), np.delete(price, 8), color=BLUE, s=25)
        ax.set(xlabel=AREA, ylabel=PRICE, ylim=(0, 1250), title="Twenty simulated houses")
        bars.set(xlim=(-0.6, 1.6), ylim=(0, 210), ylabel="Error ($1000)", xlabel="Measure")
        bars.set_xticks([0, 1], ["RMSE", "MAE"])

        def draw(slip: float) -> str:
            recorded = price + slip * (np.arange(20) == 8)
            before, after = ([yours(f)(y, fitted) for f in (rmse, mae)] for y in (price, recorded))
            ax.plot(area[[8, 8]], [fitted[8], recorded[8]], "-o", color=RED, markevery=[1])
            bars.bar([0, 1], after, color=[ORANGE, GREEN], width=0.6)
            bars.hlines(before, [-0.3, 0.7], [0.3, 1.3], color=INK, linestyle=":")
            return (
                f"One price in twenty is off by {slip:g}. RMSE goes from {before[0]:.0f} (dotted) "
                f"to {after[0]:.0f}; MAE from {before[1]:.0f} to {after[1]:.0f}."
            )

        return fig, draw

    controls = {"slip": slider("Outlier ($1000)", -300, 800, 300, 20)}
    return Explorer(stage, controls, "Twenty houses with one outlier, beside bars for RMSE and MAE.")
