"""Which cell of an edited notebook is which of the notebook that it started from."""

from collections.abc import Callable
from difflib import SequenceMatcher
from typing import Any

from reglab_grader.authoring.upgrading.text import gist
from reglab_grader.cells import grade_id, tags
from reglab_grader.questions.given import GIVEN_TAG

_ALIKE = 0.6


def paired(base: list[Any], cells: list[Any]) -> dict[int, int]:
    """The place in `cells` of each of the base's cells that is still there, by its place in the base."""
    pairs: dict[int, int] = {}
    # A function that is given ready-made has the grade id of the answer that was cut.
    others = [place for place, cell in enumerate(cells) if GIVEN_TAG not in tags(cell)]
    ways: list[Callable[[Any], Any]] = [
        # A copy of a cell may have its id too, and a cell that was split leaves its id to either half.
        lambda cell: cell.get("id") and (cell.id, gist(cell.source)),
        grade_id,
        lambda cell: gist(cell.source) and (cell.cell_type, gist(cell.source)),
        lambda cell: cell.get("id"),
    ]
    for key in ways:
        free = {place: key(cells[place]) for place in others if place not in pairs.values()}
        for old, cell in enumerate(base):
            if old not in pairs and (wanted := key(cell)):
                places = [place for place, found in free.items() if found == wanted]
                if places:
                    before = pairs.get(old - 1, -1)
                    pairs[old] = next((place for place in places if place > before), places[0])
                    del free[pairs[old]]
    left = [place for place in others if place not in pairs.values()]
    likeness = [(_likeness(cell, cells[p]), old, p) for old, cell in enumerate(base) if old not in pairs for p in left]
    for share, old, place in sorted(likeness, reverse=True):
        if share >= _ALIKE and old not in pairs and place not in pairs.values():
            pairs[old] = place
    return pairs


def _likeness(old: Any, cell: Any) -> float:
    """A question under another grade id is another question, however like in form."""
    if old.cell_type != cell.cell_type or grade_id(old) or grade_id(cell):
        return 0
    return SequenceMatcher(None, old.source.split(), cell.source.split(), autojunk=False).ratio()
