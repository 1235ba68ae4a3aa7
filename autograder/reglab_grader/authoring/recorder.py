"""The process that draws the course's pictures from a solved notebook's cells, into the folder that it is given."""

import contextlib
import functools
import hashlib
import io
import itertools
import json
import math
import re
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any
from unittest import mock

import matplotlib
import numpy as np
from matplotlib.figure import Figure
from matplotlib.text import Text
from PIL import Image

from reglab import datasets
from reglab.cell_code import parse
from reglab.controls import Control
from reglab.explorer import Explorer, Scene
from reglab.files import FOLDER, course_file
from reglab.plotting import Picture
from reglab_grader.authoring.walkthrough import transcripts

Take = tuple[str, str, bytes]  # a label, a caption and a PNG

_TALLEST = 16383  # WebP's limit, in pixels
_ALL_COMBINATIONS = 16


def settings_of(explorer: Explorer) -> list[dict[str, Any]]:
    """The opening, the lesson's tries, and each control moved alone. A few menus and boxes are taken in every mix."""
    controls = explorer.controls
    count = {1: 9, 2: 4}.get(len(controls), 3)
    wanted: list[Mapping[str, Any]] = [{}, *explorer.tries]
    wanted += [{name: value} for name, control in controls.items() for value in _sweep(control, count)]
    menus = {name: control.ends for name, control in controls.items() if not control.stops}
    if math.prod(map(len, menus.values())) <= _ALL_COMBINATIONS:
        wanted += [dict(zip(menus, mix, strict=True)) for mix in itertools.product(*menus.values())]
    # Each control's settings stand together and in order, so that stepping through the menu is like sliding it.
    found = {_label(explorer, values): values for values in (explorer.values(**each) for each in wanted)}
    return sorted(found.values(), key=functools.partial(_place, explorer))


def _sweep(control: Control, count: int) -> list[Any]:
    if not control.stops:
        return list(control.ends)
    return [control.stops[round(place)] for place in np.linspace(0, len(control.stops) - 1, count)]


def _moved(explorer: Explorer, values: dict[str, Any]) -> dict[str, Control]:
    return {name: each for name, each in explorer.controls.items() if _worded(values[name]) != _worded(each.value)}


def _place(explorer: Explorer, values: dict[str, Any]) -> tuple[Any, ...]:
    moved = _moved(explorer, values)
    ranks = [values[name] if each.stops else each.ends.index(values[name]) for name, each in moved.items()]
    return len(moved), [list(explorer.controls).index(name) for name in moved], ranks


def _label(explorer: Explorer, values: dict[str, Any]) -> str:
    return _listed(_moved(explorer, values), values) or "As it opens"


def _listed(controls: dict[str, Control], values: dict[str, Any]) -> str:
    return "; ".join(f"{control.label}: {_worded(values[name])}" for name, control in controls.items())


def _worded(value: Any) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    return f"{float(f'{value:.3g}'):g}" if isinstance(value, float) else str(value)


def _ours(text: str) -> str:
    """A lesson speaks of "your fit", which in a recording is not the student's."""
    return re.sub(r"\bYour\b", "The course's", re.sub(r"\byour\b", "the course's", text))


def _reworded(fig: Figure) -> Figure:
    for text in fig.findobj(Text):
        text.set_text(_ours(text.get_text()))
    return fig


def _takes(shown: Explorer | Picture, answered: bool) -> Iterator[Take]:
    """An explorer that needs no answer is recorded only for a new kernel, so its opening is enough."""
    if isinstance(shown, Picture):
        _reworded(shown.figure)
        yield "", "", shown.png()
        return

    @functools.wraps(shown.stage)
    def stage(**values: Any) -> Scene:
        fig, draw = shown.stage(**values)
        return _reworded(fig), draw

    ours = Explorer(stage, shown.controls, shown.alt)
    for values in settings_of(shown) if answered else [shown.values()]:
        frame = ours.render(**values)
        yield _label(shown, values), f"{_ours(frame.caption)} ({_listed(shown.controls, values)})", frame.image


def _write_strip(takes: Iterator[Take], path: Path) -> list[Any]:
    """One picture under another, without loss beyond the palette's: what stays still is then stored about once."""
    pictures, shots, top = [], [], 0
    for label, caption, data in takes:
        picture = Image.open(io.BytesIO(data))
        if top + picture.height > _TALLEST:
            break
        pictures.append(picture)
        shots.append((label, caption, (0, top, picture.width, top + picture.height)))
        top += picture.height
    strip = Image.new("RGB", (max(picture.width for picture in pictures), top), "white")
    for picture, (_, _, box) in zip(pictures, shots, strict=True):
        strip.paste(picture, box)
    strip.quantize(128, Image.Quantize.FASTOCTREE).save(path, lossless=True, quality=100)
    return shots


def _shown_by(sources: list[str], blank: bool = False) -> list[Explorer | Picture]:
    """What the last of these cells shows. Magics do nothing, and with blank answers any cell may fail."""
    namespace: dict[str, Any] = {"get_ipython": mock.MagicMock()}
    for source in sources:
        values = []
        with contextlib.suppress(*[Exception] * blank):
            cell = {"cell_type": "code", "metadata": {}, "source": parse(source)[0]}
            ((_, shown, last),) = transcripts({"cells": [cell]}, namespace)
            values = [*shown, last]
    return [value for value in values if isinstance(value, Explorer | Picture)]


def _entry(job: dict[str, Any], out: Path) -> dict[str, Any]:
    anyway = {shown.alt for shown in _shown_by(job["blank"], blank=True)}
    entries: list[dict[str, Any]] = []
    with mock.patch.object(datasets, "course_file", wraps=course_file) as asked:
        for shown in _shown_by(job["solved"]):
            if isinstance(shown, Explorer) or shown.alt not in anyway:
                path = out / f"{_stem(job['source'])}-{len(entries) + 1}.webp"
                shots = _write_strip(_takes(shown, job["answered"]), path)
                entries.append({"alt": shown.alt, "lost": shown.alt not in anyway, "file": path.name, "shots": shots})
    tables = {f"{FOLDER}/{call.args[0]}" for call in asked.call_args_list if entries}
    return {"tables": sorted(tables), "shown": entries}


def _stem(source: str) -> str:
    """A name that lasts as long as the cell's code does, so that an unchanged picture stays the same file."""
    return hashlib.sha256(source.encode()).hexdigest()[:10]


def main(out: Path) -> None:
    matplotlib.use("agg")  # a cell's `plt.show()` must open no window
    for job in json.loads((out / "jobs.json").read_bytes()):
        try:
            entry = _entry(job, out)
        except Exception as error:
            entry = {"error": f"with the solutions it raises {type(error).__name__}: {' '.join(str(error).split())}"}
        (out / f"{job['digest']}.json").write_text(json.dumps(entry), encoding="ascii")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
