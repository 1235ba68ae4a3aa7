"""All that running an answer, and small edits of it, shows about where it is wrong."""

import ast
import time
from dataclasses import dataclass, field
from functools import cached_property

from reglab.checking.spec import Check, Response
from reglab.locating.agreement import Values
from reglab.locating.answer import Answer
from reglab.locating.bench import ENDLESS, Bench
from reglab.locating.program import Program, Statement
from reglab.locating.search import Search, Success
from reglab.locating.values import Position, Route, stopped_at, traces

FIRST_STEPS = 60_000  # for the answer as it stands, on one case
_RETRACED = 14


@dataclass
class Evidence:
    """`after` holds the values of the answer under some of the edits that helped."""

    answer: Answer
    check: Check
    responses: list[Response]
    failing: list[int]
    stopped: Position | None
    values: Values
    successes: list[Success] = field(default_factory=list)
    after: dict[int, Values] = field(default_factory=dict)  # by index into `successes`

    @property
    def response(self) -> Response:
        """The one that the check quotes."""
        return self.responses[self.failing[0]]

    @cached_property
    def stopping(self) -> Statement | None:
        """The statement that raised, or the loop that did not end."""
        statement = self.answer.program.at.get(self.stopped[0] - 1) if self.stopped else None
        if statement and self.response == ENDLESS:
            loops = [s for s in (statement, *statement.loops) if isinstance(s.node, ast.While)]
            return (loops or statement.loops or [statement])[-1]
        return statement


def gather(answer: Answer, check: Check, seconds: float) -> Evidence | None:
    """None if the answer cannot safely be run here, or does not fail here."""
    deadline = time.perf_counter() + seconds
    bench, program = Bench(answer, check), answer.program
    if not bench.is_safe or (candidate := bench.build(program.text)) is None:
        return None
    responses, costs, stops = [], [], []
    for case in range(len(check.examples)):
        before = bench.steps
        responses.append(bench.run(candidate, case, FIRST_STEPS, seconds / 2 / len(check.examples)))
        costs.append(bench.steps - before if responses[-1] != ENDLESS else 1000)
        stops.append(stopped_at(bench.error))
    search = Search(bench, responses, costs, deadline)
    if not search.failing:
        return None
    # Cases that pass are followed too, while they are cheap: a value that is right on all is right by no chance.
    cases = [case for rank, case in enumerate(search.cases[:5]) if not rank or costs[case] < 5000]
    routes = {case: Route(check.examples[case].route) for case in cases}

    def follow(form: Program) -> Values:
        seen = traces(bench, form, cases, 3 * max(costs[case] for case in cases) + 3000, 0.5)
        return Values(form, seen, routes, {case: _scales(check, case) for case in cases})

    evidence = Evidence(answer, check, responses, search.failing, stops[search.failing[0]], follow(program))
    suspects = {s: evidence.values.suspicion(s) + (s is evidence.stopping) for s in program.statements}
    evidence.successes = search.run(evidence.values.traces, suspects)
    for index in _worth_following(evidence.successes):
        if time.perf_counter() < deadline + 0.3:
            evidence.after[index] = follow(Program(_laid_out(program.changed(evidence.successes[index].edit.lines))))
    return evidence


def _laid_out(text: str) -> str:
    return ast.unparse(ast.parse(text))


def _worth_following(successes: list[Success]) -> list[int]:
    """Of the best kind of success, the likeliest few at each statement."""
    ranks = {"mends": -1, "half": 0, "listed": 1, "some": 2, "closer": 2, "runs": 3}
    best = min((ranks[success.effect] for success in successes), default=0)
    counts: dict[Statement, int] = {}
    order = []
    for index, success in sorted(enumerate(successes), key=lambda pair: (-pair[1].gain, pair[1].edit.cost)):
        if ranks[success.effect] == best:
            count = counts[success.edit.statement] = counts.get(success.edit.statement, 0) + 1
            order.append((count, success.edit.cost, index))
    return [index for _, _, index in sorted(order)[:_RETRACED]]


def _scales(check: Check, case: int) -> list[float]:
    """The factors by which two right ways to a result commonly differ on the way."""
    arguments = check.examples[case].arguments.values()
    sizes = [len(value) for value in arguments if getattr(value, "ndim", 0)][:1]
    settings = [value for value in arguments if type(value) in (int, float)][:2]
    return [*(sizes or [1]), *settings, *(1 - value for value in settings[1:])]
