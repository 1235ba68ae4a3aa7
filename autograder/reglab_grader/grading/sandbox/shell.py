"""IPython, set up to run a submission's cells with no keyboard, screen or network, and to keep their outputs."""

import base64
import builtins
import contextlib
import io
import numbers
import os
import sys
import tempfile
from typing import Any
from unittest import mock

import numpy as np
from IPython.core.displayhook import DisplayHook
from IPython.core.displaypub import DisplayPublisher
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

import reglab
from reglab.checking.trial import Printed, failure, refuse_input
from reglab_grader.grading.sandbox.channel import FLOOD_EXIT

FLOOD_CHARACTERS = 50_000_000
_MAX_DISPLAYS = 20
_SKIPPED_MAGICS = {"pip", "conda", "mamba", "micromamba", "uv", "matplotlib", "debug", "pdb", "autoreload"}


class Output(Printed):
    """Ends the process when printing has plainly become endless, which no `except` can then swallow."""

    def write(self, text: str) -> int:
        if self.count > FLOOD_CHARACTERS:
            os._exit(FLOOD_EXIT)
        # Each call counts for a line at least, so that endless short prints end as soon as long ones.
        self.count += 20 * (self.count > self.room)
        return super().write(text)


class _Publisher(DisplayPublisher):
    def publish(self, data: Any, *_: Any, **__: Any) -> None:
        assert isinstance(self.shell, Shell)
        self.shell.keep(data)

    def clear_output(self, wait: bool = False) -> None:
        pass


class _Hook(DisplayHook):
    def write_output_prompt(self) -> None:
        pass

    def write_format_data(self, format_dict: Any, md_dict: Any = None) -> None:
        assert isinstance(self.shell, Shell)
        self.shell.keep(format_dict)


class Shell(InteractiveShell):
    displays: list[dict[str, str]]

    def run(self, source: str, room: int) -> dict[str, Any]:
        """Run a cell, and give what it printed, showed and raised, and its last value if that is a number."""
        self.displays = []
        printed = Output(room)
        with contextlib.redirect_stdout(printed), contextlib.redirect_stderr(printed):
            result = self.run_cell(source)
            self._keep_figures()
        error = result.error_before_exec or result.error_in_exec
        value: Any = result.result
        is_number = isinstance(value, numbers.Real | np.bool_)
        return {
            "printed": printed.getvalue(),
            "displays": self.displays,
            "failure": None if error is None else vars(failure(error)),
            "number": float(value) if is_number and abs(value) < 1e18 else None,
            "truth": bool(value) if isinstance(value, bool | np.bool_) else None,
        }

    def keep(self, data: dict[str, Any]) -> None:
        image = data.get("image/png")
        if len(self.displays) < _MAX_DISPLAYS:
            shown = {"text/plain": str(data.get("text/plain", ""))[:20_000]}
            if image and len(image) < 1_000_000:
                shown["image/png"] = image if isinstance(image, str) else base64.b64encode(image).decode()
            self.displays.append(shown)

    def _keep_figures(self) -> None:
        pyplot = sys.modules.get("matplotlib.pyplot")
        for number in pyplot.get_fignums() if pyplot else []:
            assert pyplot is not None
            with contextlib.suppress(Exception):
                if len(self.displays) < _MAX_DISPLAYS:
                    pyplot.figure(number).savefig(stream := io.BytesIO(), format="png", dpi=80)
                    self.keep({"text/plain": "<Figure>", "image/png": stream.getvalue()})
            pyplot.close(number)

    async def run_code(self, code_obj: Any, result: Any = None, *, async_: bool = False) -> bool:
        """Run one statement, and say whether the cell must stop.

        A package or a file that only the student's machine has must not cost the definitions below it.
        """
        failed = await super().run_code(code_obj, result, async_=async_)
        return failed and not isinstance(getattr(result, "error_in_exec", None), ImportError | OSError)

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
        """Errors are reported by `run`; formatting a traceback would take longer than the whole submission."""

    showsyntaxerror = showindentationerror = showtraceback

    def ask_exit(self) -> None:
        raise SystemExit


def make_shell() -> Shell:
    config = Config()
    config.HistoryManager.enabled = False  # its thread would not survive a fork
    config.InteractiveShell.cache_size = 0
    config.DisplayFormatter.active_types = ["text/plain", "image/png"]
    with tempfile.TemporaryDirectory() as folder:
        shell = Shell.instance(config=config, ipython_dir=folder, display_pub_class=_Publisher, displayhook_class=_Hook)
    shell.system = shell.getoutput = _skip_command  # type: ignore[method-assign]
    builtins.input = refuse_input
    # Lines that only make sense on Colab, and the checks that the judge is about to make anyway, do nothing.
    colab = mock.MagicMock(__path__=[], __spec__=None)
    sys.modules.setdefault("google", mock.MagicMock(__path__=[], __spec__=None, colab=colab))
    sys.modules["google.colab"] = colab
    for name in ("drive", "files", "output", "userdata", "patches"):
        sys.modules[f"google.colab.{name}"] = getattr(colab, name)
    for name in ("check", "progress", "check_saved"):
        setattr(reglab, name, lambda *_, **__: None)
    shell.run("def _(): ...", 0)  # IPython builds several things on first use
    return shell


def _skip_command(*_: Any, **__: Any) -> Any:
    print("Shell commands are not run during grading.")
