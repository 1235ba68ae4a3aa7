"""What a student added to a cell that is not theirs."""

import ast

from reglab.cell_code import IMPORTS, UNKNOWN_NAMES, UNPARSABLE, analyse, parse


def additions(edited: str, original: str) -> str:
    """The statements by which a student made names of their own in one of the instructor's cells."""
    try:
        python, tree = parse(edited)
        known = {ast.dump(statement) for statement in parse(original)[1].body}
    except UNPARSABLE:
        return ""
    taken = analyse(original).binds - {UNKNOWN_NAMES}
    kept = []
    for statement in tree.body:
        if ast.dump(statement) not in known:
            code = analyse(text := ast.unparse(statement))
            if (code.binds | code.changes) - taken and (isinstance(statement, IMPORTS) or not code.binds & taken):
                kept.append(text)
    return "\n".join(kept)
