"""A release records the course's pictures, and draws again only what has changed."""

import contextlib
import json
import shutil
from unittest import mock

import pytest

from classroom import FIRST, ROOT, code_cell, editing_source, put, reglab
from course_material import ASSIGNMENTS
from reglab.recordings import recordings_of
from reglab_grader.authoring import recording
from reglab_grader.cells import read_source, role
from reglab_grader.course import Course
from reglab_grader.grading.plan import support_files
from reglab_grader.questions.stages import stages
from student_session import RECORDED, Session

FEED = """\
%matplotlib inline
from reglab.controls import slider
from reglab.explorer import Explorer
from reglab.plotting import figure

def own(error):
    def stage():
        fig, ax = figure(size=(3, 2))
        def draw(times):
            ax.plot(times / 3, 0.5, "o")
            return f"Your error, {times} times, is {times * error():g}."
        return fig, draw
    return Explorer(stage, {"times": slider("Times", 1, 3, 1)}, "A dot.")

prices = datasets.housing().price.to_numpy()
with your_code():
    spread = mae(prices, 0 * prices)"""
FED, DIRECT = "own(spread.item)", "own(lambda: mse(np.ones(2), np.zeros(2)))"


def tagged(source, *tags):
    return code_cell(source) | {"id": f"own{abs(hash(source))}", "metadata": {"tags": ["display-only", *tags]}}


def pictures(folder):
    return {path.name: path.read_bytes() for path in folder.glob("*")}


@pytest.fixture
def drawings():
    """The last line of each cell that has been drawn since this was last asked."""
    with mock.patch.object(recording, "_draw", wraps=recording._draw) as draw:

        def drawings():
            jobs = [job for call in draw.call_args_list for job in call.args[0]]
            draw.reset_mock()
            return [job["source"].splitlines()[-1] for job in jobs]

        yield drawings


def record(root):
    course = Course(root)
    return recording.record(course, FIRST, stages(course, FIRST), support_files(course, FIRST))


@pytest.mark.parametrize("assignment", ASSIGNMENTS)
def test_the_committed_recordings_are_fresh_and_a_new_course_draws_none(whole_course, assignment):
    released = f"release/{assignment}/reglab_files/pictures"
    stored = pictures(recording.stored_pictures(Course(ROOT), assignment))
    assert stored == pictures(ROOT / released) == pictures(whole_course / released), "run: make release"
    assert 0 < sum(map(len, stored.values())) < 500_000
    assert not any("pictures" in name for name in support_files(Course(whole_course), assignment))


def test_an_instructors_explorers_are_recorded_and_follow_the_data(course, drawings):
    with editing_source(course) as notebook:
        notebook["cells"][0]["source"] += " Reworded."
        notebook["cells"][-1:-1] = [tagged(FEED), *(tagged(code, "explorer") for code in (FED, DIRECT, "own(1 / 0)"))]
        notebook["cells"][-2]["metadata"]["tags"].append("raises-exception")
    assert "`own(1 / 0)` has no recorded picture, since with the solutions it raises Zero" in reglab(course, "release")
    assert not any("lesson" in line for line in drawings())

    with contextlib.chdir(course / "release" / FIRST):
        session = Session().define(read_source(Course(course).released(FIRST)))
        session.run(FEED.partition("\n")[2])
        fed, direct = session.run(FED), session.run(DIRECT)
        assert RECORDED in fed and "This needs `spread`" in fed and "Write `mae`" in fed and "is 293.546" in fed
        assert RECORDED in direct and "This needs `mse`." in direct and "error, 1 times, is 1." in direct
        (shown,) = recordings_of(DIRECT)
        assert [shot.label for shot in shown.shots] == ["As it opens", "Times: 2", "Times: 3"]
        assert len(set(shown.pictures())) == 3 and shown.shots[2].caption.startswith("The course's error, 3 times")

    with editing_source(course) as notebook:
        del notebook["cells"][-2]
    put(course / "reglab_files" / "housing.csv", "area,bedrooms,price\n1,2,30\n2,1,50\n")
    files, warnings = record(course)
    assert drawings() == [FED, DIRECT] and not warnings
    assert b"1 times, is 40." in files["reglab_files/pictures/index.json"]
    assert record(course) == (files, []) and drawings() == []


def test_a_changed_answer_redraws_only_its_own_explorer_and_a_removed_one_leaves_nothing(course, drawings):
    with editing_source(course) as notebook:
        answer = next(c for c in notebook["cells"] if role(c) == "answer" and "def mae" in "".join(c["source"]))
        answer["source"] = "".join(answer["source"]) + "\n# Changed."
        notebook["cells"] = [c for c in notebook["cells"] if "rotate_plane" not in "".join(c["source"])]
    files, _ = record(course)
    assert drawings() == ["lesson.move_outlier(rmse, mae)"]
    assert len(json.loads(files["reglab_files/pictures/index.json"])["cells"]) == 2 and len(files) == 3
    assert len(pictures(recording.stored_pictures(Course(course), FIRST))) == 3


def test_a_course_with_no_recordings_whose_cell_stops_python_is_warned_of(course):
    shutil.rmtree(recording.stored_pictures(Course(course), FIRST))
    with editing_source(course) as notebook:
        notebook["cells"].insert(2, tagged("import os\nos._exit(1)", "explorer"))
    files, warnings = record(course)
    assert not files and len(warnings) == 4 and all("a cell stopped Python" in warning for warning in warnings)
