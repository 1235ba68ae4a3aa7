"""What speaks for and against each statement as the one at fault. `weights.json` says how much each clue counts."""

import ast
import math
import re
from collections.abc import Iterator
from functools import cached_property

import numpy as np

from reglab.checking.compare import parts, same
from reglab.locating.agreement import Values
from reglab.locating.bench import ENDLESS
from reglab.locating.evidence import Evidence
from reglab.locating.program import LOOPS, Statement
from reglab.locating.search import Success

Clue = tuple[str, float]


class Clues:
    def __init__(self, evidence: Evidence) -> None:
        self.evidence, self.values, self.program = evidence, evidence.values, evidence.answer.program
        self.statements = self.program.statements
        self.menders = {s.edit.statement for s in evidence.successes if s.effect == "mends" and s.edit.cost < 2}
        self.mended = any(success.effect in ("mends", "half") for success in evidence.successes)

    def of(self, statement: Statement) -> dict[str, float]:
        """Values and form count for one thing where an edit mends the answer, and for another where none does."""
        found = dict(self._edits(statement))
        for name, value in (*self._values(statement), *self._form(statement), *self._symptom(statement)):
            found |= {name: value, f"{name}, unmended": value * (not self.mended)}
        # The values of an answer that takes a road of its own say less.
        for name in ("departs first", "departs far first", "first astray", "strange from known"):
            found[f"{name}, on its own road"] = found[name] * (1 - self.values.agreement)
            found[f"{name}, at the top"] = found[name] * (not self.program.sources[statement])
        found["another line alone mends"] = len(self.menders) == 1 and statement not in self.menders
        return {name: float(value) for name, value in found.items() if value}

    @cached_property
    def _is_discrete(self) -> bool:
        """A result that is an index, a name or a truth value is easily met by luck."""
        value = self.evidence.check.examples[self.evidence.failing[0]].expected.value
        return isinstance(value, int | str) or isinstance(value, np.ndarray) and value.dtype.kind in "bi"

    def companions(self, statement: Statement) -> set[Statement]:
        """Those that are at fault if this one is: the other of two slips, and a neighbour written in the same way."""
        halves = [success.edit for _, success in self.ranked.get("half", ())]
        pair = next((edit.lines for edit in halves if edit.statement is statement), None)
        shape = list(map(type, ast.walk(statement.node)))
        near = (s for s in self.statements if abs(s.row - statement.row) == 1 and s.parent is statement.parent)
        twins = {
            s for s in near if list(map(type, ast.walk(s.node))) == shape and s not in self.program.sources[statement]
        }
        return {statement, *twins, *(edit.statement for edit in halves if edit.lines == pair)}

    def merit(self, success: Success) -> float:
        """A rough ranking of the edits that had one effect. The best leaves the most values on the route."""
        after = self.evidence.after.get(self.evidence.successes.index(success))
        agreement = after.agreement - 0.1 * after.strays if after else -0.5
        piece = success.edit.piece
        spoils = piece in self.values.known and piece not in self.values.plain and not isinstance(piece, ast.Name)
        return success.gain + agreement - 0.15 * success.edit.cost - 0.1 * spoils

    @cached_property
    def ranked(self) -> dict[str, list[tuple[float, Success]]]:
        """By effect, best first."""
        found: dict[str, list[tuple[float, Success]]] = {}
        for merit, success in sorted(((self.merit(s), s) for s in self.evidence.successes), key=lambda p: -p[0]):
            found.setdefault(success.effect, []).append((merit, success))
        return found

    def _edits(self, statement: Statement) -> Iterator[Clue]:
        for effect, ranked in self.ranked.items():
            here = [(merit, success) for merit, success in ranked if success.edit.statement is statement]
            if not here or self.mended and effect not in ("mends", "half"):
                continue
            merit, best = here[0]
            yield effect, 1
            yield f"{effect}: best", merit > ranked[0][0] - 1e-9
            yield f"{effect}: behind the best", min(ranked[0][0] - merit, 1)
            yield f"{effect}: only here", len(here) == len(ranked)
            yield f"{effect}: ways", math.log(len(here))
            yield f"{effect}: cost", min(s.edit.cost for _, s in here) - min(s.edit.cost for _, s in ranked)
            yield f"{effect}: gain", best.gain * (effect != "mends")
            if effect in ("mends", "half"):
                cheapest = min(success.edit.cost for _, success in here)
                kinds = {success.edit.kind for _, success in here if success.edit.cost == cheapest}
                yield from ((f"mended by {kind}", 1 / len(kinds)) for kind in kinds)
                known = statement.value in self.values.known
                yield "mended, though known", known
                yield "mended at its start", not statement.reads - {"np"} and bool(statement.binds)
                yield "mended, with a departure below", any(s.row > statement.row for s in self.departing[:1])
                yield "mended, with a departure above", any(s.row < statement.row for s in self.departing_far[:1])
                yield from (
                    (f"mended by {kind}, on few numbers", 1 / len(kinds)) for kind in kinds if self._is_discrete
                )
                yield "mended dearly", min(cheapest, 4) > 2
                yield "mended, though used often", known and len(self.values.uses(statement)) > 1
                yield "mended, though cleared", statement in self.values.lenient.cleared and not known
                rivals = {success.edit.statement for _, success in ranked} - {statement}
                yield "mended, as is a source", bool(rivals & self.program.sources[statement])
                yield "mended, as is a user", any(statement in self.program.sources[rival] for rival in rivals)
            if after := self.evidence.after.get(self.evidence.successes.index(best)):
                yield f"{effect}: leaves a value unused", _unused(after) > _unused(self.values)
                yield f"{effect}: puts a value to use", _unused(after) < _unused(self.values)
                yield f"{effect}: agreement", after.agreement - self.values.agreement
                yield f"{effect}: no strays", not after.strays
                yield f"{effect}: strays", min(after.strays - min(a.strays for a in self.evidence.after.values()), 3)

    @cached_property
    def departing(self) -> list[Statement]:
        """Where the values leave the route for good, in the order in which they do."""
        return _departing(self.values)

    @cached_property
    def departing_far(self) -> list[Statement]:
        return _departing(self.values.lenient)

    @cached_property
    def behind_the_fault(self) -> set[Statement]:
        """All that the wrong part of the result, or the error, can come from."""
        evidence = self.evidence
        if evidence.response.error:
            return self.program.behind({evidence.stopping}) if evidence.stopping else set(self.statements)
        expected = evidence.check.examples[evidence.failing[0]].expected.value
        got, ends = evidence.response.value, [s for s in self.statements if isinstance(s.node, ast.Return)]
        wrong: list[ast.expr] = []
        match ends[-1].value if ends else None:
            case ast.Tuple(items) if isinstance(expected, tuple) and (values := parts(got, len(items))):
                wrong = [node for node, a, b in zip(items, values, expected, strict=False) if not same(a, b)]
            case ast.Dict(keys, items) if isinstance(expected, dict) and isinstance(got, dict):
                pairs = zip((getattr(key, "value", None) for key in keys), items, strict=True)
                wrong = [node for key, node in pairs if not same(got.get(key), expected.get(key))]
        if not wrong or evidence.check.rule:
            return self.program.behind(set(ends)) if ends else set(self.statements)
        names = {node.id for part in wrong for node in ast.walk(part) if isinstance(node, ast.Name)}
        return {*ends, *self.program.behind({s for name in names for s in self.program.writers(ends[-1], name)})}

    def _values(self, statement: Statement) -> Iterator[Clue]:
        values, value = self.values, statement.value
        departures, uses = values.departures(statement), values.uses(statement)
        names = [node for node in statement.expressions if isinstance(node, ast.Name)]
        carried = statement.writes if statement.loops else set()  # from the round before, so its own doing
        clean = not any(node in values.strange and self.program.source(node) not in carried for node in names)
        helps = any(success.edit.statement is statement for success in self.evidence.successes)
        yield "cleared, and no edit helps", statement in values.cleared and not helps
        yield "no numbers, and no edit helps", value not in values.known and value not in values.strange and not helps
        calm = not helps and not departures and value not in values.strange
        yield "calm, while another departs", calm and bool(self.departing)
        yield "calm, while another departs far", calm and bool(self.departing_far)
        yield "departs within a tuple or dict", bool(departures) and isinstance(value, ast.Tuple | ast.Dict)
        yield "known", value in values.known and value not in values.plain
        yield "known, but only picked", value in values.known and isinstance(value, ast.Subscript | ast.Name)
        yield "known, but plain", value in values.known and value in values.plain
        yield "strange", value in values.strange
        yield "strange from known", value in values.strange and clean
        yield "reads strange", not clean
        yield "cleared", statement in values.cleared
        yield "departs", bool(departures)
        yield "departs first", self.departing[:1] == [statement]
        yield "departs last", self.departing[-1:] == [statement]
        yield "departs alone", self.departing == [statement]
        yield "departs later on", bool(departures) and all(values.strange[node] for node in departures)
        yield "departs by a sign", bool(departures) and all(map(values.is_negated, departures))
        yield "departs by a factor", bool(departures) and all(map(values.is_scaled, departures))
        yield "departs plainly", bool(departures) and all(node in values.plain for node in departures)
        far = values.lenient.departures(statement)
        yield "departs far", bool(far)
        yield "departs far first", self.departing_far[:1] == [statement]
        yield "departs far alone", self.departing_far == [statement]
        after = [s for s in self.departing_far if s is not statement and statement in self.program.behind({s})]
        yield "departs, and leads to another", bool(departures and after)
        yield (
            "departs, but its user comes near",
            bool(departures)
            and any(statement in self.program.sources[s] and s.value in values.lenient.known for s in self.statements),
        )
        yield (
            "second departure",
            any(s in self.program.sources[statement] for s in self.departing[:1]) and value in values.lenient.strange,
        )
        yield "nearly cleared", statement in values.lenient.cleared
        yield "reads far", any(node in values.lenient.strange for node in names)
        yield "feeds a far departure", any(statement in self.program.sources[s] for s in self.departing_far[:1])
        yield "scaled", value is not None and values.is_scaled(value)
        yield "first astray", self.astray[:1] == [statement]
        yield "astray", statement in self.astray
        yield "used as known", any(node in values.known and node not in values.plain for node in uses)
        yield "used as strange", any(node in values.strange for node in uses)
        yield "all known above", not any(s.value in values.strange for s in self.statements if s.row < statement.row)
        yield "feeds a departure", any(statement in self.program.sources[s] for s in self.departing[:1])
        yield "holds a departure", any(s.parent is statement for s in self.departing[:1])
        yield "did not run", bool(statement.expressions) and not values.ran(statement) and bool(statement.reads)
        yield "ends with nothing strange", isinstance(statement.node, ast.Return) and not self.departing

    @cached_property
    def astray(self) -> list[Statement]:
        """Statements whose value no simple factor brings back to the route, though it does for all that they read."""
        values = self.values
        off = [s for s in self.statements if s.value in values.strange and s.value and not values.is_scaled(s.value)]
        off = [s for s in off if s not in values.cleared and not isinstance(s.node, ast.For)]
        return [s for s in off if not any(other.row < s.row and other in self.program.sources[s] for other in off)]

    def _form(self, statement: Statement) -> Iterator[Clue]:
        node = statement.node
        operations = sum(isinstance(n, ast.BinOp | ast.Call | ast.Compare | ast.UnaryOp) for n in statement.expressions)
        yield "size", math.log1p(min(operations, 4))
        yield "no operation", not operations
        yield "return", isinstance(node, ast.Return)
        yield "loop", isinstance(node, LOOPS)
        yield "test", isinstance(node, ast.If)
        yield "update", bool(statement.changes)
        yield "exit", isinstance(node, ast.Break | ast.Continue | ast.Raise)
        yield "import", isinstance(node, ast.Import | ast.ImportFrom)
        yield "in a loop", bool(statement.loops)
        yield "return in a loop", isinstance(node, ast.Return) and statement.parent in statement.loops
        yield "never used", bool(statement.binds) and not self.values.uses(statement) and not isinstance(node, LOOPS)
        yield "no effect", isinstance(node, ast.Expr) and not statement.changes
        yield "last", statement is self.statements[-1]
        arguments = statement.binds & {*self.program.parameters(statement)}
        read = {name for other in self.statements if other.row <= statement.row for name in other.reads}
        yield "rebinds an argument", bool(arguments)
        yield "overwrites an unread argument", bool(arguments - read)
        yield (
            "counts",
            any(isinstance(n, ast.Call) and getattr(n.func, "id", "") == "range" for n in statement.expressions),
        )
        yield "picks entries", any(isinstance(n, ast.Slice) for n in statement.expressions)
        yield (
            "only a size",
            bool(re.search(r"= .*(len\(|\.shape|\.size)", self.program.source(node))) and operations < 3,
        )

    def _symptom(self, statement: Statement) -> Iterator[Clue]:
        response, stopping = self.evidence.response, self.evidence.stopping
        expected = self.evidence.check.examples[self.evidence.failing[0]].expected
        yield "behind the fault", statement in self.behind_the_fault
        if stopping:
            names = [node for node in stopping.expressions if isinstance(node, ast.Name)]
            clean = not any(node in self.values.strange for node in names)
            yield "goes round" if response == ENDLESS else "raises", statement is stopping
            yield "raises on known values", statement is stopping and clean
            yield "raises on shapes", statement is stopping and response.error in ("ValueError", "IndexError")
            yield "feeds the error", statement in self.program.sources.get(stopping, ())
            yield "after the error", statement not in self.program.earlier(stopping) and statement is not stopping
        guard = isinstance(statement.node, ast.If) and isinstance(statement.node.body[0], ast.Raise | ast.Return)
        yield "guards a refusal", guard and bool(expected.error)
        yield "changes an argument", bool(response.changed and statement.changes)
        yield "ends with nothing", statement is self.statements[-1] and response.data is None and not response.error
        # What fails on some cases alone lies mostly in a test.
        tests = any(isinstance(n, ast.Compare | ast.BoolOp) for n in statement.expressions)
        yield "tests, and some cases pass", tests and len(self.evidence.failing) < len(self.evidence.responses)


def _departing(values: Values) -> list[Statement]:
    turns = {s: [values.strange[node] for node in values.departures(s)] for s in values.program.statements}
    return sorted((s for s in turns if turns[s] and s not in values.cleared), key=lambda s: (min(turns[s]), s.row))


def _unused(values: Values) -> int:
    return sum(bool(s.binds) and not values.uses(s) for s in values.program.statements)
