"""A question's rubric: the notebook's marking guide, with what markers have changed since."""

import hashlib
import math
import secrets
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from typing import NamedTuple

from reglab_grader.errors import UserError
from reglab_grader.grading.verdict import Question, whole
from reglab_grader.marks.guides import Guide
from reglab_grader.marks.hand_marks import HandMark, counterpart

MOST_ITEMS, LONGEST_ITEM = 26, 1000
_REWORDED = 0.6  # how alike two lines of the guide must be, to be one item


@dataclass(frozen=True)
class Item:
    """`points` are out of the rubric's `basis`. The guide's own wording and points are kept, to see when they change.

    A marker has `removed` it, knowing the effect. One that is `gone` has only vanished from the notebook.
    """

    key: str
    text: str
    points: float
    guide_text: str | None = None
    guide_points: float | None = None
    removed: bool = False
    gone: bool = False


class Tick(NamedTuple):
    """One of a rubric's items, with its points today, and whether an answer met it."""

    key: str
    text: str
    points: float
    met: bool


@dataclass(frozen=True)
class Rubric:
    grade_id: str
    cell_id: str
    basis: float
    items: tuple[Item, ...] = ()

    @property
    def live(self) -> list[Item]:
        return [item for item in self.items if not item.removed and not item.gone]

    def ticks(self, met: Collection[str], most: float) -> tuple[Tick, ...]:
        """The items, on a question that carries `most`."""
        scale = most / self.basis if self.basis else 0
        return tuple(Tick(item.key, item.text, item.points * scale, item.key in met) for item in self.live)

    def total(self, met: Collection[str], most: float) -> float:
        return whole(sum(tick.points for tick in self.ticks(met, most) if tick.met))

    def lost_to(self, mark: HandMark) -> list[Item]:
        """The items that a mark rests on, and that the notebook no longer has."""
        return [item for item in self.items if item.gone and item.points and item.key in (mark.items or "").split()]

    def with_item(self, key: str, text: str, points: float, most: float) -> "Rubric":
        """Reword and reweight the item with this key, or with no key add one. `points` are out of `most`."""
        text = " ".join(text.split())
        if not 0 < len(text) <= LONGEST_ITEM:
            raise UserError(f"An item needs some words, and at most {LONGEST_ITEM} characters.")
        if not abs(points) <= most or not most:
            raise UserError(f"An item's points must lie between -{most:g} and {most:g}.")
        if not key and len(self.live) >= MOST_ITEMS:
            raise UserError(f"A rubric may have {MOST_ITEMS} items.")
        values = {"text": text, "points": points * self.basis / most}
        if key:
            return self.changed(key, **values)
        return replace(self, items=(*self.items, Item(secrets.token_hex(4), **values)))  # type: ignore[arg-type]

    def changed(self, key: str, **values: object) -> "Rubric":
        items = tuple(replace(item, **values) if item.key == key else item for item in self.items)  # type: ignore[arg-type]
        return replace(self, items=items)


def rubric_for(question: Question, rubrics: Sequence[Rubric]) -> Rubric:
    return counterpart(question, rubrics) or Rubric(question.grade_id, question.cell_id, question.points)


def up_to_date(stored: Rubric, guide: Guide, question: Question) -> Rubric:
    """Where the notebook has changed an item since it was stored, the notebook counts."""
    earlier = [item for item in stored.items if item.guide_text is not None]
    same, items = _matched(earlier, [text for text, _ in guide.items]), []
    keys = {item.key for item in stored.items}
    for place, (text, points) in enumerate(guide.items):
        old = same.get(place)
        if old is None:
            key = hashlib.sha256(text.encode()).hexdigest()[:8]
            while key in keys:
                key += "+"
            keys.add(key)
            old = Item(key, text, points)
        kept = old.text if old.guide_text == text else text, old.points if old.guide_points == points else points
        items.append(Item(old.key, *kept, text, points, old.removed))
    items += [item for item in stored.items if item.guide_text is None]
    items += [replace(item, gone=not item.removed) for item in earlier if item not in same.values()]
    total = _earned(points for _, points in guide.items)
    unchanged = math.isclose(total, _earned(item.guide_points or 0 for item in earlier if not item.gone))
    basis = guide.out_of or (stored.basis if unchanged and stored.items else 0) or question.points
    whole_of_it = total and math.isclose(total, question.points)
    return Rubric(question.grade_id, question.cell_id, total if whole_of_it else basis, tuple(items))


def _earned(points: Iterable[float]) -> float:
    return sum(max(each, 0) for each in points)


def _matched(items: list[Item], texts: list[str]) -> dict[int, Item]:
    """Which stored item each line of the guide is, by its place there. The likest pair is settled first."""
    pairs = [
        (1.0 if item.guide_text == text else SequenceMatcher(None, item.guide_text or "", text, False).ratio(), p, item)
        for p, text in enumerate(texts)
        for item in items
        if item.guide_text == text or item.guide_text not in texts
    ]
    found: dict[int, Item] = {}
    for likeness, place, item in sorted(pairs, key=lambda pair: (-pair[0], pair[2].gone)):
        if likeness >= (1 if item.gone else _REWORDED) and place not in found and item not in found.values():
            found[place] = item
    return found
