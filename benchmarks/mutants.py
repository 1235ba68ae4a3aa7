"""python -m benchmarks.mutants [EXERCISE]...: whether the visible cases show all that the hidden ones do."""

import ast
import contextlib
import difflib
import random
import resource
import signal
import sys
import warnings
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import click

from benchmarks.edits import edits
from reglab.checking.assess import assess
from reglab.checking.compare import same
from reglab.checking.spec import Check, Mistake, Response, resolve
from reglab.checking.trial import Trial, run_trial
from reglab_grader.questions.answers import as_answer
from reglab_grader.questions.catalogue import Catalogue
from reglab_grader.questions.exercise import Exercise
from reglab_grader.shipped import shipped_exercises

_TURNS, _CPU_SECONDS, _SPARE_BYTES = 5000, 2, 500_000_000
GAPS = ("survived", "misnamed")


class Mutant(NamedTuple):
    original: str
    text: str
    namespace: dict[str, Any]
    mistake: str | None  # the listed one that it was made from, whose hint stays true of it

    @property
    def difference(self) -> str:
        lines = difflib.ndiff(self.original.splitlines(), ast.unparse(ast.parse(self.text)).splitlines())
        return "\n".join(f"    {line[0]} {line[1:].strip()}" for line in lines if line[0] in "+-")


def mutants(exercise: Exercise, share: float = 1, seed: int = 0, of_mistakes: bool = False) -> Iterator[Mutant]:
    """A seeded share of the single edits of the reference and of each alternative, or else of each listed mistake."""
    draw, seen = random.Random(f"{seed}:{exercise.name}"), set()
    right = [(variant, None) for variant in (exercise.reference, *exercise.alternatives)]
    for variant, mistake in [(m.variant, m.name) for m in exercise.misconceptions] if of_mistakes else right:
        tree = ast.parse(as_answer(variant, exercise.target)).body[0]
        for node in ast.walk(tree):
            if isinstance(node, ast.FunctionDef | ast.ClassDef) and ast.get_docstring(node):
                del node.body[0]
        seen.add(original := ast.unparse(tree))
        for edit in list(edits(tree)):
            if draw.random() < share and (text := edit.apply(tree)) not in seen:
                seen.add(text)
                yield Mutant(original, text, vars(sys.modules[variant.__module__]), mistake)


class Examiner:
    """Gives each answer to one exercise its fate.

    `caught` fails the visible check, and `named` gets a listed hint too. `passed` fails nothing.
    `survived` fails only hidden cases. `misnamed` gets the hint of a mistake from which hidden cases tell it.
    """

    def __init__(self, exercise: Exercise, secrets: int) -> None:
        self.exercise = exercise
        self.visible = exercise.visible_check()
        self.hidden = [exercise.hidden_check(f"secret-{number}", mistakes=False) for number in range(secrets)]
        self._on_hidden: dict[str, list[list[Response]]] = {}

    def fate(self, mutant: Mutant) -> tuple[str, str]:
        """The fate, and for a gap, where it shows."""
        try:
            with _cpu_limit():
                return self._fate(_defined(mutant.text, mutant.namespace)[self.exercise.target], mutant.mistake)
        except SyntaxError:
            return "invalid", ""
        except _StoppedError:
            return "stopped", ""

    def _fate(self, candidate: Any, made_from: str | None) -> tuple[str, str]:
        check = self.visible
        mistakes, right = [mistake for mistake in check.mistakes if mistake.name], True
        for place, response in enumerate(_responses(candidate, check)):
            mistakes = [mistake for mistake in mistakes if _alike(response, mistake.responses[place], check)]
            right = right and _right(check, place, response)
            if not right and not mistakes:
                return "caught", ""
        if not right:
            true = {made_from, *(_named_by_rule(check, *run) for run in enumerate(mistakes[0].responses))}
            return ("named", "") if mistakes[0].name in true else self._named(candidate, mistakes[0])
        for check in self.hidden:
            for place, response in enumerate(_responses(candidate, check)):
                if not _right(check, place, response):
                    return "survived", f"fails hidden case {place} {check.examples[place].label}"
        return "passed", ""

    def _named(self, candidate: Any, mistake: Mistake) -> tuple[str, str]:
        name = str(mistake.name)
        if name not in self._on_hidden:
            variant = next(listed.variant for listed in self.exercise.misconceptions if listed.name == name)
            self._on_hidden[name] = [list(_responses(variant, check)) for check in self.hidden]
        for check, theirs in zip(self.hidden, self._on_hidden[name], strict=True):
            for place, response in enumerate(_responses(candidate, check)):
                if not _alike(response, replace(theirs[place], message=""), check):
                    return "misnamed", f"is taken for `{name}`, but differs on hidden case {place}"
        return "named", ""


def _responses(candidate: Any, check: Check) -> Iterator[Response]:
    """One case at a time, since most mutants are done with after the first."""
    for example in check.examples:
        yield run_trial(candidate, {"probe": check.probe, "without": [], "cases": [example.given]}).responses[0]


def _right(check: Check, place: int, response: Response) -> bool:
    example = check.examples[place]
    if not check.rule or response.error:
        return _alike(response, example.expected, check)
    return assess(replace(check, examples=[example], mistakes=[]), Trial([response]), hidden=True).passed


def _named_by_rule(check: Check, place: int, response: Response) -> str | None:
    """A rule names a mistake by what it sees in the result, so its hint is true of whatever code gave that."""
    example = check.examples[place]
    with contextlib.suppress(Exception):
        fault = resolve(check.rule)(response.value, example.expected.value, example.arguments) if check.rule else None
        return fault and fault.mistake
    return None


def _alike(got: Response, theirs: Response, check: Check) -> bool:
    if got.error or theirs.error:
        return got.error == theirs.error and theirs.message in ("", got.message)
    return got.changed == theirs.changed and (got.data == theirs.data or same(got.value, theirs.value, check.tolerance))


class _StoppedError(BaseException):
    """Not an Exception, so that neither the mutant nor the trial takes it for a response."""


def _defined(text: str, namespace: dict[str, Any]) -> dict[str, Any]:
    """Run the definition. Its `while` loops count their turns, which stops an endless one without waiting."""

    def turn(turns: int) -> int:
        if turns > _TURNS:
            raise _StoppedError
        return turns + 1

    tree = ast.parse(text)
    for function in [node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)] if "while " in text else []:
        function.body[:0] = ast.parse("_turns = 0").body
        for loop in (node for node in ast.walk(function) if isinstance(node, ast.While)):
            loop.body[:0] = ast.parse("_turns = _turn(_turns)").body
    namespace = namespace | {"_turn": turn}
    with warnings.catch_warnings(action="ignore"):
        exec(compile(tree, "<mutant>", "exec"), namespace)
    return namespace


@contextlib.contextmanager
def _cpu_limit() -> Iterator[None]:
    def stop(*_: Any) -> None:
        raise _StoppedError

    previous: Callable[..., Any] | int | None = signal.signal(signal.SIGVTALRM, stop)
    signal.setitimer(signal.ITIMER_VIRTUAL, _CPU_SECONDS, 0.1)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, previous)


def _limit_memory() -> None:
    """A huge allocation then raises MemoryError, which is a response like any other."""
    with contextlib.suppress(OSError, ValueError), open("/proc/self/statm", encoding="ascii") as sizes:
        used = int(sizes.read().split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_AS, (used + _SPARE_BYTES, resource.getrlimit(resource.RLIMIT_AS)[1]))


@click.command()
@click.argument("names", nargs=-1)
@click.option("--share", default=1.0, show_default=True, help="The share of the mutants to try.")
@click.option("--seed", default=0, show_default=True, help="Decides which.")
@click.option("--secrets", default=3, show_default=True, help="How many draws of the hidden cases.")
@click.option("--of-mistakes", is_flag=True, help="Edit the listed mistakes, for answers with two slips.")
def main(names: Sequence[str], share: float, seed: int, secrets: int, of_mistakes: bool) -> None:
    """Try mutants of the named exercises or topics, or of all. Print each gap and the counts, and fail on a gap."""
    catalogue = Catalogue([shipped_exercises()])
    named = [catalogue[name] for name in catalogue if not names or {name, catalogue[name].topic} & {*names}]
    chosen = [each for each in named if isinstance(each, Exercise)]  # a value or a choice has no code to edit
    examiners = [Examiner(exercise, secrets) for exercise in chosen]
    _limit_memory()
    counts: Counter[str] = Counter()
    for examiner in examiners:
        for mutant in mutants(examiner.exercise, share, seed, of_mistakes):
            fate, where = examiner.fate(mutant)
            counts[fate] += 1
            if fate in GAPS:
                print(f"{examiner.exercise.name}: {fate}: it {where}\n{mutant.difference}", flush=True)
    del counts["invalid"]
    fates = ("caught", "named", "stopped", "passed", *GAPS)
    print(f"{counts.total()} mutants of {len(chosen)} checks:", ", ".join(f"{counts[f]} {f}" for f in fates))
    sys.exit(any(counts[fate] for fate in GAPS))


if __name__ == "__main__":
    main()
