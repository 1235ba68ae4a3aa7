"""Explorers: a backdrop that is drawn once, and a few artists that are redrawn over it as controls move."""

import contextlib
import inspect
import os
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, cast

import ipywidgets as widgets
import numpy as np
from IPython.display import display
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from reglab.checking.cards import Card, markup
from reglab.checking.trial import Printed
from reglab.controls import Control
from reglab.guard import explain
from reglab.plotting import png

Draw = Callable[..., str]
Scene = tuple[Figure, Draw]


@dataclass(frozen=True)
class Frame:
    """A picture with its caption, or the reason why there is none."""

    image: bytes = b""
    caption: str = ""
    problem: Card | None = None

    def text_html(self) -> str:
        if self.problem:
            return self.problem._repr_html_()
        return f'<div class="reglab-caption" style="line-height:1.5;max-width:60em">{markup(self.caption)}</div>'


class Explorer:
    """A figure under controls. It shows itself as the last line of a cell.

    `stage` draws all that stays still, sets the limits, and returns the figure and a `draw` function.
    `draw` adds artists to the axes and returns a caption; they are removed again after each frame.
    Each of the two is passed the controls that its parameters name.
    """

    def __init__(self, stage: Callable[..., Scene], controls: dict[str, Control], alt: str) -> None:
        self.stage = stage
        self.controls = controls
        self.alt = alt
        self._backdrop = lru_cache(maxsize=12)(lambda **values: _Backdrop(*stage(**values)))

    def frame(self, **settings: Any) -> Frame:
        """The picture at these settings. Controls that are not named keep their opening value."""
        values = {name: control.value for name, control in self.controls.items()} | settings
        try:
            with quiet():
                return self._backdrop(**named_by(self.stage, values)).render(values)
        except Exception as error:
            return Frame(problem=explain(error))

    def widget(self) -> Any:
        built = {name: control.build() for name, control in self.controls.items()}
        image = widgets.Image(format="png", layout={"max_width": "100%", "align_self": "flex-start"})
        text = widgets.HTML()
        # The image widget has no alt attribute, so a description for screen readers stands beside it.
        alt = widgets.HTML(f'<span role="img" aria-label="{markup(self.alt)}"></span>', layout={"height": "0"})

        def redraw(_: object = None) -> None:
            frame = self.frame(**{name: holder.value for name, (holder, _) in built.items()})
            image.layout.display = "none" if frame.problem else None
            if not frame.problem:
                image.value = frame.image
            text.value = frame.text_html()

        for holder, _ in built.values():
            holder.observe(redraw, "value")
        redraw()
        panel = widgets.Box([shown for _, shown in built.values()], layout={"flex_flow": "row wrap"})
        return widgets.VBox([panel, image, alt, text]).add_class("reglab-explorer")

    def _ipython_display_(self) -> None:
        # Widgets can hang a headless run, and an explorer carries no marks.
        if "NBGRADER_EXECUTION" not in os.environ:
            display(self.widget())


class _Backdrop:
    def __init__(self, fig: Figure, draw: Draw) -> None:
        self.fig, self.draw = fig, draw
        self.canvas = cast(FigureCanvasAgg, fig.canvas)
        self.canvas.draw()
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
