"""A submission's files, read into memory within the limits. Nothing here changes what was submitted."""

import hashlib
import io
import lzma
import os
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from reglab_grader.errors import UnreadableError
from reglab_grader.intake.receipts import RECEIPT, read_receipt
from reglab_grader.intake.times import TIMESTAMP

MAX_FILES = 2000
MAX_ARCHIVE_DEPTH = 2
# What nbgrader's exchange and `reglab collect` put beside a student's work.
EXCHANGE_FILES = (TIMESTAMP, "submission_secret.txt")
BOOKKEEPING = (*EXCHANGE_FILES, RECEIPT)
ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, RuntimeError, EOFError, OSError, ValueError)


@dataclass(frozen=True)
class Submission:
    """The files by relative name, or the reason why they were refused."""

    student: str
    files: dict[str, bytes] = field(default_factory=dict)
    refusal: str | None = None

    @property
    def digest(self) -> str:
        digest = hashlib.sha256(repr(self.refusal).encode())
        for name, data in sorted(self.files.items()):
            digest.update(ascii((name, len(data))).encode())
            digest.update(data)
        return digest.hexdigest()


def read_submission(student: str, path: Path, megabytes: float) -> Submission:
    """Read a folder, or one file."""
    if refusal := read_receipt(path).refusal:
        return Submission(student, refusal=refusal)
    files: dict[str, bytes] = {}
    budget = _Budget(megabytes)
    try:
        for name, file in walk(path) if path.is_dir() else [(path.name, path)]:
            if name not in BOOKKEEPING:
                budget.spend(name, file.stat().st_size)
                files[name] = file.read_bytes()
    except UnreadableError as error:
        return Submission(student, refusal=str(error))
    return Submission(student, files)


def unpacked(files: dict[str, bytes], megabytes: float) -> Iterator[tuple[str, bytes | UnreadableError]]:
    """Each file, with zip archives opened. A damaged archive comes as its error; one past a limit raises."""
    budget = _Budget(megabytes)
    for name, data in files.items():
        yield from _unpack(name, data, budget, 0)


def walk(folder: Path) -> Iterator[tuple[str, Path]]:
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if not is_clutter(name))
        for name in sorted(names):
            path = Path(parent, name)
            # A link could point at the solutions, or at a classmate's work.
            if not is_clutter(name) and not path.is_symlink() and path.is_file():
                yield path.relative_to(folder).as_posix(), path


def is_clutter(name: str) -> bool:
    return name.startswith(".") or name in ("__MACOSX", "__pycache__")


def _unpack(name: str, data: bytes, budget: "_Budget", depth: int) -> Iterator[tuple[str, bytes | UnreadableError]]:
    if not data.startswith(b"PK\x03\x04") or name.lower().endswith((".whl", ".docx", ".xlsx", ".pptx", ".npz")):
        yield name, data
        return
    if depth == MAX_ARCHIVE_DEPTH:
        raise UnreadableError(f"{name} is an archive nested more than {MAX_ARCHIVE_DEPTH} deep.")
    # Opening an archive builds an object for each entry, so they are counted first.
    if data.count(b"PK\x01\x02") > 25 * MAX_FILES:
        raise UnreadableError(f"{name} holds more than {25 * MAX_FILES} entries.")
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            for entry in archive.infolist():
                parts = PurePosixPath(entry.filename.replace("\\", "/")).parts
                if not entry.is_dir() and not any(is_clutter(part) for part in parts if part != ".."):
                    inner = f"{name}/{'/'.join(parts)}"
                    budget.spend(inner, entry.file_size)
                    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                        raise ValueError("only stored and deflated entries can be unpacked in bounded memory")
                    with archive.open(entry) as stream:
                        contents = stream.read(entry.file_size)
                    yield from _unpack(inner, contents, budget, depth + 1)
    except ZIP_ERRORS as error:
        yield name, UnreadableError(f"{name} is a damaged, encrypted or unusual zip archive ({error}).")


class _Budget:
    def __init__(self, megabytes: float) -> None:
        self.megabytes = megabytes
        self.size = self.count = 0

    def spend(self, name: str, size: int) -> None:
        self.size += size
        self.count += 1
        if self.size > self.megabytes * 2**20:
            raise UnreadableError(f"{name} takes the submission past the limit of {self.megabytes:g} MB (notebook_mb).")
        if self.count > MAX_FILES:
            raise UnreadableError(f"{name} takes the submission past the limit of {MAX_FILES} files.")
