"""Every small edit of a function's syntax tree: the slips that a mutant is made of."""

import ast
import copy
import itertools
from collections.abc import Iterator
from typing import Any, NamedTuple

_ARITHMETIC = (ast.Add, ast.Sub, ast.Mult, ast.Div, ast.FloorDiv, ast.Pow, ast.MatMult, ast.Mod)
_OPERATORS: list[tuple[type, ...]] = [
    _ARITHMETIC,
    (ast.Lt, ast.LtE, ast.Gt, ast.GtE, ast.Eq, ast.NotEq),
    (ast.And, ast.Or),
    (ast.BitAnd, ast.BitOr),
    (ast.In, ast.NotIn),
    (ast.Is, ast.IsNot),
]
_KIN = [
    kin.split()
    for kin in (
        "mean sum min max median std var prod",
        "argmin argmax",
        "minimum maximum",
        "any all",
        "abs sqrt square sign exp log",
        "log log2 log10 log1p",
        "floor ceil round",
        "sin cos tan tanh arctan",
        "zeros ones",
        "zeros_like ones_like",
        "cumsum cumprod",
        "isfinite isnan isinf",
        "hstack vstack column_stack",
        "sorted list set reversed",
        "int float bool",
        "comb perm",
        "combinations combinations_with_replacement permutations",
        "keys values",
        "fit_transform transform",
    )
]
_WRAPPERS = [
    *("np.abs(_)", "np.sqrt(_)", "_ ** 2", "-_", "_.T", "2 * _", "_ / 2", "_ + 1", "_ - 1", "1 / _", "1 - _"),
    *("np.mean(_)", "np.sum(_)", "np.max(_)", "np.sort(_)", "np.round(_)", "np.maximum(_, 0)"),
    *("_[1:]", "_[:-1]", "_[::-1]", "_[0]", "_[-1]"),
]
_VALUES = (ast.Name, ast.BinOp, ast.Call, ast.Subscript, ast.Attribute, ast.ListComp)
_MODULES = {"np", "pd", "math", "itertools"}


class Edit(NamedTuple):
    """Put `new` in `node`'s `field`. Edits share the tree, which is as it was after each `apply`."""

    node: ast.AST
    field: str
    new: Any

    def apply(self, tree: ast.AST) -> str:
        old = getattr(self.node, self.field)
        setattr(self.node, self.field, self.new)
        try:
            return ast.unparse(tree)
        finally:
            setattr(self.node, self.field, old)


def edits(tree: ast.AST) -> Iterator[Edit]:
    """In an order that depends only on the code."""
    for function in (node for node in getattr(tree, "body", []) if isinstance(tree, ast.ClassDef)):
        yield from edits(function)
    if not isinstance(tree, ast.FunctionDef):
        return
    names = {node.arg for node in ast.walk(tree) if isinstance(node, ast.arg)}
    names |= {node.id for node in ast.walk(tree) if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
    for node in _walk(tree):
        for field, value in ast.iter_fields(node):
            for new in _replacements(node, field, value, sorted(names - {"_"})):
                yield Edit(node, field, new)


def _walk(node: ast.AST) -> Iterator[ast.AST]:
    """What is raised, and how it is worded, is left alone."""
    if not isinstance(node, ast.Raise | ast.arguments | ast.JoinedStr):
        yield node
        for child in ast.iter_child_nodes(node):
            yield from _walk(child)


def _replacements(node: ast.AST, field: str, value: Any, names: list[str]) -> Iterator[Any]:
    if isinstance(value, list):
        if value and isinstance(value[0], ast.stmt):
            yield from _blocks(value)
            return
        for place, item in enumerate(value):
            yield from ([*value[:place], new, *value[place + 1 :]] for new in _replacements(node, field, item, names))
            if field in ("args", "keywords", "elts", "ifs"):
                yield [*value[:place], *value[place + 1 :]]
        for i, j in itertools.combinations(range(len(value) if field in ("args", "elts") else 0), 2):
            yield [value[j if place == i else i if place == j else place] for place in range(len(value))]
    elif isinstance(value, ast.operator | ast.cmpop | ast.boolop):
        yield from (other() for kin in _OPERATORS if type(value) in kin for other in kin if other is not type(value))
    elif field == "attr" or (field == "id" and value not in names):
        yield from (other for kin in _KIN if value in kin for other in kin if other != value)
    elif isinstance(node, ast.Slice) and value is None:
        yield from map(ast.Constant, (1, -1) if field != "step" else (2, -1))
    elif isinstance(value, ast.expr) and field != "func" and not isinstance(getattr(value, "ctx", None), ast.Store):
        if not (isinstance(value, ast.Name | ast.Attribute) and ast.unparse(value) in {*_MODULES, "np.linalg"}):
            yield from _expressions(value, names)
        if isinstance(node, ast.Slice):
            yield None
        if field == "test":
            yield ast.UnaryOp(ast.Not(), value)


def _expressions(node: ast.expr, names: list[str]) -> Iterator[ast.expr]:
    match node:
        case ast.Constant(bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(int(value) | float(value)):
            others = {0, 1, 2, value + 1, value - 1, -value, 2 * value, value / 2} - {value}
            yield from (_parsed(repr(other)) for other in sorted(others))
        case ast.Name(name) if name in names:
            yield from (ast.Name(other) for other in names if other != name)
            yield from map(ast.Constant, (0, 1))
        case ast.BinOp(left, op, right):
            yield from (left, right, ast.BinOp(right, op, left))
            if isinstance(left, ast.BinOp):
                yield ast.BinOp(left.left, left.op, ast.BinOp(left.right, op, right))
            if isinstance(right, ast.BinOp):
                yield ast.BinOp(ast.BinOp(left, op, right.left), right.op, right.right)
            if isinstance(left, ast.Call) and left.args:
                yield ast.Call(left.func, [ast.BinOp(left.args[0], op, right), *left.args[1:]], left.keywords)
        case ast.UnaryOp(operand=inner) | ast.Subscript(value=inner) | ast.Attribute(value=inner):
            yield inner
        case ast.BoolOp(values=values):
            yield from values
        case ast.IfExp(test, body, orelse):
            yield from (body, orelse, ast.IfExp(test, orelse, body))
        case ast.Call():
            yield from _calls(node)
    if isinstance(node, _VALUES):
        # A name is written out as it stands, which saves parsing the many edits that a sample passes over.
        text = f"({ast.unparse(node)})"
        yield from (ast.Name(wrapper.replace("_", text).join("()")) for wrapper in _WRAPPERS)


def _calls(call: ast.Call) -> Iterator[ast.expr]:
    yield from (argument for argument in call.args if not isinstance(argument, ast.Starred))
    if isinstance(call.func, ast.Attribute):
        yield call.func.value
        if call.func.attr in (*_KIN[0], *_KIN[1], "norm") and not call.keywords:
            yield from (ast.Call(call.func, call.args, [ast.keyword("axis", ast.Constant(n))]) for n in (0, 1))
        if call.func.attr in ("std", "var"):
            yield ast.Call(call.func, call.args, [*call.keywords, ast.keyword("ddof", ast.Constant(1))])
        if call.func.attr == "norm" and len(call.args) == 1:
            yield from (ast.Call(call.func, [*call.args, _parsed(p)], call.keywords) for p in ("1", "np.inf"))
    if call.args and isinstance(inner := call.args[0], ast.BinOp):
        left, right = (ast.Call(call.func, [side, *call.args[1:]], call.keywords) for side in (inner.left, inner.right))
        yield from (ast.BinOp(left, inner.op, inner.right), ast.BinOp(inner.left, inner.op, right))
        yield ast.BinOp(left, inner.op, right)
        yield ast.Call(_parsed("np.abs"), [ast.BinOp(left, inner.op, right)], [])


def _blocks(block: list[ast.stmt]) -> Iterator[list[ast.stmt]]:
    """A statement dropped, changed in kind, exchanged with the next, or moved into or out of a loop or a branch."""
    for place, statement in enumerate(block):
        before, after = block[:place], block[place + 1 :]
        yield [*before, ast.Pass(), *after]
        if after:
            yield [*before, after[0], statement, *after[1:]]
        match statement:
            case ast.AugAssign(target, _, value):
                yield [*before, ast.Assign([target], value, lineno=0), *after]
            case ast.Assign([target], value):
                yield [*before, ast.AugAssign(target, ast.Add(), value), *after]  # type: ignore[arg-type]
            case ast.Break():
                yield [*before, ast.Continue(), *after]
            case ast.For(body=body) | ast.While(body=body) | ast.If(body=body):
                if len(body) > 1:
                    yield [*before, body[0], _with_body(statement, body[1:]), *after]
                    yield [*before, _with_body(statement, body[:-1]), body[-1], *after]
                for moved in range(len(before)):
                    yield [*before[:moved], *before[moved + 1 :], _with_body(statement, [before[moved], *body]), *after]
                if after:
                    yield [*before, _with_body(statement, [*body, after[0]]), *after[1:]]


def _with_body(statement: Any, body: list[ast.stmt]) -> ast.stmt:
    changed = copy.copy(statement)
    changed.body = body
    return changed


def _parsed(text: str) -> ast.expr:
    return ast.parse(text, mode="eval").body
