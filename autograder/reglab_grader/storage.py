"""Writing files so that a kill or a full disk at any moment leaves the old contents or the new, and never a part."""

import contextlib
import errno
import os
import secrets
import shutil
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping
from pathlib import Path

_PAUSES = (0.05, 0.15, 0.3, 0.5, 1)  # seconds
_IN_USE = "It is read-only, or open in another program. Close it there, and try again."


def write_atomically(path: Path, contents: str | bytes) -> None:
    with staged(path) as partial:
        partial.write_bytes(contents.encode("utf-8", "replace") if isinstance(contents, str) else contents)
        move(partial, path)


def write_folder(folder: Path, files: Mapping[str, str | bytes]) -> None:
    """Make `folder` hold these files and no others. It is left alone until all are written."""
    with staged(folder) as partial:
        for name, contents in files.items():
            write_atomically(partial / name, contents)
        remove_folder(folder)
        move(partial, folder)


def remove_folder(folder: Path) -> None:
    """Windows would delete all but the open files. It refuses to move such a folder, which then stays whole."""
    if sys.platform == "win32" and folder.is_dir():
        with tempfile.TemporaryDirectory(".partial", ".", folder.parent, ignore_cleanup_errors=True) as aside:
            move(folder, Path(aside, "old"))
    else:
        shutil.rmtree(folder, ignore_errors=True)


def move(source: Path, target: Path) -> None:
    """Windows refuses while either is open: for a moment in a virus scanner, or for good in a spreadsheet."""
    if sys.platform == "win32":
        for pause in _PAUSES:
            with contextlib.suppress(PermissionError):
                source.replace(target)
                return
            time.sleep(pause)
        raise PermissionError(errno.EACCES, _IN_USE, str(source))
    source.replace(target)


@contextlib.contextmanager
def staged(path: Path) -> Iterator[Path]:
    """A name beside `path` to build it under. Nothing is left there, and a failure is reported as that of `path`."""
    # It is short, since Windows allows a path 259 characters.
    partial = path.with_name(f".{path.name[:12]}.{os.getpid()}-{secrets.token_hex(3)}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield partial
    except OSError as error:
        raise OSError(error.errno, error.strerror or str(error), str(path)) from error
    finally:
        with contextlib.suppress(OSError):
            shutil.rmtree(partial) if partial.is_dir() else partial.unlink()
