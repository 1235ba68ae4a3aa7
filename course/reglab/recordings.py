"""The course's own pictures of a notebook's explorers, which travel beside it. They are pixels and captions only."""

import ast
import io
import json
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from reglab.cell_code import UNPARSABLE, parse
from reglab.files import PICTURE_INDEX, PICTURES, course_file

FORMAT = 1


@dataclass(frozen=True)
class Shot:
    """One setting. `label` says how it differs from the first, and `box` where its picture is in the file."""

    label: str
    caption: str
    box: tuple[int, int, int, int]


@dataclass(frozen=True)
class Recording:
    """One explorer or still picture. It is `lost` if its cell does not even make it while the answers are blank."""

    code: str
    alt: str
    lost: bool
    path: Path
    shots: tuple[Shot, ...]

    def pictures(self) -> list[bytes]:
        """A PNG for each shot. Raises OSError if the file is missing or damaged."""
        from PIL import Image

        streams = [io.BytesIO() for _ in self.shots]
        with Image.open(self.path) as strip:
            for shot, stream in zip(self.shots, streams, strict=True):
                strip.crop(shot.box).save(stream, "png", compress_level=1)
        return [stream.getvalue() for stream in streams]


def code_of(cell: str | ast.AST) -> str:
    """A cell's code without its comments and layout."""
    try:
        return ast.unparse(parse(cell)[1] if isinstance(cell, str) else cell)
    except UNPARSABLE:
        return ""


def recordings_of(cell: str | ast.AST) -> list[Recording]:
    """What the course's cell with this code shows."""
    recordings = _beside_the_notebook()
    code = code_of(cell) if recordings else ""
    return [recording for recording in recordings if recording.code == code]


def recording_like(alt: str, cell: str) -> Recording | None:
    """The explorer with this description: the cell's own, or the only one, since a student may have edited the cell."""
    for recordings in (recordings_of(cell), _beside_the_notebook()):
        if len(alike := [recording for recording in recordings if recording.alt == alt]) == 1:
            return alike[0]
    return None


def _beside_the_notebook() -> tuple[Recording, ...]:
    """An index that is missing, damaged or too new costs only the recordings."""
    try:
        index = course_file(f"{PICTURES}/{PICTURE_INDEX}")
        return _parsed(index.parent, index.read_bytes()) if index else ()
    except (OSError, ValueError, LookupError, TypeError):
        return ()


@lru_cache(maxsize=2)
def _parsed(folder: Path, text: bytes) -> tuple[Recording, ...]:
    index = json.loads(text)
    return tuple(
        Recording(
            code_of(cell["source"]),
            shown["alt"],
            shown["lost"],
            folder / shown["file"],
            tuple(Shot(label, caption, tuple(box)) for label, caption, box in shown["shots"]),
        )
        for cell in (index["cells"] if index["format"] == FORMAT else [])
        for shown in cell["shown"]
    )
