"""Merge two edits of one cell's text, by lines."""

from difflib import SequenceMatcher
from functools import lru_cache
from typing import NamedTuple

from reglab_grader.questions.tallies import untallied


class _Change(NamedTuple):
    """The base's lines from `start` to `end` become these."""

    start: int
    end: int
    lines: list[str]


def lines_of(text: str) -> list[str]:
    return text.replace("\r\n", "\n").split("\n")


@lru_cache(maxsize=8192)
def gist(text: str) -> str:
    """Text without what nobody means as an edit: the numbers and names that are derived, and spaces at the ends."""
    return "\n".join(line.rstrip() for line in lines_of(untallied(text.replace("\r\n", "\n")))).strip("\n")


def merged_text(base: str, mine: str, new: str) -> str | None:
    """None if both changed the same lines. A change to a passage that the instructor cut is dropped."""
    old = lines_of(base.strip("\n"))
    edits, changes = _changes(old, mine), _changes(old, new)
    for change in changes.copy():
        for edit in edits:
            if _same(edit, change) or _cuts(edit, change, len(old)):
                changes.remove(change)
                break
            if _clash(edit, change):
                return None
    if not changes:
        return mine
    for change in sorted([*edits, *changes], reverse=True):
        old[change.start : change.end] = change.lines
    return "\n".join(old)


def _changes(old: list[str], text: str) -> list[_Change]:
    lines = lines_of(text.replace("\r\n", "\n").strip("\n"))
    steps = SequenceMatcher(None, [*map(gist, old)], [*map(gist, lines)], autojunk=False).get_opcodes()
    return [_Change(start, end, lines[first:last]) for kind, start, end, first, last in steps if kind != "equal"]


def _same(edit: _Change, change: _Change) -> bool:
    return edit[:2] == change[:2] and [*map(gist, edit.lines)] == [*map(gist, change.lines)]


def _cuts(edit: _Change, change: _Change, length: int) -> bool:
    inside = edit.start <= change.start and change.end <= edit.end
    return not edit.lines and inside and (_overlap(edit, change) or change.start == length)


def _overlap(one: _Change, other: _Change) -> bool:
    return one.start < other.end and other.start < one.end


def _clash(edit: _Change, change: _Change) -> bool:
    """Lines that are added at the very edge of the other's change may belong to what that replaced."""
    adds = edit.start == edit.end or change.start == change.end
    return _overlap(edit, change) or (adds and edit.start <= change.end and change.start <= edit.end)
