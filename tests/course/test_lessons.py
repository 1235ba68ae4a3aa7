"""Each notebook's form, figures and explorers."""

import copy
import re
import zlib

import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg

from course_material import ASSIGNMENTS, SHIPPED, beside, exercises_of, source_of
from reglab.explorer import Explorer, named_by, quiet
from reglab.plotting import Picture, cut_off
from reglab_grader.authoring.answer_cells import Filler
from reglab_grader.authoring.walkthrough import explorers, walk
from reglab_grader.cells import EXPLORER_TAG, read_source, role, tags
from reglab_grader.questions.derived import derive

each_assignment = pytest.mark.parametrize("assignment", ASSIGNMENTS)


def with_bodies(assignment, body):
    notebook = copy.deepcopy(source_of(assignment))
    for cell in notebook.cells:
        cell.source = re.sub(r"### BEGIN SOLUTION.*?### END SOLUTION", body, cell.source, flags=re.S)
    return notebook


def unlabelled(fig):
    """The axes that have no x or no y label, on themselves or on an axis that they share."""
    return [
        ax
        for ax in fig.axes
        if ax.axison and ax.get_label() != "<colorbar>"
        if not any(other.get_xlabel() for other in ax.get_shared_x_axes().get_siblings(ax))
        or not any(other.get_ylabel() for other in ax.get_shared_y_axes().get_siblings(ax))
    ]


@pytest.fixture(autouse=True)
def in_the_notebooks_folder(assignment):
    with beside(assignment):
        yield


@each_assignment
def test_answer_cells_match_their_definitions(assignment):
    path = SHIPPED.source(assignment)
    notebook = read_source(path)
    assert Filler(SHIPPED).fill(path, notebook, exercises_of(assignment).values()) == ([], [])
    derive(SHIPPED, notebook, path.name)
    assert notebook == source_of(assignment)


@each_assignment
def test_figures_are_labelled_and_explorers_run_at_both_ends_of_each_control(assignment, monkeypatch):
    # Frames are only compared here, so they need not be compressed.
    monkeypatch.setattr("reglab.explorer.png", lambda figure: zlib.crc32(figure.canvas.buffer_rgba()))
    for cell, shown in walk(source_of(assignment)):
        assert isinstance(shown, Explorer) == (EXPLORER_TAG in tags(cell))
        if isinstance(shown, Picture):
            assert shown.alt and not unlabelled(shown.figure), cell.source
        if isinstance(shown, Explorer):
            check_explorer(shown, cell.source)


def _within(control, value):
    return control.ends[0] <= value <= control.ends[-1] if control.stops else value in control.ends


def check_explorer(explorer, where):
    opening = explorer.frame()
    assert opening.problem is None and opening.caption and explorer.alt, (where, opening.problem)
    values = {name: control.value for name, control in explorer.controls.items()}
    with quiet():
        fig = explorer._backdrop(**named_by(explorer.stage, values)).fig
    assert not unlabelled(fig) and not cut_off(fig), where
    limits = [(ax.get_xlim(), ax.get_ylim()) for ax in fig.axes]
    for name, control in explorer.controls.items():
        frames = [explorer.frame(**{name: end}) for end in control.ends]
        assert [frame.problem for frame in frames if frame.problem] == [], (where, name)
        assert len({frame.image for frame in [opening, *frames]}) > 1, f"{name} changes nothing in {where}"
        if control.stops and isinstance(control.value, int):
            # A slider's last notch still does something, unless the caption says that the run had ended by then.
            top = explorer.values(**{name: control.stops[-1]})[name]
            before = explorer.frame(**{name: max(stop for stop in control.stops if stop < top)})
            assert before != frames[-1] or "ended the walk" in before.caption, f"{name} ends idly in {where}"
    for tried in explorer.tries:
        assert all(_within(explorer.controls[name], value) for name, value in tried.items()), (where, tried)
    for end in (0, -1):
        corner = explorer.frame(**{name: control.ends[end] for name, control in explorer.controls.items()})
        assert corner.problem is None, where
    assert [(ax.get_xlim(), ax.get_ylim()) for ax in fig.axes] == limits, where
    assert explorer.frame() == opening, f"a frame leaves marks behind in {where}"


@each_assignment
@pytest.mark.parametrize(
    ("body", "words"),
    [("raise NotImplementedError()", "This needs `"), ("1 / 0", "raised ZeroDivisionError")],
)
def test_an_explorer_says_in_one_line_what_is_missing(assignment, body, words, monkeypatch):
    monkeypatch.setattr(FigureCanvasAgg, "draw", lambda _: None)  # only the words matter here
    targets = {exercise.target for exercise in exercises_of(assignment).values()}
    notebook = with_bodies(assignment, body)
    cells = [cell.source for cell in notebook.cells if EXPLORER_TAG in tags(cell)]
    for source, explorer in zip(cells, explorers(notebook).values(), strict=True):
        given = targets & set(re.findall(r"\w+", source.partition("(")[2]))
        problem = repr(explorer.frame().problem)
        if given:
            assert words in problem and "\n" not in problem, source
            assert any(f"`{name}`" in problem for name in given), problem
        else:
            assert problem == "None", source


@each_assignment
def test_stated_points_are_the_points_given(assignment):
    cells = source_of(assignment).cells
    given = {
        kind: sum(cell.metadata.nbgrader.points for cell in cells if role(cell) == kind) for kind in ("test", "written")
    }
    stated = re.search(r"\*\*Points:\*\* (\d+) for code, (\d+) for", cells[0].source)
    assert [int(points) for points in (stated.groups() if stated else (0, 0))] == list(given.values())
    headings = [re.findall(r"^#+ .*\((\d+) points?\)", c.source, re.M) for c in cells if role(c) == "prose"]
    assert sum(int(points) for found in headings for points in found) == sum(given.values())
    for cell in cells:
        if role(cell) == "written":
            assert "**Model answer.**" in cell.source and "**Marking guide**" in cell.source
