"""Where forms of an answer are tried: in a namespace of their own, and each within a budget of steps."""

import copy
import inspect
import sys
import time
import types
from typing import Any

from reglab.checking.names import CHANGEABLE, globals_of
from reglab.checking.spec import Check, Response, resolve
from reglab.checking.trial import respond
from reglab.locating.answer import Answer
from reglab.locating.guards import OverBudget, acts_outside, builtins_of_a_trial, guarded, with_guarded_operators

FILE = "<answer>"
ENDLESS = Response(error="TimeoutError")
# A step is a line of the student's, or a call of any Python function. Compiling is charged by the character.
_STEPS_A_CHARACTER, _STEPS_A_RUN = 0.12, 25


class Bench:
    """`steps` counts all the work done here, which makes a budget that is the same on every machine."""

    def __init__(self, answer: Answer, check: Check) -> None:
        self.answer, self.check = answer, check
        self.probe = resolve(check.probe)
        self.steps = 0.0
        self.error: BaseException | None = None  # of the last run
        self._namespace: dict[str, Any] = {"__name__": "__main__", "__builtins__": builtins_of_a_trial()}
        self._data: dict[str, Any] = {}
        self._borrowed: list[Any] = []
        self.borrow(compile(answer.program.text, FILE, "exec"))

    @property
    def is_safe(self) -> bool:
        return not acts_outside(self.answer.program.text, self._borrowed)

    def borrow(self, code: types.CodeType) -> None:
        """Take what the code reads from the notebook. Its functions are remade, to read this namespace instead."""
        for name in globals_of(code):
            if name in self._namespace or name not in self.answer.namespace:
                continue
            self._borrowed.append(value := self.answer.namespace[name])
            if inspect.isfunction(value) and value.__globals__ is self.answer.namespace:
                twin = types.FunctionType(value.__code__, self._namespace, name, value.__defaults__, value.__closure__)
                twin.__kwdefaults__ = value.__kwdefaults__
                self._namespace[name] = twin
                self.borrow(value.__code__)
            else:
                self._namespace[name] = guarded(value)
                self._data |= {name: value} if isinstance(value, (*CHANGEABLE, int, float)) else {}

    def build(self, text: str, **extra: Any) -> Any:
        """What the text defines under the answer's name, or None if it is not a program."""
        self.steps += _STEPS_A_CHARACTER * len(text)
        self._namespace.update(extra)
        try:
            exec(compile(with_guarded_operators(text), FILE, "exec"), self._namespace)
        except (Exception, OverBudget):
            return None
        return self._namespace[self.answer.name]

    def run(self, candidate: Any, case: int, allowed: float, seconds: float) -> Response:
        """The response to one case, or ENDLESS if it takes more steps or time than this."""
        self._namespace.update(copy.deepcopy(self._data) if self._data else ())
        ours, deadline, taken = self._namespace, time.perf_counter() + seconds, 0

        def line(frame: types.FrameType, event: str, _: Any) -> Any:
            nonlocal taken
            taken += 1
            if taken > allowed or time.perf_counter() > deadline:
                raise OverBudget
            return line

        def call(frame: types.FrameType, event: str, _: Any) -> Any:
            nonlocal taken
            taken += 1
            return line if frame.f_globals is ours else None

        def traced(*given: Any, **named: Any) -> Any:
            previous = sys.gettrace()
            sys.settrace(call)
            try:
                return _drained(self.probe(*given, **named))
            except BaseException as error:
                self.error = error
                raise
            finally:
                sys.settrace(previous)

        self.error = None
        try:
            return respond(traced, candidate, self.check.examples[case].given)
        except OverBudget:
            return ENDLESS
        finally:
            self.steps += taken + _STEPS_A_RUN


def _drained(value: Any) -> Any:
    """A generator runs when it is read, which must be while its steps are counted."""
    return list(value) if isinstance(value, types.GeneratorType) else value
