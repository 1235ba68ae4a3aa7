"""What stands between edited code and the machine. Its lines are counted, so only a single call can run away."""

import ast
import builtins
import math
import re
import sys
import types
from collections.abc import Callable
from functools import cache, lru_cache
from typing import Any

import numpy as np

MOST_ITEMS = 1_000_000
_MOST_BITS = 4000

_PURE = {"numpy", "pandas", "scipy", "sklearn", "math", "cmath", "statistics", "random", "fractions", "decimal"}
_PURE |= {"itertools", "functools", "operator", "collections", "copy", "typing", "numbers", "heapq", "bisect"}
_PURE |= {"builtins", "__main__", "reglab", "re", "string", "dataclasses", "contextlib"}
_SILENCED = {"matplotlib", "seaborn", "IPython", "tqdm", "logging", "warnings", "time", "pdb"}
_WRITES = re.compile(r"\.(save\w*|tofile|dump|memmap|to_(csv|excel|json|parquet|pickle|hdf|sql|html|feather))\b")
_SIZED = ("zeros", "ones", "empty", "full", "arange", "linspace", "tile", "repeat", "resize", "pad", "vander")
_SQUARE = ("eye", "identity", "tri")
# LAPACK may never return from a matrix that is not finite, and complains past Python's own streams.
_FINITE = ("lstsq", "pinv", "svd", "svdvals", "eig", "eigh", "eigvals", "eigvalsh", "cond", "matrix_rank")
_RISKY = re.compile(r"\*\*=? (?!\d(\.\d+)?\b(?!\)* \*\*))|\]\)* \*|\* \(*\[|<<")
_STORES = re.compile(r"^ +\(*(\w+)\)*(\[.*\] \+?= | \+= |\.(append|insert|extend)\b).*[^:\n]$", re.MULTILINE)


class OverBudget(BaseException):
    """Not an Exception, so that the student's own handlers let it through."""


class _Inert:
    """Takes any use, and does nothing."""

    def __getattr__(self, name: str) -> "_Inert":
        if name.startswith("__"):
            raise AttributeError(name)
        return self

    def __call__(self, *given: Any, **_: Any) -> Any:
        return self

    def __iter__(self) -> Any:
        return iter((self, self))

    __getitem__ = __enter__ = __exit__ = __call__


class _Joiner:
    """`np.c_` or `np.r_`. Either has an item for every number, so code that takes it for a sequence never ends."""

    def __init__(self, joiner: Any) -> None:
        self.joiner = joiner

    def __getitem__(self, key: Any) -> Any:
        spans = [part for part in (key if isinstance(key, tuple) else [key]) if isinstance(part, slice)]
        if isinstance(key, int) or any(_size(span.stop) > MOST_ITEMS for span in spans):
            raise OverBudget
        return self.joiner[key]


def package_of(value: Any) -> str:
    named = isinstance(value, type | types.FunctionType | types.BuiltinFunctionType)
    home = value.__name__ if isinstance(value, types.ModuleType) else (value if named else type(value)).__module__
    return re.split(r"\.|(?<=^reglab)_", str(home or "builtins"))[0]


def acts_outside(text: str, values: list[Any]) -> bool:
    """Whether code might write a file or the like. Such code is never run in an edited form."""
    imported = re.findall(r"^\s*(?:from|import) (\w+)", text, re.MULTILINE)
    unknown = {*imported, *map(package_of, values)} - _PURE - _SILENCED
    return bool(unknown or _WRITES.search(text) or re.search(r"\b(open|exec|eval|get_ipython|__import__)\(", text))


def guarded(value: Any) -> Any:
    """What edited code gets in place of a module or of a library's function."""
    if package_of(value) in _SILENCED:
        return _Inert()
    if isinstance(value, types.ModuleType):
        return _module(value) if value in (np, np.linalg, math) else value
    return _replacements().get(id(value), value)


@cache
def _module(module: types.ModuleType) -> types.ModuleType:
    twin = types.ModuleType(module.__name__)
    vars(twin).update({name: _replacements().get(id(value), value) for name, value in vars(module).items()})
    vars(twin).update({"linalg": _module(np.linalg)} if module is np else {})
    return twin


@cache
def _replacements() -> dict[int, Any]:
    tests: list[tuple[Any, Callable[..., Any]]] = [(getattr(np, name), lambda *a: _size(a)) for name in _SIZED]
    tests += [(getattr(np, name), lambda *a: _size(a[:1]) ** 2) for name in _SQUARE]
    tests += [(f, lambda *a: 1000 * max(map(_size, a), default=0)) for f in (math.factorial, math.comb, math.perm)]
    tests += [(getattr(np.linalg, name, None) or getattr(np, name), _endless_unless_finite) for name in _FINITE]
    tests += [(np.polyfit, _polynomial_fit), (pow, lambda a, b, *_: _work(a, "**", b))]
    joiners = {id(joiner): _Joiner(joiner) for joiner in (np.c_, np.r_)}
    return joiners | {id(function): _limited(function, work) for function, work in tests}


def _limited(function: Any, work: Callable[..., Any]) -> Callable[..., Any]:
    def call(*given: Any, **named: Any) -> Any:
        if work(*given, *named.values()) > MOST_ITEMS:
            raise OverBudget
        return function(*given, **named)

    return call


def _size(value: Any) -> float:
    if isinstance(value, tuple | list):
        return math.prod(map(_size, value)) if len(value) < 5 else len(value)
    size: Any = value if isinstance(value, int | float | np.number) else getattr(value, "size", 1)
    return max(abs(size), 1)


def _endless_unless_finite(*given: Any) -> float:
    arrays = [np.asarray(value) for value in given if np.iterable(value)]
    tame = all(np.abs(a).max(initial=0) < 1e100 for a in arrays if a.dtype.kind == "f")
    return max([_size(value) ** 2 for value in given if isinstance(value, int)], default=0) if tame else math.inf


def _polynomial_fit(x: Any, *rest: Any) -> float:
    """It divides each column of powers by its length first."""
    largest = np.abs(np.asarray(x, float)).max(initial=0)
    tame = 1e-5 < largest < 1e5 and all(degree < 25 for degree in rest[1:2]) and len(rest) < 3
    return _endless_unless_finite(*rest) if tame else math.inf


def _work(left: Any, operator: str, right: Any) -> float:
    if operator == "*":
        return _size(left) * len(right) if isinstance(right, list) else 0
    whole = isinstance(left, int) and isinstance(right, int)
    return math.inf if whole and left.bit_length() * right > _MOST_BITS else 0


def _operate(left: Any, operator: str, right: Any) -> Any:
    if max(_work(left, operator, right), _work(right, operator, left) if operator == "*" else 0) > MOST_ITEMS:
        raise OverBudget
    return left * right if operator == "*" else left**right if operator == "**" else left << right


def _range(*given: Any) -> range:
    """A loop may stop long before its bound, so a huge one is cut short and not refused."""
    return range(*given)[:MOST_ITEMS]


def _import(name: str, *given: Any, **named: Any) -> Any:
    return _Inert() if name.partition(".")[0] in _SILENCED else guarded(builtins.__import__(name, *given, **named))


def builtins_of_a_trial() -> dict[str, Any]:
    silenced = dict.fromkeys(("print", "display", "breakpoint"), _Inert())
    ours = {"range": _range, "pow": guarded(pow), "__import__": _import, "_operate": _operate, "_np": guarded(np)}
    ours |= {"_shallow": _shallow}
    return vars(sys.modules["builtins"]) | silenced | ours


def with_guarded_operators(text: str) -> str:
    """Powers of whole numbers and repeated lists are the operators that can ask for any amount at once."""
    text = "\n".join(map(_guarded_line, text.split("\n"))) if _RISKY.search(text) else text
    return _STORES.sub(r"\g<0>; _shallow(\1)", text)


def is_nested(value: Any, depth: int) -> bool:
    return isinstance(value, list | tuple) and (not depth or any(is_nested(item, depth - 1) for item in value[-30:]))


def _shallow(value: Any) -> None:
    """NumPy never finishes reading a list that holds itself twice."""
    if is_nested(value, 6):
        raise OverBudget


@lru_cache(maxsize=512)
def _guarded_line(line: str) -> str:
    if not _RISKY.search(line):
        return line
    code = line.lstrip()
    indent, opens, other = line[: -len(code)], code.endswith(":"), "el" * code.startswith("elif ")
    tree = _Operators().visit(ast.parse(code.removeprefix(other) + " pass" * opens))
    return indent + other + ast.unparse(tree).partition("\n")[0]


class _Operators(ast.NodeTransformer):
    _SIGNS: dict[type, str] = {ast.Pow: "**", ast.Mult: "*", ast.LShift: "<<"}

    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        self.generic_visit(node)
        sign = self._SIGNS.get(type(node.op))
        return ast.Call(ast.Name("_operate"), [node.left, ast.Constant(sign), node.right], []) if sign else node

    def visit_AugAssign(self, node: ast.AugAssign) -> ast.AST:
        self.generic_visit(node)
        if isinstance(node.op, ast.Pow | ast.LShift):
            return ast.Assign([node.target], self.visit_BinOp(ast.BinOp(node.target, node.op, node.value)), lineno=1)  # type: ignore[arg-type]
        return node
