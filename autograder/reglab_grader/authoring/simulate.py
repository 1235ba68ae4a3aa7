"""Simulated students, whose answers are the exercises' own alternatives and misconceptions, and stock phrases."""

import functools
import json
import random
import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from reglab.checking.assess import assess
from reglab.checking.trial import run_trial
from reglab_grader.cells import exercises_named, grade_id, role
from reglab_grader.course import Course
from reglab_grader.questions.answers import as_answer
from reglab_grader.questions.catalogue import Catalogue, Definition
from reglab_grader.shipped import shipped_exercises
from reglab_grader.storage import write_atomically


@dataclass(frozen=True)
class Simulated:
    student: str
    notebook: dict[str, Any]
    mistakes: dict[str, str | None]  # by exercise: the misconception, or None for an answer left blank
    items: dict[str, list[int]]  # by written answer: the numbers of the guide's items that it meets


def filled(released: dict[str, Any], answers: dict[str, str]) -> dict[str, Any]:
    """A released notebook with these texts in the cells that have these grade ids."""
    cells = [cell | {"source": answers.get(grade_id(cell), "".join(cell["source"]))} for cell in released["cells"]]
    return released | {"cells": cells}


def simulate(course: Course, assignment: str, size: int, seed: int = 0) -> Iterator[Simulated]:
    """Each student's code differs from every other's, so no cache could stand in for grading."""
    released = filled(json.loads(course.released(assignment).read_bytes()), {})
    catalogue = Catalogue(course.exercise_folders)
    by_target: dict[str, list[Definition]] = {}
    for exercise in map(catalogue.__getitem__, exercises_named(released)):
        by_target.setdefault(exercise.target, []).append(exercise)
    text_of = functools.cache(as_answer)
    right = {target: _right_answers(exercises) for target, exercises in by_target.items()}
    phrases = tomllib.loads((shipped_exercises() / "simulated_answers.toml").read_text(encoding="utf-8"))
    for number in range(1, size + 1):
        student = f"s{number:03d}"
        skill = random.Random(f"{seed}:{student}").betavariate(5, 1.6)
        draw = random.Random(f"{seed}:{student}:{assignment}")
        answers: dict[str, str] = {}
        mistakes: dict[str, str | None] = {}
        for target, (exercise, *_) in by_target.items():
            luck = draw.random()
            if luck > skill + 0.85 * (1 - skill):
                mistakes[exercise.name] = None
                continue
            if luck > skill and exercise.misconceptions:
                # Mistakes are listed commonest first.
                weights = [1 / rank for rank in range(1, len(exercise.misconceptions) + 1)]
                (mistake,) = draw.choices(exercise.misconceptions, weights)
                mistakes[exercise.name], variant = mistake.name, mistake.variant
            else:
                variant = draw.choice(right[target])
            answers[target] = f"{text_of(variant, target)}\n# Simulated student {student}"
        items: dict[str, list[int]] = {}
        for name in (grade_id(cell) for cell in released["cells"] if role(cell) == "written"):
            if draw.random() < 0.9:
                text, items[name] = _written(phrases.get(name, []), skill, draw)
                answers[name] = text or f"A written answer by the simulated student {student}."
        yield Simulated(student, filled(released, answers), mistakes, items)


def _right_answers(exercises: list[Definition]) -> list[Any]:
    """An alternative is right for one demand on a function, and need not be for the others."""
    checks = [exercise.visible_check(mistakes=False) for exercise in exercises[:-1]]
    variants = [exercises[0].reference, *exercises[-1].alternatives]
    return [v for v in variants if all(assess(check, run_trial(v, check.request())).passed for check in checks)]


def _written(parts: list[dict[str, Any]], skill: float, draw: random.Random) -> tuple[str, list[int]]:
    options = [part["options"] for part in parts]
    chosen = [best if draw.random() < skill - 0.15 else draw.choice(rest) for best, *rest in options]
    text = "\n\n".join(option["text"] for option in chosen)
    text = re.sub(r"\{([^{}|]*(?:\{[^{}]*\}[^{}|]*)*\|[^{}]*)\}", lambda words: draw.choice(words[1].split("|")), text)
    return text, sorted(item for option in chosen for item in option["items"])


def submit_simulated(course: Course, assignment: str, size: int, seed: int = 0) -> None:
    name = course.source(assignment).name
    for one in simulate(course, assignment, size, seed):
        write_atomically(course.folder("submitted", one.student, assignment) / name, json.dumps(one.notebook, indent=1))
