"""Which of an answer's values are ones that a right answer computes."""

import ast
import copy
import itertools
import math
from functools import cached_property

import numpy as np

from reglab.locating.program import Program, Statement
from reglab.locating.values import Route, Seen, Trace, signature

_PLAIN = {*range(-1, 13), np.inf, -np.inf}


class Values:
    """An expression is `known` if all its values are on the route, and `strange` if one is not. Others are neither."""

    def __init__(
        self, program: Program, traces: dict[int, Trace], routes: dict[int, Route], scales: dict[int, list[float]]
    ) -> None:
        self.program, self.traces, self.routes, self.scales = program, traces, routes, scales
        self.known: set[ast.expr] = set()
        self.strange: dict[ast.expr, int] = {}  # with the number of the evaluation at which it first is
        self.plain: set[ast.expr] = set()  # never more than a few small whole numbers, which anything might be
        for node in {node for trace in traces.values() for node in trace.seen}:
            if isinstance(node, ast.Tuple):
                continue
            met = [
                (case, turn, seen.numbers) for case, turn, seen in self.evaluations(node) if seen.numbers is not None
            ]
            off = [turn for case, turn, array in met if not routes[case].has(signature(array))]
            self.strange |= {node: min(off)} if off else {}
            self.known |= {node} if met and not off else set()
            if met and all(array.size < 2 and array.sum() in _PLAIN for _, _, array in met):
                self.plain.add(node)

    @cached_property
    def lenient(self) -> "Values":
        """The same, but that a value which is plain, or a simple factor away from the route, counts as known."""
        near = {node for node in self.strange if node in self.plain or self.is_scaled(node)}
        other = copy.copy(self)
        vars(other).pop("cleared", None)
        other.known, other.strange = self.known | near, {n: t for n, t in self.strange.items() if n not in near}
        return other

    def evaluations(self, node: ast.expr) -> list[tuple[int, int, Seen]]:
        return [
            (c, turn, seen) for c, trace in self.traces.items() for turn, seen in enumerate(trace.seen.get(node, ()))
        ]

    def ran(self, statement: Statement) -> bool:
        return any(node in trace.seen for node in statement.expressions for trace in self.traces.values())

    def is_negated(self, node: ast.expr) -> bool:
        return node in self.strange and self._fits(node, (), -1)

    def is_scaled(self, node: ast.expr) -> bool:
        """Whether one simple factor, such as 2/n, takes its values onto the route."""
        if node not in self._scaled:
            count = min(map(len, self.scales.values()))
            powers = [p for p in itertools.product((0, 1, -1), repeat=count) if -1 not in p[2:]]
            ways = itertools.product(powers, (1, 2, 0.5, -1, -2, -0.5))
            self._scaled[node] = node in self.strange and any(self._fits(node, *way) for way in ways)
        return self._scaled[node]

    @cached_property
    def _scaled(self) -> dict[ast.expr, bool]:
        return {}

    def _fits(self, node: ast.expr, powers: tuple[int, ...], factor: float) -> bool:
        for case, trace in self.traces.items():
            scale = factor * math.prod(
                s**p if s or p >= 0 else 1 for s, p in zip(self.scales[case], powers, strict=False)
            )
            arrays = [seen.numbers for seen in trace.seen.get(node, ())[:3] if seen.numbers is not None]
            if not all(self.routes[case].has(signature(scale * array)) for array in arrays):
                return False
        return True

    def parts(self, node: ast.AST) -> list[ast.expr]:
        """The nearest expressions inside a node that have a standing."""
        found = []
        for child in ast.iter_child_nodes(node):
            found += [child] if child in self.known or child in self.strange else self.parts(child)
        return found

    def departures(self, statement: Statement) -> list[ast.expr]:
        """Strange values that are made from known ones, and that lead to nothing known within the statement."""
        found = []
        for node in statement.expressions:
            if node in self.strange and not isinstance(node, ast.Name) and not self._is_redeemed(node):
                turn = self.strange[node]
                found += [node] * all(self.strange.get(part, turn + 1) > turn for part in self.parts(node))
        return found

    def _is_redeemed(self, node: ast.AST) -> bool:
        parent = self.program.parents[node]
        if isinstance(parent, ast.stmt):
            return False
        return parent in self.known and parent not in self.plain or self._is_redeemed(parent)

    def uses(self, statement: Statement) -> list[ast.expr]:
        """Where other statements read what this one wrote."""
        readers = [s for s in self.program.statements if statement in self.program.sources[s] and s is not statement]
        return [n for s in readers for n in s.expressions if self.program.source(n) in statement.writes]

    @cached_property
    def cleared(self) -> set[Statement]:
        """Statements whose value goes into a known one."""
        good = {s for s in self.program.statements if s.value in self.known and s.value not in self.plain}
        for statement in self.program.statements:
            for node in statement.expressions:
                if isinstance(node, ast.Name) and node in self.strange and self._is_redeemed(node):
                    good |= {s for s in self.program.writers(statement, node.id) if s.row < statement.row}
        found, pending = set(), list(good)
        while pending:
            if (statement := pending.pop()) not in found:
                found.add(statement)
                pending += [s for s in self.program.sources[statement] if s.row < statement.row]
        return found

    def suspicion(self, statement: Statement) -> float:
        """A rough guide to where a search should start."""
        return 0 if statement in self.cleared else 1 if self.departures(statement) else 0.4

    @cached_property
    def agreement(self) -> float:
        """The share of its computed values that are known."""
        judged = [n for n in (*self.known, *self.strange) if not isinstance(n, ast.Name) and n not in self.plain]
        return sum(node in self.known for node in judged) / max(len(judged), 1)

    @cached_property
    def strays(self) -> int:
        """How many statements give a strange value."""
        return sum(statement.value in self.strange for statement in self.program.statements)
