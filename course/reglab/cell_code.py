"""What a cell's code defines and reads, found without running it."""

import ast
import re
import symtable
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from IPython.core.inputtransformer2 import TransformerManager

from reglab.checksum import is_as_released as is_as_released

UNPARSABLE = (SyntaxError, ValueError, RecursionError, MemoryError)
DEFINITIONS = (ast.FunctionDef, ast.ClassDef)
IMPORTS = (ast.Import, ast.ImportFrom)
# Stands in `binds` for whatever a `from … import *` brings.
UNKNOWN_NAMES = "*"
_MEDDLING = {"setattr", "globals", "exec", "eval", "vars", "get_ipython"}

# The grader parses code in many threads at once, where `catch_warnings` is not safe.
warnings.filterwarnings("ignore", module=r"<cell>")


@dataclass(frozen=True)
class Code:
    """`defines` are its functions and classes, `binds` all its global names. A `tidy` cell only defines things.

    `changes` are the names whose values it fills in as it runs, as `table["a"] = 1` and `rows.append(1)` do.
    """

    parses: bool
    defines: frozenset[str]
    binds: frozenset[str]
    reads: frozenset[str]
    tidy: bool = False
    empty: bool = False
    changes: frozenset[str] = frozenset()


@lru_cache(maxsize=512)
def analyse(source: str) -> Code:
    try:
        python, tree = parse(source)
        table = symtable.symtable(python, "<cell>", "exec")
    except UNPARSABLE:
        named = frozenset(re.findall(r"^(?:def|class)[ \t]+(\w+)", source, re.M))
        return Code(False, named, named, frozenset(re.findall(r"[^\W\d]\w*", source)))
    top = table.get_symbols()
    inner = [symbol for symbol in _inner_symbols(table) if symbol.is_global()]
    rebound = {symbol.get_name() for symbol in inner if symbol.is_assigned()}
    reads = {symbol.get_name() for symbol in top + inner if symbol.is_referenced()}
    stores = (n for n in ast.walk(tree) if isinstance(n, ast.Attribute) and not isinstance(n.ctx, ast.Load))
    starred = {UNKNOWN_NAMES for node in ast.walk(tree) if isinstance(node, ast.alias) and node.name == "*"}
    return Code(
        parses=True,
        defines=frozenset(name for statement in tree.body for name in _defined(statement)),
        binds=frozenset({s.get_name() for s in top if s.is_assigned() or s.is_imported()} | rebound | starred),
        reads=frozenset(reads),
        tidy=all(isinstance(statement, DEFINITIONS + IMPORTS) for statement in tree.body)
        and not (rebound or starred or reads & _MEDDLING)
        and all(isinstance(store.value, ast.Name) and store.value.id == "self" for store in stores),
        empty=not tree.body,
        changes=frozenset(_changed(tree)),
    )


def parse(source: str) -> tuple[str, ast.Module]:
    """The cell as plain Python, and its tree. A cell magic such as %%time is read as its body."""
    try:
        return source, ast.parse(source, "<cell>")
    except SyntaxError:
        body = re.sub(r"\A\s*%%(time|capture|prun)\b.*", "", source)
        try:
            python = TransformerManager().transform_cell(body)
        except Exception as error:
            raise SyntaxError(str(error)) from error
        return python, ast.parse(python, "<cell>")


def _defined(statement: ast.stmt) -> list[str]:
    match statement:
        case ast.FunctionDef(name=name) | ast.ClassDef(name=name) | ast.Assign([ast.Name(name)], ast.Lambda()):
            return [name]
    return []


def _changed(node: ast.AST) -> Iterator[str]:
    match node:
        case ast.FunctionDef() | ast.ClassDef() | ast.Lambda():
            return
        case (
            ast.Expr(ast.Call(ast.Attribute(owner)))
            | ast.Attribute(owner, ctx=ast.Store() | ast.Del())
            | ast.Subscript(owner, ctx=ast.Store() | ast.Del())
        ):
            while isinstance(owner, ast.Attribute | ast.Subscript):
                owner = owner.value
            yield from [owner.id] if isinstance(owner, ast.Name) else []
    # Only statements and their targets can hold a store, so long expressions are not walked.
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, ast.expr) or not isinstance(getattr(child, "ctx", ast.Load()), ast.Load):
            yield from _changed(child)


def _inner_symbols(table: symtable.SymbolTable) -> Iterator[symtable.Symbol]:
    for child in table.get_children():
        yield from child.get_symbols()
        yield from _inner_symbols(child)
