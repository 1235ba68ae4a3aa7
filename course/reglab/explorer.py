"""Explorers: a backdrop that is drawn once, and a few artists that are redrawn over it as controls move."""

import contextlib
import inspect
import os
import warnings
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, lru_cache
from typing import Any, cast

import numpy as np
from IPython.display import display
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from reglab.blame import Suspects, running_cell
from reglab.checking.trial import Printed
from reglab.controls import Control
from reglab.plotting import lay_out, png
from reglab.recordings import recording_like
from reglab.views import Frame, show, show_recording, under_controls

Draw = Callable[..., str]
Scene = tuple[Figure, Draw]


class Explorer:
    """A figure under controls. It shows itself as the last line of a cell.

    `stage` draws all that stays still, sets the limits, and returns the figure and a `draw` function.
    `draw` adds artists to the axes and returns a caption; they are removed again after each frame.
    Each of the two is passed the controls that its parameters name.

    A release records it with each control moved in turn. `tries` are further settings to record, such as those that
    the text asks for, each as a dict by the controls' names.
    """

    def __init__(
        self,
        stage: Callable[..., Scene],
        controls: dict[str, Control],
        alt: str,
        tries: Sequence[Any] = (),
    ) -> None:
        self.stage = stage
        self.controls = controls
        self.alt = alt
        self.tries = tries
        self._backdrop = lru_cache(maxsize=12)(lambda **values: _Backdrop(*stage(**values)))

    @cached_property
    def suspects(self) -> Suspects:
        return Suspects.held_by(self.stage)

    def values(self, **settings: Any) -> dict[str, Any]:
        """Every control's value. Those that are not named keep their opening value."""
        values = {name: control.value for name, control in self.controls.items()} | settings
        return values | {name: min(values[name], values[c.at_most]) for name, c in self.controls.items() if c.at_most}

    def render(self, **settings: Any) -> Frame:
        """The picture at these settings."""
        values = self.values(**settings)
        with quiet():
            return self._backdrop(**named_by(self.stage, values)).render(values)

    def frame(self, **settings: Any) -> Frame:
        """The picture at these settings, or the reason why there is none."""
        try:
            return self.render(**settings)
        except Exception as error:
            return Frame(problem=self.suspects.explain(error))

    def widget(self, opening: Frame | None = None) -> Any:
        return under_controls(self.controls, self.frame, self.alt, opening, self.suspects.warning())

    def _ipython_display_(self) -> None:
        # Widgets can hang a headless run, and an explorer carries no marks.
        if "NBGRADER_EXECUTION" in os.environ:
            return
        self.__dict__.pop("suspects", None)  # one that is kept in a variable may be shown again after a mend
        opening = self.frame()
        problem = opening.problem or self.suspects.unwritten()
        if problem and (recording := recording_like(self.alt, running_cell(self.suspects.namespace))):
            display(problem)
            show_recording(recording)
        else:
            show(self.widget(opening), opening, self.alt, self.suspects.warning())


class _Backdrop:
    def __init__(self, fig: Figure, draw: Draw) -> None:
        self.fig, self.draw = fig, draw
        self.canvas = cast(FigureCanvasAgg, fig.canvas)
        lay_out(fig)
        fig.set_layout_engine("none")
        for ax in fig.axes:
            ax.set_autoscale_on(False)
        self.pixels = self.canvas.copy_from_bbox(fig.bbox)
        self.still = {artist for ax in fig.axes for artist in ax.get_children()}

    def render(self, values: dict[str, Any]) -> Frame:
        try:
            caption = self.draw(**named_by(self.draw, values))
            self.canvas.restore_region(self.pixels)
            for artist in sorted(self._moving(), key=lambda artist: artist.get_zorder()):
                self.fig.draw_artist(artist)
            return Frame(png(self.fig), caption)
        finally:
            for artist in self._moving():
                artist.remove()
            for ax in self.fig.axes:
                ax.containers.clear()

    def _moving(self) -> list[Any]:
        return [artist for ax in self.fig.axes for artist in ax.get_children() if artist not in self.still]


def named_by(function: Callable[..., Any], values: dict[str, Any]) -> dict[str, Any]:
    """The controls that `function` takes."""
    return {name: values[name] for name in inspect.signature(function).parameters if name in values}


@contextlib.contextmanager
def quiet() -> Iterator[None]:
    """Silence overflow, which explorers draw, and any debugging prints in a student's function."""
    with (
        warnings.catch_warnings(action="ignore"),
        np.errstate(all="ignore"),
        contextlib.redirect_stdout(Printed()),
    ):
        yield
