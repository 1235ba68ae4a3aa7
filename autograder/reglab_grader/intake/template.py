"""The instructor's notebook, as the frame on which each submission is rebuilt."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from reglab.cell_code import analyse
from reglab_grader.cells import Cell, Role, grade_id, marking, role
from reglab_grader.intake.reading import SubmittedCell

_CHECK_CALL = re.compile(r"""^check\(["'](\w+)["']""", re.M)


@dataclass(frozen=True)
class Slot:
    """One of the instructor's cells: with hidden tests and blank answers, as released, and as solved."""

    cell: Cell
    released: str
    solved: str

    @cached_property
    def role(self) -> Role:
        return role(self.cell)

    @cached_property
    def grade_id(self) -> str:
        return grade_id(self.cell)

    @property
    def is_code(self) -> bool:
        return self.cell["cell_type"] == "code"

    def is_untouched(self, source: str) -> bool:
        """Whether `source` is this cell as it was released."""
        return gist(source) == self._gist

    @cached_property
    def _gist(self) -> str:
        return gist(self.released)


@dataclass(frozen=True)
class Template:
    filename: str
    metadata: dict[str, Any]
    slots: list[Slot]

    @cached_property
    def answers(self) -> dict[str, int]:
        """The place of each code answer, by the name that it defines."""
        return {slot.grade_id: place for place, slot in enumerate(self.slots) if slot.role == "answer"}

    @property
    def written_points(self) -> dict[str, float]:
        """The points of each cell that a person marks, by its grade id."""
        return {s.grade_id: float(marking(s.cell)["points"]) for s in self.slots if s.role in ("written", "task")}

    def place_of(self, cell: SubmittedCell, after: int = -1) -> int | None:
        """Which of the instructor's cells this is: by grade id, by cell id, or by text, nearest past `after`."""
        by_grade_id, by_id, by_text = self._index
        if (place := by_grade_id.get(cell.grade_id, by_id.get(cell.id))) is not None:
            return place
        places = by_text.get(gist(cell.source), [])
        return next((place for place in places if place > after), places[-1] if places else None)

    def affinity(self, cells: list[SubmittedCell]) -> int:
        """How much of this assignment the cells hold. Zero means that they are another notebook."""
        own = {slot.grade_id for slot in self.slots if slot.role in ("answer", "written")}
        own |= {name for slot in self.slots for name in _CHECK_CALL.findall(slot.released)}
        marked = {cell.grade_id for cell in cells if cell.is_answer}
        marked |= {name for cell in cells if cell.is_code for name in _CHECK_CALL.findall(cell.source)}
        # The instructor's own cells, with their prose, tell of the assignment even where every answer is gone.
        familiar = sum(gist(cell.source) in self._index[2] for cell in cells)
        found = len(own & marked)
        if found < len(own) and len(marked - own) <= found:
            defined = {name for cell in cells if cell.is_code for name in analyse(cell.source).defines}
            found = len(own & (marked | defined))
        if len(marked - own) > found:
            return 0
        return found or int(familiar > len(self.slots) / 3)

    @cached_property
    def _index(self) -> tuple[dict[str, int], dict[str, int], dict[str, list[int]]]:
        places = list(enumerate(self.slots))
        by_text: dict[str, list[int]] = {}
        for place, slot in places:
            if slot.released.strip():
                by_text.setdefault(gist(slot.released), []).append(place)
        by_grade_id = {slot.grade_id: place for place, slot in places if slot.grade_id}
        return by_grade_id, {slot.cell["id"]: place for place, slot in places if "id" in slot.cell}, by_text


def gist(source: str) -> str:
    """Text without what editors and code pages change: spacing, and characters beyond ASCII."""
    plain = "".join(source.encode("ascii", "ignore").decode().split()).replace("?", "")
    # Text that is mostly not ASCII, such as an answer in Arabic, must not vanish.
    return plain if len(plain) > 40 else "".join(source.split())
