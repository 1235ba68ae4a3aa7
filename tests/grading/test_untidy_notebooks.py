"""Scratch code costs a right answer nothing, and a notebook's last cell says what the grader will.

REGLAB_TEST_NOTEBOOKS sets how many random notebooks are tried.
"""

import contextlib
import os
import random
import re
import time
from dataclasses import replace

import numpy as np
import pytest
from IPython.utils.capture import capture_output

import reglab
from classroom import (
    FIRST,
    HALVED,
    NOTEBOOK,
    POINTS,
    RIGHT,
    Desk,
    blank,
    cell,
    code_cell,
    configure,
    editing_source,
    graded,
    lost,
    marked,
    place,
    put,
    solved,
    submit,
    with_cell,
)
from classroom import reglab as command
from reglab.checking.cards import finding_card
from reglab.checking.visible import examine

LIMITS = replace(Desk.LIMITS, timeout=1)
FOREVER = "import time; time.sleep(99)"


def last_cell(folder, notebook):
    put(folder / "reglab_files" / "limits.json", {"timeout": LIMITS.timeout})
    put(folder / NOTEBOOK, notebook)
    with contextlib.chdir(folder), capture_output() as shown:
        reglab.check_saved(NOTEBOOK)
    return shown.stdout + "".join(output.data["text/plain"] for output in shown.outputs)


@pytest.fixture
def both(desk, tmp_path):
    """The grader's verdict, once the last cell is seen to pass and fail the same answers."""

    def both(notebook):
        verdict, said = desk(notebook, limits=LIMITS), last_cell(tmp_path, notebook)
        assert set(re.findall(r"✓ `(\w+)`", said)) == POINTS.keys() - lost(verdict).keys(), said
        return verdict

    return both


def below(notebook, source, name="test_mse"):
    notebook["cells"].insert(place(notebook, name) + 1, code_cell(source))
    return notebook


def pasted_below_its_check(source):
    notebook = solved()
    notebook["cells"].insert(place(notebook, "test_mse") + 1, cell(notebook, "mse") | {"source": source, "id": "copy"})
    return notebook


R2_BY_SUMS = "def r2(a, b):\n    return 1 - len(a) * mse(a, b) / sum((a - a.mean()) ** 2)"
NEEDS_SIZE = "def mae(a, b):\n    return size(a - b).mean()"
WORKING = {
    "a failing line above": (solved(mae=f"print(y_true - y_pred)\n{RIGHT['mae']}"), "mae"),
    "overwritten below": (solved(mse=f"{RIGHT['mse']}\nmse = mse(np.ones(2), np.zeros(2))"), "mse"),
    "a long trial below": (solved(mae=f"{RIGHT['mae']}\nwhile True: mae(np.ones(2), np.ones(2))"), "mae"),
    "a long search beside an import": (
        with_cell(solved(mae=NEEDS_SIZE), f"from numpy import abs as size\n{FOREVER}"),
        "mae",
    ),
    "a built-in's name taken": (solved(mse=f"{RIGHT['mse']}\nsum = 152", r2=R2_BY_SUMS), "r2"),
    "mended below its check": (below(solved(mse=HALVED), RIGHT["mse"]), "mse"),
    "a helper below the check": (below(solved(mae=NEEDS_SIZE), "size = abs", "test_mae"), "mae"),
    "a copy below the check, made wrong": (pasted_below_its_check(HALVED), "rmse"),
    "a syntax error below": (solved(mae=f"{RIGHT['mae']}\nprint('why"), "mae"),
    "a constant changed later": (
        solved(mae="P = 1\ndef mae(a, b):\n    return (abs(a - b) ** P).mean()\nP = 7"),
        "mae",
    ),
    "a magic atop": (solved(mae=f"%matplotlib inline\n{RIGHT['mae']}"), None),
    "a name set by a call": (solved(mae=f"def ready():\n    global size\n    size = abs\nready()\n{NEEDS_SIZE}"), None),
}


@pytest.mark.parametrize(("notebook", "noted"), WORKING.values(), ids=WORKING)
def test_a_working_notebook_gets_full_marks_from_both(both, notebook, noted):
    verdict = both(notebook)
    assert lost(verdict) == {}
    assert (
        any(f"`{noted}` fails" in note and "counts" in note for note in verdict.notes) if noted else not verdict.notes
    )


BY_HELPER = "def size(e):\n    return abs(e)\ndef mae(a, b):\n    return np.mean(list(map(size, a - b)))"


@pytest.mark.parametrize(
    "answer",
    [
        f"{BY_HELPER}\nsize = size(3)",
        f"{BY_HELPER}\ndef size(e):\n    return 0",
        "from math import *\ndef mae(a, b):\n    return pow(abs(a - b), 1).mean()",
        "def sum(a, b):\n    return a + b\ndef mae(a, b):\n    return sum(abs(a - b)) / len(a)",
        "class K: ...\nsetattr(K, 'size', abs)\n1 / 0\ndef mae(a, b):\n    return K.size(a - b).mean()",
        f"{RIGHT['mae']}\n print(mae(1, 2))",
        f"1 / 0\ndef keep(f):\n    return f\n@keep\n{RIGHT['mae']}",
    ],
)
def test_other_scratch_code_costs_nothing(desk, answer):
    assert lost(desk(solved(mae=answer))) == {}


def test_whatever_a_student_defines_in_the_set_up_cell_counts(desk):
    notebook = solved(mae="def mae(a, b):\n    return ONE * (size(a - b) ** POWER[0]).mean()")
    cell(notebook, "setup")["source"] += (
        "\nPOWER: list = []\nPOWER.append(1)\nONE, TWO = 1, 2"
        "\ntry:\n    from numpy import abs as size\nexcept OSError:\n    pass"
    )
    assert lost(desk(notebook)) == {}


def test_a_wrong_value_is_not_mended_by_code_below_its_test(course):
    answer = marked("### BEGIN SOLUTION\nshare = 0.5\n### END SOLUTION", "share", solution=True)
    shown = code_cell("share = round(share, 1)") | {"id": "shown", "metadata": {"tags": ["display-only"]}}
    with editing_source(course) as notebook:
        notebook["cells"] += [answer, marked("assert share == 0.5", "test_share", grade=True, points=1), shown]
    command(course, "release")
    submit(course, "right", solved(course, share="1 / 0\nshare = 0.5"))
    submit(course, "near", solved(course, share="share = 0.46"))
    submit(course, "far", below(solved(course, share="share = 0.9"), "for share in (0.1, 0.5): pass", "test_share"))
    assert {student: record["score"] for student, record in graded(course).items()} == {
        "far": 11,
        "near": 11,
        "right": 12,
    }


def test_both_pass_a_right_answer_that_calls_a_wrong_one_by_its_own_keywords(both):
    halved = "def mse(y, guess):\n    return np.mean((y - guess) ** 2) / 2"
    assert lost(both(solved(mse=halved, rmse="def rmse(a, b):\n    return mse(a, guess=b) ** 0.5"))) == {"mse": "wrong"}


def test_the_last_cell_says_when_only_the_grader_can_tell(desk, tmp_path):
    notebook = solved(mse=HALVED, r2=R2_BY_SUMS.replace("mse(a, b)", "mse(a + 1, b + 1)"))
    assert lost(desk(notebook)) == {"mse": "wrong"}
    said = last_cell(tmp_path, notebook)
    assert "`r2`: cannot be checked until what it calls is right" in said and "✗ `r2`" not in said


def test_a_wrong_answer_beside_scratch_code_gets_its_own_hint(desk):
    verdict = desk(solved(mse=f"print(nothing)\n{HALVED}\nmse = 3"))
    assert lost(verdict) == {"mse": "wrong"} and verdict.exercises["mse"].misconception == "halved"


def test_an_answer_that_is_too_slow_fails_its_check_too_and_one_near_the_limit_is_warned(both, tmp_path):
    slow = "def mae(a, b):\n    time.sleep({})\n    return abs(a - b).mean()"
    verdict = both(solved(mae="import time\n" + slow.format(0.5)))
    assert lost(verdict) == {"mae": "timeout"} and "Run any search" in verdict.exercises["mae"].advice
    put(tmp_path / "reglab_files" / "limits.json", {"timeout": 0.3})
    for seconds, words in ((0.11, "mae: too slow."), (0.03, "may be too slow")):
        namespace = {"__name__": "__main__", "time": time, "np": np}
        exec(slow.format(seconds), namespace)
        with contextlib.chdir(tmp_path):
            assert words in repr(finding_card("mae", examine("mae", namespace)))


def test_a_courses_own_time_limit_reaches_its_students(course):
    configure(course, "[limits]\ntimeout = 45")
    command(course, "release")
    with contextlib.chdir(course / "release" / FIRST):
        assert reglab.checking.timing.time_limit() == 45


@pytest.mark.parametrize(
    "pool", ["from multiprocessing import Pool", "from concurrent.futures import ProcessPoolExecutor as Pool"]
)
def test_an_answer_may_use_a_pool(desk, pool):
    answer = f"{pool}\ndef mae(a, b):\n    with Pool(2) as pool:\n        return np.mean(list(pool.map(abs, a - b)))"
    assert lost(desk(solved(mae=answer))) == {}


def test_a_package_that_the_grader_lacks_is_named_to_student_and_instructor(course):
    submit(course, "top", solved(mae=f"from rare import size\n{NEEDS_SIZE}"))
    submit(course, "within", solved(mae="def mae(a, b):\n    import rare"))
    submit(course, "unused", solved(mae=f"import rare\n{RIGHT['mae']}"))
    assert "The package `rare` is not installed, which cost top, within points" in command(course, "grade")
    for student in ("top", "within"):
        hint = graded(course)[student]["exercises"]["mae"]["hint"]
        assert "rare" in hint and "package" in hint and "spelling" not in hint


def test_the_last_cell_names_the_written_question_that_is_blank(tmp_path):
    notebook = blank("12-capstone")
    notebook["cells"] = [each for each in notebook["cells"] if each["cell_type"] == "markdown"]
    cell(notebook, "final_report")["source"] = "My report."
    said = last_cell(tmp_path, notebook)
    assert "no answer in the saved file: `two_slopes`, under “" in said and "final_report" not in said


SCRATCH = [
    "print(y_true - y_pred)", "1 / 0", "assert False", "raise SystemExit", "input()", "import no_such_package",
    "open('no such file')", "%matplotlib inline", "!ls", "x = 3; y = x.nothing", "print('unclosed)", "np = None",
    "del np", "sum = 152", "abs = len = 0", "np.column_stack = None", "import os; os._exit(1)", "{0} = 5", "del {0}",
    "{0} = {0}(np.ones(2), np.zeros(2))", "for {0} in range(3):\n    print({0})", FOREVER,
]  # fmt: skip
WRONG = {name: f"def {name}({'X' if name == 'add_intercept' else 'a, b'}):\n    return 0.125" for name in POINTS}


def untidy(seed, answers):
    """Scratch code above and below each answer, in its cell and in cells of its own."""
    draw, notebook = random.Random(seed), solved(**answers)
    for name in POINTS:

        def scratch():
            return [draw.choice(SCRATCH).format(draw.choice(list(POINTS))) for _ in range(draw.choice([0, 0, 1, 2]))]

        own = cell(notebook, name)
        own["source"] = "\n".join([*scratch(), own["source"], *scratch()])
        for neighbour in (name, f"test_{name}"):
            for source in scratch():
                below(notebook, source, neighbour)
    return notebook


@pytest.mark.parametrize("seed", range(int(os.environ.get("REGLAB_TEST_NOTEBOOKS", "2"))))
def test_an_untidy_notebook_loses_only_the_answer_that_is_wrong(both, seed):
    assert lost(both(untidy(seed, {}))) == {}
    name = list(POINTS)[seed * 2 % 6 + seed // 3 % 2]
    assert lost(both(untidy(seed, {name: WRONG[name]}))).keys() == {name}
