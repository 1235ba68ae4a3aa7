"""Where a course keeps the public files that override the kit's: swapped data and its own checks."""

from pathlib import Path

FOLDER = "reglab_files"


def course_file(name: str, start: Path | None = None) -> Path | None:
    """Find `name` in the nearest `reglab_files` folder at or above `start`, by default the working folder."""
    start = start or Path.cwd()
    for parent in (start, *start.parents):
        if (parent / FOLDER).is_dir():
            path = parent / FOLDER / name
            return path if path.is_file() else None
    return None
