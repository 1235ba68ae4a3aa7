"""12's reference against NumPy, the margins of its open-ended exercises, and the numbers in its prose.

REGLAB_TEST_SECRETS=100 tries the margins under a hundred secrets.
"""

import os
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from pytest import approx
from sklearn.compose import make_column_transformer
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.ensemble import GradientBoostingRegressor, RandomForestClassifier, RandomForestRegressor
from sklearn.linear_model import LinearRegression, LogisticRegression, RidgeCV
from sklearn.model_selection import train_test_split
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, PolynomialFeatures, StandardScaler

from course_material import exercises_of, shipped_check
from reglab import datasets
from reglab.checking.assess import assess
from reglab.checking.trial import run_trial
from reglab.lessons import capstone as lesson
from reglab_solutions.capstone import evaluate, fit_mass_model, fit_species_model, prepare_features, select_model

SECRETS = [f"margin-{number}" for number in range(int(os.environ.get("REGLAB_TEST_SECRETS", "1")))]
PENGUINS = datasets.penguins().dropna()
TRAINING, ENVELOPE = train_test_split(PENGUINS, test_size=83, stratify=PENGUINS.species, random_state=0)
FLIPPER, TEXT = ["flipper_length_mm"], ["species", "island", "sex"]
LENGTHS = ["bill_length_mm", "bill_depth_mm", *FLIPPER]
SIX, FOUR = [*TEXT, *LENGTHS], [*LENGTHS, "body_mass_g"]


def fitter(columns, *steps):
    encode = make_column_transformer(
        (OneHotEncoder(), [name for name in columns if name in TEXT]),
        (StandardScaler(), [name for name in columns if name not in TEXT]),
    )
    return lambda X, y: make_pipeline(encode, *steps).fit(X, y)


def from_the_public_table(fit):
    return lambda X, y: fit(PENGUINS[X.columns], PENGUINS[y.name])


def looked_up(X, y):
    """The answer of the likest real penguin, once the colony's units are undone."""
    numeric = list(X.select_dtypes("number"))
    units = X[numeric].mean() / PENGUINS[numeric].mean()
    model = from_the_public_table(fitter(list(X), KNeighborsRegressor(1)))(X, y)
    scale = y.mean() / PENGUINS[y.name].mean()
    return lambda rows: scale * model.predict(rows.assign(**rows[numeric] / units))


SENSIBLE = {
    "fit_mass_model": {
        "no sex": fitter(["species", *LENGTHS], LinearRegression()),
        "quadratic ridge": fitter(SIX, PolynomialFeatures(2), RidgeCV()),
        "neighbours": fitter(SIX, KNeighborsRegressor()),
        "forest": fitter(SIX, RandomForestRegressor(20, random_state=0)),
        "boosting": fitter(SIX, GradientBoostingRegressor(n_estimators=40, random_state=0)),
    },
    "fit_species_model": {
        "bill only": fitter(LENGTHS[:2], LogisticRegression()),
        "discriminant": fitter(FOUR, LinearDiscriminantAnalysis()),
        "neighbours": fitter(FOUR, KNeighborsClassifier()),
        "forest": fitter(FOUR, RandomForestClassifier(20, random_state=0)),
    },
}
POOR = {
    "fit_mass_model": {
        "mean": fitter(FLIPPER, DummyRegressor()),
        "flipper": fitter(FLIPPER, LinearRegression()),
        "public table": from_the_public_table(fit_mass_model),
        "looked up": looked_up,
    },
    "fit_species_model": {
        "commonest": fitter(FLIPPER, DummyClassifier()),
        "flipper": fitter(FLIPPER, LogisticRegression()),
        "public table": from_the_public_table(fit_species_model),
    },
}


@cache
def checks(name):
    without_mistakes = replace(exercises_of("12-capstone")[name])
    return [shipped_check(name), *map(without_mistakes.hidden_check, SECRETS)]


def verdicts(name, candidate):
    return [assess(check, run_trial(candidate, check.request())) for check in checks(name)]


@pytest.mark.parametrize(("name", "model"), [(name, model) for name in SENSIBLE for model in SENSIBLE[name]])
def test_a_sensible_model_passes_under_every_secret(name, model):
    assert [v.hint for v in verdicts(name, SENSIBLE[name][model]) if not v.passed] == []


@pytest.mark.parametrize(("name", "model"), [(name, model) for name in POOR for model in POOR[name]])
def test_a_poor_or_borrowed_model_fails_on_its_score_under_every_secret(name, model):
    assert all(v.outcome == "wrong" and "new birds" in v.happened for v in verdicts(name, POOR[name][model]))


@pytest.mark.parametrize("name", SENSIBLE)
def test_held_out_answers_never_reach_the_candidate(name):
    assert {key for check in checks(name) for case in check.request()["cases"] for key in case} == {"X", "y", "X_new"}


@pytest.mark.parametrize(("numeric", "text"), [(FOUR, TEXT), (FLIPPER, []), ([], ["island"])])
def test_features_agree_with_scikit_learn(numeric, text):
    train, test = (table[text + numeric] for table in (TRAINING[TRAINING.island != "Dream"], ENVELOPE))
    encoder = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
    recipe = make_column_transformer((StandardScaler(), numeric), (encoder, text)).fit(train)
    for ours, table in zip(prepare_features(train, test), (train, test), strict=True):
        assert ours == approx(recipe.transform(table))


def test_the_published_cross_validation_scores():
    errors = [lesson.fold_errors(prepare_features, PENGUINS, columns).mean() for columns in ([], FLIPPER, SIX)]
    assert errors == approx([807, 396, 292], abs=0.5)
    assert lesson.own_fold_errors(fit_mass_model, PENGUINS[SIX], PENGUINS.body_mass_g).mean() == approx(292, abs=0.5)
    named = lesson.out_of_fold(fit_species_model, PENGUINS[FOUR], PENGUINS.species)
    assert np.mean(named == PENGUINS.species) == approx(0.99, abs=0.005)


def test_the_comparison_of_models_is_as_the_prose_says():
    sets = {"mean": [], "flipper": FLIPPER, "words": ["species", "sex"], "three": ["species", "sex", *FLIPPER]}
    scores = {name: lesson.fold_errors(prepare_features, TRAINING, c) for name, c in (sets | {"six": SIX}).items()}
    assert [errors.mean() for errors in scores.values()] == approx([807, 398, 319, 298, 291], abs=0.5)
    assert np.ptp(scores["six"]) > 80
    assert select_model(scores) == "three"
    assert np.mean(TRAINING.species == "Adelie") == approx(0.44)


def test_the_final_report_agrees_with_numpy():
    def design(birds):
        levels = [birds[name] == level for name in TEXT for level in sorted(set(PENGUINS[name]))[1:]]
        return np.column_stack([np.ones(len(birds)), birds[LENGTHS], *levels])

    w = np.linalg.lstsq(design(TRAINING), TRAINING.body_mass_g)[0]
    report = evaluate(fit_mass_model, TRAINING[SIX], TRAINING.body_mass_g, ENVELOPE[SIX], ENVELOPE.body_mass_g)
    assert report["test"] == approx(np.linalg.norm(design(ENVELOPE) @ w - ENVELOPE.body_mass_g) / 83**0.5)
    assert [report["test"], report["baseline"]] == approx([294, 798], abs=0.5)


def test_the_weights_depend_on_their_company():
    explorer = lesson.weights_across_folds(prepare_features, TRAINING)
    assert "Flipper length: 695 to 743. Bill depth: 34 to 55" in explorer.frame().caption
    assert "Flipper length: 261 to 320. Bill depth: 271 to 319" in explorer.frame(species=True).caption
    assert "Bill depth: −182 to −141" in explorer.frame(sex=True).caption


def test_the_slope_on_bill_depth_changes_sign():
    groups = [PENGUINS, *(birds for _, birds in PENGUINS.groupby("species"))]
    slopes = [birds.bill_depth_mm.cov(birds.body_mass_g) / birds.bill_depth_mm.var() for birds in groups]
    assert slopes == approx([-193, 218, 205, 368], abs=0.5)
