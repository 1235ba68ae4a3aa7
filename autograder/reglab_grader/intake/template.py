"""The instructor's notebook, as the frame on which each submission is rebuilt."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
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
    attachments: dict[str, dict[str, str]] = field(default_factory=dict)  # as solved

    @cached_property
    def role(self) -> Role:
        return role(self.cell)

    @cached_property
    def grade_id(self) -> str:
        return grade_id(self.cell)

    @cached_property
    def target(self) -> str:
        """The name that a code answer defines. That is its grade id, unless the instructor has chosen another."""
        code = analyse(self.solved)
        return self.grade_id if self.grade_id in code.binds or len(code.defines) != 1 else min(code.defines)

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
    """`editions` are the cells of each form in which it has been released, since students may hold any of them."""

    filename: str
    metadata: dict[str, Any]
    slots: list[Slot]
    editions: Sequence[Sequence[SubmittedCell]] = ()
    unlocked: bool = False  # whether, as in nbgrader, students may change a code cell that is not locked

    def is_untouched(self, slot: Slot | None, cell: SubmittedCell) -> bool:
        """Whether a cell is as some edition released it, and so holds nothing of the student's."""
        return cell.as_released or gist(cell.source) in self._released or bool(slot and slot.is_untouched(cell.source))

    def is_open(self, slot: Slot) -> bool:
        """Whether a student's edit of this cell, which is no answer, stands."""
        return self.unlocked and slot.role == "setup" and not marking(slot.cell).get("locked")

    def came_later(self, slot: Slot) -> bool:
        """Whether some edition went out without this cell."""
        return slot.grade_id in self._later

    @cached_property
    def _later(self) -> set[str]:
        everywhere = set(range(len(self.slots))).intersection(*(map(self.place_of, each) for each in self.editions))
        return {slot.grade_id for place, slot in enumerate(self.slots) if slot.grade_id and place not in everywhere}

    @cached_property
    def _released(self) -> set[str]:
        return {gist(cell.source) for edition in self.editions for cell in edition}

    @cached_property
    def released_lines(self) -> set[str]:
        return {line for edition in self.editions for cell in edition for line in cell.source.splitlines()}

    @cached_property
    def answers(self) -> dict[str, int]:
        """The place of each code answer, by the name that it defines."""
        return {slot.target: place for place, slot in enumerate(self.slots) if slot.role == "answer"}

    @cached_property
    def stated(self) -> set[str]:
        """The answers that are values or choices: they have a check, and are not functions."""
        checked = {name for slot in self.slots for name in _CHECK_CALL.findall(slot.released)}
        return {n for n, place in self.answers.items() if n in checked - analyse(self.slots[place].solved).defines}

    def place_of(self, cell: SubmittedCell, after: int = -1) -> int | None:
        """Which of the instructor's cells this is: by cell id, by grade id, or by text, nearest past `after`."""
        by_grade_id, by_id, by_text = self._index
        place = by_id.get(cell.id)
        # A cell keeps its id when the instructor changes its grade id, even to one that another cell had.
        if place is None or not (cell.grade_id and self.slots[place].grade_id):
            place = by_grade_id.get(cell.grade_id, place)
        if place is not None:
            return place
        places = by_text.get(gist(cell.source), [])
        return next((place for place in places if place > after), places[-1] if places else None)

    def affinity(self, cells: list[SubmittedCell]) -> int:
        """How much of this assignment the cells hold. Zero means that they are another notebook."""
        own, marked = self.asks.union(*map(asked_in, self.editions)), asked_in(cells)
        own |= {cell.grade_id for cell in cells if cell.is_answer and self._is_answers_id(cell.id)}
        # The instructor's own cells, with their prose, tell of the assignment even where every answer is gone.
        familiar = sum(gist(cell.source) in self._index[2] for cell in cells)
        found = len(own & marked)
        if found < len(own) and len(marked - own) <= found:
            defined = {name for cell in cells if cell.is_code for name in analyse(cell.source).defines}
            found = len(own & (marked | defined))
        if len(marked - own) > found:
            return 0
        return found or int(familiar > len(self.slots) / 3)

    def likeness(self, cells: Sequence[SubmittedCell]) -> int:
        """How many texts and ids the cells share with it. This tells apart notebooks that have the same grade ids."""
        return len(self._traits & {trait for cell in cells for trait in _traits(cell)})

    @cached_property
    def _traits(self) -> set[str]:
        own = [SubmittedCell(s.released, s.is_code, s.grade_id, s.cell.get("id", "")) for s in self.slots]
        return {trait for cells in (own, *self.editions) for cell in cells for trait in _traits(cell)}

    def _is_answers_id(self, id: str) -> bool:
        # Short ids may be numbers in a row, which any notebook could have.
        return len(id) >= 8 and id in self._index[1] and self.slots[self._index[1][id]].role in ("answer", "written")

    @cached_property
    def asks(self) -> set[str]:
        """The names of its answers and checks."""
        answers = {slot.grade_id for slot in self.slots if slot.role in ("answer", "written")}
        return answers | {name for slot in self.slots for name in _CHECK_CALL.findall(slot.released)}

    @cached_property
    def _index(self) -> tuple[dict[str, int], dict[str, int], dict[str, list[int]]]:
        places = list(enumerate(self.slots))
        by_text: dict[str, list[int]] = {}
        for place, slot in places:
            if slot.released.strip():
                by_text.setdefault(gist(slot.released), []).append(place)
        by_grade_id = {slot.grade_id: place for place, slot in places if slot.grade_id}
        return by_grade_id, {slot.cell["id"]: place for place, slot in places if "id" in slot.cell}, by_text


def _traits(cell: SubmittedCell) -> list[str]:
    defined = re.findall(r"(?m)^(?:def|class) +\w+", cell.source)
    return list(filter(None, [gist(cell.source), cell.grade_id, cell.id, *defined]))


def likeliest(templates: Sequence[Template], name: str, cells: Sequence[SubmittedCell]) -> list[Template]:
    """Which of them a file is: by content, then by name. More than one is given if neither tells."""

    def rank(template: Template) -> tuple[int, int]:
        stem = template.filename.removesuffix(".ipynb")
        named = re.search(rf"{re.escape(stem)}(?!\d)", name.rpartition("/")[2], re.I)
        return template.likeness(cells), len(stem) if named else 0

    ranks = list(map(rank, templates))
    return [template for template, own in zip(templates, ranks, strict=True) if own == max(ranks)]


def asked_in(cells: Sequence[SubmittedCell]) -> set[str]:
    marked = {cell.grade_id for cell in cells if cell.is_answer}
    return marked | {name for cell in cells if cell.is_code for name in _CHECK_CALL.findall(cell.source)}


def gist(source: str) -> str:
    """Text without what editors and code pages change: spacing, and characters beyond ASCII."""
    plain = "".join(source.encode("ascii", "ignore").decode().split()).replace("?", "")
    # Text that is mostly not ASCII, such as an answer in Arabic, must not vanish.
    return plain if len(plain) > 40 else "".join(source.split())
