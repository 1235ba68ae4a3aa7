"""What a student added to a cell that is not theirs."""

import ast

from reglab.cell_code import DEFINITIONS, IMPORTS, UNKNOWN_NAMES, UNPARSABLE, analyse, parse


def additions(edited: str, original: str) -> str:
    """The imports, definitions and constants that a student added to one of the instructor's cells."""
    try:
        python, tree = parse(edited)
        known = {ast.dump(statement) for statement in parse(original)[1].body}
    except UNPARSABLE:
        return ""
    taken = analyse(original).binds - {UNKNOWN_NAMES}
    kept = []
    for statement in tree.body:
        named = isinstance(statement, ast.Assign) and all(isinstance(t, ast.Name) for t in statement.targets)
        if (named or isinstance(statement, DEFINITIONS + IMPORTS)) and ast.dump(statement) not in known:
            text = ast.unparse(statement)
            if not analyse(text).binds & taken or (isinstance(statement, IMPORTS) and analyse(text).binds - taken):
                kept.append(text)
    return "\n".join(kept)
