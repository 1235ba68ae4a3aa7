"""How long the explorers take to redraw."""

import contextlib
import io
import statistics
import time
from collections.abc import Callable
from typing import Any

import ipywidgets

from benchmarks.grading import Rows
from reglab.explorer import Explorer, named_by, quiet
from reglab_grader.authoring.walkthrough import explorers
from reglab_grader.cells import read_source
from reglab_grader.course import Course

_SHIPPED = Course.shipped()
_ROUNDS = 3


def redraw_times() -> Rows:
    """The mean time from a control's change to a new picture, over both ends of every control."""
    yield "Notebook", "Explorer", "Ours", "Plain `interact`", "Ratio"
    ratios = []
    for assignment in _SHIPPED.assignments():
        for name, explorer in explorers(read_source(_SHIPPED.source(assignment))).items():
            ours, plain = (_mean_seconds(explorer, wire) for wire in (_ours, _plain))
            ratios.append(plain / ours)
            yield (
                assignment[:2],
                f"`{name.partition('(')[0].removeprefix('lesson.')}`",
                f"{1000 * ours:.0f} ms",
                f"{1000 * plain:.0f} ms",
                f"{ratios[-1]:.1f}×",
            )
    yield (
        "All",
        f"{len(ratios)} explorers",
        "",
        "",
        f"median {statistics.median(ratios):.1f}×, least {min(ratios):.1f}×",
    )


def _mean_seconds(explorer: Explorer, wire: Callable[[Explorer], dict[str, Any]]) -> float:
    """Each round has a new explorer, so a backdrop that a setting needs is really drawn."""
    rounds = []
    for _ in range(_ROUNDS):
        with contextlib.redirect_stdout(io.StringIO()):
            holders = wire(Explorer(explorer.stage, explorer.controls, explorer.alt))
            start, moves = time.perf_counter(), 0
            for name, control in explorer.controls.items():
                for value in (*control.ends, control.value):
                    moves += holders[name].value != value
                    holders[name].value = value
            rounds.append((time.perf_counter() - start) / moves)
    return statistics.median(rounds)


def _ours(explorer: Explorer) -> dict[str, Any]:
    panel = explorer.widget().children[0]
    holders = [getattr(shown, "children", [shown])[0] for shown in panel.children]
    return dict(zip(explorer.controls, holders, strict=True))


def _plain(explorer: Explorer) -> dict[str, Any]:
    """The same drawing code, rebuilding its figure and saving it as a PNG on each change."""

    def redraw(**values: Any) -> None:
        with quiet():
            figure, draw = explorer.stage(**named_by(explorer.stage, values))
            draw(**named_by(draw, values))
            figure.savefig(io.BytesIO(), format="png")

    holders = {name: control.build()[0] for name, control in explorer.controls.items()}
    ipywidgets.interactive(redraw, **holders).update()
    return holders
