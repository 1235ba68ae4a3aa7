"""From a file's bytes to its cells, taking only what grading needs and trusting none of it."""

import json
import re
from dataclasses import dataclass, field
from typing import Any

from reglab.cell_code import is_as_released
from reglab.standalone import without_kit
from reglab_grader.errors import UnreadableError

MAX_CELLS = 2000
MAX_CODE_CHARACTERS = 1_000_000
MAX_JSON_CONTAINERS = 5_000_000
MAX_JSON_ITEMS = 10_000_000
_IMAGES = ("image/png", "image/jpeg", "image/gif")


@dataclass(frozen=True)
class SubmittedCell:
    source: str
    is_code: bool = True
    grade_id: str = ""
    id: str = ""
    is_answer: bool = False
    as_released: bool = False
    attachments: dict[str, dict[str, str]] = field(default_factory=dict)


def looks_like_notebook(name: str, data: bytes) -> bool:
    start = data[:4096].decode(json.detect_encoding(data), "replace").lstrip()
    return ".ipynb" in name.rpartition("/")[2].lower() or (
        start.startswith("{") and any(f'"{key}"' in start for key in ("cells", "nbformat", "metadata"))
    )


def read_cells(name: str, data: bytes) -> list[SubmittedCell]:
    """The cells of a notebook in format 3 or 4. nbformat's reader is too strict for what editors save."""
    if not data.strip():
        raise UnreadableError(f"{name} is empty.")
    if data.count(b"[") + data.count(b"{") > MAX_JSON_CONTAINERS or data.count(b",") > MAX_JSON_ITEMS:
        raise UnreadableError(f"{name} holds millions of JSON values, which is past the limit. Clear its outputs.")
    try:
        notebook = json.loads(data.decode(json.detect_encoding(data), "replace"), strict=False)
    except RecursionError:
        raise UnreadableError(f"{name} is nested more deeply than the limit of about 900 levels.") from None
    except ValueError as error:
        raise UnreadableError(f"{name} is cut off, or is not a notebook: its JSON is invalid ({error}).") from None
    sheets = _get(notebook, "worksheets", list) or [notebook]
    raw = [cell for sheet in sheets for cell in _get(sheet, "cells", list)]
    if not raw:
        raise UnreadableError(f"{name} holds no notebook cells.")
    if len(raw) > MAX_CELLS:
        raise UnreadableError(f"{name} has {len(raw)} cells, past the limit of {MAX_CELLS}.")
    cells = [_cell(cell) for cell in raw if isinstance(cell, dict)]
    if sum(len(cell.source) for cell in cells if cell.is_code) > MAX_CODE_CHARACTERS:
        raise UnreadableError(f"{name} has more than the limit of {MAX_CODE_CHARACTERS:,} characters of code.")
    return cells


def _cell(raw: dict[str, Any]) -> SubmittedCell:
    metadata = _get(raw, "metadata", dict)
    marking = _get(metadata, "nbgrader", dict)
    source = without_kit(_text(raw.get("source", raw.get("input"))))
    if raw.get("cell_type") == "heading":
        source = f"{'#' * min(_get(raw, 'level', int), 6)} {source}"
    attachments = {
        _text(name): {kind: re.sub(r"[^\w+/=]", "", _text(bundle[kind])) for kind in _IMAGES if kind in bundle}
        for name, bundle in _get(raw, "attachments", dict).items()
        if isinstance(bundle, dict)
    }
    return SubmittedCell(
        source=source,
        is_code=raw.get("cell_type", "code") == "code",
        grade_id=_get(marking, "grade_id", str),
        id=_get(raw, "id", str) or _get(metadata, "id", str),  # Colab keeps the id in the metadata
        as_released=is_as_released(raw),
        is_answer=marking.get("solution") is True,
        attachments={name: bundle for name, bundle in attachments.items() if bundle},
    )


def _get(mapping: Any, key: str, kind: type) -> Any:
    value = mapping.get(key) if isinstance(mapping, dict) else None
    return value if isinstance(value, kind) else kind()


def _text(value: Any) -> str:
    lines = value if isinstance(value, list) else [value]
    text = "".join(line for line in lines if isinstance(line, str))
    return re.sub(r"\r\n?", "\n", text.encode("utf-8", "replace").decode())
