"""Which of a student's answers is behind a picture or a cell that went wrong. One that passes is never blamed."""

import ast
import contextlib
import functools
import inspect
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from IPython import get_ipython

from reglab.cell_code import Code, analyse, parse
from reglab.checking.cards import Card
from reglab.checking.names import globals_of, names_read
from reglab.checking.spec import check_on
from reglab.checking.trial import notebook_frames
from reglab.checking.visible import examine
from reglab.whereabouts import on_colab

_NOTEBOOKS_FAULT = "the fault is in the notebook itself. Tell your instructor."
_RUN_ABOVE = "Runtime > Run before" if on_colab() else "Run > Run All Above Selected Cell"
RESUME = f"click this cell, choose {_RUN_ABOVE}, then run this cell"


@dataclass(frozen=True)
class Failure:
    """An answer, and the first of its checks that it does not pass."""

    answer: str
    check: str
    unwritten: bool

    @property
    def clause(self) -> str:
        return f'`{self.answer}` does not pass `check("{self.check}")`'


class Suspects:
    """The answers that some names of a notebook rest on. Each is examined once, and only when it is asked about."""

    def __init__(self, namespace: dict[str, Any], names: Iterable[str]) -> None:
        self.namespace, self.names = namespace, list(names)
        self.history: list[str] = list(namespace.get("_ih", []))
        self._failure = functools.cache(self._examine)

    @classmethod
    def held_by(cls, function: Callable[..., Any]) -> "Suspects":
        """Those that `function` closes over or reads, and those behind the cell that is running."""
        held = _reached(function)
        spaces = [value.__globals__ for value in held if _is_the_notebooks(value)]
        namespace = spaces[0] if spaces else getattr(get_ipython(), "user_ns", {})
        known = {id(value) for value in held if callable(value)}
        names = [name for name, value in namespace.items() if id(value) in known]
        # An explorer that is written in the notebook may call an answer by its global name.
        for value in filter(_is_the_notebooks, held):
            if value is function or not check_on(value.__name__):
                names += globals_of(value.__code__)
        return cls(namespace, [*names, *sorted(analyse(running_cell(namespace)).reads)])

    @functools.cached_property
    def failures(self) -> list[Failure]:
        """An answer that fails through one that it calls gives way to that one."""
        return self.failing(self._sources(self.names))

    def failing(self, names: Iterable[str], callers: tuple[str, ...] = ()) -> list[Failure]:
        found = []
        for name in names:
            if name not in callers and (failure := self._failure(name)):
                called = [other for other in names_read(self.namespace.get(name)) if _same_notebook(name, other)]
                found += self.failing(called, (*callers, name)) or [failure]
        return list(dict.fromkeys(found))

    def unwritten(self) -> Card | None:
        names = [failure.answer for failure in self.failures if failure.unwritten]
        return _needs(names) if names else None

    def warning(self) -> Card | None:
        """What stands over a picture that was drawn by an answer that fails."""
        if not self.failures:
            return None
        clauses = ", and your ".join(failure.clause for failure in self.failures)
        return Card("bad", f"Your {clauses}, so this picture and its caption may be wrong.")

    def explain(self, error: Exception) -> Card:
        """Why `error` came about, in one line."""
        passed_through = _functions_in(error)
        answers = [name for name in passed_through if self._checks(name)]
        missing = error.name if isinstance(error, NameError) and not answers else None
        failures = self.failing(reversed(answers)) or self.failures
        if isinstance(error, NotImplementedError):
            others = [failure.answer for failure in self.failures if failure.unwritten]
            return _needs([*(answers or passed_through)[-1:], *others] or ["your answer"])
        if missing:
            return self._undefined(missing)
        of_a_library = isinstance(error, ImportError) or isinstance(getattr(error, "obj", None), type(np))
        if not failures or (of_a_library and not answers):
            return _unexplained(error, answers)
        culprit = next((failure for failure in failures if not failure.unwritten), None)
        if culprit is None:
            return _needs([failure.answer for failure in failures])
        advice = f'Get `check("{culprit.check}")` to pass, then run this cell again.'
        if answers[-1:] == [culprit.answer]:
            return Card("bad", f"Your `{culprit.answer}` raised {_cause(error)}. {advice}")
        wrong = [failure for failure in failures if not failure.unwritten]
        if len(wrong) > 1:
            clauses = ", and your ".join(failure.clause for failure in wrong)
            return Card("bad", f"This could not use what your code returned. Your {clauses}. Mend those first.")
        return Card("bad", f"This could not use what your `{culprit.answer}` returned. {advice}")

    def _undefined(self, name: str) -> Card:
        if self._checks(name):
            return Card(
                "idle",
                f"This needs `{name}`, which is not defined yet. Write it, run its cell, then run this cell again.",
            )
        if not any(name in analyse(source).binds for source in self.history[:-1]):
            return Card(
                "idle", f"`{name}` is not defined yet. To resume, {RESUME}. If that does not help, {_NOTEBOOKS_FAULT}"
            )
        waiting = f"This needs `{name}`, from a cell above that has not run to its end yet."
        if failures := self.failing(self._sources([name])):
            verb = "Write" if all(failure.unwritten for failure in failures) else "Mend"
            waiting += f" {verb} {_listed(failure.answer for failure in failures)}, then run that cell and this one."
        return Card("idle", waiting)

    def _sources(self, names: Iterable[str]) -> list[str]:
        """These names, and those from which earlier statements made their values."""
        found = list(dict.fromkeys(names))
        open_ = set(found)
        for statement in reversed([each for source in self.history[:-1] for each in _statements(source)]):
            changed = {name for name in statement.changes if not inspect.ismodule(self.namespace.get(name))}
            made = (statement.binds | changed) & open_
            open_ -= statement.binds
            if any(not (name in statement.defines and self._checks(name)) for name in made):
                open_ |= statement.reads
                found += sorted(statement.reads - set(found))
        return found

    @functools.cached_property
    def _tried(self) -> dict[str, list[str]]:
        """The checks that the student has run, by answer. A later exercise's further demand counts only from then."""
        tried: dict[str, list[str]] = {}
        for name in dict.fromkeys(re.findall(r"""\bcheck\(["'](\w+)["']\)""", "\n".join(self.history))):
            if check := check_on(name):
                tried.setdefault(check.target, []).append(name)
        return tried

    def _checks(self, name: str) -> list[str]:
        own = check_on(name)
        return list(dict.fromkeys([name] * (own is not None and own.target == name) + self._tried.get(name, [])))

    def _examine(self, name: str) -> Failure | None:
        # A variable of the notebook may have the name of another lesson's exercise.
        defined = any(name in analyse(source).defines for source in self.history)
        if name in self.namespace and not callable(self.namespace[name]) and not defined:
            return None
        for check in self._checks(name):
            if not (finding := examine(check, self.namespace)).passed:
                return Failure(name, check, finding.outcome == "not_attempted")
        return None


def running_cell(namespace: dict[str, Any]) -> str:
    return (namespace.get("_ih") or [""])[-1]


@functools.lru_cache(maxsize=512)
def _statements(source: str) -> list[Code]:
    """A cell's statements, with those of a `with` block taken one by one."""
    body = parse(source)[1].body if analyse(source).parses else []
    flat = [inner for outer in body for inner in (outer.body if isinstance(outer, ast.With) else [outer])]
    return [analyse(ast.unparse(statement)) for statement in flat]


def _needs(names: list[str]) -> Card:
    several = len(set(names)) > 1
    steps = "Write them, run their cells" if several else "Write it, run its cell"
    return Card("idle", f"This needs {_listed(names)}. {steps}, then run this cell again.")


def _unexplained(error: Exception, answers: list[str]) -> Card:
    if answers:
        return Card(
            "bad",
            f"`{answers[-1]}` passes its check, but raised {_cause(error)} here. Does it work for every input that "
            f"the exercise allows? If so, {_NOTEBOOKS_FAULT}",
        )
    return Card("bad", f"This cell raised {_cause(error)}. No failing answer is behind it, so {_NOTEBOOKS_FAULT}")


def _listed(names: Iterable[str]) -> str:
    *others, last = (f"`{name}`" for name in dict.fromkeys(names))
    return f"{', '.join(others)} and {last}" if others else last


def _same_notebook(name: str, other: str) -> bool:
    """Whether a function that an answer calls is an answer too, and not a helper named like another lesson's."""
    ours, theirs = check_on(name), check_on(other)
    return theirs is not None and (ours is None or ours.topic == theirs.topic)


def _reached(function: Callable[..., Any]) -> list[Any]:
    """`function`, and all that it closes over, however deep."""
    found: dict[int, Any] = {}
    pending: list[Any] = [function]
    while pending:
        value = pending.pop()
        if id(value) not in found:
            found[id(value)] = value
            if isinstance(value, functools.partial):
                pending += [value.func, *value.args, *value.keywords.values()]
            elif callable(value) and hasattr(value, "__wrapped__"):
                pending.append(value.__wrapped__)
            for cell in (value.__closure__ if inspect.isfunction(value) else None) or ():
                with contextlib.suppress(ValueError):  # a variable that has no value yet
                    pending.append(cell.cell_contents)
    return list(found.values())


def _is_the_notebooks(value: Any) -> bool:
    return inspect.isfunction(value) and value.__globals__.get("__name__") == "__main__"


def _functions_in(error: Exception) -> list[str]:
    """The notebook's functions and classes that the error passed through, outermost first."""
    names = (frame.f_code.co_qualname.partition(".")[0] for frame, _ in notebook_frames(error))
    return [name for name in names if not name.startswith("<")]


def _cause(error: Exception) -> str:
    return f"{type(error).__name__}: {' '.join(str(error).split())[:120]}"
