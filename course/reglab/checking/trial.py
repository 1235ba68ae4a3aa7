"""Run a candidate on cases and record what it did. This is all that runs beside a student's code."""

import ast
import builtins
import contextlib
import cProfile
import io
import marshal
import sys
import traceback
import types
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from reglab.checking.names import arguments_unused, data_read
from reglab.checking.plain import decode, encode
from reglab.checking.source import around, is_docstring, line_as_typed
from reglab.checking.spec import Response, resolve

LEFT_IN = "the line that stood in for the answer is still there"


@dataclass(frozen=True)
class Trial:
    """A response for each case, a forbidden library that was used, notebook data read, and arguments not read."""

    responses: list[Response]
    used: str | None = None
    reads: list[str] = field(default_factory=list)
    unused: list[str] = field(default_factory=list)


class Printed(io.StringIO):
    """A stream that keeps the first `room` characters written to it, and counts them all."""

    def __init__(self, room: int = 2000) -> None:
        super().__init__()
        self.room = room
        self.count = 0

    def write(self, text: str) -> int:
        if self.count < self.room:
            super().write(text[: self.room - self.count])
        self.count += len(text)
        return len(text)


def run_trial(candidate: Any, request: dict[str, Any], printed: Printed | None = None) -> Trial:
    return with_names(run_cases(candidate, request, printed), candidate)


def with_names(trial: Trial, candidate: Any) -> Trial:
    """With what the candidate's code reads and leaves unread, which only a hint needs."""
    return replace(trial, reads=data_read(candidate), unused=arguments_unused(candidate))


def run_cases(candidate: Any, request: dict[str, Any], printed: Printed | None = None) -> Trial:
    """Run the request's probe on a new copy of each case. Prints go to `printed`, and warnings nowhere."""
    probe = resolve(request["probe"])
    used: list[str] = []
    responses = []
    with hushed(printed):
        for index, case in enumerate(request["cases"]):
            # Watching every call is slow, and one case shows which libraries an answer leans on.
            with _watching(request["without"], used) if index == 0 else contextlib.nullcontext():
                responses.append(respond(probe, candidate, case))
    return Trial(responses, used[0] if used else None)


@contextlib.contextmanager
def hushed(printed: Printed | None = None) -> Iterator[None]:
    printed = Printed() if printed is None else printed
    with (
        contextlib.redirect_stdout(printed),
        contextlib.redirect_stderr(printed),
        warnings.catch_warnings(action="ignore"),
        np.errstate(all="ignore"),
        _no_keyboard(),
    ):
        yield


def respond(probe: Callable[..., Any], candidate: Any, case: dict[str, Any]) -> Response:
    arguments = {name: decode(value) for name, value in case.items()}
    before = {name: _contents(value) for name, value in arguments.items()}
    try:
        data = encode(probe(candidate, **arguments))
    except (Exception, SystemExit) as error:
        return failure(error)
    return Response(data, changed=[name for name in case if _contents(arguments[name]) != before[name]])


def _contents(value: Any) -> Any:
    if isinstance(value, np.ndarray) and value.dtype.kind != "O":
        return value.shape, value.tobytes()
    if type(value) is dict and all(type(item) is np.ndarray for item in value.values()):
        return [(key, _contents(item)) for key, item in value.items()]
    # Later versions of the format also record which items are the same object.
    return None if isinstance(value, int | float | str) else marshal.dumps(encode(value), 2)


def failure(error: BaseException) -> Response:
    """An exception as a response, under the name of its nearest built-in class."""
    kind = next(c for c in type(error).__mro__ if getattr(builtins, c.__name__, None) is c)
    frames = notebook_frames(error)
    # A line of another cell's function would be taken for a line of this one.
    own = [
        (frame.f_code, line) for frame, line in frames if frame.f_code.co_filename == frames[0][0].f_code.co_filename
    ]
    code, line = own[-1] if own else (None, None)
    message = str(error)
    if isinstance(error, SyntaxError):
        line, message = error.lineno, error.msg
    elif code and line:
        if isinstance(error, NotImplementedError) and len(own) == len(frames) and _is_left_in(code, line):
            message = LEFT_IN
        line = line_as_typed(code, line)
    return Response(error=kind.__name__, message=" ".join(str(message)[:1000].split())[:200], line=line)


def _is_left_in(code: types.CodeType, line: int) -> bool:
    """Whether the `raise` on this line has written code beside it."""
    functions = [node for node in around(code, line) if isinstance(node, ast.FunctionDef)]
    body = functions[-1].body if functions else []
    return not all(isinstance(node, ast.Raise | ast.Pass) or is_docstring(node) for node in body)


def in_notebook(frame: types.FrameType) -> bool:
    return frame.f_globals.get("__name__") == "__main__"


def notebook_frames(error: BaseException) -> list[tuple[types.FrameType, int]]:
    """The frames of a traceback that run notebook code, outermost first."""
    frames = traceback.walk_tb(error.__traceback__)
    return [(frame, line) for frame, line in frames if in_notebook(frame)]


@contextlib.contextmanager
def _no_keyboard() -> Iterator[None]:
    original = builtins.input
    builtins.input = refuse_input
    try:
        yield
    finally:
        builtins.input = original


def refuse_input(prompt: object = "", /) -> str:
    raise EOFError("input() waits for a keyboard, and there is none while code is checked")


@contextlib.contextmanager
def _watching(forbidden: list[str], used: list[str]) -> Iterator[None]:
    """Note the first call into a forbidden package, or of a forbidden function of NumPy's."""
    if not forbidden:
        yield
        return

    # A frame knows the private module that defines a function, so `numpy.linalg.norm` is matched by its two ends.
    names = {_ends(name): name for name in forbidden}

    def watch(frame: types.FrameType, event: str, _: Any) -> None:
        if event == "call":
            package = str(frame.f_globals.get("__name__")).partition(".")[0]
            name = names.get(package) or names.get(f"{package}.{frame.f_code.co_name}")
            # Importing a library is not using it: only a call made from the notebook or the probe counts.
            if name and _called_directly(frame):
                used.append(name)
                sys.setprofile(None)

    previous = sys.getprofile()
    sys.setprofile(watch)
    try:
        yield
    finally:
        # Under %prun the profiler is not a function, and only it can put itself back.
        if isinstance(previous, cProfile.Profile):
            previous.enable()
        else:
            sys.setprofile(previous)


def _ends(name: str) -> str:
    first, *rest = name.split(".")
    return ".".join([first, *rest[-1:]])


def _called_directly(frame: types.FrameType) -> bool:
    caller = frame.f_back.f_globals.get("__name__", "") if frame.f_back else ""
    return frame.f_code.co_name != "__getattr__" and (
        caller == "__main__" or caller.startswith(("reglab.probes", "reglab_"))
    )
