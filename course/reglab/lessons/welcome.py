"""Plots and explorers for 00-welcome."""

from typing import Any

import numpy as np
from matplotlib.collections import PolyCollection

from reglab.controls import choice
from reglab.explorer import Explorer, Scene
from reglab.plotting import GREEN, GREY, INK, ORANGE, RED, SKY, Picture, figure

_SHAPES = {str(shape): shape for shape in [(3,), (3, 1), (1, 3), (2,), (3, 2)]}
_SQUARE = np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) - 0.5


def two_axes(orders: np.ndarray) -> Picture:
    """The bakery's table of three customers and two products, with its totals along each axis."""
    fig, ax = _board((6.4, 2.9), xlim=(-2.6, 7.6), ylim=(4.1, -1.2))
    _grid(ax, orders, (0, 0), SKY)
    _grid(ax, orders.sum(axis=0)[None], (0, 3.4), ORANGE)
    _grid(ax, orders.sum(axis=1)[:, None], (2.4, 0), GREEN)
    for row, name in enumerate(["Amal", "Ben", "Chen"]):
        ax.text(-0.7, row, name, ha="right", va="center")
    for column, name in enumerate(["loaves", "rolls"]):
        ax.text(column, -0.7, name, ha="center", fontsize=9)
    ax.text(3.2, 1, "→ axis=1 runs across the columns:\none total for each customer", va="center")
    ax.text(1.8, 3.4, "↓ axis=0 runs down the rows:\none total for each product", va="center")
    return Picture(fig, "The table of orders, with column totals below it for axis 0 and row totals beside for axis 1.")


def broadcasting() -> Explorer:
    """Two arrays, the copies that NumPy imagines of each, and their sum."""

    def stage() -> Scene:
        fig, ax = _board((7.6, 2.4), xlim=(-0.8, 11.3), ylim=(2.8, -1.3))
        for x, sign in ((3.1, "+"), (7.3, "=")):
            ax.text(x, 1, sign, ha="center", va="center", fontsize=20)

        def draw(first: str, second: str) -> str:
            a, b = _counting(_SHAPES[first]), 10 * _counting(_SHAPES[second])
            try:
                total = a + b
            except ValueError:
                total = None
            for name, array, left, colour in (("a", a, 0, SKY), ("b", b, 4.2, ORANGE)):
                shown = array if total is None else np.broadcast_to(array, total.shape)
                _grid(ax, np.atleast_2d(shown), (left, 0), colour, real=np.atleast_2d(array).shape)
                ax.text(left - 0.5, -0.75, f"{name}: {array.shape}", fontsize=12)
            if total is None:
                ax.text(9.3, 1, "ValueError", color=RED, ha="center", va="center", fontsize=14)
                return f"The last axes have lengths {a.shape[-1]} and {b.shape[-1]}. Neither is 1, so NumPy refuses."
            _grid(ax, np.atleast_2d(total), (8.4, 0), GREEN)
            ax.text(7.9, -0.75, f"a + b: {total.shape}", fontsize=12)
            stretched = [f"`{name}`" for name, array in (("a", a), ("b", b)) if array.size < total.size]
            how = ["Nothing is stretched.", "NumPy stretches {}.", "NumPy stretches both {} and {}, with no warning."]
            return f"{first} + {second} gives {total.shape}. {how[len(stretched)].format(*stretched)}"

        return fig, draw

    controls = {
        "first": choice("Shape of a", list(_SHAPES), "(3, 2)"),
        "second": choice("Shape of b", list(_SHAPES), "(2,)"),
    }
    return Explorer(stage, controls, "Two grids of numbers and their sum. The copies that broadcasting makes are pale.")


def _counting(shape: tuple[int, ...]) -> np.ndarray:
    return 1 + np.arange(np.prod(shape)).reshape(shape)


def _board(size: tuple[float, float], **limits: Any) -> Any:
    fig, ax = figure(size=size)
    ax.set(aspect=1, **limits)
    ax.set_axis_off()
    return fig, ax


def _grid(ax: Any, table: np.ndarray, corner: tuple[float, float], colour: str, real: tuple[int, ...] = ()) -> None:
    """Draw a table as boxes. Those beyond the shape `real` are pale."""
    rows, columns = real or table.shape
    boxes, fills = [], []
    for (i, j), value in np.ndenumerate(table):
        centre, solid = np.add(corner, (j, i)), i < rows and j < columns
        boxes.append(centre + _SQUARE)
        fills.append((colour, 0.55 if solid else 0.12))
        ax.text(*centre, f"{value:g}", ha="center", va="center", fontsize=12, color=INK if solid else GREY)
    ax.add_collection(PolyCollection(boxes, facecolors=fills, edgecolor="white", linewidth=2))
