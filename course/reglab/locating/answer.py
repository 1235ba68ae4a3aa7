"""A function or class, taken back to its source, with the helpers that stand in the same cell."""

import ast
import copy
import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from reglab.checking.source import around, is_docstring, parsed, text_of
from reglab.locating.program import DEFINITIONS, Program

MOST_STATEMENTS = 150


@dataclass(frozen=True)
class Answer:
    """`written` takes each node of the program to its twin in `cell`, which has the student's own positions."""

    name: str
    cell: str
    namespace: dict[str, Any]
    program: Program
    written: dict[ast.AST, Any]


def answer_of(candidate: Any, is_apart: Callable[[str], object] = lambda _: False) -> Answer | None:
    """None if it has no source, or too much. A function that `is_apart`, such as another answer, is no helper."""
    members = vars(candidate).values() if inspect.isclass(candidate) else [candidate]
    function = next(filter(inspect.isfunction, members), None)
    holders = around(function.__code__, function.__code__.co_firstlineno) if function else []
    name = candidate.__name__ if function else ""
    top = next((node for node in holders if isinstance(node, DEFINITIONS) and node.name == name), None)
    if not function or not top:
        return None
    cell = text_of(function.__code__)
    beside = {node.name: node for node in parsed(cell).body if isinstance(node, ast.FunctionDef) and node.name != name}
    wanted: list[ast.stmt] = [top]
    for definition in wanted:
        names = (node.id for node in ast.walk(definition) if isinstance(node, ast.Name))
        wanted += [beside.pop(used) for used in names if used in beside and not is_apart(used)]
    tree = _Bare().visit(ast.Module(copy.deepcopy(sorted(wanted, key=lambda node: node.lineno)), []))
    tree.body[[node.name for node in tree.body].index(name)].decorator_list = []
    program = Program(ast.unparse(tree))
    pairs = list(zip(ast.walk(program.tree), ast.walk(tree), strict=False))
    if len(program.statements) > MOST_STATEMENTS or any(type(ours) is not type(theirs) for ours, theirs in pairs):
        return None
    return Answer(name, cell, function.__globals__, program, dict(pairs))


class _Bare(ast.NodeTransformer):
    """Without docstrings and annotations, and with no handler that could swallow the end of a trial's budget."""

    def visit_Expr(self, node: ast.Expr) -> ast.AST:
        return ast.copy_location(ast.Pass(), node) if is_docstring(node) else node

    def visit_FunctionDef(self, node: ast.FunctionDef | ast.ClassDef) -> ast.AST:
        node.body = node.body[is_docstring(node.body[0]) :] or node.body
        vars(node).update(returns=None)
        return self.generic_visit(node)

    visit_ClassDef = visit_FunctionDef

    def visit_arg(self, node: ast.arg) -> ast.AST:
        node.annotation = None
        return node

    def visit_ExceptHandler(self, node: ast.ExceptHandler) -> ast.AST:
        if node.type is None or "BaseException" in ast.unparse(node.type):
            node.type = ast.copy_location(ast.Name("Exception", ast.Load()), node)
        return self.generic_visit(node)
