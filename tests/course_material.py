"""The shipped course, as lists to parametrise tests over."""

import contextlib
from functools import cache
from pathlib import Path

import pandas as pd
import pytest

from reglab.checking.spec import parse_check
from reglab_grader.authoring import sync
from reglab_grader.authoring.walkthrough import walk
from reglab_grader.cells import read_source, role
from reglab_grader.course import Course

ROOT = Path(__file__).parent.parent
SHIPPED = Course(ROOT)
ASSIGNMENTS = SHIPPED.assignments()
PUBLISHED = ROOT.parent / "shared" / "data"


def topic_of(assignment):
    return assignment.split("-", 1)[1].replace("-", "_")


def source_of(assignment):
    return read_source(SHIPPED.source(assignment))


@cache
def exercises_of(assignment):
    return {exercise.name: exercise for exercise in sync.exercises_of(SHIPPED, assignment)}


def shipped_check(name):
    (path,) = ROOT.glob(f"source/*/reglab_files/checks/{name}.json")
    return parse_check(path.read_text(encoding="utf-8"))


def beside(assignment):
    """Work in the notebook's folder, as its kernel does."""
    return contextlib.chdir(SHIPPED.source(assignment).parent)


@cache
def _solved(assignment):
    namespace = {}
    cells = [cell for cell in source_of(assignment).cells if role(cell) in ("setup", "answer")]
    list(walk({"cells": cells}, namespace))
    return namespace


def answer_in_notebook(assignment, text, target):
    """What an answer cell with this text defines, beside the notebook's set-up and other answers."""
    namespace = dict(_solved(assignment))
    exec(text, namespace)
    return namespace[target]


def published_path(name):
    path = PUBLISHED / f"{name}.csv"
    if not path.is_file():
        pytest.skip(f"{path.name} has no licence that lets us ship it, and ../shared/data is absent")
    return path


def published(name):
    return pd.read_csv(published_path(name))
