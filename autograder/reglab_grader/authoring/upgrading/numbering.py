"""An edition in the instructor's numbering. Once an exercise is cut, our "Exercise 5" may be their "Exercise 4"."""

import copy
from typing import Any

from reglab_grader.cells import grade_id
from reglab_grader.questions.headings import Heading, headings
from reglab_grader.questions.tallies import renumber

_UNUSED = 100  # added to the number of a new exercise, until `sync` gives it its place


def numbered_as(mine: list[Any], base: list[Any], edition: list[Any]) -> list[Any]:
    cells, earlier = copy.deepcopy(edition), {grade_id(cell) for cell in base}
    theirs = [heading for heading in headings(mine) if heading.parts["number"]]
    found, numbers = headings(cells), {}
    for heading in (heading for heading in found if heading.parts["number"]):
        if same := next((other for other in theirs if _same(heading, other)), None):
            numbers[heading] = int(same.parts["number"])
        elif not _asks(heading) & earlier:
            numbers[heading] = int(heading.parts["number"]) + _UNUSED
    renumber(cells, found, numbers)
    return cells


def _same(one: Heading, other: Heading) -> bool:
    titled_alike = one.parts["title"] and one.parts["title"] == other.parts["title"]
    return one.kind == other.kind and bool(titled_alike or _asks(one) & _asks(other))


def _asks(heading: Heading) -> set[str]:
    return {grade_id(cell) for cell in heading.cells}
