"""A check that would not end stops itself."""

import ast
import contextlib
import ctypes
import sys
import threading
import time
from collections.abc import Iterator
from types import FrameType

from reglab.checking.assess import Finding
from reglab.checking.source import around, line_as_typed
from reglab.checking.timing import STOPPED, TOO_SLOW
from reglab.checking.trial import in_notebook, notebook_frames

# A loop with no bound of its own gets this share of the time limit. The visible cases take milliseconds.
_OPEN_LOOP_SHARE = 0.25
_GRACE, _TICK = 1.2, 0.05  # a right answer that is a little over the limit is let finish, and told that it is right


class Stopped(BaseException):
    """Not an Exception, so that neither a probe nor the student's handlers take it for one of theirs."""


def stopped(error: BaseException, seconds: float) -> Finding:
    """What to say of code that Stopped or an interrupt has ended."""
    start = f"{STOPPED} after {seconds:.1f} seconds"
    frames = notebook_frames(error)
    loops = [(frame.f_code, loop) for frame, line in frames if (loop := _loop_at(frame, line))]
    if not loops:
        return Finding("timeout", f"{start}.", TOO_SLOW)
    code, loop = next((pair for pair in loops if _is_open(pair[1])), loops[0])
    where = f"the loop at line {line_as_typed(code, loop.lineno)} of `{code.co_qualname}`"
    advice = "What ends that loop, and is that sure to happen for every input?" if _is_open(loop) else TOO_SLOW
    return Finding("timeout", f"{start}, while it was still going round {where}.", advice)


def _loop_at(frame: FrameType, line: int) -> ast.stmt | None:
    """The outermost loop round this line that has no bound of its own, or else the innermost loop."""
    loops = [node for node in around(frame.f_code, line) if isinstance(node, ast.For | ast.While)]
    return next(filter(_is_open, loops), loops[-1] if loops else None)


def _is_open(loop: ast.stmt | None) -> bool:
    if isinstance(loop, ast.For):
        over, body = ast.unparse(loop.iter), "".join(map(ast.unparse, loop.body))
        return "count(" in over or any(f"{over}.{grow}(" in body for grow in ("append", "extend", "insert"))
    return loop is not None


@contextlib.contextmanager
def stopping(limit: float) -> Iterator[None]:
    """Raise Stopped in the block, inside the notebook's code, if it is not going to end within the limit."""
    watched, done, lock = threading.get_ident(), threading.Event(), threading.Lock()

    def watch() -> None:
        start = time.monotonic()
        first_seen: dict[FrameType, float] = {}
        while not done.wait(_TICK):
            now, frames = time.monotonic(), _frames_in_check(sys._current_frames()[watched])
            circling = [frame for frame in frames if _is_open(_loop_at(frame, frame.f_lineno or 0))]
            first_seen = {frame: first_seen.get(frame, now) for frame in circling}
            stuck = now - min(first_seen.values(), default=now) > _OPEN_LOOP_SHARE * limit
            with lock:
                if frames and (stuck or now - start > _GRACE * limit) and not done.is_set():
                    ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(watched), ctypes.py_object(Stopped))

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield
    finally:
        done.set()
        with lock:  # so that a Stopped that is on its way is raised here, and no later
            pass


def _frames_in_check(frame: FrameType | None) -> list[FrameType]:
    """The notebook's frames that a trial has called. None count while a library is loading."""
    frames = []
    while frame and frame.f_globals.get("__name__") != "reglab.checking.trial":
        if frame.f_code.co_filename.startswith("<frozen importlib"):
            return []
        frames += [frame] * in_notebook(frame)
        frame = frame.f_back
    return frames if frame else []
