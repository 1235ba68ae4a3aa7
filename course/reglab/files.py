"""Where a notebook's public files are: its checks, its recorded pictures, and any data that the course swapped in."""

import os
from functools import lru_cache
from pathlib import Path

FOLDER, CHECKS, LIMITS = "reglab_files", "checks", "limits.json"
PICTURES, PICTURE_INDEX = "pictures", "index.json"


def course_file(name: str) -> Path | None:
    """The nearest `reglab_files/name` at or above the working folder."""
    return next((Path(path) for path in _places(os.getcwd(), name) if os.path.isfile(path)), None)


@lru_cache(maxsize=256)
def _places(folder: str, name: str) -> list[str]:
    return [str(parent / FOLDER / name) for parent in (Path(folder), *Path(folder).parents)]
