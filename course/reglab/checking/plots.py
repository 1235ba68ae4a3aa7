"""How one plot differs from another, in its data and its labels."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from reglab.checking.drawings import WORDS, Layer, Panel, Plot
from reglab.checking.labels import sort_key
from reglab.checking.wording import show, show_apart

Same = Callable[[Any, Any], bool]
_POOLED = ("points", "bars", "horizontal bars")  # the same, however many calls drew them and in whatever order
_GUIDES = ("horizontal line", "vertical line")  # which a student may add


def plot_difference(got: Any, expected: Plot, same: Same) -> str | None:
    """The first difference as a clause, or None."""
    if not isinstance(got, Plot) or not got.panels:
        return "nothing was drawn" if expected.panels else None
    if len(got.panels) != len(expected.panels):
        return f"the figure should have something drawn in {len(expected.panels)} of its panels, not {len(got.panels)}"
    for number, (theirs, ours) in enumerate(zip(got.panels, expected.panels, strict=True), 1):
        for clause in _differences(theirs, ours, same):
            return f"in panel {number}, {clause}" if len(expected.panels) > 1 else clause
    return None


def _differences(got: Panel, expected: Panel, same: Same) -> Iterator[str]:
    if clause := _data_difference(got.layers, expected.layers, same):
        turned = [layer._replace(rows=[row[::-1] for row in layer.rows]) for layer in got.layers]
        yield clause if _data_difference(turned, expected.layers, same) else "x and y have changed places"
    if _plain(expected.words[0]) != _plain(expected.words[1]) and [*map(_plain, got.words[1::-1])] == [
        *map(_plain, expected.words[:2])
    ]:
        yield "the labels of the two axes have changed places"
    for word, theirs, ours in zip(WORDS, got.words, expected.words, strict=True):
        if ours and _plain(theirs) != _plain(ours):
            yield f"the {word} is {show(theirs) if theirs else 'missing'}; expected {show(ours)}"
    for axis, theirs, ours in zip("xy", got.scales, expected.scales, strict=True):
        if theirs != ours:
            yield f"the {axis} axis has the scale {show(theirs)}; expected {show(ours)}"
    for text in expected.legend:
        if _plain(text) not in map(_plain, got.legend):
            yield f"the legend has no entry {show(text)}" if got.legend else "the legend is missing"
        mine, right = ([one for one in panel.layers if _plain(one.label) == _plain(text)] for panel in (got, expected))
        if mine and right and _data_difference(mine, right, same):
            yield f"the legend gives the name {show(text)} to other data"


def _plain(text: str) -> str:
    return "".join(text.casefold().split())


def _data_difference(got: list[Layer], expected: list[Layer], same: Same) -> str | None:
    drawn = [layer.kind for layer in got]
    if lacking := [layer.kind for layer in expected if layer.kind not in drawn]:
        return f"the plot has no {lacking[0]}"
    for kind in dict.fromkeys(drawn):
        theirs, ours = (_of_kind(layers, kind) for layers in (got, expected))
        for rows in ours:
            match = next((other for other in theirs if _matches(other, rows, kind, same)), None)
            if match is None:
                return _unmatched(theirs, rows, kind, same)
            theirs.remove(match)
        if theirs and kind not in _GUIDES:
            return f"the plot has more drawn on it than is asked for: {kind[:20]} at {show(theirs[0])}"
    return None


def _of_kind(layers: list[Layer], kind: str) -> list[list[list[Any]]]:
    found = [layer.rows for layer in layers if layer.kind == kind]
    if kind in _POOLED and found:
        return [sorted((row for rows in found for row in rows), key=sort_key)]
    return found


def _matches(got: list[list[Any]], expected: list[list[Any]], kind: str, same: Same) -> bool:
    if kind != "line":
        return same(got, expected)
    return same(got, expected) or same(got[::-1], expected) or same(_ends(got), _ends(expected) or "a curve")


def _ends(rows: list[list[Any]]) -> list[list[float]] | None:
    """A straight line is the same through any points, in any order, between the same ends."""
    if len(rows) < 2 or not all(len(row) == 2 and all(isinstance(item, float) for item in row) for row in rows):
        return None
    ordered = np.array(sorted(rows, key=sort_key))
    span, offsets = ordered[-1] - ordered[0], ordered - ordered[0]
    with np.errstate(all="ignore"):
        stray = np.abs(offsets[:, 0] * span[1] - offsets[:, 1] * span[0]).max()
        straight = stray <= 1e-9 * np.abs(span[0]) * np.abs(ordered[:, 1]).max()
    return ordered[[0, -1]].tolist() if straight else None


def _unmatched(theirs: list[list[list[Any]]], rows: list[list[Any]], kind: str, same: Same) -> str:
    if kind == "line" and any(same(sorted(other, key=sort_key), sorted(rows, key=sort_key)) for other in theirs):
        return "the line joins the right points in the wrong order"
    if len(theirs) != 1:
        return f"the plot has no {kind} at {show(rows)}"
    yours, right = show_apart(theirs[0], rows)
    return f"you drew the {kind} at {yours}; expected {right}"
