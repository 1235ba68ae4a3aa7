"""The hidden test as stock nbgrader and nbval run it: inside the student's kernel.

`reglab grade` never calls this. It recognises the call in the instructor's copy and judges outside.
"""

import contextlib
import sys
from pathlib import Path
from typing import Any
from unittest import mock

from reglab.checking.names import names_read
from reglab_grader.catalogue import Catalogue
from reglab_grader.course import Course
from reglab_grader.exercise import judge


def grade(name: str, candidate: Any) -> None:
    """Raise AssertionError unless `candidate` passes the exercise's visible and hidden cases."""
    course = Course.around(Path.cwd())
    catalogue = Catalogue(course.root)
    exercise = catalogue[name]
    namespace = sys._getframe(1).f_globals
    passed = namespace.setdefault("_reglab_passed", {})
    with contextlib.chdir(course.root):
        verdict = judge(exercise, candidate, course.secret)
        # A fault in an earlier answer has been paid for once, so that answer is lent from the reference.
        lent = {
            earlier.target: earlier.reference
            for earlier in catalogue.before(exercise)
            if not verdict.passed and not passed.get(earlier.target) and earlier.target in names_read(candidate)
        }
        if lent:
            with mock.patch.dict(namespace, lent):
                verdict = judge(exercise, candidate, course.secret)
    passed[exercise.target] = passed.get(exercise.target, True) and verdict.passed
    if not verdict.passed:
        raise AssertionError(f"{name}: {verdict.hint}")
