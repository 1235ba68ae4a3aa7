"""Mutants of the right answers, as `python -m benchmarks.mutants` makes them.

REGLAB_TEST_MUTANTS sets the share that is tried, and REGLAB_TEST_SEED which.
"""

import os
import re
import sys
from collections import Counter

import numpy as np
import pytest

from classroom import ROOT, run
from reglab_grader import Case, Exercise

pytest.importorskip("resource", reason="a mutant is held in by POSIX limits")
sys.path.append(str(ROOT))
from benchmarks.mutants import Examiner, Mutant, mutants


def total(v):
    return np.sum(v)


def toy(*visible):
    exercise = Exercise(total, visible=[Case(v=v) for v in visible], hidden=lambda rng: [Case(v=rng.normal(size=9))])

    @exercise.mistake("averaged", "That is the mean.")
    def _(v):
        return np.mean(v)

    return exercise


def fate(exercise, body):
    return Examiner(exercise, secrets=2).fate(Mutant("", f"def total(v):\n    {body}", {"np": np}, None))[0]


def test_no_mutant_passes_a_visible_check_only_to_lose_marks_or_gets_another_mistakes_hint():
    share, seed = os.environ.get("REGLAB_TEST_MUTANTS", "0.015"), os.environ.get("REGLAB_TEST_SEED", "0")
    said = run(ROOT, sys.executable, "-m", "benchmarks.mutants", "--share", share, "--seed", seed, "--secrets", 2)
    assert said.rstrip().endswith(" 0 survived, 0 misnamed")
    assert int(re.findall(r"(\d+) caught", said)[-1]) > 1000


@pytest.mark.parametrize(
    ("body", "on_tidy_cases", "on_rough_ones"),
    [
        ("return np.sum(np.abs(v))", "survived", "caught"),
        ("return np.median(v)", "misnamed", "caught"),
        ("return np.sum(v) / len(v)", "named", "named"),
        ("return np.sum(v[::-1])", "passed", "passed"),
        ("while True: pass", "stopped", "stopped"),
    ],
)
def test_each_fate_is_told(body, on_tidy_cases, on_rough_ones):
    assert fate(toy([1, 2, 3]), body) == on_tidy_cases
    assert fate(toy([1, 2, 3], [0.5, -4, 1]), body) == on_rough_ones


def test_the_mutator_finds_the_gaps_that_tidy_cases_leave():
    def gaps(exercise):
        examiner = Examiner(exercise, secrets=2)
        return Counter(examiner.fate(mutant)[0] for mutant in mutants(exercise))

    tidy, rough = gaps(toy([1, 2, 3])), gaps(toy([1, 2, 3], [0.5, -4, 1.2], [-0.3, 2.6, -7, 0.4]))
    assert tidy["survived"] and tidy["misnamed"]
    assert rough["caught"] and not rough["survived"] and not rough["misnamed"]
