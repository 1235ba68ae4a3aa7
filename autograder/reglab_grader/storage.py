"""Writing files so that a kill at any moment leaves the old contents or the new, and never a part."""

import os
import threading
from pathlib import Path


def write_atomically(path: Path, contents: str | bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{os.getpid()}-{threading.get_ident()}.partial")
    partial.write_bytes(contents.encode("utf-8", "replace") if isinstance(contents, str) else contents)
    partial.replace(path)
