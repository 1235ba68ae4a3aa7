"""Plots and explorers for 07-overfitting.

A student's function is given x rescaled to about [-1, 1]. The fitted curve is the same, and even an answer
that inverts ZᵀZ then draws the high degrees correctly.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.collections import LineCollection
from numpy.polynomial import Polynomial

from reglab import datasets
from reglab.controls import slider, toggle
from reglab.explorer import Explorer, Scene
from reglab.guard import yours
from reglab.plotting import BLUE, GREEN, GREY, INK, ORANGE, RED, SKY, Picture, drawable, figure

Function = Callable[..., Any]
GRID = np.linspace(0, 1, 200)
WAVE = np.sin(2 * np.pi * GRID)
DEGREES = np.arange(10)


def three_valuers(sales: pd.DataFrame) -> Picture:
    from sklearn.metrics import root_mean_squared_error

    grid = np.linspace(0, 131, 500)
    fig, axes = figure(3, size=(9.2, 3.4), sharey=True)
    for ax, degree in zip(axes, (1, 2, 9), strict=True):
        curve = Polynomial.fit(sales.age, sales.price, degree)
        ax.scatter(sales.age, sales.price, s=10, alpha=0.7)
        ax.plot(grid, curve(grid), color=RED, linewidth=2)
        ax.axvline(100, color=INK, linestyle=":")
        miss = root_mean_squared_error(sales.price, curve(sales.age))
        ax.set(xlabel="Age of the house (years)", ylim=(-30, 290), title=f"Degree {degree}: RMSE {miss:.1f}")
    axes[0].set(ylabel="Price ($1000)")
    return Picture(fig, "Price against age with three fits. Degree 9 has the least error, but plunges below zero.")


def four_degrees() -> Picture:
    sine = datasets.sine()
    fig, axes = figure(2, 2, size=(8.4, 5.2), sharex=True, sharey=True)
    for ax, degree in zip(axes.flat, (0, 1, 3, 9), strict=True):
        ax.plot(GRID, WAVE, color=GREY, linestyle="--", label="The truth, sin(2πx)")
        ax.plot(GRID, Polynomial.fit(sine.x, sine.y, degree)(GRID), color=RED, linewidth=2, label="The fit")
        ax.plot(sine.x, sine.y, "o", color=BLUE, label="Simulated data")
        ax.set(title=f"Degree {degree}", xlabel="x", ylabel="y", ylim=(-2.2, 2.2))
        ax.label_outer()
    fig.legend(*axes[0, 0].get_legend_handles_labels(), loc="outside upper center", ncols=3, frameon=False)
    return Picture(
        fig, "Ten points. Degrees 0 and 1 miss the wave, 3 follows it, and 9 swings wildly through them all."
    )


def turn_up_the_degree(degree_errors: Function) -> Explorer:
    """One fit to the noisy sine, beside the two errors of every degree."""

    def stage() -> Scene:
        fig, (ax, errors) = _wave_and_errors("Degree M")
        _two_curves_key(errors)
        errors.set(xlim=(-0.3, 9.3), xticks=DEGREES)

        def draw(degree: int, n: int, noise: float, seed: int) -> str:
            x, y = datasets.sine(n, noise, seed).to_numpy().T
            x_val, y_val = datasets.sine(500, noise, 1000 + seed).to_numpy().T
            train, val = _flat(yours(degree_errors)(2 * x - 1, y, 2 * x_val - 1, y_val, DEGREES))
            ax.plot(x, y, "o", color=BLUE, markersize=4)
            ax.plot(GRID, Polynomial.fit(x, y, degree)(GRID), color=RED, linewidth=2)
            _two_curves(errors, DEGREES, train, val, degree)
            errors.plot([-1, 10], [noise, noise], ":", color=INK)
            return (
                f"Degree {degree}: training RMSE {train[degree]:.2f}, validation RMSE {val[degree]:.2f}. "
                f"The validation error is least at degree {val.argmin()}. The dotted line is the noise level."
            )

        return fig, draw

    controls = {
        "degree": slider("Degree M", 0, 9, 9),
        "n": slider("Training rows n", 10, 100, 10, 2),
        "noise": slider("Noise σ", 0, 0.6, 0.3, 0.05),
        "seed": slider("Sample", 1, 20, 1),
    }
    tries = [{"degree": 1}, {"degree": 3}, {"seed": 2}]
    return Explorer(stage, controls, "A polynomial through a noisy sine, beside both errors against the degree.", tries)


def many_samples() -> Explorer:
    """The same model fitted to many samples, beside the three parts of its expected squared error."""

    def stage() -> Scene:
        fig, (ax, bars) = _wave_and_errors("Source of error")
        ax.plot([], [], color=SKY, label="One sample's fit")
        ax.plot([], [], color=RED, linewidth=2, label="The average fit")
        fig.legend(loc="outside lower left", ncols=3, frameon=False)
        bars.set(xlim=(-0.6, 2.6), ylim=(0, 0.55), ylabel="Part of the expected MSE")
        bars.set_xticks([0, 1, 2], ["Bias²", "Variance", "Noise σ²"])
        bars.bar(2, 0.09, color=GREY, width=0.6)
        draws = np.random.RandomState(0).normal(0, 0.3, (100, 200))

        def draw(degree: int, n: int) -> str:
            x = np.linspace(0, 1, n)
            # Each draw of noise is used with both signs, which makes the average fit exact.
            samples = np.sin(2 * np.pi * x)[:, None] + np.hstack([draws[:n], -draws[:n]])
            fits = np.polyval(np.polyfit(2 * x - 1, samples, degree), 2 * GRID[:, None] - 1)
            average = fits.mean(axis=1)
            bias, variance = np.square(average - WAVE).mean(), fits.var(axis=1).mean()
            ax.add_collection(_curves(GRID, fits.T[:20], SKY))
            ax.plot(GRID, average, color=RED, linewidth=2)
            bars.bar([0, 1], [bias, variance], color=[RED, SKY], width=0.6)
            return f"Bias² {bias:.3f} + variance {variance:.3f} + noise 0.090 = {bias + variance + 0.09:.3f}."

        return fig, draw

    controls = {"degree": slider("Degree M", 0, 9, 1), "n": slider("Training rows n", 10, 100, 10, 2)}
    return Explorer(stage, controls, "Twenty fits to twenty samples, beside bars for bias, variance and noise.")


def more_data(learning_curve: Function) -> Explorer:
    """A fit to the first rows of the noisy parabola, beside that degree's learning curves."""

    def stage() -> Scene:
        x, y = datasets.quad().to_numpy().T
        x_val, y_val = datasets.quad(1000, seed=7).to_numpy().T
        grid = np.linspace(-3, 3, 200)
        fig, (ax, errors) = figure(2)
        ax.scatter(x, y, s=10, color=GREY, alpha=0.3)
        ax.set(xlabel="x", ylabel="y", xlim=(-3, 3), ylim=(-2, 12), title="Simulated data; the blue rows are in use")
        errors.axhline(1, color=INK, linestyle=":")
        errors.set(xlabel="Training rows m", ylabel="RMSE", xlim=(0, 102), ylim=(0, 3.2), title="Learning curves")
        _two_curves_key(errors)

        def draw(degree: int, m: int) -> str:
            sizes = np.array([*range(degree + 1, 15, 2), *range(15, 101, 5)])
            train, val = _flat(yours(learning_curve)(x / 3, y, x_val / 3, y_val, degree, sizes))
            here = int(np.searchsorted(sizes, m))
            ax.plot(x[:m], y[:m], "o", color=BLUE, markersize=4)
            ax.plot(grid, Polynomial.fit(x[:m], y[:m], degree)(grid), color=RED, linewidth=2)
            _two_curves(errors, sizes, train, val, here)
            return (
                f"Degree {degree} on {m} rows: training RMSE {train[here]:.2f}, validation RMSE {val[here]:.2f}. "
                "The dotted line is the noise level."
            )

        return fig, draw

    controls = {"degree": slider("Degree M", 0, 10, 1), "m": slider("Training rows m", 15, 100, 20, 5)}
    tries = [{"degree": 2, "m": 100}, {"degree": 10, "m": 100}]
    return Explorer(stage, controls, "A fit to some of the rows, beside both errors against the number of rows.", tries)


def luck_of_the_split(train_val_split: Function, degree_errors: Function) -> Explorer:
    """The same thirty rows, split in twelve ways."""

    def stage() -> Scene:
        x, y = datasets.sine(30).to_numpy().T
        fig, (ax, errors) = _wave_and_errors("Degree M")
        ax.scatter(x, y, s=18, color=BLUE, label="Training")
        ax.plot([], [], "s", color=ORANGE, label="Validation")
        ax.legend(loc="lower center", ncols=3, fontsize=8)
        errors.set(xlim=(-0.3, 9.3), xticks=DEGREES, ylabel="Validation RMSE", title="Twelve splits of the same rows")

        def draw(seed: int, n_val: int) -> str:
            splits = [_flat(yours(train_val_split)(2 * x - 1, y, n_val, each)) for each in range(1, 13)]
            scores = np.array([_flat(yours(degree_errors)(a, c, b, d, DEGREES))[1] for a, b, c, d in splits])
            winners = scores.argmin(axis=1)
            x_train, x_val, y_train, y_val = splits[seed - 1]
            winner, score = winners[seed - 1], scores[seed - 1]
            ax.plot((x_val + 1) / 2, y_val, "s", color=ORANGE, markersize=7)
            ax.plot(GRID, Polynomial.fit(x_train, y_train, winner)(2 * GRID - 1), color=RED, linewidth=2)
            errors.add_collection(_curves(DEGREES, drawable(scores), "#C8C8C8"))
            errors.plot(DEGREES, drawable(score), "-s", color=ORANGE, linewidth=2.5, markevery=[winner], ms=9)
            return (
                f"This split chooses degree {winner}, and gives it an RMSE of {score[winner]:.2f}. "
                f"The twelve splits choose {', '.join(map(str, np.sort(winners)))}."
            )

        return fig, draw

    controls = {"seed": slider("Seed of the split", 1, 12, 1), "n_val": slider("Validation rows", 2, 15, 6)}
    return Explorer(stage, controls, "One split of thirty points, beside the validation errors of twelve splits.")


def take_turns(kfold_rmse: Function) -> Explorer:
    """Each fold of the thirty rows held out in turn."""
    from sklearn.model_selection import KFold

    def stage() -> Scene:
        rows = datasets.sine(30).to_numpy()
        fig, (ax, bars) = _wave_and_errors("Fold")
        ax.scatter(*rows.T, s=18, color=BLUE, label="Training")
        ax.plot([], [], "s", color=ORANGE, label="Held out")
        ax.legend(loc="lower center", ncols=3, fontsize=8)
        bars.set(xlim=(0.4, 10.6), xticks=range(1, 11), ylim=(0, 1.3), title="Each fold's error, and the mean (dashed)")

        def draw(fold: int, k: int, degree: int, shuffled: bool) -> str:
            x, y = (np.random.RandomState(0).permutation(rows) if shuffled else rows).T
            scores = np.ravel(yours(kfold_rmse)(2 * x - 1, y, degree, k))
            rest, held = list(KFold(k).split(x))[fold - 1]
            ax.plot(x[held], y[held], "s", color=ORANGE, markersize=7)
            ax.plot(GRID, Polynomial.fit(x[rest], y[rest], degree)(GRID), color=RED, linewidth=2)
            numbers = np.arange(1, k + 1)
            bars.vlines(numbers, 0, np.minimum(scores, 3), colors=np.where(numbers == fold, ORANGE, GREY), linewidth=20)
            bars.plot([0, 11], [scores.mean()] * 2, "--", color=INK)
            return (
                f"Fold {fold} of {k} scores {scores[fold - 1]:,.2f}. The folds range from {scores.min():,.2f} to "
                f"{scores.max():,.2f}, and their mean is {scores.mean():,.2f}."
            )

        return fig, draw

    controls = {
        "fold": slider("Fold held out", 1, 10, 1, at_most="k"),
        "k": slider("Folds k", 2, 10, 5),
        "degree": slider("Degree M", 0, 9, 3),
        "shuffled": toggle("Shuffle the rows first", True),
    }
    tries = [{"fold": fold, "shuffled": shuffled} for fold in range(1, 6) for shuffled in (True, False)]
    return Explorer(stage, controls, "A fit that leaves one fold out, beside a bar for each fold's error.", tries)


def two_diagnoses() -> Picture:
    """The written question's learning curves: two unnamed models of the diabetes data."""
    from sklearn.linear_model import LinearRegression
    from sklearn.model_selection import KFold, learning_curve
    from sklearn.preprocessing import PolynomialFeatures, scale

    table = datasets.diabetes()
    X, y = scale(table.drop(columns="progression")), table.progression.to_numpy()
    models = {
        "Model A": PolynomialFeatures(2, include_bias=False).fit_transform(X),
        "Model B": table[["bp"]].to_numpy(),
    }
    fig, axes = figure(2, size=(9.2, 3.4), sharey=True)
    for ax, (name, features) in zip(axes, models.items(), strict=True):
        sizes, train, val = learning_curve(
            LinearRegression(),
            features,
            y,
            train_sizes=[160, 200, 250, 300, 350],
            cv=KFold(5, shuffle=True, random_state=0),
            scoring="neg_root_mean_squared_error",
        )
        ax.plot(sizes, -train.mean(axis=1), "-o", color=BLUE, label="Training")
        ax.plot(sizes, -val.mean(axis=1), "-s", color=ORANGE, label="Validation")
        ax.axhline(55, color=GREEN, linestyle="--", label="The clinic's goal")
        ax.set(xlabel="Training rows (patients)", ylim=(30, 90), title=name)
    axes[0].set(ylabel="RMSE (points of the score)")
    axes[1].legend(loc="lower right")
    return Picture(
        fig,
        "Two learning curves, with a goal of 55. In A, training error rises to 48 while validation error falls to 58. "
        "In B, both are level at about 69.",
    )


def _wave_and_errors(xlabel: str) -> Any:
    fig, (ax, errors) = figure(2)
    ax.plot(GRID, WAVE, color=INK, linestyle="--", linewidth=1, label="sin(2πx)")
    ax.set(xlabel="x", ylabel="y", xlim=(-0.03, 1.03), ylim=(-2.4, 2.2), title="Simulated from sin(2πx), dashed")
    errors.set(xlabel=xlabel, ylabel="RMSE", ylim=(-0.03, 1.3))
    return fig, (ax, errors)


def _two_curves_key(ax: Any) -> None:
    ax.plot([], [], "-o", color=BLUE, label="Training")
    ax.plot([], [], "-s", color=ORANGE, label="Validation")
    ax.legend(loc="upper center", ncols=2)


def _two_curves(ax: Any, x: np.ndarray, train: np.ndarray, val: np.ndarray, marked: int) -> None:
    for values, style, colour in ((train, "-o", BLUE), (val, "-s", ORANGE)):
        ax.plot(x, drawable(values), style, color=colour, linewidth=2, markevery=[marked], markersize=8)


def _curves(x: np.ndarray, rows: np.ndarray, colour: str) -> LineCollection:
    return LineCollection([np.column_stack([x, row]) for row in rows], colors=colour, linewidths=0.9, zorder=1)


def _flat(arrays: Any) -> list[np.ndarray]:
    return [np.ravel(array) for array in arrays]
