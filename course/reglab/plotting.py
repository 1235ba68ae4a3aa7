"""Figures in the course's style. They never pass through pyplot, so a student's own plots are untouched."""

import base64
import html
import io
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

# Okabe and Ito's palette, which stays distinct under the common kinds of colour blindness.
BLUE, ORANGE, GREEN, RED, PURPLE, SKY = "#0072B2", "#E69F00", "#009E73", "#D55E00", "#CC79A7", "#56B4E9"
GREY, INK = "#8A8A8A", "#222222"
PALETTE = (BLUE, ORANGE, GREEN, RED, PURPLE, SKY)


def figure(columns: int = 1, rows: int = 1, size: tuple[float, float] | None = None, **grid: Any) -> Any:
    """A figure and its axes, as `plt.subplots` returns them. The default size fits a notebook's width."""
    size = size or (6.4 if columns == 1 else 9.2, 3.8 if rows == 1 else 2.9 * rows)
    fig = Figure(figsize=size, dpi=100, layout="constrained", facecolor="white")
    FigureCanvasAgg(fig)
    axes = fig.subplots(rows, columns, **grid)
    for ax in fig.axes:
        ax.set_prop_cycle(color=PALETTE)
        ax.spines[["top", "right"]].set_visible(False)
        ax.grid(color="#E8E8E8", linewidth=0.8)
        ax.set_axisbelow(True)
    return fig, axes


def png(fig: Figure) -> bytes:
    """What is on the figure's canvas now. Light compression halves the time of a redraw."""
    assert isinstance(fig.canvas, FigureCanvasAgg)
    stream = io.BytesIO()
    Image.fromarray(np.asarray(fig.canvas.buffer_rgba())).convert("RGB").save(stream, "png", compress_level=1)
    return stream.getvalue()


def small_png(data: bytes) -> bytes:
    """The picture in 128 colours, at about a quarter of the size."""
    stream = io.BytesIO()
    Image.open(io.BytesIO(data)).convert("RGB").quantize(128, Image.Quantize.FASTOCTREE).save(
        stream, "png", optimize=True
    )
    return stream.getvalue()


def lay_out(fig: Figure) -> None:
    """Draw the figure. Panels of a fixed aspect can take a few rounds to leave room for their titles."""
    for _ in range(4):
        fig.canvas.draw()
        if all(ax.get_aspect() == "auto" for ax in fig.axes) or not cut_off(fig):
            return


def cut_off(fig: Figure) -> bool:
    """Whether a title, label or legend reaches past the figure's edge."""
    used, whole = fig.get_tightbbox(), fig.bbox_inches
    return used is not None and not (whole.contains(used.x0, used.y0) and whole.contains(used.x1, used.y1))


def drawable(values: Any) -> np.ndarray:
    """A runaway path, with a gap where it is too far out to be placed exactly. Clipping would bend it."""
    return np.where(np.abs(values) < 1e12, values, np.nan)


def rising(costs: np.ndarray) -> bool:
    """Whether the last step raised the cost, or overflowed. On a bowl, descent at a fixed rate then diverges."""
    return len(costs) > 1 and not (np.isfinite(costs[-1]) and costs[-1] <= costs[-2] * (1 + 1e-9) + 1e-20)


def image_tag(data: bytes, alt: str) -> str:
    source = "data:image/png;base64," + base64.b64encode(data).decode()
    return f'<img src="{source}" alt="{html.escape(alt)}" style="max-width:100%">'


@dataclass(frozen=True, repr=False)
class Picture:
    """A still figure with its alternative text. It shows itself as the last line of a cell."""

    figure: Figure
    alt: str

    def png(self) -> bytes:
        lay_out(self.figure)
        return png(self.figure)

    def __repr__(self) -> str:
        return f"[Figure: {self.alt}]"

    def _repr_html_(self) -> str:
        return image_tag(self.png(), self.alt)
