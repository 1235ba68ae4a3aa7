"""Small changes to whole statements: how one assigns, where it stands, and whether it is there at all."""

import ast
from collections.abc import Iterator

from reglab.locating.edits import Edit, Editor
from reglab.locating.program import INDENT, LOOPS, Program, Statement


def moves(editor: Editor, statement: Statement) -> Iterator[Edit]:
    program = editor.program
    indent = program.split(statement.node)[0]
    for text, kind, cost in _rewritten(editor, statement):
        yield Edit(statement, statement.node, kind, cost, {statement.row: indent + text.replace("\n", f"\n{indent}")})
    gone = dict.fromkeys(statement.rows, "") | {statement.row: f"{indent}pass"}
    yield Edit(statement, statement.node, "spare", 2, gone)
    for row, depth, after in _destinations(program, statement):
        block = [depth + program.lines[line].removeprefix(indent) for line in statement.rows]
        there = gone.get(row, program.lines[row])
        line = "\n".join([there, *block] if after else [*block, there])
        yield Edit(statement, statement.node, "sequence" if depth == indent else "nesting", 1, gone | {row: line})
    if isinstance(statement.node, LOOPS):
        yield from _not_advanced(editor, statement)


def _rewritten(editor: Editor, statement: Statement) -> Iterator[tuple[str, str, int]]:
    source = editor.program.source
    match statement.node:
        case ast.AugAssign(target, _, value):
            name, amount = source(target), source(value)
            sign = source(statement.node)[len(name) :].split()[0][:-1]
            yield f"{name} = {name} {sign} ({amount})", "copy", 1
            yield from ((f"{name} {other}= {amount}", "update", 1) for other in ("", *"+-*/") if other != sign)
            yield f"{name}[1:] {sign}= ({amount})[1:]", "entries", 2
        case ast.Assign([target], value):
            name, amount = source(target), source(value)
            yield from ((f"{name} = {name} {sign} ({amount})", "update", 1) for sign in "+-*")
            yield f"{name}.append({amount})", "update", 2
            yield f"{name} = {amount}\n{name}[0] = 0", "entries", 3
            yield f"{name} = {amount}\n{name}[0, 0] = 0", "entries", 3
            yield f"{name}[1:] = ({amount})[1:]", "entries", 3
            yield from [(f"self.{name} = {name} = {amount}", "name", 2)] * ("self" in editor.program.parameters(statement))
        case ast.Expr(value):
            yield f"return {source(value)}", "lost", 2
            yield f"raise {source(value)}", "lost", 2
            yield from ((f"{name} = {source(value)}", "lost", 2) for name in editor.scope(statement))
            if isinstance(value, ast.Call) and value.args:
                yield f"return {', '.join(map(source, value.args))}", "lost", 2
                yield f"return {source(value.args[-1])}", "lost", 2
        case ast.Return(value):
            yield from [(f"raise {source(value)}", "exit", 1)] if value else ()
            yield from ((word, "exit", 2) for word in ("break", "continue"))
        case ast.Break() | ast.Continue() | ast.Pass():
            yield from ((word, "exit", 1) for word in ("break", "continue"))
        case ast.If(test):
            yield from ((f"{word} {source(test)}:", "condition", 2) for word in ("while", "elif"))
    siblings = _siblings(editor.program, statement)
    if statement is siblings[-1] and statement.parent is statement.function and len(statement.rows) == 1:
        for name in [] if isinstance(statement.node, ast.Return) else [*editor.scope(statement), *statement.binds, "self"]:
            yield f"{source(statement.node)}\nreturn {name}", "lost", 2


def _siblings(program: Program, statement: Statement) -> list[Statement]:
    blocks = (getattr(program.parents[statement.node], name, []) for name in ("body", "orelse", "finalbody"))
    return [program.at[node.lineno - 1] for node in next(block for block in blocks if statement.node in block)]


def _destinations(program: Program, statement: Statement) -> Iterator[tuple[int, str, bool]]:
    """Places to move it to: a row, the indentation there, and whether it goes after that row."""
    indent, siblings = program.split(statement.node)[0], _siblings(program, statement)
    place = siblings.index(statement)
    for outer in statement.ancestors[:2]:
        if outer is not statement.function and outer.function:
            yield from _beside(program, outer)
    for other in siblings[max(place - 3, 0) : place + 4]:
        if other.row < statement.row:
            yield other.row, indent, False
        elif other is not statement:
            yield other.rows[-1], indent, True
        for loop in program.statements if other is not statement else ():
            if loop.row in other.rows and isinstance(loop.node, (*LOOPS, ast.If)):
                inner = program.split(loop.node)[0] + INDENT
                yield from ((loop.row, inner, True), (loop.rows[-1], inner, True))


def _beside(program: Program, statement: Statement) -> Iterator[tuple[int, str, bool]]:
    indent = program.split(statement.node)[0]
    yield from ((statement.row, indent, False), (statement.rows[-1], indent, True))


def _not_advanced(editor: Editor, loop: Statement) -> Iterator[Edit]:
    """A loop that never hands one round's value on to the next."""
    program = editor.program
    inside = [statement for statement in program.statements if loop in statement.loops]
    stale = {name for statement in (loop, *inside) for name in statement.reads} & {*editor.scope(loop)}
    stale -= {name for statement in (loop, *inside) for name in statement.writes}
    end, indent = loop.rows[-1], program.split(loop.node)[0] + INDENT
    for name in sorted(stale):
        additions = [(loop, f"{name} += 1")] if isinstance(loop.node, ast.While) else []
        additions += [(s, f"{name} = {new}") for s in inside for new in sorted(s.binds) if s.parent is loop]
        for statement, text in additions:
            yield Edit(statement, statement.node, "advance", 2, {end: f"{program.lines[end]}\n{indent}{text}"})
