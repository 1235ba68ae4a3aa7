"""Keep an explorer's cell from ending in a NameError, which would come before any code of the kit had run."""

import ast

from IPython import get_ipython

from reglab.recordings import recordings_of

# Spelt so that they need no name of the notebook's, and leave none behind.
_GUARD = "with __import__('reglab').guard.whole_cell(): pass"
_SHOW = "__import__('sys').displayhook(None)"


class _PictureCells(ast.NodeTransformer):
    """Runs a cell that has a recording as if it stood in `with your_code():`. Any other cell is left as it is."""

    def visit_Module(self, cell: ast.Module) -> ast.Module:
        if not cell.body or not recordings_of(cell):
            return cell
        guard, show, last = ast.parse(_GUARD).body[0], ast.parse(_SHOW, mode="eval").body, cell.body[-1]
        assert isinstance(guard, ast.With) and isinstance(show, ast.Call)
        if isinstance(last, ast.Expr):
            show.args, last.value = [last.value], show
        guard.body, cell.body = cell.body, [guard]
        return cell


def guard_picture_cells() -> None:
    """Does nothing outside IPython."""
    shell = get_ipython()
    if shell is not None:
        # A standalone notebook's kit takes over from one that was loaded before it.
        others = [each for each in shell.ast_transformers if type(each).__module__ != __name__]
        shell.ast_transformers[:] = [*others, _PictureCells()]
