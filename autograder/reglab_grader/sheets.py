"""Tables as spreadsheets save them, and as they must be written for a spreadsheet to open safely."""

import csv
import io
import itertools
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from reglab_grader.characters import visible
from reglab_grader.errors import UserError

MAX_MEGABYTES = 20
_HEADER_WITHIN, _HEAD = 30, 100_000  # rows, and characters


@dataclass
class Sheet:
    """A header and the rows under it, all of one width. `lines` gives each row's line in the file."""

    header: list[str]
    rows: list[list[str]]
    lines: list[int]
    delimiter: str = ","
    byte_order_mark: bool = False

    def column(self, *names: str) -> int | None:
        """The column with the first of these names that there is, whatever its case, spacing and punctuation."""
        return _column(tuple(self.header), names)

    def cell(self, row: list[str], *names: str) -> str:
        return "" if (column := self.column(*names)) is None else " ".join(row[column].split())


@lru_cache(maxsize=256)
def _column(header: tuple[str, ...], names: tuple[str, ...]) -> int | None:
    folded = [fold(cell) for cell in header]
    return next((folded.index(fold(name)) for name in names if fold(name) in folded), None)


def fold(text: str) -> str:
    """Letters and digits only, in one case and without accents."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text).casefold()))


def read_file(path: Path) -> bytes:
    with path.open("rb") as stream:
        return stream.read(MAX_MEGABYTES * 2**20 + 1)


def parse_sheet(name: str, data: bytes, is_header: Callable[[list[str]], bool], wanted: str) -> Sheet:
    """The separator is the one under which an early row is the header, whose cells `is_header` gets folded."""
    if len(data) > MAX_MEGABYTES * 2**20:
        raise UserError(f"{name} is larger than the limit of {MAX_MEGABYTES} MB.")
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:
        raise UserError(f'{name} is not UTF-8 text. In your spreadsheet, save it as "CSV UTF-8".')
    found = [
        (len(row) < 2, line, -len(row), delimiter, row)
        for delimiter in ",;\t|"
        for line, row in itertools.islice(_rows(name, text[:_HEAD], delimiter), _HEADER_WITHIN)
        if is_header([fold(cell) for cell in row])
    ]
    if not found:
        first = text.strip().partition("\n")[0].strip()[:120]
        raise UserError(f"{name} has no header row with {wanted}. It {f'begins: {first}' if first else 'is empty.'}")
    _, start, _, delimiter, header = min(found)
    body = [(line, row) for line, row in _rows(name, text, delimiter) if line > start]
    # The reader takes the rest of the file for the inside of such a cell.
    if body and text.count('"') % 2 and any("\n" in cell for cell in body[-1][1]):
        raise UserError(f"{name}: a quotation mark is left open in the row that begins {body[-1][1][0][:40]}.")
    return _squared(name, header, body, delimiter, data.startswith(b"\xef\xbb\xbf"))


def _rows(name: str, text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter)
    try:
        yield from ((reader.line_num, row) for row in reader if any(cell.strip() for cell in row))
    except csv.Error as error:
        raise UserError(f"{name}, line {reader.line_num}: {error}. Is a quotation mark left open?") from None


def _squared(name: str, header: list[str], body: list[tuple[int, list[str]]], delimiter: str, mark: bool) -> Sheet:
    width, folded = len(header), [fold(cell) for cell in header]
    body = [(line, row) for line, row in body if fold(row[0]) != folded[0] or [fold(c) for c in row] != folded]
    for line, row in body:
        if any(cell.strip() for cell in row[width:]):
            raise UserError(f"{name}, line {line}: more cells than the header has. Put quotes around a {delimiter!r}.")
    rows = [row[:width] + [""] * (width - len(row)) for _, row in body]
    return Sheet(header, rows, [line for line, _ in body], delimiter, mark)


def csv_text(rows: Iterable[Sequence[object]], delimiter: str = ",") -> str:
    stream = io.StringIO()
    csv.writer(stream, delimiter=delimiter).writerows([_as_text(cell) for cell in row] for row in rows)
    return stream.getvalue()


def as_typed(cell: str) -> str:
    """A cell without the apostrophe that kept it text."""
    return cell[1:] if cell[1:] and _as_text(cell[1:]) == cell else cell


def _as_text(cell: object) -> object:
    """A spreadsheet runs a cell that starts like a formula, quoted or not. An apostrophe keeps it text."""
    if isinstance(cell, str) and re.match(r"\s*[=+\-@]", cell) and not re.fullmatch(r"-[\d.,]*", cell):
        cell = "'" + cell
    return visible(cell) if isinstance(cell, str) else cell
