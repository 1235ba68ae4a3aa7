"""A check as data: the cases, what the reference gave on them, and what each known mistake gave."""

import importlib
import json
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from reglab.checking.compare import Tolerance
from reglab.checking.plain import decode
from reglab.files import course_file

FORMAT = 1
BUILT_IN = Path(__file__).parent.parent / "checks"


@dataclass(frozen=True)
class Outcome:
    """What one call did. `data` is the encoded value; `error` names a built-in exception."""

    data: Any = None
    error: str | None = None
    message: str = ""
    line: int | None = None
    changed: list[str] = field(default_factory=list)

    @cached_property
    def value(self) -> Any:
        return decode(self.data)


@dataclass(frozen=True)
class Example:
    """One case. Arguments whose names start with an underscore are for the rule, and not for the candidate."""

    label: str
    data: dict[str, Any]
    expected: Outcome

    @cached_property
    def arguments(self) -> dict[str, Any]:
        return {name: decode(value) for name, value in self.data.items()}

    @property
    def given(self) -> dict[str, Any]:
        """The encoded arguments that the candidate's process may see."""
        return {name: value for name, value in self.data.items() if not name.startswith("_")}


@dataclass(frozen=True)
class Mistake:
    """A wrong variant's outcome on each case. It has no name if it was derived and not listed."""

    name: str | None
    hint: str
    outcomes: list[Outcome]


@dataclass(frozen=True)
class Check:
    name: str
    target: str
    topic: str
    probe: str
    rule: str | None
    without: list[str]
    tolerance: Tolerance
    examples: list[Example]
    mistakes: list[Mistake]
    format: int = FORMAT

    def request(self) -> dict[str, Any]:
        """All that the process beside the candidate needs. It holds no expected value."""
        return {"probe": self.probe, "without": self.without, "cases": [e.given for e in self.examples]}


def parse_check(text: str) -> Check:
    data = json.loads(text)
    if data["format"] > FORMAT:
        raise LookupError(f"The check for `{data['name']}` is newer than your kit. Install the newest zip.")
    data["tolerance"] = Tolerance(**data["tolerance"])
    data["examples"] = [Example(e["label"], e["data"], Outcome(**e["expected"])) for e in data["examples"]]
    data["mistakes"] = [Mistake(m["name"], m["hint"], [Outcome(**o) for o in m["outcomes"]]) for m in data["mistakes"]]
    return Check(**data)


def load_check(name: str) -> Check:
    """The visible check called `name`: the course's own if it has one, or else the kit's."""
    path = course_file(f"checks/{name}.json") or BUILT_IN / f"{name}.json"
    if not path.is_file():
        raise LookupError(
            f"Your kit has no check called `{name}`. Keep the notebook beside the `reglab_files` folder "
            "that came with it, or install your course's newest zip."
        )
    return parse_check(path.read_text(encoding="utf-8"))


def resolve(path: str) -> Callable[..., Any]:
    """The kit's probe or rule called `module:function`."""
    module, name = path.split(":")
    return getattr(importlib.import_module(module), name)
