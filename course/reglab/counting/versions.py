"""The ways to read an answer out of a notebook: its definition, and the statements that this needs."""

import builtins
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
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
    """A test: the cell where it stands, the answers that it marks by name, and every name that it reads.

    The test of values and choices has `stated`: the cells of each one's own answer, by name.
    """

    name: str
    cell: int
    targets: frozenset[str]
    reads: frozenset[str]
    stated: tuple[tuple[str, int], ...] = ()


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

    def cells_behind(self, names: Iterable[str], with_data: bool = False) -> set[int]:
        """Every cell that may have a hand in these names' values: `with_data`, also by altering the set-up's data."""
        given = self.given - self._data if with_data else self.given
        codes = {index: analyse(cell.source) for index, cell in enumerate(self.cells) if cell.role != "test"}
        makers: dict[str, list[int]] = {}
        for index, code in codes.items():
            for name in code.binds | (code.changes - given):
                # The instructor's cells that only import again what the set-up did are not worth running.
                if name not in given or self.cells[index].role == "own":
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
        at_test, seen = _Reading(self, asked, (asked.cell, 0)), set()
        at_end = replace(at_test, horizon=(len(self.cells), 0))
        for reading in (
            at_test,
            replace(at_test, as_defined=True),
            replace(at_test, as_defined=True, as_given=True),
            replace(at_test, by_any_binding=True),
            at_end,
            replace(at_end, by_any_binding=True),
        ):
            if (version := reading.of(counted, lendable)) not in seen:
                seen.add(version)
                yield version

    def with_calls(self, asked: Asked, counted: Mapping[str, Version], lendable: Collection[str]) -> Version:
        """The first version, with the student's bare calls above the test, in case one sets up what it needs."""
        tried = {*asked.reads, *counted, *lendable, "print", "display", "input", "exit", "get_ipython", "plt"}
        calls = [
            place
            for place, statement in self._statements.items()
            if statement.kind == "call" and self.is_own(place) and place[0] < asked.cell
            if not statement.code.reads & tried
        ]
        return _Reading(self, asked, (asked.cell, 0)).of(counted, lendable, calls)

    def is_own(self, place: Place) -> bool:
        return self.cells[place[0]].role == "own"

    def parameters(self, name: str) -> tuple[str, ...]:
        """What the student calls the parameters of this function."""
        return next(filter(None, (self[place].parameters for place in reversed(self.binders.get(name, [])))), ())

    def runs_like(self, version: Version, asked: Asked) -> bool:
        """Whether running the whole notebook down to the test must give what this version gives."""
        return self._tidy and not version.lent and all(cell < asked.cell for cell, _ in version.places)

    def through_given(self, names: Collection[str]) -> set[str]:
        """These names, and the student's own that they call by way of a function in one of the instructor's cells."""
        found = set(names)
        while more := {read for name in found for read in self._given_calls.get(name, ())} - found:
            found |= more
        return {*names} | (found - self.given - vars(builtins).keys())

    @cached_property
    def _given_calls(self) -> dict[str, frozenset[str]]:
        made = (statement for cell in self.cells if cell.role == "setup" for statement in statements(cell.source))
        return {name: statement.code.reads for statement in made for name in statement.code.defines}

    @cached_property
    def given(self) -> set[str]:
        return {name for cell in self.cells if cell.role == "setup" for name in analyse(cell.source).binds}

    @cached_property
    def _data(self) -> set[str]:
        made = (statement for cell in self.cells if cell.role == "setup" for statement in statements(cell.source))
        return {name for statement in made if statement.kind != "import" for name in statement.code.binds}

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
                if name not in self.given or self.is_own(place):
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

    `as_defined` gives a function the helpers and data that it had when it was defined, and `as_given` the built-in
    and set-up names as they came. `by_any_binding` lets an assignment, such as `f = wrap(g)`, replace an earlier `def`.
    """

    notebook: Notebook
    asked: Asked
    horizon: Place
    as_defined: bool = False
    as_given: bool = False
    by_any_binding: bool = False

    def of(self, counted: Mapping[str, Version], lendable: Collection[str], also: Iterable[Place] = ()) -> Version:
        asked = self.asked
        roots = {place for name in asked.reads for place in self._makers(name, None, self.horizon)}
        found, lent, pending = set(), set(), [*roots, *also]
        while pending:
            if (place := pending.pop()) in found:
                continue
            found.add(place)
            statement = self.notebook[place]
            for name in self.notebook.through_given(statement.code.reads | statement.at_once):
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
        if self.as_given and reader and (name in notebook.given or name in vars(builtins)):
            return []
        binders = [p for p in notebook.binders.get(name, []) if notebook.is_own(p) or p[0] < self.asked.cell]
        if reader is None and not any(name in notebook[place].code.defines for place in binders):
            # A value is not mended further down: a loop or a plot there may give it the right one by chance.
            horizon = self.asked.cell, 0
        meant = self._meant(name, [place for place in binders if place != reader], reader, horizon)
        horizon = min(horizon, reader) if self.as_defined and reader else horizon
        # A helper that stands further down worked in the student's own kernel, so it counts.
        below = [place for place in meant if notebook.is_own(place)][:1]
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
