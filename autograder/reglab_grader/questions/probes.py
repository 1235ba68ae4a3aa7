"""A probe or a rule in the form that travels with a check, since students' kits run it too.

One from the kit goes by name. Any other goes as the statements of its file that it needs, and no others.
"""

import ast
import importlib.util
import inspect
import sys
from collections.abc import Callable, Iterable
from types import ModuleType
from typing import Any

from reglab.cell_code import IMPORTS, UNKNOWN_NAMES, analyse
from reglab_grader.errors import UserError
from reglab_grader.shipped import PRIVATE_PACKAGES


def portable(function: Callable[..., Any], is_private: Callable[[Any], bool]) -> str:
    """What `reglab.checking.spec.resolve` turns back into `function`. It may use nothing that `is_private`."""
    title = getattr(function, "__name__", repr(function))
    module = sys.modules.get(getattr(function, "__module__", ""))
    named = getattr(module, title, None) is function
    if module and named and module.__name__.startswith("reglab.probes"):
        return f"{module.__name__}:{title}"
    last = module and (title if named else _lambda(function, module))
    if not module or not last:
        raise UserError(f"Define the probe or rule {title} with `def`, at the top level of its file.")
    gathered = _Gathered(title, is_private)
    gathered.add(module, analyse(last).reads)
    return "\n".join(["# The course's own code", *gathered.statements, last])


def _lambda(function: Callable[..., Any], module: ModuleType) -> str | None:
    if not inspect.isfunction(function) or function.__qualname__ != "<lambda>":
        return None
    nodes = (node for node in ast.walk(ast.parse(inspect.getsource(module))) if isinstance(node, ast.Lambda))
    found = [node for node in nodes if node.lineno == function.__code__.co_firstlineno]
    return ast.unparse(found[0]) if len(found) == 1 else None


class _Gathered:
    def __init__(self, title: str, is_private: Callable[[Any], bool]) -> None:
        self.title, self.is_private = title, is_private
        self.statements: list[str] = []
        self.values: dict[str, Any] = {}

    def add(self, module: ModuleType, names: Iterable[str]) -> None:
        """Gather the module's statements that give these names their values, after any from the files beside it."""
        body = [part for statement in ast.parse(inspect.getsource(module)).body for part in _apart(statement)]
        wanted, seen = list(names), set()
        needed: set[ast.stmt] = {s for s in body if isinstance(s, ast.ImportFrom) and s.module == "__future__"}
        while wanted:
            if (name := wanted.pop()) not in seen and name in vars(module):
                seen.add(name)
                self._admit(name, vars(module)[name])
                makers = [statement for statement in body if _makes(statement, name, vars(module)[name])]
                needed.update(makers or [statement for statement in body if _makes(statement, UNKNOWN_NAMES)])
                wanted += [read for statement in makers for read in analyse(ast.unparse(statement)).reads]
        for statement in filter(needed.__contains__, body):
            if isinstance(statement, ast.ImportFrom) and statement.level and statement.module:
                (alias,) = statement.names
                sibling = importlib.util.resolve_name("." * statement.level + statement.module, module.__package__)
                self.add(sys.modules[sibling], seen if alias.name == UNKNOWN_NAMES else [alias.name])
                self.statements += [f"{alias.asname} = {alias.name}"] if alias.asname else []
                continue
            for node in ast.walk(statement):
                if isinstance(node, IMPORTS) and _is_out_of_reach(node):
                    raise self._refusal(f"`{ast.unparse(node)}`")
            self.statements.insert(0 if "__future__" in ast.unparse(statement) else sys.maxsize, ast.unparse(statement))

    def _admit(self, name: str, value: Any) -> None:
        if self.is_private(value):
            raise self._refusal(f"`{name}`")
        if self.values.setdefault(name, value) is not value:
            raise UserError(f"{self.title} uses two things called `{name}`, from different files. Rename one.")

    def _refusal(self, what: str) -> UserError:
        return UserError(
            f"{self.title} goes to students with its check, so it cannot use {what}, which they must not or do not "
            "have. A rule is given the reference's result as `expected`."
        )


def _apart(statement: ast.stmt) -> list[ast.stmt]:
    """An import of several names as one import of each."""
    match statement:
        case ast.Import(names):
            return [ast.Import([alias]) for alias in names]
        case ast.ImportFrom(module, names, level):
            return [ast.ImportFrom(module, [alias], level) for alias in names]
    return [statement]


def _makes(statement: ast.stmt, name: str, value: Any = None) -> bool:
    """Whether a statement binds the name, or fills in its value."""
    code = analyse(ast.unparse(statement))
    return name in code.binds or (name in code.changes and not inspect.ismodule(value))


def _is_out_of_reach(node: ast.Import | ast.ImportFrom) -> bool:
    if isinstance(node, ast.ImportFrom):
        return bool(node.level) or str(node.module).partition(".")[0] in PRIVATE_PACKAGES
    return any(alias.name.partition(".")[0] in PRIVATE_PACKAGES for alias in node.names)
