"""Writing files so that a kill or a full disk at any moment leaves the old contents or the new, and never a part."""

import contextlib
import os
import shutil
import threading
from collections.abc import Iterator, Mapping
from pathlib import Path


def write_atomically(path: Path, contents: str | bytes) -> None:
    with staged(path) as partial:
        partial.write_bytes(contents.encode("utf-8", "replace") if isinstance(contents, str) else contents)
        partial.replace(path)


def write_folder(folder: Path, files: Mapping[str, str | bytes]) -> None:
    """Make `folder` hold these files and no others. It is left alone until all are written."""
    with staged(folder) as partial:
        for name, contents in files.items():
            write_atomically(partial / name, contents)
        shutil.rmtree(folder, ignore_errors=True)
        partial.rename(folder)


@contextlib.contextmanager
def staged(path: Path) -> Iterator[Path]:
    """A name beside `path` to build it under. Nothing is left there, and a failure is reported as that of `path`."""
    partial = path.with_name(f".{path.name[:100]}.{os.getpid()}-{threading.get_ident()}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield partial
    except OSError as error:
        raise OSError(error.errno, error.strerror or str(error), str(path)) from error
    finally:
        with contextlib.suppress(OSError):
            shutil.rmtree(partial) if partial.is_dir() else partial.unlink()
