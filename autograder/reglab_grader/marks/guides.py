"""What a marker needs of a question, read from the instructor's notebook: its text, model answer and marking guide."""

import base64
import mimetypes
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from reglab_grader.intake.template import Slot

_LOOK_BACK = 4  # cells, for the heading over a question
_MADE_UP = re.compile(r"cell-[0-9a-f]{16}")  # a grade id as Create Assignment makes it
_HEADING = re.compile(r"(?m)^#{1,6} +(.*)\n?")
_MARKERS = re.compile(r"(?im)^.*\b(BEGIN|END) (SOLUTION|MARK SCHEME)\b.*\n?")
_GUIDE = re.compile(r"(?im)^[#*_ ]*(?:marking guide|mark scheme|rubric)\b[*_.:,( ]*(?:out of ([\d.]*\d)[*_.:) ]*)?")
_MODEL = re.compile(r"(?i)^[#*_ ]*model answer[*_.:]*\s*")
_ITEM = re.compile(
    r"(?im)^(?:[-*+]|\d+[.)]) +[*_]*([-+−]?(?:\d*[.,]?\d+|½)) *(?:points?|pts?|marks?)[*_]*:[*_]* +"
    r"(\S.*(?:\n +\S.*)*)\n?"
)


@dataclass(frozen=True)
class Guide:
    """`items` are each a text and its points, which are `out_of` so many if the guide says so. `notes` are the rest."""

    title: str = ""
    question: str = ""
    pictures: dict[str, dict[str, str]] = field(default_factory=dict)  # that students see
    model: str = ""
    notes: str = ""
    private_pictures: dict[str, dict[str, str]] = field(default_factory=dict)
    items: Sequence[tuple[str, float]] = ()
    out_of: float | None = None


def guides(slots: Sequence[Slot], files: Mapping[str, bytes]) -> dict[str, Guide]:
    """By grade id, for each cell that takes points. `files` are those beside the notebook."""
    return {
        slot.grade_id: _guide(slot, _asking(slots, place), files)
        for place, slot in enumerate(slots)
        if slot.role in ("written", "task")
    }


def _asking(slots: Sequence[Slot], place: int) -> list[Slot]:
    """The text that asks the question: back to a heading if one is near, or else the nearest cell of it."""
    if slots[place].role == "task":
        return [slots[place]]
    above: list[Slot] = []
    for slot in reversed(slots[max(place - _LOOK_BACK, 0) : place]):
        if slot.role in ("written", "task") or (above and slot.role in ("answer", "test")):
            break
        if slot.role == "prose":
            above.insert(0, slot)
            if _HEADING.search(slot.released):
                return above
    return above[-1:]


def _guide(slot: Slot, asking: list[Slot], files: Mapping[str, bytes]) -> Guide:
    question, title = "\n\n".join(cell.released for cell in asking), slot.grade_id.replace("_", " ")
    headings = list(_HEADING.finditer(asking[0].released)) if asking else []
    prefix, slash, name = slot.grade_id.rpartition("/")
    if headings and _MADE_UP.fullmatch(name):
        title = prefix + slash + headings[0 if slot.role == "task" else -1][1].strip()
    if headings and slot.role != "task":
        question = question[headings[-1].end() :]
    model, schemes = "", [_withheld(cell) for cell in asking]
    if slot.role == "written":
        model, _, scheme = re.sub(r"(?im)^.*BEGIN MARK SCHEME.*$", "\0", slot.solved).partition("\0")
        if found := _GUIDE.search(model):
            model, scheme = model[: found.start()], model[found.start() :] + scheme
        model, schemes = _MODEL.sub("", _MARKERS.sub("", model).strip()), [*schemes, scheme]
        model = f"````python\n{model}\n````" if slot.is_code else model
    guide = _MARKERS.sub("", "\n\n".join(schemes))
    out_of = found[1] if (found := _GUIDE.search(guide)) else None
    items = [(" ".join(text.split()), _number(points)) for points, text in _ITEM.findall(guide)]
    notes = _GUIDE.sub("", _ITEM.sub("", guide)).strip()
    public = {name: data for cell in asking for name, data in cell.cell.get("attachments", {}).items()}
    private = {name: data for cell in (*asking, slot) for name, data in cell.attachments.items()}
    return Guide(
        title,
        question.strip(),
        public | pictures_named(question, files),
        model,
        notes,
        private | pictures_named(model + notes, files),
        items,
        float(out_of) or None if out_of and out_of.count(".") < 2 else None,
    )


def without_guide(answer: str, released: str, is_code: bool) -> str:
    """A model answer alone. What students were shown in its cell stays, even if it reads like a guide."""
    public, kept, in_guide = set(released.splitlines()), [], False
    # A guide may begin in the middle of a paragraph, if its title is bold.
    answer = answer if is_code else re.sub(r"(?i) +(?=\*\*(marking guide|mark scheme|rubric)[.:,]?\*\*)", "\n", answer)
    for line in _ITEM.sub(lambda item: item[0] if is_code or item[0].strip() in released else "", answer).split("\n"):
        if is_code and not line.lstrip().startswith("#"):
            in_guide = False
        elif line not in public:
            in_guide = bool(_GUIDE.match(line.lstrip())) or (in_guide and not _MODEL.match(line))
        if not in_guide or (line.strip() and line in public):
            kept.append(line)
    return "\n".join(kept).rstrip()


def _withheld(slot: Slot) -> str:
    released = set(slot.released.splitlines()) - {""}
    return "\n".join(line for line in slot.solved.splitlines() if line not in released).strip()


def _number(text: str) -> float:
    return float(text.replace("−", "-").replace(",", ".").replace("½", "0.5"))


def pictures_named(text: str, files: Mapping[str, bytes]) -> dict[str, dict[str, str]]:
    """The files beside a notebook that this text of it names, in the form of attachments."""
    named = {spelt: name for name in files for spelt in (name, f"./{name}") if spelt in text.replace("%20", " ")}
    kinds = {spelt: mimetypes.guess_type(name)[0] or "" for spelt, name in named.items()}
    return {
        spelt: {kind: base64.b64encode(files[named[spelt]]).decode()}
        for spelt, kind in kinds.items()
        if kind.startswith("image/")
    }
