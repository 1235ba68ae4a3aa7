"""Try small edits of an answer, likeliest first, and keep those that mend it or bring it nearer."""

import ast
import inspect
import itertools
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from reglab.checking.assess import alike, is_right
from reglab.checking.spec import Response
from reglab.locating.bench import Bench
from reglab.locating.edits import NUMBER, NUMBERS, OTHER, Edit, Editor
from reglab.locating.moves import moves
from reglab.locating.program import Program, Statement
from reglab.locating.values import Trace, block, signature

# What an edit does, best first: it passes every case; it does so with one more edit; it leaves just a listed mistake;
# it passes more cases; it gets more entries of one result right; it stops an error.
Effect = Literal["mends", "half", "listed", "some", "closer", "runs"]
STEPS = 700_000
_MOST_MENDS = 40


@dataclass(frozen=True)
class Success:
    edit: Edit
    effect: Effect
    gain: float = 1.0


class Search:
    """`responses` and `costs` are those of the answer as it stands, by case."""

    def __init__(self, bench: Bench, responses: list[Response], costs: list[float], deadline: float) -> None:
        self.bench, self.check, self.responses, self.costs = bench, bench.check, responses, costs
        self.deadline = deadline
        self.program = bench.answer.program
        self.tried = {self.program.text}
        wrong = [not is_right(self.check, e, r) for e, r in zip(self.check.examples, responses, strict=True)]
        self.failing = list(itertools.compress(itertools.count(), wrong))
        # A result of many numbers shows most, and a cheap case lets more be tried.
        self.cases = sorted(range(len(wrong)), key=lambda case: (not wrong[case], self._price(case)))
        self.wanted = _entries(self.check.examples[self.cases[0]].expected.value)
        self.closeness = self._closeness(responses[self.cases[0]])
        theirs = ((mistake, mistake.responses[self.cases[0]]) for mistake in self.check.mistakes)
        self.listed = [(m, signature(_entries(r.value))) for m, r in theirs if not r.error and m.name]

    def _price(self, case: int) -> float:
        expected = self.check.examples[case].expected
        return (self.costs[case] + 300) * (1 if _entries(expected.value).any() else 3)

    def run(self, traces: dict[int, Trace], suspects: dict[Statement, float]) -> list[Success]:
        """Once something mends the answer, only edits that are about as likely are still tried, as its rivals."""
        editor = Editor(self.program, *_sorts(self.bench, self.program, traces))
        edits = [e for s in self.program.statements for e in (*editor.edits(s), *moves(editor, s))]
        edits = sorted([*edits, *_repeated(edits)], key=lambda edit: edit.cost - suspects[edit.statement])
        found: list[Success] = []
        dearest, mends = 9, 0
        for edit in edits:
            if self._is_spent() or mends > _MOST_MENDS:
                return found
            if edit.cost <= dearest and (success := self._try(edit)):
                found.append(success)
                if success.effect == "mends":
                    dearest, mends = min(dearest, max(edit.cost, 2)), mends + 1
        return found if mends else found + list(itertools.islice(self._pairs(found, edits), _MOST_MENDS))

    def _pairs(self, helpful: list[Success], edits: list[Edit]) -> Iterator[Success]:
        """Two slips: each edit that helped, with a likely edit of another line. Both halves are reported."""
        ranks = {"listed": 0, "some": 1, "closer": 1, "runs": 2}
        firsts: dict[Statement, list[Edit]] = {}
        for success in sorted(helpful, key=lambda s: (ranks[s.effect] + s.edit.cost, -s.gain)):
            firsts.setdefault(success.edit.statement, []).append(success.edit)
        for first in [edit for turn in range(3) for some in firsts.values() for edit in some[turn : turn + 1]][:8]:
            for second in (e for e in edits if e.cost < 3 and e.lines.keys().isdisjoint(first.lines)):
                if self._is_spent():
                    return
                lines, cost = first.lines | second.lines, first.cost + second.cost
                if (both := self._try(replace(first, lines=lines))) and both.effect == "mends":
                    yield from (Success(replace(half, lines=lines, cost=cost), "half") for half in (first, second))

    def _is_spent(self) -> bool:
        return self.bench.steps > STEPS or time.perf_counter() > self.deadline

    def allowance(self, case: int) -> tuple[float, float]:
        """Steps and seconds for one run. An answer that stopped early gives no measure of a right one."""
        return 5 * self.costs[case] + 20_000, 0.5

    def _try(self, edit: Edit) -> Success | None:
        if (text := self.program.changed(edit.lines)) in self.tried:
            return None
        self.tried.add(text)
        if (candidate := self.bench.build(text)) is None:
            return None
        first, *others = self.cases
        steps, seconds = self.allowance(first)
        response = self.bench.run(candidate, first, min(steps, 3 * self.costs[first] + 3000), seconds)

        def rest() -> Iterator[tuple[int, Response]]:
            return ((case, self.bench.run(candidate, case, *self.allowance(case))) for case in others)

        if is_right(self.check, self.check.examples[first], response):
            right = 1
            for case, other in rest():
                if is_right(self.check, self.check.examples[case], other):
                    right += case in self.failing
                elif case not in self.failing:
                    return None
            return Success(edit, "mends" if right == len(self.failing) else "some", right / len(self.failing))
        if response.error:
            return None
        mark = signature(_entries(response.value))
        if near := [mistake for mistake, theirs in self.listed if abs(mark - theirs) <= 1e-7 * abs(mark) and mark]:
            for case, other in rest():
                if not (near := [m for m in near if alike(other, m.responses[case], self.check.tolerance)]):
                    break
                if case not in self.failing and not is_right(self.check, self.check.examples[case], other):
                    break
            else:
                return Success(edit, "listed")
        if (closeness := self._closeness(response)) > max(self.closeness, 0) + 1e-9:
            return Success(edit, "closer", closeness)
        return Success(edit, "runs") if self.closeness < 0 <= closeness else None

    def _closeness(self, response: Response) -> float:
        """The share of entries that are right, or −1 if there are none to compare."""
        got = _entries(None if response.error else response.value)
        if got.shape != self.wanted.shape or not got.size:
            return -1
        telling = (self.wanted != 0) & (self.wanted != 1)
        right = np.abs(got - self.wanted)[telling] <= 1e-7 * np.abs(self.wanted[telling])
        return float(right.mean()) - 0.01 * bool(response.changed) if right.any() else 0


def _entries(value: Any) -> np.ndarray:
    """All the numbers in a result."""
    if isinstance(value, dict | tuple | list):
        items = list(value.values() if isinstance(value, dict) else value)[:200]
        return np.concatenate([np.zeros(0), *map(_entries, items)])
    array = block(value)
    return np.zeros(0) if array is None else array.ravel()


def _repeated(edits: list[Edit]) -> Iterator[Edit]:
    """One slip that was made on several lines."""
    groups: dict[str, dict[int, Edit]] = {}
    for edit in edits:
        if edit.slip and edit.cost < 3 and not edit.slip.count("{}"):
            groups.setdefault(edit.slip, {}).setdefault(edit.statement.row, edit)
    for group in groups.values():
        some = list(group.values())
        for chosen in [*itertools.combinations(some, 2)] * (len(some) < 5) + [tuple(some)] * (len(some) > 2):
            lines = {row: line for edit in chosen for row, line in edit.lines.items()}
            yield replace(chosen[0], lines=lines, cost=chosen[0].cost + 2)


def _sorts(bench: Bench, program: Program, traces: dict[int, Trace]) -> tuple[dict[ast.expr, str], dict[str, str]]:
    """What sort of value each expression had, and each name."""
    sorts, names = {}, {}
    for trace in traces.values():
        for node, (seen, *_) in trace.seen.items():
            sort = sorts[node] = OTHER if seen.numbers is None else NUMBERS if seen.numbers.ndim else NUMBER
            if isinstance(node, ast.Name | ast.Attribute):
                names[program.source(node)] = "module" if seen.is_module else sort
    for statement in program.statements:
        sort = NUMBER if isinstance(statement.node, ast.For) else sorts.get(statement.value, NUMBERS)  # type: ignore[arg-type]
        names = dict.fromkeys(statement.binds, sort) | names
    top = next(node for node in program.tree.body if getattr(node, "name", "") == bench.answer.name)
    given = bench.check.examples[0].arguments
    for argument, value in zip(top.args.args if isinstance(top, ast.FunctionDef) else [], given.values(), strict=False):
        array = block(value)
        names.setdefault(argument.arg, OTHER if array is None else NUMBERS if array.ndim else NUMBER)
    called = {name for statement in program.statements for name in statement.reads} - names.keys()
    for name in sorted(called - {bench.answer.name}):
        names |= {name: "function"} if inspect.isfunction(bench.answer.namespace.get(name)) else {}
    return sorts, names
