"""Plots, explorers and cross-validation for 12-capstone."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from types import SimpleNamespace
from typing import Any

import numpy as np
import pandas as pd

from reglab.controls import choice, toggle
from reglab.explorer import Explorer, Scene, quiet
from reglab.plotting import BLUE, GREEN, GREY, INK, ORANGE, Picture, figure

Function = Callable[..., Any]

MASS = "body_mass_g"
LABELS = {
    "bill_length_mm": "Bill length (mm)",
    "bill_depth_mm": "Bill depth (mm)",
    "flipper_length_mm": "Flipper length (mm)",
    MASS: "Body mass (g)",
}
LENGTHS = list(LABELS)[:3]
SPECIES = {"Adelie": (BLUE, "o"), "Chinstrap": (ORANGE, "s"), "Gentoo": (GREEN, "^")}


def mass_against_measurements(train: pd.DataFrame) -> Picture:
    fig, axes = figure(3, size=(9.2, 3.4), sharey=True)
    for ax, name in zip(axes, reversed(LENGTHS), strict=True):
        _by_species(ax, train, name, MASS)
        ax.set(ylabel="")
    axes[0].set(ylabel=LABELS[MASS])
    axes[0].legend(loc="upper left")
    fig.suptitle(f"The {len(train)} training penguins")
    return Picture(fig, "Mass against three measurements. It rises with flipper length; Gentoos are much the heaviest.")


def bills_by_species(train: pd.DataFrame) -> Picture:
    fig, (left, right) = figure(2, size=(9.2, 3.6))
    _by_species(left, train, "flipper_length_mm", MASS)
    _by_species(right, train, "bill_length_mm", "bill_depth_mm")
    left.legend(loc="upper left")
    return Picture(fig, "Adelies and Chinstraps overlap in flipper length and mass, but differ in bill length.")


def two_slopes(penguins: pd.DataFrame) -> Picture:
    """Mass against bill depth, with one line for all the birds and one for each species."""
    fig, ax = figure(size=(8.2, 4))
    _by_species(ax, penguins, "bill_depth_mm", MASS)
    lines = []
    groups = [(name, penguins[penguins.species == name], colour, "-") for name, (colour, _) in SPECIES.items()]
    for name, birds, colour, style in [*groups, ("All together", penguins, INK, "--")]:
        line = np.polyfit(birds.bill_depth_mm, birds[MASS], 1)
        ends = [birds.bill_depth_mm.min(), birds.bill_depth_mm.max()]
        label = f"{name}: {line[0]:+.0f} g/mm".replace("-", "−")
        lines += ax.plot(ends, np.polyval(line, ends), style, color=colour, linewidth=2.5, label=label)
    fig.legend(handles=lines, loc="outside right upper")
    return Picture(fig, "Mass falls with bill depth over all the penguins, yet rises with it within each species.")


def compare_models(scores: dict[str, np.ndarray]) -> Picture:
    fig, ax = figure(size=(8.2, 3.6))
    for row, errors in enumerate(scores.values()):
        dots = ax.plot(errors, np.full(len(errors), row), "o", color=BLUE, alpha=0.5)
        mean = ax.plot(errors.mean(), row, "|", color=INK, markersize=18, markeredgewidth=2.5)
    ax.set_yticks(range(len(scores)), [f"{name} ({errors.mean():.0f} g)" for name, errors in scores.items()])
    ax.set(xlabel="Validation RMSE (g)", ylabel="Model, simplest first", ylim=(len(scores) - 0.5, -0.5))
    ax.legend([*dots, *mean], ["One fold", "Mean"], loc="lower right")
    return Picture(fig, "Five validation errors for each model. Those of the richer models overlap almost entirely.")


def errors_by_group(prepare_features: Function, train: pd.DataFrame) -> Explorer:
    """Each bird's cross-validated error, grouped by species and sex."""
    groups = [(species, sex) for species in SPECIES for sex in ("female", "male")]

    def stage() -> Scene:
        members = [((train.species == species) & (train.sex == sex)).to_numpy() for species, sex in groups]
        scatter = np.random.RandomState(0).uniform(-0.25, 0.25, len(train))
        fig, ax = figure(size=(7.6, 4))
        ax.axhline(0, color=GREY)
        ax.set(xlim=(-0.6, 5.6), ylim=(-2300, 1800), xlabel="Species and sex", ylabel="Predicted − actual mass (g)")
        ax.set_xticks(range(6), ["\n".join(group) for group in groups])

        @cache
        def errors_with(*columns: str) -> np.ndarray:
            return _validation_errors(prepare_features, train, columns)

        def draw(flipper: bool, bill: bool, species: bool, sex: bool, island: bool) -> str:
            text = ["species"] * species + ["sex"] * sex + ["island"] * island
            errors = errors_with(*LENGTHS[:2] * bill, *LENGTHS[2:] * flipper, *text)
            means = np.array([errors[rows].mean() for rows in members])
            for place, rows in enumerate(members):
                colour, marker = SPECIES[groups[place][0]]
                ax.plot(place + scatter[rows], errors[rows], marker, color=colour, markersize=4, alpha=0.6)
            ax.hlines(means, np.arange(6) - 0.35, np.arange(6) + 0.35, color=INK, linewidth=2.5, zorder=3)
            worst = np.abs(means).argmax()
            return (
                f"Validation RMSE {_by_fold(errors).mean():.0f} g. The black bars are group means. The furthest from "
                f"zero: {' '.join(groups[worst])}s are predicted {abs(means[worst]):.0f} g too "
                f"{'heavy' if means[worst] > 0 else 'light'}."
            )

        return fig, draw

    controls = {
        "flipper": toggle("Flipper length", True),
        "bill": toggle("Bill length and depth"),
        "species": toggle("Species"),
        "sex": toggle("Sex"),
        "island": toggle("Island"),
    }
    tries = [
        {"species": True, "sex": True},
        {"species": True, "sex": True, "island": True},
        {"species": True, "sex": True, "flipper": False},
        {"species": True, "sex": True, "island": True, "bill": True},
    ]
    return Explorer(
        stage, controls, "Prediction errors of six groups of penguins, with a bar at each group's mean.", tries
    )


def weights_across_folds(prepare_features: Function, train: pd.DataFrame) -> Explorer:
    """The three measurements' weights in each of five fits."""

    def stage() -> Scene:
        fig, ax = figure(size=(7.6, 3.2))
        ax.axvline(0, color=GREY)
        ax.set(xlim=(-500, 1200), ylim=(-0.6, 2.6), xlabel="Weight (g per standard deviation)", ylabel="Measurement")
        ax.set_yticks(range(3), [LABELS[name].removesuffix(" (mm)") for name in LENGTHS])

        @cache
        def weights_with(birds: int, *text: str) -> np.ndarray:
            table = train.iloc[:birds]
            found = []
            for rows, _, A, _, model in _fits(prepare_features, table, [*LENGTHS, *text]):
                # The student chose the order of the columns, so each is found by its likeness to the measurement.
                likeness = np.corrcoef(table[LENGTHS].iloc[rows].to_numpy(), A, rowvar=False)[:3, 3:]
                found.append(model.coef_[np.nanargmax(likeness, axis=1)])
            return np.array(found)

        def draw(birds: int, species: bool, sex: bool) -> str:
            weights = weights_with(birds, *["species"] * species, *["sex"] * sex)
            heights = np.arange(3) + np.linspace(-0.2, 0.2, 5)[:, None]
            ax.plot(weights.ravel(), heights.ravel(), "o", color=BLUE, alpha=0.8)
            spans = [f"{low:.0f} to {high:.0f}" for low, high in zip(weights.min(0), weights.max(0), strict=True)]
            text = "One dot for each fold's fit. Flipper length: {2}. Bill depth: {1}. Bill length: {0}."
            return text.format(*spans).replace("-", "−")

        return fig, draw

    controls = {
        "species": toggle("Also give it species"),
        "sex": toggle("Also give it sex"),
        "birds": choice("Penguins used", [len(train), 100, 50, 25]),
    }
    return Explorer(stage, controls, "Five estimates of the weight of each of three measurements.")


def fold_errors(prepare_features: Function, train: pd.DataFrame, columns: Sequence[str], model: Any = None) -> Any:
    """The five validation RMSEs of a scikit-learn model of mass, least squares by default, on these columns."""
    return _by_fold(_validation_errors(prepare_features, train, columns, model))


def out_of_fold(fit: Function, X: pd.DataFrame, y: pd.Series) -> pd.Series:
    """Each row's prediction from a model that was fitted to the other four folds."""
    pieces = [
        pd.Series(tidy(fit)(X.iloc[rows], y.iloc[rows]).predict(X.iloc[held]), index=held)
        for rows, held in _folds(len(X))
    ]
    return pd.concat(pieces).sort_index().set_axis(X.index).rename("predicted")


def own_fold_errors(fit: Function, X: pd.DataFrame, y: pd.Series) -> np.ndarray:
    """The five validation RMSEs of the models that `fit` makes."""
    return _by_fold((out_of_fold(fit, X, y) - y).to_numpy(dtype=float))


def tidy(fit: Function) -> Function:
    """`fit`, working on copies, and giving a model whose `predict` returns a flat array whatever its style."""

    def fitted(X: pd.DataFrame, y: pd.Series) -> Any:
        model: Any = fit(X.copy(), y.copy())
        predict: Any = getattr(model, "predict", model)
        return SimpleNamespace(predict=lambda rows: np.asarray(predict(rows.copy())).ravel())

    return fitted


def _by_species(ax: Any, birds: pd.DataFrame, x: str, y: str) -> None:
    for name, (colour, marker) in SPECIES.items():
        rows = birds[birds.species == name]
        ax.scatter(rows[x], rows[y], s=14, color=colour, marker=marker, alpha=0.6, label=name)
    ax.set(xlabel=LABELS[x], ylabel=LABELS[y])


@cache
def _folds(n: int) -> list[Any]:
    from sklearn.model_selection import KFold

    return list(KFold(5, shuffle=True, random_state=0).split(np.arange(n)))


def _by_fold(errors: np.ndarray) -> np.ndarray:
    return np.sqrt([np.mean(errors[held] ** 2) for _, held in _folds(len(errors))])


def _fits(prepare: Function, table: pd.DataFrame, columns: Sequence[str], model: Any = None) -> Iterator[Any]:
    """For each fold: the fitting rows, the held rows, the features of each, and the fitted model."""
    from sklearn.base import clone
    from sklearn.linear_model import LinearRegression

    chosen, masses = table[list(columns)], table[MASS].to_numpy()
    for rows, held in _folds(len(table)):
        halves = [chosen.iloc[part].copy() for part in (rows, held)]
        with quiet():
            prepared = prepare(*halves) if columns else [np.zeros(len(half)) for half in halves]
        A, B = (_matrix(features, len(half)) for features, half in zip(prepared, halves, strict=True))
        yield rows, held, A, B, clone(LinearRegression() if model is None else model).fit(A, masses[rows])


def _matrix(features: Any, rows: int) -> np.ndarray:
    dense = features.toarray() if hasattr(features, "toarray") else features
    return np.asarray(dense, dtype=float).reshape(rows, -1)


def _validation_errors(prepare: Function, table: pd.DataFrame, columns: Sequence[str], model: Any = None) -> np.ndarray:
    predicted = np.empty(len(table))
    for _, held, _, B, fitted in _fits(prepare, table, columns, model):
        predicted[held] = fitted.predict(B)
    return predicted - table[MASS].to_numpy()
