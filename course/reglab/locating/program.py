"""Code in one fixed layout, a statement to a line, so that an edit is a change to a few lines of text."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

INDENT = "    "
DEFINITIONS = (ast.FunctionDef, ast.ClassDef)
LOOPS = (ast.For, ast.While)
_CHANGING = {"append", "extend", "insert", "add", "update", "remove", "pop", "sort", "reverse", "fill", "fit"}


@dataclass(eq=False)
class Statement:
    """A simple statement, or the first line of a compound one."""

    node: ast.stmt
    parent: "Statement | None"

    @property
    def row(self) -> int:
        return self.node.lineno - 1

    @property
    def rows(self) -> range:
        """With those of its body."""
        return range(self.row, self.node.end_lineno or 0)

    @cached_property
    def ancestors(self) -> list["Statement"]:
        """Innermost first."""
        return [self.parent, *self.parent.ancestors] if self.parent else []

    @cached_property
    def loops(self) -> list["Statement"]:
        return [outer for outer in self.ancestors if isinstance(outer.node, LOOPS)]

    @cached_property
    def function(self) -> "Statement | None":
        return next((outer for outer in self.ancestors if isinstance(outer.node, ast.FunctionDef)), None)

    @cached_property
    def expressions(self) -> list[ast.expr]:
        tops = [getattr(child, "context_expr", child) for child in ast.iter_child_nodes(self.node)]
        return [node for top in tops if isinstance(top, ast.expr) for node in _inside(top)]

    @property
    def value(self) -> ast.expr | None:
        """What it assigns, returns, tests or loops over."""
        return next(filter(None, (getattr(self.node, field, None) for field in ("value", "test", "iter"))), None)

    @cached_property
    def reads(self) -> set[str]:
        return {_name(node) for node in self.expressions if isinstance(getattr(node, "ctx", 0), ast.Load)} - {""}

    @cached_property
    def binds(self) -> set[str]:
        """The names that it gives a new value, whatever they had."""
        if isinstance(self.node, ast.AugAssign):
            return set()
        own = {n for c in ast.walk(self.value or ast.Pass()) if isinstance(c, ast.comprehension) for n in ast.walk(c)}
        stored = (n for n in self.expressions if isinstance(getattr(n, "ctx", 0), ast.Store) and n not in own)
        return set(map(_name, stored)) - {""}

    @cached_property
    def changes(self) -> set[str]:
        """The names whose value it alters."""
        stored = [n for n in self.expressions if isinstance(n, ast.Subscript) and isinstance(n.ctx, ast.Store)]
        altered: list[ast.expr] = [*stored, *([self.node.target] if isinstance(self.node, ast.AugAssign) else [])]
        match self.node:
            case ast.Expr(ast.Call(ast.Attribute(owner, method), arguments)):
                altered += [owner] if method in _CHANGING or method.startswith("set_") else arguments[:1]
        return set(map(_root, altered)) - {""}

    @property
    def writes(self) -> set[str]:
        return self.binds | self.changes


class Program:
    def __init__(self, text: str) -> None:
        self.text = text
        self.lines = text.split("\n")
        self.tree = ast.parse(text)
        self.everything = list(_statements(self.tree, None))
        self.statements = [s for s in self.everything if s.function and not isinstance(s.node, DEFINITIONS)]
        self.parents = {child: node for node in ast.walk(self.tree) for child in ast.iter_child_nodes(node)}
        self.at = {statement.row: statement for statement in self.everything}

    def split(self, node: ast.expr | ast.stmt) -> tuple[str, str, str]:
        """The node's line: before it, itself, and after it."""
        line = self.lines[node.lineno - 1].encode()
        start, end = node.col_offset, node.end_col_offset if node.end_lineno == node.lineno else len(line)
        return line[:start].decode(), line[start:end].decode(), line[end:].decode()

    def source(self, node: ast.expr | ast.stmt) -> str:
        return self.split(node)[1]

    def is_index(self, node: ast.expr) -> bool:
        """Whether it is the `i, j` of `a[i, j]`, which takes no brackets of its own."""
        parent = self.parents[node]
        return isinstance(parent, ast.Subscript) and parent.slice is node and isinstance(node, ast.Tuple)

    def changed(self, lines: dict[int, str]) -> str:
        return "\n".join([lines.get(row, line) for row, line in enumerate(self.lines)])

    def parameters(self, statement: Statement) -> list[str]:
        functions = [outer.node for outer in statement.ancestors if isinstance(outer.node, ast.FunctionDef)]
        return [argument.arg for function in functions for argument in function.args.args]

    def unread(self, statement: Statement) -> list[str]:
        """The parameters of its function that nothing reads."""
        return [name for name in self.parameters(statement) if not any(name in s.reads for s in self.statements)]

    def earlier(self, statement: Statement) -> list[Statement]:
        """The statements of its function that may have run before it."""
        until = statement.loops[-1].rows.stop if statement.loops else statement.row
        return [s for s in self.statements if s.function in statement.ancestors and s.row < until]

    def writers(self, statement: Statement, name: str) -> list[Statement]:
        """The statements from which `name` may have the value that `statement` reads."""
        if name.startswith("self."):
            return [s for s in self.statements if name in s.writes]
        found = [s for s in self.earlier(statement) if name in s.writes]
        certain = [s for s in found if s.row < statement.row and name in s.binds and s.parent in statement.ancestors]
        if not certain:
            return found
        # Only a loop that does not hold the last plain assignment can bring a later value round.
        last = certain[-1]
        until = max([statement.row, *(loop.rows.stop for loop in statement.loops if loop.row > last.row)])
        return [s for s in found if last.row <= s.row < until]

    @cached_property
    def sources(self) -> dict[Statement, set[Statement]]:
        """For each statement, those whose values it uses directly."""
        found = {s: {w for name in s.reads | s.changes for w in self.writers(s, name)} for s in self.statements}
        returns = [s for s in self.statements if isinstance(s.node, ast.Return) and s.function]
        for statement, used in found.items():
            called = {name.removeprefix("self.") for name in statement.reads}
            used |= {s for s in returns if s.function and getattr(s.function.node, "name", "") in called}
        return found

    def behind(self, statements: set[Statement]) -> set[Statement]:
        """These, and all that their values come from or are controlled by."""
        found, pending = set(), list(statements)
        while pending:
            if (statement := pending.pop()) not in found and statement in self.sources:
                found.add(statement)
                exits = [s for s in self.statements if isinstance(s.node, ast.Break | ast.Continue)]
                pending += [*self.sources[statement], *statement.ancestors]
                pending += [s for s in exits if s.loops[:1] == [statement]]
        return found


def is_loaded(node: ast.expr) -> bool:
    return isinstance(getattr(node, "ctx", ast.Load()), ast.Load)


def _statements(node: ast.AST, parent: Statement | None) -> Iterator[Statement]:
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.stmt):
            yield (statement := Statement(child, parent))
            yield from _statements(child, statement)
        elif not isinstance(child, ast.expr):
            yield from _statements(child, parent)


def _inside(node: ast.AST) -> Iterator[ast.expr]:
    """The expressions of a node, each after its parts. An f-string is not opened."""
    if not isinstance(node, ast.JoinedStr):
        for child in ast.iter_child_nodes(node):
            yield from _inside(child)
    if isinstance(node, ast.expr):
        yield node


def _name(node: ast.AST) -> str:
    match node:
        case ast.Name(name) if name != "self":
            return name
        case ast.Attribute(ast.Name("self"), name):
            return f"self.{name}"
    return ""


def _root(node: ast.AST) -> str:
    return _name(node) or (_root(node.value) if isinstance(node, ast.Subscript | ast.Attribute) else "")
