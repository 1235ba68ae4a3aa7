"""Small changes to whole statements: how one assigns, where it stands, and whether it is there at all."""

import ast
import itertools
from collections.abc import Iterator

from reglab.locating.edits import NUMBER, Edit, Editor
from reglab.locating.program import INDENT, LOOPS, Program, Statement


def moves(editor: Editor, statement: Statement) -> Iterator[Edit]:
    program = editor.program
    indent = program.split(statement.node)[0]
    for text, kind, cost in _rewritten(editor, statement):
        yield Edit(statement, statement.node, kind, cost, {statement.row: indent + text.replace("\n", f"\n{indent}")})
    gone = dict.fromkeys(statement.rows, "") | {statement.row: f"{indent}pass"}
    yield Edit(statement, statement.node, "spare", 2, gone)
    siblings = _siblings(program, statement)
    place = siblings.index(statement)
    for count in (1, 2, 3):
        run = siblings[place : place + count]
        if len(run) == count and (count == 1 or all(len(one.rows) == 1 for one in run)):
            yield from _moved(program, run, siblings)
    if isinstance(statement.node, ast.While):
        yield from _unbounded(editor, statement)
    if isinstance(statement.node, LOOPS):
        yield from _not_advanced(editor, statement)
    if isinstance(statement.node, ast.If) and statement.loops:
        yield from _unfinished(editor, statement)
    if place and isinstance(test := siblings[place - 1].node, ast.If) and not test.orelse:
        block = [INDENT + program.lines[row] for row in statement.rows]
        yield Edit(
            statement, statement.node, "nesting", 1, gone | {statement.row: "\n".join([f"{indent}else:", *block])}
        )
    for name in sorted(statement.changes & {*program.parameters(statement)}):
        yield Edit(statement, statement.node, "copy", 1, editor.starting_with(statement, f"{name} = {name}.copy()", {}))


def _moved(program: Program, run: list[Statement], siblings: list[Statement]) -> Iterator[Edit]:
    first, rows = run[0], range(run[0].row, run[-1].rows.stop)
    indent = program.split(first.node)[0]
    gone = dict.fromkeys(rows, "") | {first.row: f"{indent}pass"}
    for row, depth, after in _destinations(program, first, [s for s in siblings if s not in run[1:]]):
        block = [depth + program.lines[line].removeprefix(indent) for line in rows]
        there = gone.get(row, program.lines[row])
        lines = gone | {row: "\n".join([there, *block] if after else [*block, there])}
        # A start that is made once too seldom, and an end that comes too soon, are the commonest of all slips.
        usual = isinstance(first.node, ast.Return) or len(depth) > len(indent) and not first.reads
        yield Edit(first, first.node, "sequence" if depth == indent else "nesting", min(len(run), 2) - usual, lines)


def _unfinished(editor: Editor, test: Statement) -> Iterator[Edit]:
    """A test in a loop that does not keep its new record, or does not stop the search."""
    assert isinstance(test.node, ast.If)
    program, last = editor.program, editor.program.at[test.node.body[-1].lineno - 1]
    additions = ["break"]
    if isinstance(compared := test.node.test, ast.Compare):
        sides = [program.source(side) for side in (compared.left, compared.comparators[0])]
        additions += [f"{name} = {value}" for name, value in (sides, sides[::-1]) if name.isidentifier()]
    for text in additions:
        line = f"{program.lines[last.rows[-1]]}\n{program.split(last.node)[0]}{text}"
        yield Edit(last, last.node, "exit" if text == "break" else "advance", 0, {last.rows[-1]: line})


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
            for sign in "+-*" if name not in map(source, _terms(value)) else "":
                yield f"{name} = {name} {sign} ({amount})", "update", 1
            yield f"{name}.append({amount})", "update", 2
            if isinstance(value, ast.Call):  # a call that works in place, and returns None
                for kept in (getattr(value.func, "value", None), *value.args[:1]):
                    yield from (
                        [(f"{amount}\n{name} = {source(kept)}", "in place", 0)] if isinstance(kept, ast.Name) else ()
                    )
            yield f"{name} = {amount}\n{name}[0] = 0", "entries", 3
            yield f"{name} = {amount}\n{name}[0, 0] = 0", "entries", 3
            yield f"{name}[1:] = ({amount})[1:]", "entries", 3
            yield from [(f"self.{name} = {name} = {amount}", "name", 2)] * (
                "self" in editor.program.parameters(statement)
            )
        case ast.Assign(targets, value):
            yield "\n".join(f"{source(target)} = {source(value)}" for target in targets), "copy", 1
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
            yield from ((f"{word} {source(test)}:", "condition", 1) for word in ("while", "elif"))
    siblings = _siblings(editor.program, statement)
    if statement is siblings[-1] and statement.parent is statement.function and len(statement.rows) == 1:
        for name in (
            [] if isinstance(statement.node, ast.Return) else [*editor.scope(statement), *statement.binds, "self"]
        ):
            yield f"{source(statement.node)}\nreturn {name}", "lost", 2


def _terms(value: ast.expr) -> list[ast.expr]:
    return [*_terms(value.left), *_terms(value.right)] if isinstance(value, ast.BinOp) else [value]


def _siblings(program: Program, statement: Statement) -> list[Statement]:
    blocks = (getattr(program.parents[statement.node], name, []) for name in ("body", "orelse", "finalbody"))
    return [program.at[node.lineno - 1] for node in next(block for block in blocks if statement.node in block)]


def _destinations(program: Program, statement: Statement, siblings: list[Statement]) -> Iterator[tuple[int, str, bool]]:
    """Places to move it to: a row, the indentation there, and whether it goes after that row."""
    indent, place = program.split(statement.node)[0], siblings.index(statement)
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


def _unbounded(editor: Editor, loop: Statement) -> Iterator[Edit]:
    """A `while` that takes no notice of the argument that should limit it."""
    program = editor.program
    inside = [statement for statement in program.statements if loop in statement.loops]
    counters = sorted({name for s in inside for name in s.writes if editor.names.get(name) == NUMBER})
    exits = [program.source(s.node) for s in inside if isinstance(s.node, ast.Return)]
    indent = program.split(loop.node)[0] + INDENT
    for count, bound, leave in itertools.product(counters, program.unread(loop), ["break", *exits]):
        line = f"{program.lines[loop.row]}\n{indent}if {count} >= {bound}:\n{indent}{INDENT}{leave}"
        yield Edit(loop, loop.node, "bound", 0, {loop.row: line})
