"""The values that code passes through, each reduced to one number, so that a right answer's can ship as data."""

import ast
import base64
import inspect
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from reglab.locating.bench import FILE, Bench
from reglab.locating.guards import is_nested
from reglab.locating.program import Program, is_loaded

TIMES = 6  # how many of an expression's evaluations are kept
_LARGEST, _OPENED = 20_000, 40  # entries of a value that is kept, and of one whose entries are kept too
_HUGE = 10**300
_WEIGHTS = 1 + np.arange(_LARGEST) * 0.618034 % 1
_WATCHED = (ast.Name, ast.BinOp, ast.UnaryOp, ast.Call, ast.Subscript, ast.Attribute, ast.Compare, ast.BoolOp)
_WATCHED_TOO = (ast.IfExp, ast.ListComp, ast.List, ast.Tuple, ast.Dict, ast.DictComp)
Position = tuple[int, int, int | None]


class Seen(NamedTuple):
    """One evaluation. `numbers` is None for anything but a block of numbers."""

    numbers: np.ndarray | None
    is_module: bool


@dataclass
class Trace:
    """One case's run."""

    seen: dict[ast.expr, list[Seen]] = field(default_factory=dict)
    counts: dict[ast.expr, int] = field(default_factory=dict)


def position(node: ast.expr) -> Position:
    return node.lineno, node.col_offset, node.end_col_offset


def block(value: Any) -> np.ndarray | None:
    """A copy of the value as floats, if it is a block of numbers of moderate size."""
    if isinstance(value, list | tuple | range):
        if len(value) > 300 or is_nested(value, 4):
            return None
        parts = [part for part in map(block, value) if part is not None]
        return np.array(parts) if len(parts) == len(value) and len({part.shape for part in parts}) < 2 else None
    if isinstance(value, int | float | np.integer | np.floating | np.bool_):
        return np.array(min(max(value, -_HUGE), _HUGE) if isinstance(value, int) else value, float)
    if isinstance(value, np.ndarray | pd.Series | pd.DataFrame) and value.size <= _LARGEST:
        array = np.asarray(value)
        return array.astype(float) if array.dtype.kind in "biuf" else None
    return None


def signature(array: np.ndarray) -> float:
    """Equal for equal entries in the same order, whatever the shape. A negated block has the negated signature."""
    flat = array.ravel()[:_LARGEST]
    total = float(np.arcsinh(flat) @ _WEIGHTS[: flat.size])
    if not np.isfinite(total):
        total = float(np.arcsinh(np.nan_to_num(flat, nan=0.123, posinf=1e9, neginf=-1e9)) @ _WEIGHTS[: flat.size])
    return total


class Route:
    """The signatures of all that right answers compute on one case."""

    def __init__(self, text: str) -> None:
        self.signatures = np.frombuffer(base64.b64decode(text), "<f4").astype(float)

    def has(self, wanted: float) -> bool:
        near = 1e-6 * abs(wanted) + 1e-11
        low, high = self.signatures.searchsorted([wanted - near, wanted + near])
        return bool(high > low)


def route_text(traces: list[Trace], arguments: Iterable[Any]) -> str:
    given = [[array] for array in map(block, arguments) if array is not None]
    met = [[s.numbers for s in seen if s.numbers is not None] for trace in traces for seen in trace.seen.values()]
    met += [[array] for trace in traces for array in _products(trace)]
    arrays = {
        (array.shape, array.tobytes()): (array, time)
        for some in met + given
        for time, array in [*enumerate(some)][::-1]
    }
    signatures = [signature(part) for array, time in arrays.values() for part in _forms(array.squeeze(), time < 2)]
    return base64.b64encode(
        np.unique(
            np.array([0, signature(np.array(np.inf)), signature(np.array(-np.inf)), *signatures], "<f4")
        ).tobytes()
    ).decode()


def _products(trace: Trace) -> Iterator[np.ndarray]:
    """The terms of each matrix product, which a loop or a sum passes through."""
    for node in trace.seen:
        if isinstance(node, ast.BinOp) and isinstance(node.op, ast.MatMult):
            left, right = (
                trace.seen[side][0].numbers if side in trace.seen else None for side in (node.left, node.right)
            )
            if left is not None and right is not None and min(left.ndim, right.ndim) == 1:
                yield left * right if right.ndim == 1 else left[:, None] * right


def _forms(array: np.ndarray, opened: bool) -> Iterator[np.ndarray]:
    """A loop meets a block as its rows, columns, entries and size."""
    yield from (array, array.T, np.array(array.shape), *map(np.array, array.shape), *map(np.arange, array.shape))
    if array.ndim and opened and array.size <= _OPENED:
        yield from array.reshape(-1, 1)
        yield from (*array, *array.T) if array.ndim > 1 else ()


def traces(bench: Bench, program: Program, cases: Iterable[int], allowed: float, seconds: float) -> dict[int, Trace]:
    """Run the program on these cases, and keep what its expressions were worth."""
    nodes = [node for statement in program.statements for node in statement.expressions if _is_watched(node, program)]
    trace = Trace()

    def see(index: int, value: Any) -> Any:
        count = trace.counts[nodes[index]] = trace.counts.get(nodes[index], 0) + 1
        if count <= TIMES:
            trace.seen.setdefault(nodes[index], []).append(Seen(block(value), inspect.ismodule(value)))
        return value

    watching = _Watching({(type(node), position(node)): index for index, node in enumerate(nodes)})
    candidate = bench.build(ast.unparse(watching.visit(ast.parse(program.text))), _see=see)
    found = {}
    for case in cases:
        trace = found[case] = Trace()
        bench.run(candidate, case, allowed, seconds)
    return found


def stopped_at(error: BaseException | None) -> Position | None:
    """The last place in the answer's own code that an error passed through."""
    found, step = None, error and error.__traceback__
    while step:
        if step.tb_frame.f_code.co_filename == FILE:
            line, _, start, end = list(step.tb_frame.f_code.co_positions())[step.tb_lasti // 2]
            found = (line or step.tb_lineno, start or 0, end)
        step = step.tb_next
    return found


def _is_watched(node: ast.expr, program: Program) -> bool:
    parent = program.parents[node]
    called = isinstance(parent, ast.Call) and parent.func is node
    return isinstance(node, _WATCHED + _WATCHED_TOO) and is_loaded(node) and not called and not program.is_index(node)


class _Watching(ast.NodeTransformer):
    def __init__(self, indices: dict[tuple[type, Position], int]) -> None:
        self.indices = indices

    def generic_visit(self, node: ast.AST) -> ast.AST:
        super().generic_visit(node)
        index = self.indices.get((type(node), position(node))) if isinstance(node, ast.expr) else None
        return node if index is None else ast.Call(ast.Name("_see"), [ast.Constant(index), node], [])  # type: ignore[list-item]
