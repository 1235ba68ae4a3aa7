"""From the evidence to one piece of the student's code, and what to say of it. It never gives the replacement."""

import ast
import json
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from reglab.checking.places import Spot
from reglab.checking.spec import Check
from reglab.checking.trial import hushed
from reglab.locating.answer import answer_of
from reglab.locating.bench import ENDLESS
from reglab.locating.clues import Clues
from reglab.locating.evidence import Evidence, gather
from reglab.locating.program import Statement
from reglab.locating.values import position

WEIGHTS = Path(__file__).with_name("weights.json")
# The chance that a statement must have before it is named. Less will do where an edit of it is seen to mend the answer.
_SURE, _SURE_IF_MENDED = 0.7, 0.6
_SURE_OF_TWO = 0.85


def locate(candidate: Any, check: Check, is_apart: Callable[[str], object], seconds: float) -> Spot | None:
    """Where the candidate is at fault, if that is fairly sure. Its namespace is read, and never changed."""
    answer = answer_of(candidate, is_apart) if can_be_searched(check) else None
    with hushed():
        evidence = gather(answer, check, seconds) if answer and answer.program.statements else None
        return spot_in(evidence, _weights()) if evidence else None


def can_be_searched(check: Check) -> bool:
    """A value has no lines, and drawing is too slow to be done for each edit that is tried."""
    return not check.form and not check.probe.startswith("reglab.probes.plots:")


@cache
def _weights() -> dict[str, float]:
    return json.loads(WEIGHTS.read_bytes())


def spot_in(evidence: Evidence, weights: Mapping[str, float]) -> Spot | None:
    clues, answer = Clues(evidence), evidence.answer
    scores = np.array([sum(weights.get(k, 0) * v for k, v in clues.of(s).items()) for s in clues.statements])
    chances = np.exp(scores - scores.max()) / np.exp(scores - scores.max()).sum()
    likeliest = np.argsort(-chances, kind="stable")[:2]
    statement = clues.statements[likeliest[0]]
    piece, kind = _piece(clues, statement)
    if kind == "suspect" and clues.departing and all(s.edit.statement is not statement for s in evidence.successes):
        return None  # nothing speaks against it but its looks
    companions = clues.companions(statement)
    chance = sum(p for other, p in zip(clues.statements, chances, strict=True) if other in companions)
    if chance < (_SURE if kind in ("half", "round", "raises", "strays", "suspect") else _SURE_IF_MENDED):
        first, *_, second = sorted(answer.written[clues.statements[index].node].lineno for index in likeliest)
        return Spot(answer.cell, (first, 0, second, 0), "either") if chances[likeliest].sum() > _SURE_OF_TWO else None
    node = answer.written[piece]
    end = node
    if hasattr(piece, "body") and isinstance(piece, ast.stmt):  # of a compound statement, only its first line
        end = answer.written[statement.value or statement.expressions[-1]] if statement.expressions else None
    span = (node.lineno, node.col_offset, *((end.end_lineno, end.end_col_offset) if end else (node.lineno, 10_000)))
    return Spot(answer.cell, span, kind, _right_until(clues, statement) if kind == "strays" else 0)


def _piece(clues: Clues, statement: Statement) -> tuple[ast.expr | ast.stmt, str]:
    """The smallest piece that the evidence points to, and the kind of fault. Where edits disagree, it says less."""
    evidence, program = clues.evidence, clues.program
    for effect in ("mends", "half"):
        if here := [(merit, s.edit) for merit, s in clues.ranked.get(effect, ()) if s.edit.statement is statement]:
            cheapest = min(edit.cost for _, edit in here)
            edits = [edit for merit, edit in here if merit > here[0][0] - 0.02 or edit.cost == cheapest]
            kinds = {edit.kind for edit in edits}
            kind = "half" if effect == "half" else kinds.pop() if len(kinds) == 1 else "small"
            return _holding([edit.piece for edit in edits], program.parents), kind
    if statement is evidence.stopping:
        if evidence.response == ENDLESS:
            return statement.node, "round"
        raising = [node for node in statement.expressions if position(node) == evidence.stopped]
        return raising[-1] if raising else statement.node, "raises"
    if evidence.values.lenient.departures(statement) or evidence.values.departures(statement):
        # Another route may well pass through a strange part, so the whole value is marked.
        return statement.value or statement.node, "strays"
    return statement.node, "suspect"


def _holding(pieces: list[Any], parents: Mapping[ast.AST, ast.AST]) -> Any:
    """The smallest expression or statement that holds all of these."""
    node = pieces[0]
    while not isinstance(node, ast.expr | ast.stmt) or not {*pieces} <= {*ast.walk(node)}:
        node = parents[node]
    return node


def _right_until(clues: Clues, statement: Statement) -> int:
    values, above = clues.values, [s for s in clues.statements if s.row < statement.row]
    good = [s for s in above if s.value in values.known and s.value not in values.plain and s.writes]
    good = [s for s in good if isinstance(s.value, ast.BinOp | ast.Call)]
    return clues.evidence.answer.written[good[-1].node].lineno if good and not {*above} & {*clues.departing} else 0
