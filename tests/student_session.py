"""A student's kernel, in this process: cells run as IPython would run them, and all that they show comes back."""

import ast
import re
import sys
from unittest import mock

from IPython.display import display
from IPython.utils.capture import capture_output

from reglab.kernel import _PictureCells
from reglab_grader.cells import role, tags

RECORDED = "It was not drawn by your code"


class Session:
    def __init__(self):
        self.namespace = {"__name__": "__main__", "_ih": []}

    def run(self, source):
        self.namespace["_ih"].append(source)
        tree = ast.fix_missing_locations(_PictureCells().visit(ast.parse(source)))
        with mock.patch.object(sys, "displayhook", _show), capture_output() as output:
            last = tree.body.pop().value if isinstance(tree.body[-1], ast.Expr) else ast.Constant(None)
            exec(compile(tree, "<cell>", "exec"), self.namespace)
            _show(eval(ast.unparse(last), self.namespace))
        assert output.stderr == "", source
        return output.stdout + "".join(str(shown.data) for shown in output.outputs)

    def define(self, notebook, **answers):
        """Run the set-up and the answer cells, with these answers in place of the notebook's. None leaves one out."""
        for cell in notebook["cells"]:
            if role(cell) in ("setup", "answer") and "nbval-skip" not in tags(cell):
                source = answers.get(cell["metadata"].get("nbgrader", {}).get("grade_id"), cell["source"])
                if source and "check_saved" not in source and "progress(" not in source:
                    self.run(source)
        return self


def named(said):
    """The functions that the first message names."""
    message = re.search(r"(This needs|This could not|Your `).*?(again|first|wrong)\.", re.sub("</?code>", "`", said))
    return set(re.findall(r"`(\w+)`", message[0]))


def _show(value):
    if hasattr(value, "_ipython_display_"):
        value._ipython_display_()
    elif value is not None:
        display(value)
