"""What a matplotlib figure shows, as plain data. Colours, sizes and styles are left out."""

import sys
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

WORDS = ("x label", "y label", "title")


class Layer(NamedTuple):
    """`kind` is what a hint calls it. A row is a point, a bar, or a row of an image."""

    kind: str
    label: str
    rows: list[list[Any]]


class Panel(NamedTuple):
    words: list[str]  # as in WORDS
    scales: list[str]
    legend: list[str]
    layers: list[Layer]


@dataclass(frozen=True)
class Plot:
    panels: list[Panel]

    @classmethod
    def of(cls, data: list[Any]) -> "Plot":
        """From decoded data, which raises ValueError or TypeError if it has another form."""
        panels = []
        for (x, y, title), (across, up), legend, layers in data:
            drawn = [Layer(str(kind), str(label), [list(row) for row in rows]) for kind, label, rows in layers]
            texts = ([str(text) for text in group] for group in ((x, y, title), (across, up), legend))
            panels.append(Panel(next(texts), next(texts), next(texts), drawn))
        return cls(panels)


def is_artist(value: Any) -> bool:
    artists = sys.modules.get("matplotlib.artist")
    return artists is not None and isinstance(value, artists.Artist)


def plot_of(artist: Any) -> Plot:
    """All the panels of the figure that holds this artist, but for empty ones and colour bars."""
    figure = artist if isinstance(getattr(artist, "axes", None), list) else artist.figure
    panels = [_panel(ax) for ax in figure.axes if ax.get_label() != "<colorbar>"]
    return Plot([panel for panel in panels if panel.layers])


def _panel(ax: Any) -> Panel:
    figure = ax.get_figure()
    titles = [*(ax.get_title(place) for place in ("center", "left", "right")), figure.get_suptitle()]
    words = [ax.get_xlabel() or figure.get_supxlabel(), ax.get_ylabel() or figure.get_supylabel()]
    legends = filter(None, [ax.get_legend(), *figure.legends])
    legend = [text.get_text() for each in legends for text in each.get_texts()]
    layers = [Layer(kind, str(drawn.get_label() or ""), rows) for kind, drawn, rows in _layers(ax) if rows]
    return Panel([*words, next(filter(None, titles), "")], [ax.get_xscale(), ax.get_yscale()], legend, layers)


def _layers(ax: Any) -> Iterator[tuple[str, Any, list[list[Any]]]]:
    from matplotlib import collections, container

    across, up = _names(ax.xaxis), _names(ax.yaxis)

    def named(points: Any) -> list[list[Any]]:
        points = np.ma.filled(np.ma.asarray(points, float), np.nan).reshape(-1, 2)
        return [[across.get(x, x), up.get(y, y)] for x, y in points[np.isfinite(points).all(axis=1)].tolist()]

    for line in (line for line in ax.lines if line.get_visible()):
        points = line.get_xydata()
        if line.get_transform() is ax.get_yaxis_transform():
            yield "horizontal line", line, points[:1, 1:].tolist()
        elif line.get_transform() is ax.get_xaxis_transform():
            yield "vertical line", line, points[:1, :1].tolist()
        elif line.get_linestyle() != "None" and line.get_linewidth() and len(points) > 1:
            yield "line", line, named(points)
        elif line.get_marker() not in ("None", "none", "", " ", None):
            yield "points", line, named(points)
    for drawn in (drawn for drawn in ax.collections if drawn.get_visible()):
        if isinstance(drawn, collections.PathCollection):
            yield "points", drawn, named(drawn.get_offsets())
        elif isinstance(drawn, collections.LineCollection):
            yield from (("line", drawn, named(segment)) for segment in drawn.get_segments())
        elif isinstance(drawn, collections.QuadMesh):
            yield "image", drawn, _grid(drawn)
        else:
            yield "shape", drawn, [row for path in drawn.get_paths() for row in named(path.vertices)]
    yield from (("image", image, _grid(image)) for image in ax.images)
    groups = [group for group in ax.containers if isinstance(group, container.BarContainer)]
    for group in groups:
        flat = group.orientation == "horizontal"
        rows = [_bar(bar.get_bbox().bounds, flat, up if flat else across) for bar in group]
        yield "horizontal bars" if flat else "bars", group, rows
    bars = {id(bar) for group in groups for bar in group}
    for patch in (patch for patch in ax.patches if id(patch) not in bars):
        yield "shape", patch, named(patch.get_patch_transform().transform(patch.get_path().vertices))


def _grid(image: Any) -> list[list[Any]]:
    values: np.ndarray = np.ma.filled(np.ma.asarray(image.get_array(), float), np.nan)
    return values.reshape(len(values), -1).tolist()


def _bar(bounds: tuple[float, float, float, float], flat: bool, names: dict[float, Any]) -> list[Any]:
    """Where it stands, and its length. Bars that stand side by side at one name all have that name."""
    x, y, width, height = map(float, bounds)
    middle, length = (y + height / 2, width) if flat else (x + width / 2, height)
    nearest = min(names, key=lambda tick: abs(tick - middle), default=np.inf)
    return [names[nearest] if abs(nearest - middle) <= 0.5 else middle, length]


def _names(axis: Any) -> dict[float, Any]:
    """The text at each tick of an axis that shows categories. One that shows numbers has none."""
    from matplotlib import category, ticker

    formatter = axis.get_major_formatter()
    by_hand = isinstance(formatter, ticker.FixedFormatter | ticker.FuncFormatter)
    if not isinstance(formatter, category.StrCategoryFormatter) and not (
        by_hand and isinstance(axis.get_major_locator(), ticker.FixedLocator)
    ):
        return {}
    ticks = list(map(float, axis.get_majorticklocs()))
    if any(step != 1 for step in np.diff(ticks)):
        return {}
    return {tick: _number_or_text(text) for tick, text in zip(ticks, formatter.format_ticks(ticks), strict=True)}


def _number_or_text(text: str) -> float | str:
    try:
        return float(text)
    except ValueError:
        return text
