"""What explorers show while answers are unwritten or wrong, and that their pictures are true."""

import json
import re
import shutil

import numpy as np
import pytest

from course_material import ASSIGNMENTS, SHIPPED, exercises_of, source_of
from reglab.explorer import named_by, quiet
from reglab.lessons import descent, gradients, overfitting
from reglab_grader.cells import EXPLORER_TAG, tags
from student_session import RECORDED, Session, named

BOWL = "lesson.down_the_bowl(gradient_descent, bowl_gradient)"
STEPS = "lesson.sum_of_steps(arctan_features, fit_basis)"
TRANSPOSED = "def arctan_features(x, b, s):\n    return np.vstack([np.ones(len(x)), np.arctan(s * x - b[:, None])])"


@pytest.fixture
def student(monkeypatch):
    """A kernel beside the released notebook, with right answers but for those given."""

    def student(assignment, **answers):
        (assignment,) = SHIPPED.assignments([assignment])
        monkeypatch.chdir(SHIPPED.released(assignment).parent)
        return Session().define(source_of(assignment), **answers)

    return student


def unwritten(name):
    return {name: f"def {name}(*arguments):\n    raise NotImplementedError()"}


def explorer_cells(assignment):
    return [cell.source for cell in source_of(assignment).cells if EXPLORER_TAG in tags(cell)]


def test_the_four_pictures_of_gradient_descent_are_recorded_and_none_is_called_the_students(student):
    session = student("04", **unwritten("gradient_descent"))
    session.run("housing = datasets.housing()")
    cells = [
        c.source for c in source_of("04-gradients").cells if re.search(r"lesson.*\(gradient_d|fog_lifted", c.source)
    ]
    assert len(cells) == 4
    for said in map(session.run, cells):
        assert RECORDED in said and "data:image/png" in said and named(said) == {"gradient_descent"}
    for index in SHIPPED.root.glob("release/*/reglab_files/pictures/index.json"):
        shown = [each for cell in json.loads(index.read_bytes())["cells"] for each in cell["shown"]]
        assert not re.search(r"(?i)\byour\b", str([each["shots"] for each in shown]))


def test_an_undefined_function_and_a_new_kernel_get_the_picture_and_what_to_do(student):
    said = student("04", gradient_descent=None).run(BOWL)
    assert RECORDED in said and "This needs `gradient_descent`, which is not defined yet" in said
    said = Session().run(f"{BOWL}  # again")
    assert RECORDED in said and "`lesson` is not defined yet. To resume" in said


def test_an_edited_cell_still_finds_its_recording(student):
    assert RECORDED in student("04", **unwritten("gradient_descent")).run(f"print('mine')\n{BOWL}")


def test_only_the_function_that_is_unwritten_is_asked_for(student):
    session = student("01", rmse="def rmse(a, b):\n    return mse(a, b) ** 0.5", **unwritten("mse"))
    assert named(session.run("lesson.move_outlier(rmse, mae)")) == {"mse"}


def test_right_answers_draw_their_own_picture_with_no_notice(student):
    session = student("04", **unwritten("chain_gradient"))
    session.run("lesson.through_the_layers(chain_gradient)")
    said = session.run(BOWL)
    assert "data:image/png" in said and RECORDED not in said and "does not pass" not in said


def test_a_wrong_value_is_drawn_under_the_check_that_fails(student):
    session = student("11", softmax="def softmax(S):\n    return np.exp(S) / np.exp(S).sum(axis=0)")
    said = session.run("lesson.scores_to_probabilities(softmax)")
    assert "(1.000, 1.000, 1.000)" in said and RECORDED not in said
    assert 'Your `softmax` does not pass `check("softmax")`' in said
    _, above, image, *_ = (
        session.namespace["lesson"].scores_to_probabilities(session.namespace["softmax"]).widget().children
    )
    assert "does not pass" in above.value and image.value


def test_a_further_demand_counts_once_the_student_has_reached_its_check(student):
    session = student("11", softmax="def softmax(S):\n    return np.exp(S) / np.exp(S).sum(axis=1, keepdims=True)")
    assert "does not pass" not in session.run("lesson.scores_to_probabilities(softmax)")
    session.run('check("softmax_stable")')
    assert 'check("softmax_stable")' in session.run("lesson.scores_to_probabilities(softmax)")


def test_a_function_that_passes_is_not_blamed_for_what_it_was_given(student):
    session = student("06", arctan_features=TRANSPOSED)
    said = session.run(STEPS)
    assert named(said) == {"arctan_features"} and RECORDED in said
    session.run("x = np.linspace(0, 1, 9)\ndef steps(x):\n    return arctan_features(x, np.arange(2.0), 1.0)")
    assert named(session.run("with your_code():\n    fit_basis(steps, x, x, x)")) == {"arctan_features"}


@pytest.mark.parametrize("assignment", ASSIGNMENTS[1:])
def test_a_wrong_shape_from_any_function_blames_that_function_alone(student, assignment, monkeypatch):
    monkeypatch.setattr("reglab.explorer.lay_out", lambda _: None)  # only the words matter here
    session = student(assignment)
    session.run("training = datasets.penguins().dropna()")
    targets = {exercise.target for exercise in exercises_of(assignment).values()}
    for source in explorer_cells(assignment):
        for name in sorted(targets & set(re.findall(r"\w+", source))):
            right = session.namespace[name]
            session.run(f"def {name}(*arguments):\n    return np.ones((7, 13))")
            explorer = eval(source, session.namespace)
            said = repr(explorer.frame().problem or explorer.suspects.warning())
            assert named(said) == {name} and "Error" not in said, (source, said)
            session.namespace[name] = right


@pytest.mark.parametrize("index", [None, "{", '{"format": 99}', '{"format": 1, "cells": [{}]}'])
def test_with_no_usable_recordings_an_explorer_says_what_it_needs(student, tmp_path, monkeypatch, index):
    session = student("04", **unwritten("gradient_descent"))
    monkeypatch.chdir(shutil.copytree(".", tmp_path / "old", ignore=shutil.ignore_patterns("*.webp", "index.json")))
    if index:
        (tmp_path / "old/reglab_files/pictures/index.json").write_text(index)
    said = session.run(BOWL)
    assert named(said) == {"gradient_descent"} and RECORDED not in said


def test_a_lost_picture_file_is_reported(student, tmp_path, monkeypatch):
    session = student("04", **unwritten("gradient_descent"))
    monkeypatch.chdir(shutil.copytree(".", tmp_path / "part", ignore=shutil.ignore_patterns("*.webp")))
    assert "could not be read" in session.run(BOWL)


def drawn(explorer, panel, **settings):
    """The points of the first line that a frame adds to a panel."""
    values = explorer.values(**settings)
    with quiet():
        fig, draw = explorer.stage(**named_by(explorer.stage, values))
        before = len(fig.axes[panel].lines)
        draw(**named_by(draw, values))
    return fig.axes[panel].lines[before].get_xydata()


def reference(assignment, name):
    return exercises_of(assignment)[name].reference


def test_a_runaway_path_keeps_its_direction():
    explorer = descent.step_through(reference("05-descent", "gradient_step"))
    path = drawn(explorer, 1, lr=0.1, step=100)
    far = path[np.abs(path).max(axis=1) > 1e5]
    steepest = np.linalg.eigh([[3, 8], [8, 34]])[1][:, 1]  # of ZᵀZ for the three points
    assert len(far) > 20 and np.allclose(far[:, 1] / far[:, 0], steepest[1] / steepest[0], rtol=1e-3)


def test_the_bowls_path_and_heights_are_not_clipped():
    walk, slope = (reference("04-gradients", name) for name in ("gradient_descent", "bowl_gradient"))
    explorer = gradients.down_the_bowl(walk, slope)
    assert np.allclose(drawn(explorer, 0, lr=1.2, step=40)[:, 1], 10 * (-1.4) ** np.arange(41))
    assert (np.diff(drawn(explorer, 1, lr=0.5, step=40)[:, 1]) < 0).all()
    assert "diverges" in explorer.frame(lr=1.04).caption and "diverges" not in explorer.frame(lr=1.0).caption
    assert "left the picture" in gradients.over_the_saddle(walk).frame(y=0.001).caption


def test_a_share_beyond_the_limit_is_quoted_as_it_is_and_said_to_diverge():
    explorer = descent.raw_against_scaled(*(reference("05-descent", n) for n in ("gradient_step", "max_stable_lr")))
    caption = explorer.frame(share=1.05).caption
    assert "η = 1.05," in caption and caption.count("diverges") == 2
    assert not any("diverges" in explorer.frame(share=share, step=60).caption for share in (0.5, 0.95, 1.0))


def test_the_fold_slider_ends_at_k():
    panel, *_, text = overfitting.take_turns(reference("07-overfitting", "kfold_rmse")).widget().children
    fold, k, *_ = panel.children
    assert fold.max == 5
    k.value, fold.value = 10, 9
    assert "Fold 9 of 10" in text.value
    k.value = 3
    assert (fold.max, fold.value) == (3, 3) and "Fold 3 of 3" in text.value
