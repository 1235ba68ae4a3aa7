"""Hundreds of tests run a command on the same lesson, so the results of two pure, slow steps are shared among them."""

import functools
import json
from pathlib import Path
from types import SimpleNamespace

import jsonschema
from nbgrader.nbgraderformat import common

from reglab_grader.grading import plan


def share_results():
    make, made = plan._demand, {}

    def demand(exercise, candidate, secret, synced):
        """An edited definition is another object. It is kept here, so that its id is not used again."""
        tables = tuple((path, path.read_bytes()) for path in sorted(Path("reglab_files").rglob("*.*")))
        stored = synced and tuple(path.read_bytes() for path in synced.glob(f"{exercise.name}.json"))
        key = id(exercise), candidate, secret, tables, stored
        if key not in made:
            made[key] = exercise, make(exercise, candidate, secret, synced)
        return made[key][1]

    @functools.cache
    def validate(texts):
        jsonschema.validate(*json.loads(texts))

    plan._demand = demand
    common.jsonschema = SimpleNamespace(validate=lambda *pair: validate(json.dumps(pair)))
