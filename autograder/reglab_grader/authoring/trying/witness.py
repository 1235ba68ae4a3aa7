"""Runs in the sandbox ahead of a notebook, and makes a cell fail wherever a student would be shown that it had.

It is sent there as text, and can import nothing of the grader's.
"""

import sys
import traceback
from typing import Any

from IPython import get_ipython
from IPython.core.interactiveshell import InteractiveShell

import reglab
from reglab.blame import Suspects
from reglab.checking.visible import examine

# A student has a network, a keyboard and a shell, and the sandbox has not.
_OUTSIDE = {"socket", "urllib.request", "subprocess", "asyncio.subprocess", "IPython.core.magics.script"}
_swallowed: list[BaseException] = []


def watch(solved: bool) -> None:
    shell: Any = get_ipython()
    magic, run_cell = InteractiveShell.run_line_magic, shell.run_cell

    def noting(_: Suspects, error: Exception) -> None:
        _swallowed.append(error)

    def line_magic(self: Any, name: str, line: str, depth: int = 1) -> Any:
        try:
            return magic(self, name, line, depth + 1)
        except Exception as error:
            _swallowed.append(error)
            raise

    def cell(source: str, *more: Any, **named: Any) -> Any:
        _swallowed.clear()
        result = run_cell(source, *more, **named)
        error = next(iter(_swallowed), result.error_in_exec)
        result.error_in_exec = ConnectionError(error) if _reached_outside(error) else error
        return result

    def showing(*_: Any, **__: Any) -> None:
        """Widgets and displays catch an error, and show it through this."""
        _swallowed.extend(filter(None, [sys.exception()]))

    shell.run_cell, shell.showtraceback = cell, showing
    setattr(Suspects, "explain", noting)  # noqa: B010
    setattr(InteractiveShell, "run_line_magic", line_magic)  # noqa: B010
    formatter = shell.display_formatter.ipython_display_formatter
    formatter.enabled = True
    formatter.for_type_by_name("reglab.explorer", "Explorer", lambda explorer: explorer.frame())
    formatter.for_type_by_name("reglab.plotting", "Picture", lambda picture: picture.png())
    if solved:
        vars(reglab).update(check=_must_pass, progress=_must_pass)


def _must_pass(*names: str) -> None:
    for name in names:
        if (finding := examine(name, sys._getframe(1).f_globals)).outcome not in ("passed", "timeout"):
            raise AssertionError(f"the check of {name} does not pass. {finding.hint}")


def _reached_outside(error: BaseException | None) -> bool:
    if error is None:
        return False
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    outside = any(f.f_globals.get("__name__") in _OUTSIDE or f.f_code.co_name == "refuse_input" for f in frames)
    return outside or _reached_outside(error.__context__)
