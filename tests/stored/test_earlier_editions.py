"""Where an exercise has come to ask for more, a notebook of the first release is held to what that asked."""

import json
import zipfile

import pytest

from classroom import ROOT, Desk, blank, lost
from course_material import source_of
from reglab_grader.authoring.simulate import filled
from reglab_grader.cells import grade_id, role

EXACT_ZERO = """def zscore_scale(X_train, X_new):
    sigma = X_train.std(axis=0)
    return (X_new - X_train.mean(axis=0)) / np.where(sigma == 0, 1, sigma)"""
ANOTHER_MODEL = """def describe_fit(model, params, X, y, weights, X_new):
    model = type(model)(**params).fit(X, y, weights)
    report = dict.fromkeys(["rank_", "singular_", "feature_names_in_"]) | vars(model)
    return report | dict(params=model.get_params(), predictions=model.predict(X_new), score=model.score(X, y, weights))
"""
BY_SPREAD = """def fit_simple(x, y):
    if (spread := ((x - x.mean()) ** 2).sum()) == 0:
        raise ValueError
    slope = (x - x.mean()) @ y / spread
    return y.mean() - slope * x.mean(), slope"""


@pytest.mark.parametrize(
    ("assignment", "answers", "tightened"),
    [
        ("02-least-squares", {"fit_simple": BY_SPREAD}, {"fit_simple_constant_x"}),
        (
            "03-features",
            {"zscore_scale": EXACT_ZERO, "describe_fit": ANOTHER_MODEL},
            {"zscore_constant_column", "describe_fit"},
        ),
    ],
)
def test_what_earned_full_marks_then_still_does_but_not_on_todays_notebook(assignment, answers, tightened):
    with zipfile.ZipFile(ROOT / "tests" / "stored" / "notebooks-1.0.0.zip") as archive:
        then = json.loads(archive.read(f"{assignment}.ipynb"))
    right = {grade_id(cell): cell.source for cell in source_of(assignment).cells if role(cell) == "answer"}
    desk = Desk(ROOT, assignment, hints=False)
    assert lost(desk(filled(then, right | answers))) == {}
    assert lost(desk(filled(blank(assignment), right | answers))).keys() == tightened
    assert (
        lost(desk(filled(then, right | {name: f"def {name}(*_):\n    return 1" for name in answers}))).keys()
        >= tightened
    )
