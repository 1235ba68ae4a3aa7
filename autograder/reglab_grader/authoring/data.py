"""Swap an instructor's own table in for one of the course's data sets."""

import re
import statistics
import urllib.request
from dataclasses import dataclass
from http.client import HTTPException
from pathlib import Path

from reglab.datasets import SWAPPABLE
from reglab.files import FOLDER
from reglab_grader.course import Course
from reglab_grader.errors import UserError
from reglab_grader.sheets import MAX_MEGABYTES, Sheet, csv_text, fold, parse_sheet, read_file
from reglab_grader.storage import write_atomically

MIN_ROWS, MAX_ROWS = 30, 50_000
_ALIASES = {
    "area": ("area sqft", "living area", "size", "sqft", "sqrft", "square feet"),
    "bedrooms": ("beds", "bdrms", "bedroom"),
    "price": ("sale price", "price usd"),
    "newspaper": ("newspapers",),
}
_GROUPED = r"[+-]?[1-9]\d{{0,2}}(?:[{0}]\d{{3}})+"
_SPELLINGS = {
    mark: re.compile(rf"(?:{_GROUPED.format(other)}|[+-]?\d+|[+-]?(?=[{mark}]\d))(?:[{mark}]\d*)?(?:[eE][+-]?\d\d?)?")
    for mark, other in (".,", ",.")
}


@dataclass(frozen=True)
class Added:
    path: Path
    rows: int
    rescaled: bool


def add_data(course: Course, name: str, source: str) -> Added:
    """Store the table in the one form that the kit reads. Nothing is written unless all of it is sound."""
    columns = SWAPPABLE[name]
    names = {column: (column, *_ALIASES.get(column, ())) for column in columns}
    label = source.rpartition("/")[2] or source

    def is_header(cells: list[str]) -> bool:
        return all(any(fold(alias) in cells for alias in aliases) for aliases in names.values())

    sheet = parse_sheet(label, _fetch(source), is_header, f"the columns {', '.join(columns)}")
    if not MIN_ROWS <= len(sheet.rows) <= MAX_ROWS:
        raise UserError(f"{label} has {len(sheet.rows)} rows; the course needs from {MIN_ROWS} to {MAX_ROWS:,}.")
    table = _numbers(label, sheet, {c: [sheet.cell(row, *names[c]) for row in sheet.rows] for c in columns})
    if constant := [column for column, values in table.items() if len(set(values)) == 1]:
        raise UserError(f"In {label}, {constant[0]} is the same in every row, so nothing can be fitted to it.")
    # Read as thousands, these would be ten million dollars for a typical house.
    if rescaled := name == "housing" and statistics.median(table["price"]) > 10_000:
        table["price"] = [price / 1000 for price in table["price"]]
    path = course.root / FOLDER / f"{name}.csv"
    write_atomically(path, csv_text([columns, *zip(*table.values(), strict=True)]))
    return Added(path, len(sheet.rows), rescaled)


def _fetch(source: str) -> bytes:
    if not re.match(r"https?://", source):
        return read_file(Path(source))
    try:
        with urllib.request.urlopen(source, timeout=30) as response:
            return response.read(MAX_MEGABYTES * 2**20 + 1)
    except (OSError, ValueError, HTTPException) as error:
        raise UserError(f"{source} could not be fetched ({error}). Download it, and name the file.") from None


def _numbers(label: str, sheet: Sheet, texts: dict[str, list[str]]) -> dict[str, list[float]]:
    """The whole table shares one decimal mark: the one under which every cell is a number."""
    bare = {c: [re.sub(r"[\s$€£']", "", text).replace("−", "-") for text in column] for c, column in texts.items()}
    cells = [(line, c, text) for c, column in bare.items() for line, text in zip(sheet.lines, column, strict=True)]
    misfits = {mark: [cell for cell in cells if not form.fullmatch(cell[2])] for mark, form in _SPELLINGS.items()}
    marks = [mark for mark, found in misfits.items() if not found]
    if not marks:
        line, column, text = min(misfits[min(misfits, key=lambda mark: len(misfits[mark]))])
        fault = f"is {text!r}, which is not a number like the others" if text else "is empty"
        raise UserError(f"{label}, line {line}: {column} {fault}. Mend or delete that row.")
    unclear = [cell for cell in cells if "," in cell[2] or ("." in cell[2] and sheet.delimiter == ";")]
    if len(marks) == 2 and unclear:
        line, column, text = min(unclear)
        raise UserError(
            f"{label}, line {line}: {column} is {text}, which could be thousands or decimals. "
            "Save the file without thousands separators."
        )
    plain = str.maketrans({".": "", ",": ""} | {marks[0]: "."})
    return {column: [float(text.translate(plain)) for text in values] for column, values in bare.items()}
