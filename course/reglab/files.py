"""Where a notebook's public files are: its checks, its recorded pictures, and any data that the course swapped in."""

from pathlib import Path

FOLDER, CHECKS, LIMITS = "reglab_files", "checks", "limits.json"
PICTURES, PICTURE_INDEX = "pictures", "index.json"


def course_file(name: str) -> Path | None:
    """The nearest `reglab_files/name` at or above the working folder."""
    paths = (parent / FOLDER / name for parent in (Path.cwd(), *Path.cwd().parents))
    return next(filter(Path.is_file, paths), None)
