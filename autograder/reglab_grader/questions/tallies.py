"""What a notebook says of itself, made true from its cells: numbers, points, the list of checks and its own name."""

import ast
import json
import re
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

from reglab_grader.cells import Cell, calls, exercise_name, exercises_named, role
from reglab_grader.questions.headings import KINDS, NOT_SET, NUMBER, WRITTEN, Heading, headings, points_of
from reglab_grader.shipped import shipped_functions

OMITTED = "an omitted"
_COUNTS = ("no", "a", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_SHARES = {"test": "code", "written": "written answer", "task": "task"}
_SHARE = rf"{NUMBER} for (?:code|\w+ (?:written answer|task)s?)\b"
_OPENING = re.compile(
    rf"(?<=\*\*Points:\*\* )(?:{_SHARE}(?:(?:,| and) {_SHARE})*|(?:none|(?P<total>{NUMBER}))(?=\.?$|\. | in total))",
    re.M,
)
# "Exercise 3 of Bishop" and "Chapter 2, Exercise 3" are another work's.
_REFERENCE = re.compile(
    rf"(?P<other>(?:['’]s|(?i:chapter|section|notebook|lesson|sheet|week) [\d.]*\d,?) )?\b(?P<kind>{KINDS})"
    r"(?P<plural>s)? (?P<numbers>\d+(?(plural)(?:(?:, | and | or | to |–)\d+)++))"
    r"(?!\w|\.\d| (?:of|in|from|on) (?:the |our )?"
    r"(?:[A-Z*_\[]|last|previous|next|notebook|lesson|chapter|(?:text)?book|page))"
)
_TALLIED = re.compile(
    rf"(?m)(?P<kept>^ *#+ +(?:{KINDS})) \d+|(?: \({NUMBER} (?:point|pt|mark)s?\)|{re.escape(NOT_SET)})(?=[ #]*$)"
    rf"|(?i:the (?:exercise|question) on `\w+`|{OMITTED} (?:exercise|question))"
    r"""|\b(?:progress|check_saved)\((?:\s*["'][^"'\n]*["'],?)*\s*\)"""
)
_WIDTH = 120


def tally(notebook: Any, filename: str) -> None:
    cells = notebook["cells"]
    found = headings(cells)
    renumber(cells, found, _numbers(found))
    for cell in cells:
        if cell["cell_type"] == "markdown":
            cell["source"] = _OPENING.sub(lambda match: _totals(match, cells), cell["source"])
        elif role(cell) in ("setup", "display"):
            cell["source"] = _with_arguments(cell["source"], "check_saved", lambda _: [filename])
    _list_checks(cells)


def renumber(cells: Sequence[Cell], found: list[Heading], numbers: dict[Heading, int]) -> None:
    """Word the headings, and every mention of them, with these numbers."""
    for place, cell in enumerate(cells):
        if cell["cell_type"] == "markdown":
            own = {heading.line: _worded(heading, numbers.get(heading)) for heading in found if heading.place == place}
            text = _REFERENCE.sub(lambda match: _referring(match, found, numbers), cell["source"])
            cell["source"] = "\n".join(own.get(index, line) for index, line in enumerate(text.split("\n")))


def untallied(text: str) -> str:
    """A cell's text without what `tally` rewrites, for comparing. A mention keeps its number."""
    return _TALLIED.sub(lambda match: match["kept"] or "", _OPENING.sub("", text))


def _numbers(found: list[Heading]) -> dict[Heading, int]:
    numbered = {heading.kind for heading in found if heading.parts["number"]}
    numbered |= {heading.kind for heading in found if heading.function}
    counts: Counter[str] = Counter()
    numbers = {}
    for heading in found:
        if heading.kind in numbered and (heading.cells or heading.parts["number"]) and not heading.is_cut:
            counts[heading.kind] += 1
            numbers[heading] = counts[heading.kind]
    return numbers


def _worded(heading: Heading, number: int | None) -> str:
    parts, points = heading.parts, points_of(heading.cells)
    tail = parts["tail"] or ""
    if heading.is_cut:
        tail = NOT_SET
    elif heading.cells and (tail or (heading.kind and not re.search(r"\d *(point|pt|mark)", parts["title"]))):
        worth = f" ({points:g} {parts['unit'] or 'point'}{'s' * (points != 1)})"
        tail = worth if any(role(cell) != "answer" for cell in heading.cells) else ""
    label = f"{heading.kind} {number}" if number else heading.kind
    return f"{parts['marks']}{label}{parts['title']}{tail}{parts['end']}"


def _referring(match: re.Match[str], found: list[Heading], numbers: dict[Heading, int]) -> str:
    """A mention of an exercise by number follows that exercise."""
    if match["other"]:
        return match[0]
    typed = [(int(h.parts["number"]), h) for h in found if h.kind == match["kind"] and h.parts["number"]]

    def meant(number: str) -> Heading | None:
        # Of two with one number, one has just been put in, and the text was written about the other.
        alike = [heading for each, heading in typed if each == int(number)]
        return max(alike, key=lambda h: len(alike) > 1 and h.function in shipped_functions(), default=None)

    def is_gone(number: str) -> bool:
        return meant(number) not in numbers and int(number) <= max((each for each, _ in typed), default=0)

    if not match["plural"] and is_gone(match["numbers"]):
        heading, kind = meant(match["numbers"]), "question" if match["kind"] == WRITTEN else "exercise"
        words = f"the {kind} on `{heading.function}`" if heading and heading.function else f"{OMITTED} {kind}"
        opens = re.search(r"(?:\A|\n|[.!?] )[-*> ]*\Z", match.string[: match.start()])
        return words[0].upper() + words[1:] if opens else words

    def renumbered(number: re.Match[str]) -> str:
        heading = meant(number[0])
        return str(numbers[heading]) if heading in numbers else f"{OMITTED} one" if is_gone(number[0]) else number[0]

    return re.sub(r"\d+", renumbered, match[0])


def _totals(match: re.Match[str], cells: Sequence[Cell]) -> str:
    if match["total"]:
        return f"{points_of(cells):g}"
    shares = []
    for kind, noun in _SHARES.items():
        if marked := [cell for cell in cells if role(cell) == kind]:
            count = _COUNTS[len(marked)] if len(marked) < len(_COUNTS) else len(marked)
            what = noun if kind == "test" else f"{count} {noun}{'s' * (len(marked) > 1)}"
            shares.append(f"{points_of(marked):g} for {what}")
    return ", ".join(shares) or "none"


def _list_checks(cells: Sequence[Cell]) -> None:
    """The last progress cell lists every check above it. Any other only loses those that have gone."""
    code = [cell for cell in cells if cell["cell_type"] == "code"]
    listing = [place for place, cell in enumerate(code) if _kit_calls(cell["source"], "progress")]
    known = exercises_named({"cells": code}) if listing else []
    for place in listing:
        above = [exercise_name(call) for cell in code[: place + 1] for call in calls(cell["source"], "check")]

        def names(typed: list[str], wanted: list[str] = above * (place == listing[-1])) -> list[str]:
            kept = [name for name in typed if name in known]
            return kept if set(wanted) <= set(kept) else [name for name in known if name in (*kept, *wanted)]

        code[place]["source"] = _with_arguments(code[place]["source"], "progress", names)


def _kit_calls(source: str, function: str) -> list[ast.Call]:
    """A cell's top-level calls of one of the kit's functions, with nothing but names in quotes."""
    try:
        body = ast.parse(source).body if function in source else []
    except SyntaxError:
        return []
    found = [node.value for node in body if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call)]
    return [
        call
        for call in found
        if ast.unparse(call.func) in (function, f"reglab.{function}")
        and not call.keywords
        and all(isinstance(argument, ast.Constant) and isinstance(argument.value, str) for argument in call.args)
    ]


def _with_arguments(source: str, function: str, wanted: Callable[[list[str]], list[str]]) -> str:
    for call in reversed(_kit_calls(source, function)):
        typed = [ast.literal_eval(argument) for argument in call.args]
        if (names := wanted(typed)) != typed:
            quoted, name = [json.dumps(each, ensure_ascii=False) for each in names], ast.unparse(call.func)
            text = f"{name}({', '.join(quoted)})"
            if len(text) > _WIDTH:
                text = "\n".join([f"{name}(", *(f"    {each}," for each in quoted), ")"])
            lines, last = source.encode().splitlines(keepends=True), call.end_lineno or call.lineno
            edited = lines[call.lineno - 1][: call.col_offset] + text.encode() + lines[last - 1][call.end_col_offset :]
            source = b"".join([*lines[: call.lineno - 1], edited, *lines[last:]]).decode()
    return source
