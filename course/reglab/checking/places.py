"""A piece of a student's cell, put into a finding: quoted, marked in its listing, and with the kind of fault."""

import re
from dataclasses import dataclass, replace
from typing import TypeVar

from reglab.checking.assess import FALLBACK, Finding
from reglab.checking.source import blank_lines_above

F = TypeVar("F", bound=Finding)
_MENDS = "One small change here makes every example pass."
KINDS = {
    "operator": f"{_MENDS} Look at the operator.",
    "sign": f"{_MENDS} Look at the sign.",
    "order": f"{_MENDS} Look at what comes first, and what second.",
    "brackets": f"{_MENDS} Look at the brackets, and at what is worked out first.",
    "comparison": f"{_MENDS} Look at the comparison, and at what happens on a tie.",
    "condition": f"{_MENDS} Look at when this condition holds, and at what it leaves to the lines below.",
    "constant": f"{_MENDS} Look at the constant.",
    "count": f"{_MENDS} Look at where the counting starts and stops.",
    "name": f"{_MENDS} Is this the value that you mean?",
    "overwritten": f"{_MENDS} An earlier line has changed this argument. Is its new value the one that you mean?",
    "function": f"{_MENDS} Does this function do what you need?",
    "arguments": f"{_MENDS} Look at what the call is given.",
    "axis": f"{_MENDS} Along which axis does this work, and what shape does it leave?",
    "shape": f"{_MENDS} Look at its shape.",
    "size": f"{_MENDS} What does this count?",
    "entries": f"{_MENDS} Which entries does it take in, and which should it?",
    "type": f"{_MENDS} Are these whole numbers or floats, and which should they be?",
    "factor": f"{_MENDS} It is out by a factor.",
    "term": f"{_MENDS} A term is missing.",
    "step": f"{_MENDS} Something has still to be done to this value.",
    "spare": f"{_MENDS} Part of this does not belong.",
    "copy": f"{_MENDS} Two names may stand for one array, or it may hold whole numbers only.",
    "start": f"{_MENDS} Look at what this starts with.",
    "update": f"{_MENDS} What should become of the variable's old value?",
    "lost": f"{_MENDS} What becomes of this line's result?",
    "in place": f"{_MENDS} What does this call give back?",
    "bound": f"{_MENDS} What else should end this loop?",
    "exit": f"{_MENDS} Look at how, and when, the code leaves here.",
    "advance": f"{_MENDS} Something that the next round needs is never brought up to date.",
    "nesting": "Moving this makes every example pass. How often does it run, and how often should it?",
    "sequence": "Moving this makes every example pass. Look at the order of the lines.",
    "small": _MENDS,
    "half": "This looks like one of two slips. Mend it, and run the check again.",
    "round": "This loop does not end.",
    "raises": "This is where it stops.",
    "strays": "This is where your values part from those of a right answer.",
    "suspect": "The fault is most likely here.",
}
_SAY_LITTLE = ("half", "strays", "suspect", "small", "factor", "copy", "lost", "type", "constant")
SEARCH_SECONDS = 3.0  # for one answer. The search's own count of steps nearly always ends it sooner
_ABOVE, _BELOW, _LONGEST = 6, 3, 160


@dataclass(frozen=True)
class Spot:
    """A piece of `cell`. `span` is its first line, its start there, its last line and its end, as `ast` counts them.

    `kind` is a key of KINDS, or "either" for one of the span's two lines.
    """

    cell: str
    span: tuple[int, int, int, int]
    kind: str
    right_until: int = 0  # the last line above it whose value is a right answer's

    def within(self, text: str) -> "Spot | None":
        """The same piece in the text as it was typed, which may have more lines above, or None if it is not there."""
        first, start, last, end = self.span
        ours, theirs = ([line.rstrip() for line in each.split("\n")] for each in (self.cell, text))
        piece = ours[first - 1 : last]
        shifts = [row + 1 - first for row in range(len(theirs)) if piece and theirs[row : row + len(piece)] == piece]
        if not shifts or not 0 <= self.right_until < first <= last:
            return None
        shift = min(shifts, key=lambda n: abs(n - blank_lines_above(text) + blank_lines_above(self.cell)))
        return Spot(
            text, (first + shift, start, last + shift, end), self.kind, self.right_until and self.right_until + shift
        )


def placed(finding: F, spot: Spot | None) -> F:
    if spot is None:
        return finding
    cell, kind, right_until = spot.cell, spot.kind, spot.right_until
    lines = [line.encode("utf-8", "replace") for line in cell.split("\n")]
    first, start, last, end = spot.span
    advice = "" if finding.advice == FALLBACK else finding.advice
    if kind == "either":
        return replace(finding, place=f"The fault is most likely in line {first} or line {last}.", advice=advice)
    whole = b"\n".join(lines[first - 1 : last])
    cut = len(whole) - max(len(lines[last - 1]) - end, 0)
    before, piece, after = (part.decode(errors="ignore") for part in (whole[:start], whole[start:cut], whole[cut:]))
    if kind not in KINDS or not piece.strip():
        return finding
    quoted = " ".join(piece.split()).replace("`", "'")
    words = KINDS[kind] + f" The last one that matches is on line {right_until}." * bool(right_until)
    # General advice is a guess at the cause from the result alone. An edit that mends the code knows better.
    guess = finding.outcome == "wrong" and kind not in _SAY_LITTLE
    facts = "".join(re.findall(r"It (?:reads|never uses) `.*", advice))
    quoted = quoted if len(quoted) < _LONGEST else f"{quoted[:_LONGEST]} …"
    place = f"Line {first}, `{quoted}`: {words[0].lower()}{words[1:]}"
    return replace(
        finding,
        place=place,
        advice=facts if guess else advice,
        listing=_listing(cell, first, last, before, piece, after),
    )


def _listing(cell: str, first: int, last: int, before: str, piece: str, after: str) -> tuple[str, str, str]:
    lines = cell.rstrip().split("\n")
    top = max(first - _ABOVE, 1)
    # It starts below a docstring, and never inside one.
    top = max([top, *(number + 1 for number in range(top, first) if '"""' in lines[number - 1])])
    numbered = [f"{number:>3}  {line[:300]}" for number, line in enumerate(lines, start=1)]
    head, *rest = piece.split("\n")
    piece = "\n".join([head, *(f"{number:>3}  {line}" for number, line in enumerate(rest, start=first + 1))])
    above, below = numbered[top - 1 : first - 1], numbered[last : last + _BELOW]
    return "\n".join([*above, f"{first:>3}  {before}"]), piece, "\n".join([after, *below])
