"""An explorer's controls, described as data and built as widgets only when they are shown."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import ipywidgets as widgets


@dataclass(frozen=True)
class Control:
    """`ends` are its extreme settings. `build` gives the widget that holds the value, and the one to show.

    `stops` are the settings of a slider, in order. `at_most` names another control, whose value this one cannot pass.
    """

    label: str
    value: Any
    ends: tuple[Any, ...]
    build: Callable[[], tuple[Any, Any]]
    stops: tuple[Any, ...] = ()
    at_most: str | None = None


def slider(label: str, low: float, high: float, value: float, step: float = 1, at_most: str | None = None) -> Control:
    """A slider, of whole numbers if all four numbers are ints."""
    stops = _stops(low, high, step)
    if all(isinstance(number, int) for number in (low, high, value, step)):
        whole = _single(widgets.IntSlider, label, value, (low, high), min=low, max=high, step=step)
        return replace(whole, stops=stops, at_most=at_most)
    readout = f".{max(len(f'{number:.8f}'.rstrip('0').partition('.')[2]) for number in (step, low))}f"
    ends = (float(low), float(high))
    real = _single(widgets.FloatSlider, label, float(value), ends, min=low, max=high, step=step, readout_format=readout)
    return replace(real, stops=tuple(map(float, stops)), at_most=at_most)


def log_slider(label: str, low: float, high: float, value: float, step: float = 0.1) -> Control:
    """A slider from `low` to `high` that moves by `step` powers of ten."""
    span = {"min": math.log10(low), "max": math.log10(high), "step": step}
    control = _single(widgets.FloatLogSlider, label, value, (low, high), readout_format=".3g", **span)
    return replace(control, stops=tuple(10.0**power for power in _stops(span["min"], span["max"], step)))


def choice(label: str, options: Sequence[Any], value: Any = None) -> Control:
    return _single(widgets.Dropdown, label, options[0] if value is None else value, tuple(options), options=options)


def toggle(label: str, value: bool = False) -> Control:
    return _single(widgets.Checkbox, label, value, (False, True))


def steps(label: str, last: int, value: int = 0) -> Control:
    """A step counter from 0 to `last`, with play, pause, and buttons for one step back and forward."""

    def build() -> tuple[Any, Any]:
        counter, _ = slider(label, 0, last, value).build()
        play = widgets.Play(value=value, min=0, max=last, interval=200, show_repeat=False)
        widgets.link((counter, "value"), (play, "value"))
        buttons = []
        for text, change in (("◀ Step", -1), ("Step ▶", 1)):
            button = widgets.Button(description=text, layout={"width": "80px"})
            button.on_click(lambda _, change=change: setattr(counter, "value", counter.value + change))
            buttons.append(button)
        return counter, widgets.HBox([counter, play, *buttons])

    return Control(label, value, (0, last), build, _stops(0, last, 1))


def _stops(low: float, high: float, step: float) -> tuple[float, ...]:
    """Every setting, or an even choice of them if there are thousands."""
    count = math.floor((high - low) / step + 1e-9)
    return tuple(round(low + index * step, 12) for index in range(0, count + 1, 1 + count // 1000))


def _single(kind: Any, label: str, value: Any, ends: tuple[Any, ...], **settings: Any) -> Control:
    def build() -> tuple[Any, Any]:
        look = {"style": {"description_width": "150px"}, "layout": {"width": "420px"}}
        widget = kind(value=value, description=label, **look, **settings)
        return widget, widget

    return Control(label, value, ends, build)
