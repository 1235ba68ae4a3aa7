"""What Windows and macOS are documented to do differently, simulated in this process."""

import contextlib
import errno
import os
import sys
from pathlib import Path

from reglab_grader import storage


def pretend(monkeypatch, system, module, **others):
    """One module of ours takes this for the system. The libraries still know better."""

    class Sys:
        def __getattr__(self, name):
            return ({"platform": system} | others).get(name, getattr(sys, name))

    monkeypatch.setattr(module, "sys", Sys())


def windows_files(monkeypatch):
    """What this process has open or works in cannot be deleted, moved or replaced. No folder is replaced."""
    pretend(monkeypatch, "win32", storage)
    monkeypatch.setattr(storage, "_PAUSES", (0, 0))
    if sys.platform == "linux":
        for name in ("replace", "rename", "unlink", "remove"):
            monkeypatch.setattr(os, name, _refusing(getattr(os, name)))


def _refusing(call):
    def refuse(*names, **options):
        base = "" if options.get("dir_fd") is None else os.readlink(f"/proc/self/fd/{options['dir_fd']}")
        paths = [Path(base, os.fsdecode(name)).resolve() for name in names]
        if any(map(Path.is_dir, paths[1:])) or any(held.is_relative_to(path) for held in _held() for path in paths):
            raise PermissionError(errno.EACCES, "Access is denied", str(names[0]))
        return call(*names, **options)

    return refuse


def _held():
    yield Path.cwd()
    for descriptor in os.listdir("/proc/self/fd"):
        with contextlib.suppress(OSError):
            yield Path(os.readlink(f"/proc/self/fd/{descriptor}"))
