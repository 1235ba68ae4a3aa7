"""Probes for a function that draws. An exercise is given one when its reference is seen to draw."""

import contextlib
import sys
from collections.abc import Callable, Iterator
from typing import Any
from unittest import mock

import numpy as np

from reglab.checking.drawings import Plot, is_artist, plot_of
from reglab.checking.plain import decode, encode

NEW_AXES = "a new Axes"  # stands for one in a case
_PYPLOT = "matplotlib.pyplot"


def drawn(candidate: Callable[..., Any], /, **case: Any) -> Plot:
    """What the call drew, whether it returns the Axes, the Figure or nothing."""
    return result_and_plot(candidate, case)[1]


def returned(candidate: Callable[..., Any], /, **case: Any) -> Any:
    """The result, for a function that returns something beside its plot."""
    return result_and_plot(candidate, case)[0]


def result_and_plot(candidate: Callable[..., Any], case: dict[str, Any]) -> tuple[Any, Plot]:
    with _own_figures() as figures:
        result = candidate(*map(_argument, case.values()))
        plots = map(plot_of, [*_artists(result)][:1] or figures())
        return decode(encode(result)), Plot([panel for plot in plots for panel in plot.panels])


def _argument(value: Any) -> Any:
    if isinstance(value, str) and value == NEW_AXES:
        from matplotlib import pyplot

        return pyplot.subplots()[1]
    return value


def _artists(value: Any) -> Iterator[Any]:
    if is_artist(value):
        yield value
    elif isinstance(value, np.ndarray) and value.dtype.kind == "O":
        yield from _artists(value.tolist())
    elif isinstance(value, tuple | list):
        yield from (artist for item in value for artist in _artists(item))


@contextlib.contextmanager
def _own_figures() -> Iterator[Callable[[], list[Any]]]:
    """The figures that are opened in the block. They are never shown, and those open before are not drawn on."""
    pyplot = sys.modules.get(_PYPLOT)
    before = pyplot.get_fignums() if pyplot else []
    current = pyplot.gcf() if pyplot and before else None

    def figures() -> list[Any]:
        now = sys.modules.get(_PYPLOT)
        return [now.figure(number) for number in now.get_fignums() if number not in before] if now else []

    try:
        with mock.patch.object(pyplot, "show") if pyplot else contextlib.nullcontext():
            if pyplot and current:
                pyplot.figure()
            yield figures
    finally:
        for figure in figures():
            sys.modules[_PYPLOT].close(figure)
        if pyplot and current and pyplot.fignum_exists(current.number):
            pyplot.figure(current)
