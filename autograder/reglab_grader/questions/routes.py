"""What a visible check carries for hints alone: the values that right answers pass through, and names for parts."""

import ast
import contextlib
import hashlib
import inspect
import json
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from reglab.checking.spec import Check, Example, parse_check
from reglab.checking.trial import hushed
from reglab.locating.answer import answer_of
from reglab.locating.bench import Bench
from reglab.locating.values import route_text, traces

_STEPS, _SECONDS = 10**7, 30
_EDITION = 1  # to be raised when a route comes to hold other values


def with_routes(check: Check, right: Sequence[Callable[..., Any]], stored: Path) -> Check:
    """`right` is the reference and the alternatives. Routes are slow to take, so `stored` ones serve if they hold."""
    texts = list(map(source_of, right))
    digests = [_digest(texts, example) for example in check.examples]
    known = {}
    with contextlib.suppress(OSError, ValueError, LookupError, TypeError):
        known = {e.route_of: e.route for e in parse_check(stored.read_text(encoding="utf-8")).examples}
    if cases := [case for case, digest in enumerate(digests) if digest not in known]:
        with hushed():
            answers = filter(None, map(answer_of, right))
            runs = [traces(Bench(answer, check), answer.program, cases, _STEPS, _SECONDS) for answer in answers]
            for case in cases:
                known[digests[case]] = route_text([run[case] for run in runs], check.examples[case].arguments.values())
    pairs = zip(check.examples, digests, strict=True)
    return replace(check, examples=[replace(example, route=known[d], route_of=d) for example, d in pairs])


def source_of(variant: Callable[..., Any]) -> str:
    return inspect.getsource(variant) if inspect.isfunction(variant) or inspect.isclass(variant) else ""


def _digest(texts: list[str], example: Example) -> str:
    """Of the code, and of the case to as many figures as agree between machines."""
    case = json.loads(
        json.dumps([example.data, example.expected.data]), parse_float=lambda text: f"{round(float(text), 9) + 0.0:.5g}"
    )
    return hashlib.sha256(json.dumps([_EDITION, texts, case]).encode()).hexdigest()[:8]


def names_of_parts(reference: Callable[..., Any], count: int) -> list[str]:
    """As the docstring gives them, in "Returns (w, steps)", or else as the reference's last line does."""
    found = re.findall(r"Returns \(([^()]*)\)", inspect.getdoc(reference) or "")
    if answer := answer_of(reference):
        found += [
            ast.unparse(s.value)[1:-1]
            for s in answer.program.statements[::-1]
            if isinstance(s.node, ast.Return) and isinstance(s.value, ast.Tuple)
        ]
    lists = ([name.strip() for name in text.split(",")] for text in found)
    return next((names for names in lists if len(names) == count and all(map(str.isidentifier, names))), [])
