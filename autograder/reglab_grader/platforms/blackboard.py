"""Blackboard: its download of submissions. Its roster and its upload are plain lists."""

import contextlib
import re
import zipfile
from datetime import datetime

from reglab_grader.platforms._base import Attempt, Entry, Platform

_ENTRY = re.compile(r"(?P<head>[^/]+?)_attempt_(?P<time>\d{4}(?:-\d\d){5})(?:\.txt|_(?P<file>[^/]+))")


class Blackboard(Platform):
    name, key = "Blackboard", "login"

    def entry(self, name: str, assignment: str) -> tuple[Attempt, str] | None:
        if not (found := _ENTRY.fullmatch(name)):
            return None
        try:
            time = datetime.strptime(found["time"], "%Y-%m-%d-%H-%M-%S")
        except ValueError:
            return None
        return Attempt(name[: found.end("time")], found["head"], time=time), found["file"] or ""

    def read_covers(self, attempts: dict[str, Attempt], covers: dict[str, Entry]) -> None:
        """A head is `title_user`, and both may hold underscores. A cover note says where the title ends."""
        titles = set()
        for label, entry in covers.items():
            with contextlib.suppress(OSError, ValueError, RuntimeError, zipfile.BadZipFile), entry.open() as stream:
                found = re.search(r"^Name: *(.*) \((.+)\)\s*$", stream.read(4096).decode("utf-8-sig", "replace"), re.M)
                if found and attempts[label].user.endswith(f"_{found[2]}"):
                    attempts[label].name = found[1]
                    titles.add(attempts[label].user.removesuffix(found[2]))
        heads = [attempt.user.split("_") for attempt in attempts.values()]
        if not titles:
            # With no cover note, the title is as much as every head has in common.
            shared = next(
                n for n in range(min(map(len, heads)) - 1, -1, -1) if all(h[:n] == heads[0][:n] for h in heads)
            )
            titles = {"".join(f"{part}_" for part in heads[0][:shared])}
        for attempt in attempts.values():
            attempt.user = attempt.user.removeprefix(
                max((t for t in titles if attempt.user.startswith(t)), key=len, default="")
            )
