"""The shell that runs a submission's cells, and keeps their outputs for a marker."""

import base64
import concurrent.futures
import contextlib
import io
import multiprocessing.pool
import numbers
import os
import sys
import threading
from typing import Any

import numpy as np
from IPython.core.displayhook import DisplayHook
from IPython.core.displaypub import DisplayPublisher

from reglab.checking.trial import Printed, failure
from reglab.counting.shell import Unattended
from reglab_grader.grading.sandbox.channel import FLOOD_EXIT

FLOOD_CHARACTERS = 50_000_000
_MAX_DISPLAYS, _MAX_TEXT, _MAX_IMAGE = 20, 20_000, 1_000_000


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


class Shell(Unattended):
    displays: list[dict[str, str]]
    cut = False

    def run(self, source: str, room: int) -> dict[str, Any]:
        """Run a cell, and give what it printed, showed and raised, and its last value if that is a number."""
        self.displays, self.cut = [], False
        printed = Output(room)
        with contextlib.redirect_stdout(printed), contextlib.redirect_stderr(printed):
            result = self.run_cell(source)
            self._keep_figures()
        error = result.error_before_exec or result.error_in_exec
        value: Any = result.result
        is_number = isinstance(value, numbers.Real | np.bool_)
        return {
            "printed": printed.getvalue(),
            "cut": printed.count > room or self.cut,
            "lacking": self.lacking,
            "displays": self.displays,
            "failure": None if error is None else vars(failure(error)),
            "number": float(value) if is_number and abs(value) < 1e18 else None,
            "truth": bool(value) if isinstance(value, bool | np.bool_) else None,
        }

    def keep(self, data: dict[str, Any]) -> None:
        image = data.get("image/png")
        text = str(data.get("text/plain", ""))
        self.cut |= len(self.displays) >= _MAX_DISPLAYS or len(text) > _MAX_TEXT or len(image or "") >= _MAX_IMAGE
        if len(self.displays) < _MAX_DISPLAYS:
            shown = {"text/plain": text[:_MAX_TEXT]}
            if image and len(image) < _MAX_IMAGE:
                shown["image/png"] = image if isinstance(image, str) else base64.b64encode(image).decode()
            self.displays.append(shown)

    def _keep_figures(self) -> None:
        pyplot = sys.modules.get("matplotlib.pyplot")
        for number in pyplot.get_fignums() if pyplot else []:
            assert pyplot is not None
            self.cut |= len(self.displays) >= _MAX_DISPLAYS
            with contextlib.suppress(Exception):
                if len(self.displays) < _MAX_DISPLAYS:
                    pyplot.figure(number).savefig(stream := io.BytesIO(), format="png", dpi=80)
                    self.keep({"text/plain": "<Figure>", "image/png": stream.getvalue()})
            pyplot.close(number)


def make_shell() -> Shell:
    shell = Shell.start(display_pub_class=_Publisher, displayhook_class=_Hook)
    assert shell.display_formatter is not None
    shell.display_formatter.active_types = ["text/plain", "image/png"]
    _pools_of_threads()
    shell.run("def _(): ...", 0)  # IPython builds several things on first use
    return shell


def _pools_of_threads() -> None:
    """A pool of processes needs shared memory, which confinement refuses. Threads give the same results."""

    def pool(processes: Any = None, initializer: Any = None, initargs: Any = (), *_: Any, **__: Any) -> Any:
        return multiprocessing.pool.ThreadPool(2, initializer, initargs)

    def executor(max_workers: Any = None, mp_context: Any = None, *start: Any, **named: Any) -> Any:
        named.pop("max_tasks_per_child", None)
        return concurrent.futures.ThreadPoolExecutor(2, "", *start, **named)

    context: Any = multiprocessing.context.BaseContext
    context.Lock, context.Pool = staticmethod(threading.Lock), staticmethod(pool)
    vars(multiprocessing).update(Pool=pool)
    vars(concurrent.futures).update(ProcessPoolExecutor=executor)
