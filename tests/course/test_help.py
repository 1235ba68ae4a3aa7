"""Each exercise has help in three steps, and its worked case ends in what the reference gives."""

import builtins
import re
from math import inf, nan

import pytest

from course_material import ASSIGNMENTS, answer_in_notebook, beside, exercises_of, source_of
from reglab.checking.compare import Tolerance, same
from reglab.checking.plain import decode, encode
from reglab.explorer import quiet
from reglab_grader.cells import calls, exercise_name, role

STEPS = ["A nudge", "An outline", "A small case, worked through"]


def statements(assignment):
    """The last text that has any help in it, above each check."""
    text = ""
    for cell in source_of(assignment).cells:
        if role(cell) == "prose" and ("<summary>A nudge" in cell.source or "# Exercise" in cell.source):
            text = cell.source
        elif role(cell) in ("test", "display"):
            yield from ((exercise_name(call), text) for call in calls(cell.source, "check"))


@pytest.mark.parametrize("assignment", ASSIGNMENTS)
def test_every_exercise_has_three_steps_of_help_and_a_true_worked_case(assignment):
    found = dict(statements(assignment))
    assert found.keys() == exercises_of(assignment).keys()
    for name, text in found.items():
        assert re.findall("<summary>(.*?)</summary>", text)[-3:] == STEPS, name
        endings = re.findall(r"So `([^`]+)` (gives|raises) `([^`]+)`\.", text)
        assert any(exercises_of(assignment)[name].target in call for call, _, _ in endings), name
        for call, verb, result in endings:
            with beside(assignment), quiet():
                worked = answer_in_notebook(assignment, f"def worked(): return {call}", "worked")
                if verb == "raises":
                    pytest.raises(getattr(builtins, result), worked)
                else:
                    stated = eval(result, {"inf": inf, "nan": nan})
                    assert same(decode(encode(worked())), stated, Tolerance(6e-4, 1e-9)), (call, worked())
