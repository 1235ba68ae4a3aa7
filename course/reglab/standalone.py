"""The kit as a standalone notebook carries it, in a first cell that is no part of the student's work."""

import ast
import re
import shutil
from collections.abc import Mapping
from importlib import metadata
from pathlib import Path

from IPython.display import display
from packaging.version import Version

from reglab.cell_code import UNPARSABLE, parse
from reglab.checking.cards import Card

# Notebooks that students hold are known by these names, so they must never change.
PACKED, UNPACK = "_COURSE_KIT", "_unpack_course_kit"
BESIDE = "beside"  # the folder for an instructor's own files, which the notebook opens by their paths

_PACKED_TEXT = re.compile(r"UEsDB[A-Za-z0-9+/=]{1000,}")  # a zip, in base64
_LONGEST_REST = 100_000


def without_kit(source: str) -> str:
    """A cell's text, or if it is the kit's cell, the statements that the student added to it.

    The cell is known by its text, since an editor may drop its metadata or format its code.
    """
    if PACKED not in source or UNPACK not in source or len(rest := _PACKED_TEXT.sub("", source)) > _LONGEST_REST:
        return source
    try:
        statements = parse(rest)[1].body
        return "\n".join(ast.unparse(statement) for statement in statements if not _is_ours(statement))
    except UNPARSABLE:
        return "" if rest != source else source


def _is_ours(statement: ast.stmt) -> bool:
    match statement:
        case (
            ast.Assign([ast.Name(name)])
            | ast.FunctionDef(name=name)
            | ast.Expr(ast.Call(ast.Name(name)))
            | ast.Delete([ast.Name(name), *_])
        ):
            return name in (PACKED, UNPACK)
    return False


def ready(needs: Mapping[str, str]) -> None:
    """Put the instructor's files beside the notebook, and say that the kit is loaded. `needs` are oldest versions."""
    lines = [
        f"`{name}` is {metadata.version(name)} here, and the course is made for {oldest} or later. Parts may not work."
        for name, oldest in needs.items()
        if Version(metadata.version(name)) < Version(oldest)
    ]
    folder = Path(__file__).parent.parent / BESIDE
    for path in sorted(filter(Path.is_file, folder.rglob("*"))):
        target = path.relative_to(folder)
        if not target.exists():
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, target)
        elif not target.is_file() or target.read_bytes() != path.read_bytes():
            lines.append(
                f"Your `{target.as_posix()}` is not the course's, which the grader will use. "
                "For the course's, rename yours and run this cell again."
            )
    display(Card("bad" if lines else "good", "The course kit is ready.", tuple(lines)))
