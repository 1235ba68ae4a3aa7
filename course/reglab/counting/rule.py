"""The rule for what counts.

An answer is marked as it stands when its test is reached. If that fails, it is tried with only the statements that
it needs, and then as it stands at the end of the notebook. An earlier answer that has lost its own points is
borrowed from the reference, so that one fault is paid for once. Last, those that passed are borrowed too, since a
check accepts a right result in forms, such as a list or a table, that a later answer may not cope with.

A value or a choice is what its own cell sets when the notebook is run in order. Nothing around it is left out, since
any statement above may be a step in working it out. It borrows as a function does.
"""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import Any, TypeVar

from reglab.cell_code import analyse
from reglab.checking.assess import Finding
from reglab.counting.versions import Asked, Cell, Notebook, Version

F = TypeVar("F", bound=Finding)
# Once a run has used this many timeouts, added cells that no test depends on are passed over.
SCRATCH_TIMEOUTS = 3


def lendable(earlier: Iterable[tuple[Collection[str], bool]], own: Collection[str]) -> set[str]:
    """The answers that a test may be tried again with from the reference: those that have already lost points.

    `earlier` gives, for each test above this one, the answers that it marks and whether it passed.
    `own` are the answers that this test marks; a test that marks none by name borrows nothing.
    """
    return {name for answers, passed in earlier if not passed for name in answers} - set(own) if own else set()


def keywords(own: Sequence[str], references: Sequence[str]) -> dict[str, str]:
    """The reference's name for each parameter that a student has renamed, and so may pass a lent answer by."""
    return {ours: theirs for ours, theirs in zip(own, references, strict=False) if ours not in references}


def taking(renamed: Mapping[str, str], function: Callable[..., Any]) -> Callable[..., Any]:
    """`function`, callable by these other keywords too."""
    return (
        (lambda *given, **named: function(*given, **{renamed.get(k, k): v for k, v in named.items()}))
        if renamed
        else function
    )


class Rule:
    """Settles one notebook's tests, which are given to it in order. `notes` say where it departed from the notebook."""

    def __init__(self, cells: Sequence[Cell], tests: Sequence[Asked]) -> None:
        self.notebook = Notebook(cells)
        self.notes: list[str] = []
        tested = {name for test in tests for name in test.reads}
        own = {name for cell in cells if cell.role == "own" for name in analyse(cell.source).reads}
        self._essential, self._wanted = (self.notebook.cells_behind(names) for names in (tested, tested | own))
        self.states: dict[int, set[str]] = {}  # the values and choices that each cell is the answer to
        for name, index in (pair for test in tests for pair in test.stated):
            self.states.setdefault(index, set()).add(name)
            self._essential |= {cell for cell in self._behind(index) if cell < index}
        self.odd: set[str] = set()  # the answers that passed with their results in another form
        self._settled: list[tuple[Asked, bool, Version | None]] = []

    def runs(self, index: int, timeouts_used: float) -> bool:
        """Whether a run of the whole notebook takes this cell. A display-only cell runs if the student's need it."""
        role = self.notebook.cells[index].role
        if role == "setup" or index in self._essential:
            return True
        return timeouts_used <= SCRATCH_TIMEOUTS and (role == "own" or index in self._wanted)

    def settle(self, asked: Asked, in_order: Callable[[], F], alone: Callable[[Version], F], ran: bool) -> F:
        """The finding that counts. `in_order` gives it for the whole notebook, and `alone` for one version.

        Any one pass is enough, so a caller that has not yet `ran` the whole notebook is asked for that last.
        """
        finding = self._settle(asked, in_order, alone, ran)
        self.odd |= asked.targets if finding.odd_form else set()
        return finding

    def settle_stated(self, asked: Asked, first: F, borrowing: Callable[[list[str]], F]) -> F:
        """`first` is the finding in the notebook's order, and `borrowing` runs it again with these answers lent."""
        cells = {cell for _, own in asked.stated for cell in (own, *self._behind(own)) if cell <= own}
        read = {name for cell in cells for name in analyse(self.notebook.cells[cell].source).reads}
        lost = {name for test, passed, _ in self._settled if not passed for name in test.targets}
        lent = sorted(lost & read - asked.reads)
        finding = first
        if lent and not first.passed:
            again = borrowing(lent)
            finding = max(first, again, key=lambda f: (f.passed, f.credit, bool(f.misconception), f.outcome == "wrong"))
            if finding is again or again.outcome == "wrong":
                self._note(asked, Version((), frozenset(), tuple(lent)), finding.passed, lost)
        self._settled.append((asked, finding.passed, None))
        return finding

    def _behind(self, cell: int) -> set[int]:
        return self.notebook.cells_behind(analyse(self.notebook.cells[cell].source).reads, with_data=True)

    def _settle(self, asked: Asked, in_order: Callable[[], F], alone: Callable[[Version], F], ran: bool) -> F:
        first = in_order() if ran else None
        if first and first.passed:
            self._settled.append((asked, True, None))
            return first
        lost = lendable([(test.targets, passed) for test, passed, _ in self._settled], asked.targets)
        tries: list[tuple[Version, F]] = []
        counted = self._counted()
        for version in self.notebook.versions(asked, counted, lost):
            # An error is run again even so, which shows whether it comes from a statement that the answer needs.
            if first and first.outcome != "error" and self.notebook.runs_like(version, asked):
                tries.append((version, first))
            elif not any(finding.outcome == "timeout" and v.roots == version.roots for v, finding in tries):
                tries.append((version, alone(version)))
            if tries[-1][1].passed:
                break
        else:
            if (
                tries[0][1].outcome == "error"
                and (more := self.notebook.with_calls(asked, counted, lost)) != tries[0][0]
            ):
                tries.append((more, alone(more)))
            if not tries[-1][1].passed and any(finding.outcome in ("wrong", "error") for _, finding in tries):
                above = lendable([(test.targets, False) for test, _, _ in self._settled], asked.targets)
                more_lent = {*(last := next(self.notebook.versions(asked, counted, above))).lent} - lost
                # A try takes two new processes, and a listed mistake is not made by a result of the usual form.
                if more_lent & self.odd if tries[0][1].misconception else more_lent:
                    tries.append((last, alone(last)))
                    # An error that only the form brought about would hide the answer's own mistake.
                    if more_lent & self.odd and tries[0][1].outcome == "error":
                        tries[0] = tries[-1] if tries[-1][1].outcome == "wrong" or tries[-1][1].named else tries[0]
        version, finding = tries[-1] if tries[-1][1].passed else max(tries, key=lambda one: one[1].credit)
        if not finding.passed and not self.notebook.runs_like(version, asked):
            first = first or (finding if finding.outcome == "not_attempted" else in_order())
            # Half of a cell that does not parse may look like another mistake than the one that was made.
            broken = any(not analyse(self.notebook.cells[cell].source).parses for cell, _ in version.roots)
            unhelpful = not version.lent and (not version.roots or finding.outcome == "not_attempted")
            if first.passed or first.credit > finding.credit or broken or unhelpful:
                self._settled.append((asked, first.passed, None))
                return first
        self._settled.append((asked, finding.passed, version))
        self._note(asked, version, finding.passed, lost)
        return finding

    def _counted(self) -> dict[str, Version]:
        """The version of each answer that has passed."""
        counted: dict[str, Version] = {}
        for asked, passed, version in self._settled:
            if passed and asked.targets - counted.keys():
                version = version or next(self.notebook.versions(asked, counted, ()))
                counted = dict.fromkeys(asked.targets, version) | counted
        return counted

    def note_form(self, test: str, callees: Iterable[str]) -> None:
        names = ", ".join(f"`{name}`" for name in callees)
        self.notes.append(f"`{test}` cannot use the form of what your {names} returns, and that costs nothing.")

    def _note(self, asked: Asked, version: Version, passed: bool, lost: Collection[str]) -> None:
        if names := ", ".join(f"`{name}`" for name in version.lent if name in lost):
            self.notes.append(f"`{asked.name}` was marked with a correct {names}, so that one fault costs once.")
        if passed and (forms := [name for name in version.lent if name not in lost]):
            self.note_form(asked.name, forms)
        if passed and any(cell > asked.cell for cell, _ in version.places):
            self.notes.append(f"`{asked.name}` fails at its check, but passes with code further down, and that counts.")
        elif passed and not version.lent:
            self.notes.append(
                f"`{asked.name}` fails in the notebook's order, but passes without the code around it, and that counts."
            )
