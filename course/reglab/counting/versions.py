"""The ways to read an answer out of a notebook: its definition, and the statements that this needs."""

import builtins
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

from reglab.cell_code import UNKNOWN_NAMES, analyse
from reglab.counting.statements import Statement, statements

Place = tuple[int, int]  # a cell, and a statement in it


class Cell(NamedTuple):
    """A code cell. The student's `own` are their answers and whatever they added."""

    source: str
    role: Literal["setup", "display", "test", "own"]


class Asked(NamedTuple):
    """A test: the cell where it stands, the answers that it marks by name, and every name that it reads."""

    name: str
    cell: int
    targets: frozenset[str]
    reads: frozenset[str]


@dataclass(frozen=True)
class Version:
    """What to run after the set-up, with the names `lent` from the reference. `roots` define what the test reads."""

    places: tuple[Place, ...]
    roots: frozenset[Place]
    lent: tuple[str, ...]


class Notebook:
    def __init__(self, cells: Sequence[Cell]) -> None:
        self.cells = cells

    def __getitem__(self, place: Place) -> Statement:
        return self._statements[place]

    def setup(self, asked: Asked) -> list[int]:
        return [index for index, cell in enumerate(self.cells[: asked.cell]) if cell.role == "setup"]

    def cells_behind(self, names: Iterable[str]) -> set[int]:
        """Every cell that may have a hand in these names' values."""
        codes = {index: analyse(cell.source) for index, cell in enumerate(self.cells) if cell.role != "test"}
        makers: dict[str, list[int]] = {}
        for index, code in codes.items():
            for name in code.binds | (code.changes - self.given):
                # The instructor's cells that only import again what the set-up did are not worth running.
                if name not in self.given or self.cells[index].role == "own":
                    makers.setdefault(name, []).append(index)
        pending = [*names, UNKNOWN_NAMES]
        found: set[int] = set()
        while pending:
            for index in set(makers.pop(pending.pop(), [])) - found:
                found.add(index)
                pending += codes[index].reads
        return found

    def versions(self, asked: Asked, counted: Mapping[str, Version], lendable: Collection[str]) -> Iterator[Version]:
        """The answer as it stands at its test, and then as it stands at the end.

        Another answer that it calls is taken as that was `counted`, or borrowed if it is `lendable`.
        """
        test, end, seen = (asked.cell, 0), (len(self.cells), 0), set()
        for horizon, as_defined, by_any_binding in (
            (test, False, False),
            (test, True, False),
            (test, False, True),
            (end, False, False),
            (end, False, True),
        ):
            version = _Reading(self, horizon, as_defined, by_any_binding).of(asked, counted, lendable)
            if version not in seen:
                seen.add(version)
                yield version

    def runs_like(self, version: Version, asked: Asked) -> bool:
        """Whether running the whole notebook down to the test must give what this version gives."""
        return self._tidy and not version.lent and all(cell < asked.cell for cell, _ in version.places)

    @cached_property
    def given(self) -> set[str]:
        return {name for cell in self.cells if cell.role == "setup" for name in analyse(cell.source).binds}

    @cached_property
    def binders(self) -> dict[str, list[Place]]:
        return self._index("binds")

    @cached_property
    def changers(self) -> dict[str, list[Place]]:
        return self._index("changes")

    def _index(self, how: str) -> dict[str, list[Place]]:
        found: dict[str, list[Place]] = {}
        for place, statement in self._statements.items():
            for name in getattr(statement.code, how) if statement.kind != "deletion" else ():
                if name not in self.given or self.cells[place[0]].role == "own":
                    found.setdefault(name, []).append(place)
        return found

    @cached_property
    def _statements(self) -> dict[Place, Statement]:
        cells = [(index, cell) for index, cell in enumerate(self.cells) if cell.role in ("own", "display")]
        return {(index, n): statement for index, cell in cells for n, statement in enumerate(statements(cell.source))}

    @cached_property
    def _tidy(self) -> bool:
        """Whether the student's cells only define things, each once, so that none can have disturbed another."""
        codes = [analyse(cell.source) for cell in self.cells if cell.role == "own"]
        return all(code.tidy for code in codes) and all(
            len(self.binders[name]) == 1 and name not in self.given and name not in vars(builtins)
            for code in codes
            for name in code.binds
        )


@dataclass
class _Reading:
    """Names have the values that they have at `horizon`, but for those that scratch code took over.

    `as_defined` gives a function the data that it had when it was defined. `by_any_binding` lets an assignment,
    such as `f = wrap(g)`, stand in place of an earlier `def`.
    """

    notebook: Notebook
    horizon: Place
    as_defined: bool
    by_any_binding: bool

    def of(self, asked: Asked, counted: Mapping[str, Version], lendable: Collection[str]) -> Version:
        roots = {place for name in asked.reads for place in self._makers(name, None, self.horizon)}
        found, lent, pending = set(), set(), list(roots)
        while pending:
            if (place := pending.pop()) in found:
                continue
            found.add(place)
            statement = self.notebook[place]
            for name in statement.code.reads | statement.at_once:
                if name in lendable:
                    lent.add(name)
                elif name in counted and name not in asked.targets:
                    found.update(counted[name].places)
                    lent.update(counted[name].lent)
                elif name in statement.at_once:
                    pending += self._makers(name, place, place)
                elif name not in statement.code.defines:
                    pending += self._makers(name, place, self.horizon)
        return Version(tuple(sorted(found)), frozenset(roots), tuple(sorted(lent)))

    def _makers(self, name: str, reader: Place | None, horizon: Place) -> list[Place]:
        """The statements that give `name` its value for the statement at `reader`, or else for the test."""
        notebook = self.notebook
        binders = [place for place in notebook.binders.get(name, []) if place != reader]
        meant = self._meant(name, binders, reader, horizon)
        if self.as_defined and reader and all(notebook[place].kind in ("data", "alias") for place in meant):
            horizon = min(horizon, reader)
        # A helper that stands further down worked in the student's own kernel, so it counts.
        below = [place for place in meant if notebook.cells[place[0]].role == "own"][:1]
        above = [place for place in meant if place < horizon] or below
        if not above:
            return [] if name in notebook.given else notebook.binders.get(UNKNOWN_NAMES, [])
        if notebook[above[-1]].kind == "import":
            return [place for place in above if notebook[place].kind == "import"]
        changers = [place for place in notebook.changers.get(name, []) if above[-1] < place < horizon]
        return [above[-1], *changers]

    def _meant(self, name: str, binders: list[Place], reader: Place | None, horizon: Place) -> list[Place]:
        """The binders, less those that put data where a function or a library is wanted."""
        notebook = self.notebook

        def only(*kinds: str) -> list[Place]:
            return [place for place in binders if notebook[place].kind in kinds]

        if reader is None and self.by_any_binding:
            return binders
        if reader is None and (defined := [p for p in binders if name in notebook[p].code.defines and p < horizon]):
            return defined
        if name in notebook.given:
            return only("definition", "import")
        called = reader is not None and name in notebook[reader].calls
        if only("import") or (called and (only("definition") or name in vars(builtins))):
            return only("definition", "import") or only("alias")
        return binders
