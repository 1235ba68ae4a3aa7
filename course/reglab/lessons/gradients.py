"""Plots and explorers for 04-gradients."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib.ticker import NullLocator

from reglab import datasets
from reglab.controls import choice, log_slider, slider, steps
from reglab.explorer import Explorer, Scene
from reglab.guard import yours
from reglab.lessons._tables import housing_axes, housing_units, literal, measures
from reglab.plotting import BLUE, GREEN, GREY, INK, ORANGE, RED, Picture, drawable, figure, rising

Function = Callable[..., Any]

TOL = 1e-6


class Terrain(NamedTuple):
    height: Function
    slope: Function
    heights: tuple[float, float]


WELLS = Terrain(lambda x: x**4 - 3 * x**2 + x, lambda x: 4 * x**3 - 6 * x + 1, (-4.5, 9))
PLATEAU = Terrain(lambda x: -4 * np.exp(-2 * x**2), lambda x: 16 * x * np.exp(-2 * x**2), (-4.5, 1))
TERRAINS = {"Two wells": WELLS, "Plateau": PLATEAU}
CURVES: dict[str, Function] = {
    "x⁴ − 3x² + x": WELLS.height,
    "x²": np.square,
    "x⁴": lambda x: x**4,
    "|x|": np.abs,
    "2x + 1": lambda x: 2 * x + 1,
    "√|x|": lambda x: np.sqrt(np.abs(x)),
}


def gentle_cost(housing: pd.DataFrame) -> Callable[[Any], float]:
    """The mean of √(e² + 20²), for the model price = w × area with w in dollars a square foot.

    A swapped table has its own units, and the 20 follows the size of its prices.
    """
    area, price = housing.area.to_numpy() / 1000, housing.price.to_numpy()
    bend = 20 * measures("housing").size("price")
    return lambda w: float(np.hypot(np.asarray(w).item() * area - price, bend).mean())


def _worth() -> str:
    area, money = housing_units()
    return f"{money.many} a {area.one}"


def _cost_axes() -> dict[str, str]:
    return {"xlabel": literal(f"w ({_worth()})"), "ylabel": literal(f"Cost ({housing_units()[1].thousands})")}


def in_the_fog(housing: pd.DataFrame) -> Picture:
    cost, typical = gentle_cost(housing), (1000 * housing.price / housing.area).median()
    guess = round(typical / 20) * 10 if 100 < typical < 400 else float(f"{typical / 2:.2g}")
    fig, (data, fog) = figure(2)
    reach = np.array([0, 1.05 * housing.area.max()])
    data.scatter(housing.area, housing.price, s=18, alpha=0.8)
    data.plot(reach, guess * reach / 1000, color=RED, label=f"A guess: w = {guess:.10g}")
    data.set(**housing_axes())
    data.legend(loc="upper left")
    near = guess + typical * np.linspace(-0.08, 0.08, 9)
    fog.plot(near, [cost(w) for w in near], color=INK, linewidth=2.5)
    fog.plot(guess, cost(guess), "o", color=RED, markersize=9)
    for span in ((0, near[0]), (near[-1], 2 * typical)):
        fog.axvspan(*span, color="#E4E4E4", zorder=2)
    fog.text(0.65, 0.5, "fog", transform=fog.transAxes, color="#666666", fontsize=16, style="italic")
    fog.set(**_cost_axes(), xlim=(0, 2 * typical), ylim=(0, cost(0)))
    fog.set(title="What we know of the cost")
    return Picture(fig, "A line that is too shallow for the house prices, and a short falling stretch of its cost.")


def fog_lifted(housing: pd.DataFrame, path: Any) -> Picture:
    cost, visited = gentle_cost(housing), np.ravel(path)
    grid = np.linspace(0, 2 * (1000 * housing.price / housing.area).median(), 150)
    fig, ax = figure()
    ax.plot(grid, [cost(w) for w in grid], color=INK, label="The whole cost")
    ax.plot(visited, [cost(w) for w in visited], "o", color=RED, markersize=5, label="Where your walk stood")
    ax.set(**_cost_axes(), xlim=grid[[0, -1]], ylim=(0, cost(0)))
    ax.set(title=literal(f"{datasets.label('housing')}: {visited[-1]:.2f} {_worth()}"))
    ax.legend(loc="upper center")
    return Picture(fig, "A valley-shaped cost, with the points of a descent running down one side to the bottom.")


def feel_the_slope(bowl_gradient: Function) -> Explorer:
    """The downhill arrow at a point of the bowl, beside the straight line to the bottom."""

    def stage() -> Scene:
        fig, ax = figure(size=(6.4, 4.6))
        _bowl(ax)

        def draw(x: float, y: float) -> str:
            here = np.array([x, y], dtype=float)
            slope = np.ravel(yours(bowl_gradient)(here))
            ax.plot([x, 0], [y, 0], ":", color=BLUE)
            if slope.any():
                ax.arrow(x, y, *(-0.3 * slope), color=RED, width=0.14, length_includes_head=True, zorder=4)
            ax.plot(x, y, "o", color=RED, markeredgecolor=INK)
            return (
                f"At ({x:g}, {y:g}) the gradient is ({slope[0]:g}, {slope[1]:g}), of length {np.hypot(*slope):.1f}. "
                "The arrow is −0.3 times that; the dotted line leads straight to the bottom."
            )

        return fig, draw

    controls = {"x": slider("x", -14, 14, 10), "y": slider("y", -11, 11, 10)}
    tries = [{"x": 2, "y": 2}, {"x": 0, "y": 0}]
    return Explorer(stage, controls, "Elliptical contours, and an arrow that crosses them at right angles.", tries)


def choose_h(numerical_gradient: Function) -> Explorer:
    """A central difference of eˣ at 1, and its error over fifteen powers of ten."""

    def stage() -> Scene:
        grid, sizes = np.linspace(-0.2, 2.2, 100), np.logspace(-15, 0, 46)
        fig, (curve, errors) = figure(2)
        curve.plot(grid, np.exp(grid), color=INK, label="eˣ")
        curve.plot(grid, math.e * grid, "--", color=BLUE, label="True tangent at 1")
        curve.plot([], [], color=RED, label="Your estimate")
        curve.set(xlabel="x", ylabel="f(x)", xlim=grid[[0, -1]], ylim=(-0.5, 9))
        curve.legend(loc="upper left")
        errors.set(xlabel="h", ylabel="Error in the slope", xscale="log", yscale="log")
        errors.set(xlim=(3e-16, 3), ylim=(1e-13, 3))

        def estimate(h: float) -> float:
            return yours(numerical_gradient)(lambda w: np.exp(np.asarray(w).item()), np.ones(1), h)

        def miss(h: float) -> float:
            return max(abs(estimate(h) - math.e), 1e-13)

        def draw(h: float) -> str:
            pair, slope = np.array([1 - h, 1 + h]), estimate(h)
            curve.plot(grid, np.exp(pair[0]) + slope * (grid - pair[0]), color=RED)
            curve.plot(pair, np.exp(pair), "o", color=RED)
            errors.plot(sizes, [miss(size) for size in sizes], color=GREY)
            errors.plot(h, miss(h), "o", color=RED, markersize=8)
            return f"With h = {h:.1g} the estimate is {slope:.10f}. The true slope is {math.e:.10f}."

        return fig, draw

    controls = {"h": log_slider("Nudge h", 1e-15, 1, 1, 1)}
    tries = [{"h": 1e-5}]
    return Explorer(stage, controls, "A secant beside a tangent, and a V-shaped curve of its error against h.", tries)


def move_the_chord(violates_convexity: Function) -> Explorer:
    """A chord between two points of a curve, shaded where the curve rises above it."""

    def stage(curve: str) -> Scene:
        f, grid = CURVES[curve], np.linspace(-2.1, 2.1, 421)
        fig, ax = figure()
        ax.plot(grid, f(grid), color=INK, linewidth=2)
        ax.margins(y=0.1)
        ax.set(xlabel="x", ylabel="f(x)", title=f"f(x) = {curve}")

        def draw(a: float, b: float) -> str:
            found = bool(yours(violates_convexity)(f, a, b, np.linspace(0, 1, 41), 1e-9)) if a != b else False
            ends = np.array(sorted([a, b]))
            between = np.linspace(ends[0], ends[1], 200)
            chord = np.interp(between, ends, f(ends))
            ax.fill_between(between, chord, np.maximum(chord, f(between)), color=ORANGE, alpha=0.5, linewidth=0)
            ax.plot(ends, f(ends), "o-", color=RED if found else GREEN, linewidth=2)
            for name, x in (("a", a), ("b", b)):
                ax.annotate(name, (x, f(x)), xytext=(0, 8), textcoords="offset points", ha="center")
            if found:
                return "Your function finds the curve above this chord, so f is not convex."
            return "Your function finds no violation at 41 points of this chord. That alone proves nothing."

        return fig, draw

    controls = {
        "curve": choice("Function", list(CURVES)),
        "a": slider("End a", -2, 2, -1.5, 0.1),
        "b": slider("End b", -2, 2, 1.2, 0.1),
    }
    tries = [{"b": -0.8}, {"a": -2.0, "b": 2.0}, {"curve": "√|x|", "a": 0.0}]
    return Explorer(stage, controls, "A curve and a movable chord, shaded wherever the curve is the higher.", tries)


def down_the_bowl(gradient_descent: Function, bowl_gradient: Function) -> Explorer:
    """Descent on the bowl from any start, beside the height after each step."""
    last = 40

    def stage() -> Scene:
        fig, (ax, heights) = figure(2, size=(9.2, 3.9))
        _bowl(ax)
        heights.set(xlabel="Step", ylabel="f(x, y)", yscale="log", xlim=(-1, last + 1), ylim=(1e-6, 1e5))
        heights.yaxis.set_minor_locator(NullLocator())

        def draw(lr: float, x: float, y: float, step: int) -> str:
            path, caption = _walk(gradient_descent, yours(bowl_gradient), [x, y], lr, step)
            _trail(ax, *path.T)
            _trail(heights, np.arange(len(path)), _bowl_height(*path.T))
            if rising(_bowl_height(*path.T)):
                return f"{caption} The height is rising: this run diverges."
            return caption + _beyond(ax, *path[-1])

        return fig, draw

    controls = {
        "x": slider("Start x", -14, 14, 10),
        "y": slider("Start y", -11, 11, 10),
        "lr": slider("Learning rate η", 0.02, 1.2, 0.1, 0.02),
        "step": steps("Step", last, 12),
    }
    tries = [{"lr": 0.02, "step": last}, *({"lr": lr} for lr in (0.5, 0.8, 1.0, 1.04))]
    return Explorer(stage, controls, "A path curving down elliptical contours, beside its falling height.", tries)


def wells_and_plateau(gradient_descent: Function) -> Explorer:
    """Descent along a curve that is not convex."""

    def stage(terrain: str) -> Scene:
        ground, grid = TERRAINS[terrain], np.linspace(-2.3, 2.3, 300)
        fig, ax = figure()
        ax.plot(grid, ground.height(grid), color=INK, linewidth=2)
        ax.set(xlabel="x", ylabel="f(x)", xlim=grid[[0, -1]], ylim=ground.heights, title=terrain)

        def draw(x: float, lr: float, step: int) -> str:
            path, caption = _walk(gradient_descent, ground.slope, [x], lr, step)
            ax.plot(x, ground.height(x), "o", color="white", markeredgecolor=RED, markersize=8, zorder=4)
            _trail(ax, path[:, 0], ground.height(path[:, 0]))
            return caption + _beyond(ax, path[-1, 0], ground.height(path[-1, 0]))

        return fig, draw

    controls = {
        "terrain": choice("Terrain", list(TERRAINS)),
        "x": slider("Start x", -2, 2, 2, 0.1),
        "lr": slider("Learning rate η", 0.01, 0.3, 0.01, 0.01),
        "step": steps("Step", 150, 150),
    }
    tries = [{"x": 0.1}, {"x": 0.2}, {"lr": 0.1}, {"terrain": "Plateau", "x": 1.0}]
    return Explorer(
        stage, controls, "A curve with a deep and a shallow well, or a plateau, and a descent along it.", tries
    )


def over_the_saddle(gradient_descent: Function) -> Explorer:
    """Descent on x² − y², beside the length of the gradient."""
    last = 70

    def stage() -> Scene:
        x, y = np.meshgrid(np.linspace(-1.3, 1.3, 80), np.linspace(-1.1, 1.1, 80))
        fig, (ax, lengths) = figure(2, size=(9.2, 3.9))
        ax.contour(x, y, x**2 - y**2, np.linspace(-1.5, 1.5, 16), colors=GREY, linewidths=0.7)
        for place, word in (((-1.1, 0.12), "high"), ((1.1, 0.12), "high"), ((-0.2, 0.95), "low"), ((-0.2, -1), "low")):
            ax.text(*place, word, ha="center", bbox={"color": "white", "pad": 1})
        ax.grid(False)
        ax.set(xlabel="x", ylabel="y", aspect="equal", title="f(x, y) = x² − y²")
        lengths.set(xlabel="Step", ylabel="Length of the gradient", yscale="log", xlim=(-2, last + 2), ylim=(1e-6, 1e3))
        lengths.yaxis.set_minor_locator(NullLocator())

        def draw(x: float, y: float, lr: float, step: int) -> str:
            path, caption = _walk(gradient_descent, lambda w: w * [2, -2], [x, y], lr, step)
            _trail(ax, *path.T)
            _trail(lengths, np.arange(len(path)), 2 * np.hypot(*path.T))
            return caption + _beyond(ax, *path[-1])

        return fig, draw

    controls = {
        "x": slider("Start x", -1.2, 1.2, 1, 0.1),
        "y": slider("Start y", -0.05, 0.05, 0, 0.001),
        "lr": slider("Learning rate η", 0.02, 0.5, 0.1, 0.02),
        "step": steps("Step", last, last),
    }
    tries = [{"y": 0.001, "step": step} for step in (15, 35, last)]
    return Explorer(stage, controls, "A path over the contours of a saddle, beside the length of its gradient.", tries)


def through_the_layers(chain_gradient: Function) -> Explorer:
    """The gradient that reaches each layer of a chain whose slopes are all equal."""

    def stage() -> Scene:
        fig, ax = figure(size=(7, 3.9))
        ax.axhspan(1e-3, 1e3, color=GREEN, alpha=0.12, linewidth=0, label="Between 0.001 and 1,000")
        ax.set(xlabel="Layers between here and the output", ylabel="Size of the gradient", yscale="log")
        ax.set(xlim=(0, 61), ylim=(1e-20, 1e20))
        ax.legend(loc="upper left")

        def draw(slope: float, depth: int) -> str:
            sizes = np.atleast_1d(yours(chain_gradient)(np.full(depth, slope)))
            ax.plot(np.arange(depth, 0, -1), sizes, ".-", color=BLUE)
            ax.plot(depth, sizes[0], "o", color=RED, markeredgecolor=INK, markersize=8)
            return f"With slopes of {slope:g} and a depth of {depth}, the first layer (red) receives {sizes[0]:.2g}."

        return fig, draw

    controls = {"slope": slider("Each layer's slope a", 0.5, 2, 0.8, 0.05), "depth": slider("Layers L", 1, 60, 50)}
    tries = [{"slope": 1.5}]
    return Explorer(
        stage, controls, "The gradient's size against depth: a straight line on a logarithmic scale.", tries
    )


def _bowl_height(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    return 0.5 * x**2 + y**2


def _bowl(ax: Any) -> None:
    x, y = np.meshgrid(np.linspace(-16, 16, 90), np.linspace(-13, 13, 90))
    ax.contour(x, y, _bowl_height(x, y), 6 * np.arange(1, 8) ** 2, colors=GREY, linewidths=0.7)
    ax.plot(0, 0, "*", color=INK, markersize=13)
    ax.grid(False)
    ax.set(xlabel="x", ylabel="y", aspect="equal", title="f(x, y) = 0.5x² + y²")


def _walk(descent: Function, gradient: Function, start: list[float], lr: float, most: int) -> tuple[np.ndarray, str]:
    """The part of a student's path that can be drawn, and a caption on how it ended."""

    def slope(point: Any) -> np.ndarray:
        return np.reshape(gradient(np.asarray(point, dtype=float).ravel()), np.shape(point))

    first = np.array(start, dtype=float)
    path = np.reshape(yours(descent)(slope, first, lr, TOL, most) if most else first, (-1, len(first)))
    finite = np.isfinite(path).all(axis=1)
    if finite.all():
        place = ", ".join(f"{name} = {value + 0.0:.4g}" for name, value in zip("xy", path[-1], strict=False))
        ending = " A step shorter than 10⁻⁶ ended the walk." if len(path) <= most else ""
        length = np.linalg.norm(gradient(path[-1]))
        caption = f"Step {len(path) - 1}: at {place}, where the gradient has length {length:.2g}.{ending}"
    else:
        caption = f"Diverged: step {finite.argmin()} reached a point that is not finite."
    return path[finite], caption


def _beyond(ax: Any, across: float, up: float) -> str:
    return "" if ax.viewLim.contains(across, up) else " The walk has left the picture."


def _trail(ax: Any, across: np.ndarray, up: np.ndarray) -> None:
    across, up = drawable(across), drawable(up)
    ax.plot(across, up, ".-", color=RED, linewidth=1.1, markersize=5)
    ax.plot(across[-1], up[-1], "o", color=RED, markeredgecolor=INK, markersize=8, zorder=5)
