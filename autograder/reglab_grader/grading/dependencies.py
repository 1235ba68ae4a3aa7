"""Which cells of a rebuilt notebook others depend on."""

import builtins
from collections.abc import Iterable
from itertools import takewhile

from reglab.cell_code import UNKNOWN_NAMES, analyse
from reglab_grader.intake.rebuild import Step


class Dependencies:
    def __init__(self, steps: list[Step]) -> None:
        self.steps = [step for step in steps if step.is_code and not step.parked]
        self.setup = [step for step in self.steps if step.role == "setup"]
        # A cell that rebinds one of these is a hazard to others, and not something that they depend on.
        self.given = {name for step in self.setup for name in analyse(step.source).binds} | vars(builtins).keys()
        self.theirs = [step for step in self.steps if step.students]
        self.binders: dict[str, list[Step]] = {}
        for step in self.steps:
            if step.role not in ("setup", "test"):
                for name in analyse(step.source).binds - self.given:
                    self.binders.setdefault(name, []).append(step)

    def all_tidy(self) -> bool:
        """Whether the student's cells only define things, so that none can have disturbed another."""
        defining = all((code := analyse(s.source)).tidy and not code.binds & self.given for s in self.theirs)
        return defining and all(self._sources(name, steps) == steps for name, steps in self.binders.items())

    def of(self, names: Iterable[str], before: Step | None = None, leaving: Iterable[str] = ()) -> list[Step]:
        """The cells that give these names their values, in order. `leaving` are names supplied otherwise.

        For the test `before`, cells that only overwrite an answer or a helper are left out.
        """
        earlier = set(self.steps[: self.steps.index(before)] if before else ())
        seen, pending, found = set(leaving), list(names), set()
        while pending:
            name = pending.pop()
            if name not in seen:
                seen.add(name)
                binders = self.binders.get(name if name in self.binders or name in self.given else UNKNOWN_NAMES, [])
                above = self._sources(name, [step for step in binders if step in earlier]) if before else binders
                # A helper that stands further down worked in the student's own kernel, so it counts.
                for step in above or [step for step in binders if step.students][:1]:
                    found.add(step)
                    pending += analyse(step.source).reads
        return [step for step in self.steps if step in found]

    def _sources(self, name: str, binders: list[Step]) -> list[Step]:
        """Of the cells that bind `name`, those meant to: its answer, and definitions down to its test. Or else all."""
        if len(binders) < 2:
            return binders
        untested = set(takewhile(lambda s: s.role != "test" or name not in analyse(s.source).reads, self.steps))
        meant = [s for s in binders if s.answer == name or (s in untested and name in analyse(s.source).defines)]
        return meant if any(step.students for step in meant) else binders


def names_read(steps: Iterable[Step]) -> set[str]:
    return {name for step in steps for name in analyse(step.source).reads}
