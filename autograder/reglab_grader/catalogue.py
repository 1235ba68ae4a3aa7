"""Finding an exercise by name: in the course's own `exercises/` folder first, then among ours."""

import importlib
import importlib.util
import itertools
import json
import pkgutil
import sys
from functools import cached_property
from pathlib import Path
from types import ModuleType

from reglab.checking.spec import BUILT_IN
from reglab_grader import exercises
from reglab_grader.errors import UserError
from reglab_grader.exercise import Exercise


def topics() -> list[str]:
    return [module.name for module in pkgutil.iter_modules(exercises.__path__) if module.name[0] != "_"]


def built_in(topic: str) -> dict[str, Exercise]:
    """A topic's exercises, in the order of its notebook."""
    return _exercises_in(importlib.import_module(f"{exercises.__name__}.{topic}"))


class Catalogue:
    def __init__(self, course_root: Path | None = None) -> None:
        self.folder = course_root / "exercises" if course_root else None

    @cached_property
    def own(self) -> dict[str, Exercise]:
        """The exercises that the course defines. One with a built-in exercise's name replaces it."""
        paths = sorted(self.folder.glob("*.py")) if self.folder else []
        return {name: exercise for path in paths for name, exercise in _exercises_in(_load(path)).items()}

    def find(self, name: str) -> Exercise | None:
        if name in self.own:
            return self.own[name]
        path = BUILT_IN / f"{name}.json"
        # The kit's check names the topic, which spares importing the others. A new exercise has no check yet.
        likely = [json.loads(path.read_bytes())["topic"]] if name.isidentifier() and path.is_file() else topics()
        return next(filter(None, (built_in(topic).get(name) for topic in likely)), None)

    def before(self, exercise: Exercise) -> list[Exercise]:
        """The exercises on other functions that come before this one in its topic."""
        topic = built_in(exercise.topic) if exercise.topic in topics() else {}
        order = (topic | self.own).values()
        return list(itertools.takewhile(lambda other: other.target != exercise.target, order))

    def __getitem__(self, name: str) -> Exercise:
        if exercise := self.find(name):
            return exercise
        raise UserError(f"There is no exercise called {name!r}. Define it in the course's exercises/ folder.")


def _exercises_in(module: ModuleType) -> dict[str, Exercise]:
    return {value.name: value for value in vars(module).values() if isinstance(value, Exercise)}


def _load(path: Path) -> ModuleType:
    spec = importlib.util.spec_from_file_location(f"reglab_course.{path.stem}", path)
    assert spec is not None
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    try:
        # Compiled from the text, because cached bytecode misses an edit made within the same second.
        exec(compile(path.read_bytes(), path, "exec"), vars(module))
    except Exception as error:
        raise UserError(f"exercises/{path.name} does not load: {type(error).__name__}: {error}") from error
    return module
