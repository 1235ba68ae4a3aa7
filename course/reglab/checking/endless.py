"""A check that would not end stops itself."""

import _thread
import ast
import contextlib
import os
import sys
import threading
import time
from collections.abc import Iterator
from ctypes import c_ulong, py_object, pythonapi
from functools import cache
from types import FrameType

from reglab.checking.assess import Finding
from reglab.checking.source import around, line_as_typed
from reglab.checking.timing import STOPPED, TOO_SLOW
from reglab.checking.trial import in_notebook, notebook_frames, respond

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


class _Watch:
    """One thread serves every check, and sleeps between them."""

    def __init__(self) -> None:
        self.lock, self.wanted = threading.Lock(), threading.Event()
        self.blocks: dict[int, tuple[float, float]] = {}  # by thread: when its block began, and the limit
        _thread.start_new_thread(self.run, ())  # a `Thread` would keep the check waiting until it had started

    def run(self) -> None:
        first_seen: dict[FrameType, float] = {}
        while self.wanted.wait():
            time.sleep(_TICK)
            with self.lock:
                now, running = time.monotonic(), sys._current_frames()
                frames = {thread: _frames_in_check(running.get(thread)) for thread in self.blocks}
                circling = [f for some in frames.values() for f in some if _is_open(_loop_at(f, f.f_lineno or 0))]
                first_seen = {frame: first_seen.get(frame, now) for frame in circling}
                for thread, (start, limit) in self.blocks.items():
                    stuck = any(now - first_seen.get(f, now) > _OPEN_LOOP_SHARE * limit for f in frames[thread])
                    if frames[thread] and (stuck or now - start > _GRACE * limit):
                        pythonapi.PyThreadState_SetAsyncExc(c_ulong(thread), py_object(Stopped))
                if not self.blocks:
                    self.wanted.clear()
                del running, frames, circling  # a frame that is held keeps its variables alive


@cache
def _watch_of(process: int) -> _Watch:
    """A forked process has no thread of its parent's."""
    return _Watch()


@contextlib.contextmanager
def stopping(limit: float) -> Iterator[None]:
    """Raise Stopped in the block, inside the notebook's code, if it is not going to end within the limit."""
    watch, thread = _watch_of(os.getpid()), threading.get_ident()
    with watch.lock:
        watch.blocks[thread] = time.monotonic(), limit
        watch.wanted.set()
    try:
        yield
    finally:
        with watch.lock:  # so that a Stopped that is on its way is raised here, and no later
            watch.blocks.pop(thread, None)


def _frames_in_check(frame: FrameType | None) -> list[FrameType]:
    """The notebook's frames that a trial has called. None count while a library is loading."""
    frames = []
    while frame and frame.f_code is not respond.__code__:
        if frame.f_code.co_filename.startswith("<frozen importlib"):
            return []
        frames += [frame] * in_notebook(frame)
        frame = frame.f_back
    return frames if frame else []
