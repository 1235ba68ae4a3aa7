"""Rebuild a submission on the instructor's copy: their cells where they belong, and the student's among them."""

import re
from dataclasses import dataclass, field, replace
from difflib import SequenceMatcher

from reglab.cell_code import analyse
from reglab_grader.intake.additions import additions
from reglab_grader.intake.answers import WHOLE, Answer, digest_of
from reglab_grader.intake.reading import SubmittedCell
from reglab_grader.intake.template import Slot, Template

MAX_SPLIT = 6
_EDITED, _COMPARED = 0.6, 2000  # how alike a cell must be to the one that it was, over how many characters
CAME_LATER = "This was added to the assignment after your copy was released."


@dataclass(eq=False)
class Step:
    """A cell of the rebuilt notebook. `slot` is set on the one cell that stands for each of the instructor's."""

    source: str
    is_code: bool
    slot: Slot | None = None
    answer: str | None = None  # the grade id of the answer that this is all or part of
    students: bool = False  # whether the student wrote it
    parked: bool = False  # shown, but never run
    attachments: dict[str, dict[str, str]] = field(default_factory=dict)

    @property
    def role(self) -> str:
        return self.slot.role if self.slot else "scratch"


@dataclass(frozen=True)
class Rebuilt:
    steps: list[Step]
    answers: dict[str, Answer]
    notes: list[str]
    submitted: str = ""  # the text of all cells as they came, which tells the edition


def rebuild(template: Template, cells: list[SubmittedCell]) -> Rebuilt:
    return _Rebuilder(template).rebuild(cells)


class _Rebuilder:
    def __init__(self, template: Template) -> None:
        self.template = template
        self.slots = template.slots
        self.own: list[list[SubmittedCell]] = [[] for _ in self.slots]  # the submitted copies of each cell
        self.added: dict[int, list[SubmittedCell]] = {place: [] for place in range(-1, len(self.slots))}
        self.answers: dict[str, Answer] = {}
        self.notes: list[str] = []
        self.tested_an_attempt: dict[int, bool] = {}

    def rebuild(self, cells: list[SubmittedCell]) -> Rebuilt:
        self.sort(self.rejoined([cell for cell in cells if cell.source.strip() or cell.grade_id]))
        for name, place in self.template.answers.items():
            self.recover_code(name, place)
            if name in self.template.stated and not self.own[place]:
                self.recover_stated(name, place)
        bodies = [self.steps_for(place, slot) for place, slot in enumerate(self.slots)]
        steps = [_added(cell) for cell in self.added[-1]]
        for place, body in enumerate(bodies):
            steps += [*body, *map(_added, self.added[place])]
        self.settle_blank_answers(steps)
        self.note_restored()
        # In the student's own order, which no edit of the instructor's changes.
        places = zip(cells, map(self.template.place_of, cells), strict=True)
        theirs = [
            c
            for c, p in places
            if c.source.strip() and not self.template.is_untouched(None if p is None else self.slots[p], c)
        ]
        pictures = {f"{n}/{name}": data for n, cell in enumerate(theirs) for name, data in cell.attachments.items()}
        self.answers[WHOLE] = Answer("", True, digest_of("\n\n".join(cell.source for cell in theirs), pictures))
        return Rebuilt(steps, self.answers, self.notes, "\n".join(cell.source for cell in cells))

    def rejoined(self, cells: list[SubmittedCell]) -> list[SubmittedCell]:
        """Join the halves of a function that was split in its middle."""
        joined: list[SubmittedCell] = []
        while cells:
            head, taken = cells[0], 1
            text = head.source
            place = self.template.place_of(head)
            theirs = place is None or self.slots[place].role == "answer"
            for count, cell in enumerate(cells[1:MAX_SPLIT] if theirs else [], start=2):
                if self.template.place_of(cell) not in (None, place) or not (cell.is_code or place is not None):
                    break
                if not cell.source.lstrip("\n").startswith((" ", "\t")) and analyse(text).parses:
                    break
                text += "\n" + cell.source
                if analyse(text).parses and analyse(text).defines:
                    head, taken = replace(cells[0], source=text), count
            if taken > 1:
                self.notes.append(f"Joined the parts of `{min(analyse(head.source).defines)}`, which was split.")
            joined.append(head)
            cells = cells[taken:]
        return joined

    def sort(self, cells: list[SubmittedCell]) -> None:
        """File each cell under the instructor's cell that it is, or that it follows."""
        anchor = -1
        for cell in cells:
            place = self.template.place_of(cell, anchor)
            # What a cell defines says more than its metadata, which a copied cell inherits.
            defined = self.answers_defined(cell) if cell.is_code else []
            misfiled = bool(defined) and place not in defined and not self.holds_its_own(place, cell)
            if misfiled and (
                self.awaits(defined[0], cell, cells) if place is None else self.slots[place].role == "answer"
            ):
                place = defined[0]
                self.notes.append(f"Recovered the answer `{self.slots[place].grade_id}` by its name.")
            if place is None and self.template.unlocked:
                place = self.edited_from(cell, anchor, cells)
            if place is None or self.is_past_its_test(place):
                # What an earlier edition had, and this one has not, is not the student's.
                if not self.template.is_untouched(None, cell) or (cell.is_code and not cell.grade_id):
                    self.added[anchor].append(cell)
                continue
            anchor, slot = place, self.slots[place]
            self.own[place].append(cell)
            if slot.role == "test" and len(self.own[place]) == 1:
                answers = (p for p in self.template.answers.values() if self.test_of(p) == place)
                self.tested_an_attempt |= {p: bool(self.attempts(p)) for p in answers}
            theirs = slot.role in ("answer", "written") or self.template.is_open(slot)
            if not theirs and not self.template.is_untouched(slot, cell):
                extra = _extra(cell, slot, self.template.released_lines)
                if extra.source.strip():
                    self.added[place].append(extra)

    def holds_its_own(self, place: int | None, cell: SubmittedCell) -> bool:
        """Two answers may define one name, and an answer that is a value may come with a copy of another."""
        if place is None:
            return False
        ours, theirs = analyse(self.slots[place].solved), analyse(cell.source)
        return bool(ours.binds & theirs.binds if self.template.unlocked else ours.defines & theirs.defines)

    def edited_from(self, cell: SubmittedCell, anchor: int, cells: list[SubmittedCell]) -> int | None:
        """The unlocked cell that this one stands in for. In an older notebook, only its text shows that."""
        for place in range(anchor + 1, len(self.slots) if cell.is_code else 0):
            slot = self.slots[place]
            if any(self.template.place_of(other, anchor) == place for other in cells):
                break
            if self.template.is_open(slot) and (
                analyse(cell.source).binds & analyse(slot.released).binds
                or SequenceMatcher(None, cell.source[:_COMPARED], slot.released[:_COMPARED]).ratio() > _EDITED
            ):
                return place
        return None

    def answers_defined(self, cell: SubmittedCell) -> list[int]:
        if "def" not in cell.source and "class" not in cell.source and "lambda" not in cell.source:
            return []
        return sorted(self.template.answers[n] for n in analyse(cell.source).defines if n in self.template.answers)

    def awaits(self, place: int, cell: SubmittedCell, cells: list[SubmittedCell]) -> bool:
        """Whether an unmarked definition is the answer: it is the first, or that answer's test still follows."""
        if not self.attempts(place):
            return True
        test = self.test_of(place)
        later = cells[next(index for index, other in enumerate(cells) if other is cell) :]
        return any(self.template.place_of(other) == test for other in later)

    def test_of(self, place: int) -> int:
        return next((p for p in range(place, len(self.slots)) if self.slots[p].role == "test"), -1)

    def is_past_its_test(self, place: int) -> bool:
        """Whether another copy of this answer would stand below the test, where it does not replace the first."""
        test = self.test_of(place) if self.slots[place].role == "answer" else -1
        return test >= 0 and bool(self.own[test]) and self.tested_an_attempt.get(place, False)

    def came_later(self, place: int) -> bool:
        """Whether the student's copy is an edition that lacked this cell. They would hardly delete its test too."""
        test = self.test_of(place) if self.slots[place].role == "answer" else -1
        gone = not self.own[place] and (
            test < 0 or not self.own[test] or not self.template.came_later(self.slots[test])
        )
        return gone and self.template.came_later(self.slots[place])

    def attempts(self, place: int) -> list[SubmittedCell]:
        slot = self.slots[place]
        return [cell for cell in self.own[place] if cell.source.strip() and not self.template.is_untouched(slot, cell)]

    def recover_code(self, name: str, place: int) -> None:
        """Where an answer's own cell lacks it, take it from any other cell that defines it, code before text."""
        if any(place in self.answers_defined(_unfenced(cell)) for cell in self.attempts(place)):
            return
        found = [
            (c, group) for group in self.added.values() for c in group if place in self.answers_defined(_unfenced(c))
        ]
        for cell, group in sorted(found, key=lambda pair: not pair[0].is_code)[:1]:
            if not self.template.is_untouched(self.slots[place], cell):
                group.remove(cell)
                self.own[place].append(cell)
                self.notes.append(f"Recovered the answer `{name}` by its name.")

    def recover_stated(self, name: str, place: int) -> None:
        """Where a value's own cell is gone, the last cell in its place that sets the name stands for it."""
        group = self.added[max((p for p in range(place) if self.own[p]), default=-1)]
        for cell in [cell for cell in group if cell.is_code and name in analyse(cell.source).binds][-1:]:
            # The cells above it may be steps towards it, and stay above it.
            cut = next(index for index, other in enumerate(group) if other is cell)
            self.added[place][:0], group[cut:] = group[cut + 1 :], []
            self.own[place].append(cell)
            self.notes.append(f"Recovered the answer `{name}` by its position.")

    def steps_for(self, place: int, slot: Slot) -> list[Step]:
        if slot.role == "answer":
            return self.code_answer(place, slot)
        if slot.role == "written":
            return [self.written_answer(place, slot)]
        if self.template.is_open(slot) and (edited := self.attempts(place)):
            return list(map(_added, edited))
        return [Step(slot.cell["source"], slot.is_code, slot)]

    def code_answer(self, place: int, slot: Slot) -> list[Step]:
        name, pieces = slot.target, self.attempts(place)
        if len(self.own[place]) > 1:
            self.notes.append(f"The answer `{name}` is in {len(self.own[place])} cells, which were run in order.")
        # Text beside working code is an old attempt put aside; text alone is the answer in the wrong kind of cell.
        if pieces and not any(c.is_code and name in analyse(c.source).binds for c in pieces):
            if not all(c.is_code for c in pieces):
                self.notes.append(f"Ran the answer `{name}` as code, though its cell was text.")
            pieces = [replace(_unfenced(cell), is_code=True) for cell in pieces]
        steps = [Step(c.source, c.is_code, answer=slot.grade_id, students=True) for c in pieces]
        steps = steps or [Step(slot.released, True, answer=slot.grade_id)]
        holders = [step for step in steps if step.is_code and name in analyse(step.source).binds]
        (holders or [step for step in steps if step.is_code])[-1].slot = slot
        self.answers[slot.grade_id] = Answer.of("\n\n".join(c.source for c in pieces), later=self.came_later(place))
        return steps

    def written_answer(self, place: int, slot: Slot) -> Step:
        pieces, unsure = self.attempts(place), False
        if not pieces and not self.came_later(place):
            # With no cell of its own, the answer is whatever was written between the cells on either side.
            before = max((p for p in range(place) if self.own[p]), default=-1)
            groups = [self.added[p] for p in (before, place)]
            pieces = [cell for group in groups for cell in group if slot.is_code or _is_text(cell)]
            for group in groups:
                group[:] = [cell for cell in group if cell not in pieces]
            if pieces:
                between = before == place - 1 and all(self.own[place + 1 : place + 2])
                unsure = len(pieces) > 1 or not between
                doubt = "; check that it is the whole answer" if unsure else ""
                self.notes.append(f"Recovered the written answer `{slot.grade_id}` by its position{doubt}.")
        text = "\n\n".join(dict.fromkeys(cell.source for cell in pieces))
        attachments = {name: data for cell in pieces for name, data in cell.attachments.items()}
        later = self.came_later(place)
        self.answers[slot.grade_id] = Answer.of(text, attachments, written=True, unsure=unsure, later=later)
        return Step(text or slot.released, slot.is_code, slot, slot.grade_id, bool(pieces), attachments=attachments)

    def settle_blank_answers(self, steps: list[Step]) -> None:
        """A blank cell is not the last word if the answer may stand in another one."""
        theirs = [step for step in steps if step.students]
        for step in steps:
            if step.answer is None or step.students:
                continue
            assert step.slot is not None
            if self.answers[step.answer].later:
                self.notes.append(f"`{step.answer}` was added to the assignment after this copy was released.")
            if step.role == "written":
                texts = [other.source for other in theirs if not other.is_code and other.answer is None]
                if texts and not self.answers[step.answer].later:
                    # A mark then rests on that text, and must not outlive it.
                    digest = digest_of("\n\n".join(texts), {})
                    self.answers[step.answer] = replace(self.answers[step.answer], unsure=True, digest=digest)
                    self.notes.append(f"`{step.answer}` is blank, but other text was added; check if it is there.")
                continue
            holders = [other for other in theirs if other.is_code and step.slot.target in analyse(other.source).defines]
            holders = [h for h in holders if not (h.slot and step.slot.target in analyse(h.slot.solved).defines)]
            if holders:
                step.parked = True
                self.answers[step.answer] = Answer.of(holders[-1].source)
            elif not self.own[self.slots.index(step.slot)] and not self.answers[step.answer].later:
                self.notes.append(f"The answer cell `{step.answer}` was deleted.")

    def note_restored(self) -> None:
        for kind, word in (("test", "test"), ("setup", "set-up")):
            copies = [(slot, own) for slot, own in zip(self.slots, self.own, strict=True) if slot.role == kind]
            copies = [(slot, own) for slot, own in copies if not (own and self.template.is_open(slot))]
            # A function that is given after a cut was an answer in their copy.
            copies = [(slot, own) for slot, own in copies if not any(c.is_answer for c in own)]
            counts = {
                "Restored {} deleted {}.": sum(not own and not self.template.came_later(s) for s, own in copies),
                "Restored {} edited {}.": sum(
                    any(not c.is_code or not (self.template.is_untouched(s, c) or c.source == s.solved) for c in own)
                    for s, own in copies
                ),
                "Ran {} duplicated {} once.": sum(len(own) > 1 for _, own in copies),
            }
            for sentence, count in counts.items():
                if count:
                    number, cells = ("one", "cell") if count == 1 else (count, "cells")
                    self.notes.append(sentence.format(number, f"{word} {cells}"))


def _added(cell: SubmittedCell) -> Step:
    return Step(cell.source, cell.is_code, students=True, attachments=cell.attachments)


def _extra(cell: SubmittedCell, slot: Slot, released: set[str]) -> SubmittedCell:
    """What is the student's own in an edited copy of one of the instructor's cells."""
    if slot.role == "display":
        return cell
    if slot.is_code:
        return SubmittedCell(additions(cell.source, slot.cell["source"]))
    known = released | set(slot.released.splitlines())
    return replace(cell, source="\n".join(line for line in cell.source.splitlines() if line not in known))


def _unfenced(cell: SubmittedCell) -> SubmittedCell:
    return cell if cell.is_code else replace(cell, source=re.sub(r"(?m)^```.*\n?", "", cell.source))


def _is_text(cell: SubmittedCell) -> bool:
    """Prose, even if it was typed into a code cell or as comments."""
    return not cell.is_code or not analyse(cell.source).parses or analyse(cell.source).empty
