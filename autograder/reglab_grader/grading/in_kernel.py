"""The hidden test as stock nbgrader and nbval run it: inside the student's kernel.

`reglab grade` never calls this. It recognises the call in the instructor's copy and judges outside.
"""

import ast
import contextlib
import inspect
import itertools
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from unittest import mock

from reglab.checking.assess import PASSED, Finding
from reglab.checking.names import names_read
from reglab.counting.rule import keywords, lendable, taking
from reglab_grader.cells import calls, exercise_name, marking, named_call, read_source, role
from reglab_grader.course import Course
from reglab_grader.questions.catalogue import Catalogue
from reglab_grader.questions.exercise import Exercise, judge


def grade(name: str, candidate: Any) -> float | None:
    """Raise AssertionError unless `candidate` passes the exercise's visible and hidden cases, or earns some credit.

    It then gives the points, which is how a test cell tells nbgrader of partial credit.
    """
    here = Path.cwd()
    course = Course.around(here)
    namespace = sys._getframe(1).f_globals
    passed = namespace.setdefault("_reglab_passed", {})
    with contextlib.chdir(course.root):
        catalogue = Catalogue(course.exercise_folders)
        exercise = catalogue[name]
        finding = judge(exercise, candidate, course.secret)
        if not finding.passed and isinstance(exercise, Exercise):
            *above, own = ({catalogue[n].target: catalogue[n] for n in t} for t in _tests_down_to(name, course, here))
            # A test that never got as far as this call, because its answer is undefined, has failed too.
            earlier = [(test, all(passed.get(e.name) for e in test.values())) for test in above]
            read = names_read(candidate).keys()
            lost, called = lendable(earlier, own) & read, lendable([(test, False) for test in above], own) & read
            references: dict[str, Any] = {target: e.reference for test in above for target, e in test.items()}
            lost, called = ({n for n in names if callable(references[n])} for names in (lost, called))

            def borrowing(names: set[str]) -> Finding:
                renamed = {n: keywords(_parameters(namespace.get(n)), _parameters(references[n])) for n in names}
                with mock.patch.dict(namespace, {n: taking(renamed[n], references[n]) for n in names}):
                    return judge(exercise, candidate, course.secret)

            finding = borrowing(lost) if lost else finding
            if not finding.passed and called - lost and borrowing(called).passed:
                finding = PASSED
    passed[name] = finding.passed
    credits = namespace.setdefault("_reglab_credits", {})
    credits[name] = 1 if finding.passed else finding.credit
    if any(0 < credit < 1 for credit in credits.values()):
        names, points = _test_of(name, course, here)
        if points is not None and credits[name]:
            share = min(credits.get(other, 1) for other in names)
            return round(share * points, 6) if share < 1 else None
    if not finding.passed:
        raise AssertionError(f"{name}: {finding.hint}")
    return None


def _test_of(name: str, course: Course, here: Path) -> tuple[list[str], float | None]:
    """What its test cell marks, and the points, unless the cell ends in other code and so cannot give part of them."""
    for cell in itertools.chain.from_iterable(_test_cells(course, here)):
        if name in (names := _graded(cell)):
            ends = named_call(ast.parse(cell.source).body[-1], "grade")
            return names, float(marking(cell)["points"]) if ends else None
    return [name], None


def _graded(cell: Any) -> list[str]:
    return list(map(exercise_name, calls(cell.source, "grade")))


def _test_cells(course: Course, here: Path) -> Iterator[list[Any]]:
    """Those of each notebook, the likeliest first. nbgrader runs a notebook in its assignment's folder."""
    for assignment in sorted(course.assignments(), key=lambda assignment: assignment != here.name):
        for path in course.sources(assignment):
            yield [cell for cell in read_source(path).cells if role(cell) == "test"]


def _parameters(function: Any) -> list[str]:
    return list(inspect.signature(function).parameters) if inspect.isfunction(function) else []


def _tests_down_to(name: str, course: Course, here: Path) -> list[list[str]]:
    """The exercises of each test cell, as far as this one's."""
    for cells in _test_cells(course, here):
        tests = list(map(_graded, cells))
        for place, names in enumerate(tests):
            if name in names:
                return tests[: place + 1]
    return [[name]]
