"""IPython, set up to run a notebook's cells with no keyboard, screen or network."""

import builtins
import sys
import tempfile
from typing import Any, Self
from unittest import mock

from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

import reglab
from reglab.checking.trial import refuse_input

_SKIPPED_MAGICS = {"pip", "conda", "mamba", "micromamba", "uv", "matplotlib", "debug", "pdb", "autoreload"}


class Unattended(InteractiveShell):
    lacking: list[str]  # the packages that imports have failed to find

    @classmethod
    def start(cls, **traits: Any) -> Self:
        config = Config()
        config.HistoryManager.enabled = False  # its thread would not survive a fork
        config.InteractiveShell.cache_size = 0
        with tempfile.TemporaryDirectory() as folder:
            shell = cls.instance(config=config, ipython_dir=folder, **traits)
        shell.lacking = []
        vars(shell).update(system=_skip_command, getoutput=_skip_command)
        builtins.input = refuse_input
        # Lines that only make sense on Colab, and the checks that the judge is about to make anyway, do nothing.
        colab = mock.MagicMock(__path__=[], __spec__=None)
        sys.modules.setdefault("google", mock.MagicMock(__path__=[], __spec__=None, colab=colab))
        sys.modules["google.colab"] = colab
        for name in ("drive", "files", "output", "userdata", "patches"):
            sys.modules[f"google.colab.{name}"] = getattr(colab, name)
        for name in ("check", "progress", "check_saved"):
            setattr(reglab, name, lambda *_, **__: None)
        return shell

    async def run_code(self, code_obj: Any, result: Any = None, *, async_: bool = False) -> bool:
        """Run one statement, and say whether the cell must stop.

        A package or a file that only the student's machine has must not cost the definitions below it.
        """
        failed = await super().run_code(code_obj, result, async_=async_)
        error = getattr(result, "error_in_exec", None)
        if failed and isinstance(error, ModuleNotFoundError) and error.name:
            self.lacking.append(error.name.partition(".")[0])
        return failed and not isinstance(error, ImportError | OSError)

    def run_line_magic(self, magic_name: str, line: str, _stack_depth: int = 1) -> Any:
        """A magic that cannot work here must not stop the definitions below it."""
        if magic_name not in _SKIPPED_MAGICS:
            try:
                once = f"-n1 -r1 {line}" if magic_name == "timeit" and not line.startswith("-") else line
                return super().run_line_magic(magic_name, once, _stack_depth + 1)
            except Exception as error:
                print(f"%{magic_name} failed: {error}")
        return None

    def showtraceback(self, *_: Any, **__: Any) -> None:
        """Errors are reported by the caller; formatting a traceback would take longer than the whole submission."""

    showsyntaxerror = showindentationerror = showtraceback

    def ask_exit(self) -> None:
        raise SystemExit


def _skip_command(*_: Any, **__: Any) -> Any:
    print("Shell commands are not run during grading.")
