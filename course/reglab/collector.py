"""Keep Python's garbage collector off the libraries, whose objects live as long as the kernel does.

Searching them again and again costs about a second in a notebook's run, and most of the time to stop its kernel.
"""

import gc
import os
import sys

from IPython.core.getipython import get_ipython

SELDOM = 100_000
_A_LIBRARY = 100  # modules


def set_libraries_aside() -> None:
    """Collect seldom until this cell ends. After any cell that loads a library, collect only what is newer."""
    shell = get_ipython()
    # A graded run keeps Python's defaults, so that it uses memory alike under every grader.
    if shell is None or not hasattr(shell, "kernel") or "NBGRADER_EXECUTION" in os.environ:
        return
    usual, loaded = gc.get_threshold(), 0

    def cell_ended(_: object) -> None:
        nonlocal loaded
        if len(sys.modules) >= loaded + _A_LIBRARY:
            loaded = len(sys.modules)
            gc.freeze()
        if gc.get_threshold()[0] == SELDOM:
            gc.set_threshold(*usual)

    gc.set_threshold(SELDOM)
    shell.events.register("post_run_cell", cell_ended)
