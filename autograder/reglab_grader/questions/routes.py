"""What a visible check carries for hints alone: the values that right answers pass through, and names for parts."""

import ast
import hashlib
import inspect
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from reglab.checking.spec import Check
from reglab.checking.trial import hushed
from reglab.locating.answer import answer_of
from reglab.locating.bench import Bench
from reglab.locating.values import route_text, traces

_STEPS, _SECONDS = 10**7, 30


def with_routes(check: Check, right: Sequence[Callable[..., Any]]) -> Check:
    """`right` is the reference, then the alternatives. One whose source cannot be had adds nothing."""
    answers = list(filter(None, map(answer_of, right)))
    cases = range(len(check.examples))
    with hushed():
        runs = [traces(Bench(answer, check), answer.program, cases, _STEPS, _SECONDS) for answer in answers]
        routes = [route_text([run[case] for run in runs], check.examples[case].arguments.values()) for case in cases]
    words = re.findall(r"\w+|[^\w\s(),'\"]", "".join(answer.program.text for answer in answers))
    digest = hashlib.sha256(" ".join(words).encode()).hexdigest()[:8]
    pairs = zip(check.examples, routes, strict=True)
    return replace(check, examples=[replace(example, route=route, route_of=digest) for example, route in pairs])


def names_of_parts(reference: Callable[..., Any], count: int) -> list[str]:
    """As the docstring gives them, in "Returns (w, steps)", or else as the reference's last line does."""
    found = re.findall(r"Returns \(([^()]*)\)", inspect.getdoc(reference) or "")
    if answer := answer_of(reference):
        found += [ast.unparse(s.value)[1:-1] for s in answer.program.statements[::-1] if isinstance(s.node, ast.Return) and isinstance(s.value, ast.Tuple)]
    lists = ([name.strip() for name in text.split(",")] for text in found)
    return next((names for names in lists if len(names) == count and all(map(str.isidentifier, names))), [])
