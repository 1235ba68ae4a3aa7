"""Small changes within one statement. Each says which piece it touches and what kind of thing that is."""

import ast
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from reglab.locating.program import INDENT, Program, Statement, is_loaded

NUMBERS, NUMBER, OTHER = "numbers", "number", "other"
AS_GIVEN = "_given_"

_OPERATORS: dict[type, str] = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.MatMult: "@"}
_OPERATORS |= {ast.Pow: "**", ast.FloorDiv: "//", ast.Mod: "%", ast.BitXor: "^", ast.BitAnd: "&", ast.BitOr: "|"}
_CONFUSED = {"+": "- * /", "-": "+ / *", "*": "/ @ ** + -", "/": "* // -", "@": "*", "**": "*", "//": "/ %"}
_CONFUSED |= {"%": "// /", "^": "**", "&": "|", "|": "&"}
_FAMILIES = [
    family.split()
    for family in (
        "sum mean median max min prod",
        "std var mean",
        "max argmax min argmin",
        "maximum minimum max min",
        "log log10 log2 exp",
        "floor ceil round",
        "any all",
        "zeros ones empty",
        "zeros_like ones_like",
        "eye ones",
        "hstack vstack column_stack concatenate array",
        "cumsum cumprod sum prod",
        "sqrt square abs sign",
        "arctan tan tanh arctanh",
        "sin cos",
        "append extend",
        "dot multiply outer",
        "sort argsort",
        "isnan isinf isfinite",
        "inv pinv transpose",
        "split array_split",
        "comb perm",
        "shuffle permutation",
        "combinations combinations_with_replacement permutations",
        "fit fit_transform transform",
        "predict predict_proba score",
        "values keys items",
        "loc iloc",
        "int float",
    )
]
_REDUCING = {
    "sum",
    "mean",
    "max",
    "min",
    "std",
    "var",
    "argmax",
    "argmin",
    "prod",
    "ptp",
    "median",
    "norm",
    "any",
    "all",
}
_ALONG = _REDUCING | {"concatenate", "stack", "append", "insert", "delete", "cumsum", "cumprod", "flip", "sort"}
_MAKING = {"zeros_like", "ones_like", "empty_like", "array", "full", "asarray", "zeros", "arange"}
_KEYWORDS = {"vander": "increasing=True", "choice": "replace=False", "std": "ddof=0", "var": "ddof=0"}
_KEYWORDS |= {"sorted": "reverse=True", "enumerate": "start=1", "get_dummies": "dtype=float"}

# What may be missing round a value: (form, kind of fault, cost, what it applies to).
_AROUND = [
    *((form, "step", 2, (NUMBER, NUMBERS)) for form in ("_np.abs({})", "_np.sqrt({})", "{} ** 2")),
    *((form, "step", 3, (NUMBER, NUMBERS)) for form in ("_np.log({})", "_np.exp({})", "1 / {}", "1 - {}")),
    *((form, "step", 3, (NUMBER, NUMBERS)) for form in ("_np.maximum({}, 0)", "_np.sign({})")),
    ("-{}", "sign", 2, (NUMBER, NUMBERS)),
    *((form, "factor", 2, (NUMBER, NUMBERS)) for form in ("2 * {}", "{} / 2")),
    *((form, "count", 2, (NUMBER,)) for form in ("{} + 1", "{} - 1")),
    ("int({})", "type", 2, (NUMBER,)),
    *((form, "step", 2, (NUMBERS,)) for form in ("_np.sum({})", "_np.mean({})")),
    *((form, "step", 3, (NUMBERS,)) for form in ("_np.max({})", "_np.min({})", "_np.any({})", "_np.all({})")),
    *((form, "step", 3, (NUMBERS,)) for form in ("len({})", "_np.sum({}, 0)", "_np.sum({}, 1)", "_np.linalg.norm({})")),
    ("{0} - _np.mean({0})", "step", 3, (NUMBERS,)),
    *((form, "shape", 2, (NUMBERS,)) for form in ("_np.transpose({})", "_np.ravel({})", "_np.reshape({}, (-1, 1))")),
    *((form, "entries", 2, (NUMBERS,)) for form in ("{}[1:]", "{}[::-1]", "{}[:-1]", "{}[0]", "{}[-1]")),
    ("_np.concatenate([0 * {0}[:1], {0}[1:]])", "entries", 2, (NUMBERS,)),
    ("_np.column_stack([_np.ones(len({0})), {0}])", "entries", 3, (NUMBERS,)),
    ("_np.array({}, dtype=float)", "copy", 2, (NUMBERS,)),
    ("{}.copy()", "copy", 2, (NUMBERS, OTHER)),
    *((form, "step", 2, (OTHER,)) for form in ("{}[0]", "{}()", "list({})")),
]


@dataclass(frozen=True)
class Edit:
    """`lines` replace the program's, by row. A higher `cost` is a less likely slip, and more likely to fit by luck."""

    statement: Statement
    piece: ast.expr | ast.stmt
    kind: str
    cost: int
    lines: dict[int, str]
    slip: str = ""  # the same for edits that mend one slip wherever it was made


Change = tuple[str, str, int]  # new text, kind and cost


class Editor:
    """`sorts` says of each expression that ran whether it was a number, a block of numbers or something else."""

    def __init__(self, program: Program, sorts: Mapping[ast.expr, str], names: Mapping[str, str]) -> None:
        self.program, self.sorts, self.names = program, sorts, names
        self.overwritten = {name for s in program.statements for name in s.writes & {*program.parameters(s)}}
        self.strings = {n.value for n in ast.walk(program.tree) if isinstance(n, ast.Constant)} - {None}

    def edits(self, statement: Statement) -> Iterator[Edit]:
        scope = self.scope(statement)
        for node in statement.expressions:
            before, old, after = self.program.split(node)
            bare = isinstance(node, ast.Slice | ast.Starred) or self.program.is_index(node) or not is_loaded(node)
            for new, kind, cost in self._changes(node, scope, statement):
                line = f"{before}{new}{after}" if bare else f"{before}({new}){after}"
                lines = {statement.row: line}
                if kind == "overwritten":
                    lines = self._keeping_arguments(statement, lines)
                yield Edit(statement, self._piece(node), kind, cost, lines, _slip(node, old, new, kind))
        if len(names := sorted(self.overwritten & statement.reads - statement.writes)) > 1:
            line = re.sub(rf"(?<![\w.])({'|'.join(names)})\b", rf"{AS_GIVEN}\1", self.program.lines[statement.row])
            yield Edit(
                statement, statement.node, "overwritten", 1, self._keeping_arguments(statement, {statement.row: line})
            )

    def _keeping_arguments(self, statement: Statement, lines: dict[int, str]) -> dict[int, str]:
        names = sorted(self.overwritten & {*self.program.parameters(statement)})
        return self.starting_with(statement, "; ".join(f"{AS_GIVEN}{n} = _np.copy({n})" for n in names), lines)

    def starting_with(self, statement: Statement, first: str, lines: dict[int, str]) -> dict[int, str]:
        """These changes, and a new first line for the statement's function."""
        top = statement.function or statement
        return lines | {top.row: f"{self.program.lines[top.row]}\n{self.program.split(top.node)[0]}{INDENT}{first}"}

    def scope(self, statement: Statement) -> list[str]:
        bound = {name for s in self.program.earlier(statement) for name in s.binds}
        bound |= {name for s in self.program.statements for name in s.binds if name.startswith("self.")}
        bound |= {n.id for n in statement.expressions if isinstance(n, ast.Name) and not is_loaded(n)}
        return sorted((bound | {*self.program.parameters(statement)}) - {"self", "_"})

    def _text(self, node: ast.expr) -> str:
        return f"({self.program.source(node)})"

    def _piece(self, node: ast.expr) -> ast.expr | ast.stmt:
        """A lone number or function name is easier to find with what it belongs to."""
        parent = self.program.parents[node]
        parent = self.program.parents[parent] if isinstance(parent, ast.keyword) else parent
        lone = (
            isinstance(node, ast.Constant | ast.Slice)
            or self.program.is_index(node)
            or getattr(parent, "func", 0) is node
        )
        if lone and isinstance(parent, ast.Assign | ast.AugAssign | ast.Return):
            return parent
        return self._piece(parent) if lone and isinstance(parent, ast.expr) else node

    def _changes(self, node: ast.expr, scope: list[str], statement: Statement) -> Iterator[Change]:
        called = getattr(self.program.parents[node], "func", None) is node
        match node:
            case ast.BinOp():
                yield from self._operation(node)
            case ast.UnaryOp(op, operand):
                yield self._text(operand), "condition" if isinstance(op, ast.Not) else "sign", 1
                if isinstance(op, ast.USub) and isinstance(operand, ast.BinOp):
                    yield f"-{self._text(operand.left)} {_sign(operand)} {self._text(operand.right)}", "brackets", 1
            case ast.Compare() | ast.BoolOp() | ast.IfExp():
                yield from self._condition(node)
            case ast.Constant(value):
                yield from self._constant(value, scope)
            case ast.Call():
                yield from self._call(node, scope)
            case ast.Subscript(owner, index):
                yield self._text(owner), "entries", 1
                for form in (f":, {self.program.source(index)}", "1:", ":, 0", ":, 1:"):
                    yield f"{self._text(owner)}[{form}]", "entries", 2
            case ast.Slice():
                yield from self._slice(node, scope)
            case ast.Tuple(items) | ast.List(items):
                yield from self._items(node, [self.program.source(item) for item in items])
            case ast.Attribute(owner, name):
                yield from ((f"{self._text(owner)}.{other}", "function", 1) for other in _kin(name))
                yield from [(self._text(owner), "shape", 1)] if not called else ()
                yield from [(f"len({self._text(owner)})", "size", 1)] if name in ("size", "shape") else ()
        if isinstance(node, ast.Name) or self.program.source(node).startswith("self.") and not called:
            yield from self._name(node, scope, called)
        if node in self.sorts and not called:
            yield from self._around(node, scope, statement)

    def _name(self, node: ast.expr, scope: list[str], called: bool) -> Iterator[Change]:
        name = self.program.source(node)
        if called:
            yield from ((f"_np.{other}", "function", 1) for other in (name, *_kin(name)))
            yield from ((other, "function", 2) for other, sort in self.names.items() if sort == "function")
        elif self.names.get(name) != "module":
            sort = self.sorts.get(node)
            yield from [(repr(name), "name", 1)] * (node in getattr(self.program.parents[node], "keys", ()))
            yield from [(AS_GIVEN + name, "overwritten", 1)] * (name in self.overwritten and is_loaded(node))
            for other in scope:
                yield from [(other, "name", 1 if self.names.get(other) == sort or not sort else 3)] * (other != name)

    def _operation(self, node: ast.BinOp) -> Iterator[Change]:
        sign, left, right = _sign(node), self._text(node.left), self._text(node.right)
        for other in _CONFUSED.get(sign, "").split():
            yield f"{left} {other} {right}", "sign" if {sign, other} == {"+", "-"} else "operator", 1
        if sign == "^":  # it binds more loosely than the power that it was meant for
            yield self.program.source(node).replace("^", "**"), "operator", 1
        if sign == "+" and self.sorts.get(node.left) == NUMBERS:
            yield f"_np.concatenate([{left}, {right}])", "operator", 1
        if sign == "//":
            yield f"-(-{left} // {right})", "count", 1
        if sign not in "+*":
            yield f"{right} {sign} {left}", "order", 1
        yield from ((kept, "spare", 1) for kept in (left, right))
        if isinstance(node.left, ast.BinOp) and {sign, _sign(node.left)} <= {"*", "/"}:
            yield self._text(node.left.left), "spare", 1
        yield from self._brackets(node)

    def _brackets(self, node: ast.BinOp) -> Iterator[Change]:
        sign, left, right, text = _sign(node), self._text(node.left), self._text(node.right), self._text
        if isinstance(a := node.left, ast.BinOp):
            yield f"{text(a.left)} {_sign(a)} ({text(a.right)} {sign} {right})", "brackets", 1
            yield f"({text(a.left)} {sign} {right}) {_sign(a)} {text(a.right)}", "brackets", 2
        if isinstance(b := node.right, ast.BinOp):
            yield f"({left} {sign} {text(b.left)}) {_sign(b)} {text(b.right)}", "brackets", 1
            yield f"{text(b.left)} {_sign(b)} ({left} {sign} {text(b.right)})", "brackets", 2
        if isinstance(node.left, ast.UnaryOp):
            yield f"-({text(node.left.operand)} {sign} {right})", "brackets", 1
        for side, form in ((node.left, f"{{}} {sign} {right}"), (node.right, f"{left} {sign} {{}}")):
            if inner := _operand(side):
                yield (
                    self._with(side, inner, form.format(text(inner)) if "{" not in left + right else ""),
                    "brackets",
                    1,
                )

    def _with(self, node: ast.expr, part: ast.expr, new: str) -> str:
        """The node's text, with `new` in place of a part."""
        before, old, after = self.program.split(node)
        start, _, end = self.program.split(part)
        return f"{start[len(before) :]}({new}){end[: len(end) - len(after)]}"

    def _condition(self, node: ast.expr) -> Iterator[Change]:
        match node:
            case ast.Compare(left, [op], [right]):
                for sign in ("<", "<=", ">", ">=", "==", "!="):
                    alike = (sign in ("==", "!=")) == isinstance(op, ast.Eq | ast.NotEq)
                    yield f"{self._text(left)} {sign} {self._text(right)}", "comparison", 1 if alike else 3
                yield self._text(left), "spare", 2
                yield f"_np.isclose({self._text(left)}, {self._text(right)})", "comparison", 2
            case ast.BoolOp(_, values):
                texts = list(map(self._text, values))
                yield from ((word.join(texts), "condition", 1) for word in (" and ", " or ", " & ", " | "))
                yield from ((text, "condition", 1) for text in texts)
            case ast.IfExp(test, body, other):
                yield f"{self._text(other)} if {self._text(test)} else {self._text(body)}", "order", 1
                yield from ((self._text(kept), "spare", 2) for kept in (body, other))

    def _constant(self, value: Any, scope: list[str]) -> Iterator[Change]:
        others: Iterable[Any] = ()
        if isinstance(value, bool):
            others = [not value]
        elif isinstance(value, int | float):
            others = sorted({value + 1, value - 1, 0, 1, 2, -1, 0.5} - {value})
            yield from [(repr(float(value)), "type", 1)] * isinstance(value, int)
            yield from (("_np.inf", "constant", 1), ("-_np.inf", "constant", 1))
        elif isinstance(value, str):
            others = sorted(text for text in self.strings if isinstance(text, str) and text != value)[:12]
        yield from ((repr(other), "constant", 1) for other in others)
        yield from ((name, "constant", 2) for name in scope if self.names.get(name) == NUMBER or value is None)

    def _call(self, node: ast.Call, scope: list[str]) -> Iterator[Change]:
        source, name = self.program.source, getattr(node.func, "attr", getattr(node.func, "id", ""))
        given = [source(argument) for argument in node.args]
        named = [f"{k.arg}={source(k.value)}" if k.arg else f"**{source(k.value)}" for k in node.keywords]

        def call(*arguments: str) -> str:
            return f"{source(node.func)}({', '.join(arguments)})"

        if (inner := _operand(node)) is not None:
            yield self._text(inner), "spare", 1
            if isinstance(inner, ast.BinOp):
                left, sign, right = self._text(inner.left), _sign(inner), self._text(inner.right)
                yield f"{self._with(node, inner, left)} {sign} {right}", "brackets", 1
                yield f"{left} {sign} {self._with(node, inner, right)}", "brackets", 1
            if (core := _operand(inner)) is not None:
                yield self._with(inner, core, self._with(node, inner, source(core))), "order", 1
        for others in _reordered([*given, *named], len(given)):
            yield call(*others), "arguments", 1
        if len(given) > 1:
            yield from ((call(f"({', '.join(given[:end])})", *given[end:], *named), "arguments", 1) for end in (2, 9))
        extra = [_KEYWORDS.get(name, ""), "dtype=float" * (name in _MAKING)]
        extra += [f"key={given[0]}.get"] if name in ("min", "max", "sorted") and given else []
        extra += ["handle_unknown='ignore'"] * name.endswith("Encoder")
        extra += [f"{other}={other}" for other in scope if isinstance(node.func, ast.Attribute) and name not in _ALONG]
        yield from ((call(*given, *named, word), "arguments", 2) for word in extra if word)
        yield from ((call(*given, other, *named), "arguments", 3) for other in scope)
        if name in _ALONG:
            rest = [word for word in named if not word.startswith(("axis=", "keepdims="))]
            for keep in ([], ["keepdims=True"])[: 1 + (name in _REDUCING)]:
                yield from ((call(*given, *rest, f"axis={axis}", *keep), "axis", 1) for axis in (0, 1))
        if name == "range" and given:
            stop = given[min(len(given), 2) - 1]
            forms = [("1", stop), ("1", f"{stop} + 1"), (stop,), (f"{stop} - 1", "-1", "-1")]
            yield from ((call(*form), "count", 1) for form in forms)
        if name == "len" and given:
            yield from ((f"_np.shape({given[0]})[1]", "size", 1), (f"_np.size({given[0]})", "size", 1))

    def _slice(self, node: ast.Slice, scope: list[str]) -> Iterator[Change]:
        low, high, step = (self.program.source(part) if part else "" for part in (node.lower, node.upper, node.step))
        forms = [f"{high}:{low}", ":", "1:", ":-1", f"{low}:", f":{high}", low or high, f"{low}:{low} + {high}"]
        yield from ((form, "entries", 1) for form in forms if form)
        yield from ((f"{low}:{name}:{step}", "entries", 2) for name in scope if self.names.get(name) == NUMBER)

    def _items(self, node: ast.expr, items: list[str]) -> Iterator[Change]:
        brackets = "{}" if self.program.is_index(node) else "[{}]" if isinstance(node, ast.List) else "({},)"
        if len(items) < 7:
            for others in _reordered(items, len(items)):
                fewer = ("entries", 0) if self.program.is_index(node) else ("spare", 1)
                yield brackets.format(", ".join(others)), *(("order", 1) if len(others) == len(items) else fewer)
        if not items:
            yield from ((f"[{name}]", "start", 2) for name in self.names if self.names[name] == NUMBERS)

    def _around(self, node: ast.expr, scope: list[str], statement: Statement) -> Iterator[Change]:
        text, sort = self._text(node), self.sorts[node]
        if self.names.get(self.program.source(node)) in ("module", "function"):
            return
        yield from ((form.format(text), kind, cost) for form, kind, cost, sorts in _AROUND if sort in sorts)
        if node is getattr(statement.node, "test", None):
            yield f"not {text}", "condition", 2
        if sort == OTHER:
            return
        numeric = [name for name in scope if self.names.get(name) in (NUMBER, NUMBERS)]
        given = [name for name in self.program.parameters(statement) if self.names.get(name) == NUMBERS]
        for name in given[:1]:
            yield from ((f"{text} {sign} len({name})", "factor", 2) for sign in "*/")
        for name in (name for name in self.program.parameters(statement) if self.names.get(name) == NUMBER):
            yield f"{text} * (1 - {name})", "factor", 3
        yield from ((f"{name}({text})", "step", 3) for name, kind in self.names.items() if kind == "function")
        for name in numeric:
            single = self.names[name] == NUMBER
            yield from ((f"{text} {sign} {name}", "factor", 3 if single else 4) for sign in "*/")
            yield from ((f"{text} {sign} {name}", "term", 4) for sign in "+-")
            yield from [(name, "name", 3)] * (not isinstance(node, ast.Name))
            if isinstance(node, ast.Name) and name not in given:
                yield from [(f"{text}[{name}]", "entries", 3)] * (sort == NUMBERS)
            yield from [(f"{name}[{text}]", "entries", 4)] * (not single and name in given)


def _sign(node: ast.BinOp) -> str:
    return _OPERATORS.get(type(node.op), "+")


def _kin(name: str) -> list[str]:
    return [other for family in _FAMILIES if name in family for other in family if other != name]


def _operand(node: ast.expr) -> ast.expr | None:
    """What a call works on: the `x` of `np.sum(x)` and of `x.sum()`."""
    match node:
        case ast.Call(ast.Attribute(owner)) if ast.unparse(owner) not in ("np", "math", "np.linalg", "pd", "numpy"):
            return owner
        case ast.Call(_, [first, *_]):
            return first
    return None


def _reordered(items: list[str], movable: int) -> Iterator[list[str]]:
    """With two of the first `movable` exchanged, or with any one left out."""
    for i in range(len(items)):
        yield items[:i] + items[i + 1 :]
        for j in range(i + 1, movable):
            yield [items[{i: j, j: i}.get(k, k)] for k in range(len(items))]


def _slip(node: ast.expr, old: str, new: str, kind: str) -> str:
    if kind == "overwritten":
        return kind
    if isinstance(node, ast.BinOp) and kind == "operator":
        return _sign(node) + new.replace(f"({ast.unparse(node.left)})", "a").replace(
            f"({ast.unparse(node.right)})", "b"
        )
    if kind in ("axis", "arguments"):
        return f"{kind} {new.rpartition(',' if 'keepdims' not in new else 'axis')[2].rpartition('(')[2]}"
    return new.replace(old, "{}") if old in new and len(old) > 1 or f"({old})" in new else f"{old} {new}"
