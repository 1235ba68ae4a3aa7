"""The process behind `check_saved`. It answers each line of JSON with one line, and starts with nothing defined."""

import gc
import importlib
import json
import os
import pkgutil
import random
from collections.abc import Callable
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from reglab import lessons
from reglab.checking.assess import NOT_ATTEMPTED, Finding, assess
from reglab.checking.callees import with_usual_forms
from reglab.checking.compare import Tolerance, same
from reglab.checking.spec import load_check
from reglab.checking.trial import failure, run_trial
from reglab.counting.own_cell import KEPT, only_own_cell
from reglab.counting.rule import keywords, taking
from reglab.counting.shell import Unattended

_EXACT = Tolerance(1e-12, 1e-12)


class _Deferred:
    """A lesson that loads on first use. Most reruns draw nothing, and the plotting libraries are slow to import."""

    def __init__(self, topic: str) -> None:
        self._module = f"{lessons.__name__}.{topic}"

    def __getattr__(self, name: str) -> Any:
        return getattr(importlib.import_module(self._module), name)


class _Server:
    def __init__(self) -> None:
        self.shell = Unattended.start()
        self.blank = dict(self.shell.user_ns)
        self.lent: dict[str, Callable[..., Any]] = {}
        self.unknown = False
        for lesson in pkgutil.iter_modules(lessons.__path__):
            setattr(lessons, lesson.name, _Deferred(lesson.name))

    def reset(self, lent: dict[str, list[str]]) -> None:
        self.lent = {name: self._stand_in(name, parameters) for name, parameters in lent.items()}
        self.shell.user_ns.clear()
        self.shell.user_ns.update(self.blank | self.lent)
        random.seed(0)
        np.random.seed(0)

    def run(self, source: str) -> str | None:
        result = self.shell.run_cell(source)
        self.shell.user_ns.update(self.lent)
        error = result.error_before_exec or result.error_in_exec
        if error is None or isinstance(error, NotImplementedError):
            return None
        return f"raised {failure(error).error}: {failure(error).message}"

    def check(self, name: str) -> dict[str, Any]:
        check, self.unknown = load_check(name), False
        answers = self.shell.user_ns.get(KEPT, {}) if check.form else self.shell.user_ns
        if check.target not in answers:
            return asdict(replace(NOT_ATTEMPTED, happened=only_own_cell(name)) if check.form else NOT_ATTEMPTED)

        def attempt() -> Finding:
            return assess(check, run_trial(answers[check.target], check.request()))

        if not (finding := attempt()).passed and not check.form:
            finding = with_usual_forms(check, self.shell.user_ns, attempt) or finding
        return asdict(Finding("undecided") if self.unknown else finding)

    def _stand_in(self, name: str, parameters: list[str]) -> Callable[..., Any]:
        """The kit holds no solution to lend, but it knows what one returns on the answer's own examples."""
        check = load_check(name)

        def answer(*arguments: Any, **named: Any) -> Any:
            for example in check.examples if check.probe.endswith(":call") and not check.rule else []:
                wanted = example.arguments
                given = dict(zip(wanted, arguments, strict=False)) | named
                fits = len(arguments) + len(named) == len(wanted) and not example.expected.error
                if (
                    fits
                    and same(given, wanted, _EXACT)
                    and all(np.shape(given[k]) == np.shape(wanted[k]) for k in given)
                ):
                    return example.expected.value
            self.unknown = True
            raise LookupError(name)

        return taking(keywords(parameters, list(check.examples[0].given)), answer)


def main() -> None:
    requests, replies = (open(os.dup(n), mode, encoding="ascii") for n, mode in ((0, "r"), (1, "w")))  # noqa: SIM115
    null = os.open(os.devnull, os.O_RDWR)
    for descriptor in (0, 1):
        os.dup2(null, descriptor)
    server = _Server()
    for line in requests:
        operation, argument = json.loads(line)
        print(json.dumps([getattr(server, operation)(argument)]), file=replies, flush=True)


if __name__ == "__main__":
    gc.set_threshold(100_000)  # this process is ours, and spends most of its short life on imports
    try:
        main()
    finally:
        # An orderly exit would wait for the libraries to unload, and for any thread that a cell started.
        os._exit(0)
