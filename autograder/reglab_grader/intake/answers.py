"""What a student answered, and the digest by which a hand mark knows that answer again."""

import hashlib
import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

KEPT = 20_000  # characters
WHOLE = ""  # in place of a grade id: all of the student's work, which is what a task is marked on


def is_whole(name: str) -> bool:
    """Whether this is WHOLE, with or without a notebook's prefix."""
    return name.rpartition("/")[2] == WHOLE


@dataclass(frozen=True)
class Answer:
    """`unsure` means that a person should see if more was meant, and `later` that their copy lacked the question."""

    text: str
    attempted: bool
    digest: str
    written: bool = False
    unsure: bool = False
    later: bool = False

    @classmethod
    def of(cls, text: str, attachments: Mapping[str, Any] | None = None, **more: Any) -> "Answer":
        shown = pictures_lifted(text)[0] if more.get("written") else text
        shown = shown if len(shown) <= KEPT else f"{shown[:KEPT]}\n[The rest is cut here. The notebook has it all.]"
        return cls(shown, bool(text), digest_of(text, attachments or {}), **more)

    @property
    def plainly_blank(self) -> bool:
        """Whether it can be given no points without a person looking."""
        return not self.attempted and not self.unsure


def pictures_lifted(markdown: str) -> tuple[str, dict[str, dict[str, str]]]:
    """Colab pastes a picture into the text itself. This gives the text as Jupyter would have it, and attachments."""
    attachments = {}

    def lift(found: re.Match[str]) -> str:
        name = f"pasted-{hashlib.sha256(found[2].encode()).hexdigest()[:8]}"
        attachments[name] = {found[1]: found[2]}
        return f"attachment:{name}"

    return re.sub(r"data:(image/(?:png|jpeg|gif));base64,([A-Za-z0-9+/=]+)", lift, markdown), attachments


def digest_of(text: str, attachments: Mapping[str, Any]) -> str:
    """Spaces at the ends of lines make no other answer, since editors add and remove them."""
    lines = [line.rstrip() for line in text.strip().splitlines()]
    return hashlib.sha256(json.dumps([lines, attachments], sort_keys=True).encode()).hexdigest()
