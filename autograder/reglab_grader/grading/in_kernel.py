"""The hidden test as stock nbgrader and nbval run it: inside the student's kernel.

`reglab grade` never calls this. It recognises the call in the instructor's copy and judges outside.
"""

import contextlib
import inspect
import sys
from pathlib import Path
from typing import Any
from unittest import mock

from reglab.checking.assess import PASSED, Finding
from reglab.checking.names import names_read
from reglab.counting.rule import keywords, lendable, taking
from reglab_grader.cells import calls, exercise_name, read_source, role
from reglab_grader.course import Course
from reglab_grader.questions.catalogue import Catalogue
from reglab_grader.questions.exercise import judge


def grade(name: str, candidate: Any) -> None:
    """Raise AssertionError unless `candidate` passes the exercise's visible and hidden cases."""
    here = Path.cwd()
    course = Course.around(here)
    namespace = sys._getframe(1).f_globals
    passed = namespace.setdefault("_reglab_passed", {})
    with contextlib.chdir(course.root):
        catalogue = Catalogue(course.exercise_folders)
        exercise = catalogue[name]
        finding = judge(exercise, candidate, course.secret)
        if not finding.passed:
            *above, own = ({catalogue[n].target: catalogue[n] for n in t} for t in _tests_down_to(name, course, here))
            # A test that never got as far as this call, because its answer is undefined, has failed too.
            earlier = [(test, all(passed.get(e.name) for e in test.values())) for test in above]
            read = names_read(candidate).keys()
            lost, called = lendable(earlier, own) & read, lendable([(test, False) for test in above], own) & read
            references = {target: e.reference for test in above for target, e in test.items()}

            def borrowing(names: set[str]) -> Finding:
                renamed = {n: keywords(_parameters(namespace.get(n)), _parameters(references[n])) for n in names}
                with mock.patch.dict(namespace, {n: taking(renamed[n], references[n]) for n in names}):
                    return judge(exercise, candidate, course.secret)

            finding = borrowing(lost) if lost else finding
            if not finding.passed and called - lost and borrowing(called).passed:
                finding = PASSED
    passed[name] = finding.passed
    if not finding.passed:
        raise AssertionError(f"{name}: {finding.hint}")


def _parameters(function: Any) -> list[str]:
    return list(inspect.signature(function).parameters) if inspect.isfunction(function) else []


def _tests_down_to(name: str, course: Course, here: Path) -> list[list[str]]:
    """The exercises of each test cell, as far as this one's. nbgrader runs a notebook in its assignment's folder."""
    assignments = sorted(course.assignments(), key=lambda assignment: assignment != here.name)
    for path in (path for assignment in assignments for path in course.sources(assignment)):
        cells = [cell for cell in read_source(path).cells if role(cell) == "test"]
        tests = [list(map(exercise_name, calls(cell.source, "grade"))) for cell in cells]
        for place, names in enumerate(tests):
            if name in names:
                return tests[: place + 1]
    return [[name]]
