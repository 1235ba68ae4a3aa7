"""What a course's nbgrader_config.py says."""

import contextlib
from functools import lru_cache
from pathlib import Path
from typing import Any

from traitlets.config import Config
from traitlets.config.loader import LazyConfigValue, PyFileConfigLoader

from reglab_grader.errors import UserError

CONFIG = "nbgrader_config.py"
# nbgrader's own defaults. Asking it for them would add its slow import to every command.
IGNORED = [".ipynb_checkpoints", "*.pyc", "__pycache__", "feedback"]
CELL_SECONDS = 30
_STAGES = ("source", "release", "submitted", "autograded", "feedback")
LAYOUT = {f"{stage}_directory": stage for stage in _STAGES} | {
    "directory_structure": "{nbgrader_step}/{student_id}/{assignment_id}"
}


def nbgrader_config(root: Path) -> Config:
    return _loaded(root, (root / CONFIG).read_bytes()) if (root / CONFIG).is_file() else Config()


@lru_cache(maxsize=16)
def _loaded(root: Path, _text: bytes) -> Config:
    try:
        with contextlib.chdir(root):  # as nbgrader loads it
            return PyFileConfigLoader(CONFIG, str(root)).load_config()
    except Exception as error:
        raise UserError(f"{CONFIG} does not load: {type(error).__name__}: {error}") from error


def configured(root: Path, section: str, name: str, default: Any = None) -> Any:
    value = nbgrader_config(root).get(section, {}).get(name, default)
    return value.get_value(default) if isinstance(value, LazyConfigValue) else value


def cell_seconds(root: Path) -> float | None:
    """None if there is no limit."""
    seconds = configured(root, "Execute", "timeout", configured(root, "ExecutePreprocessor", "timeout", CELL_SECONDS))
    return seconds if isinstance(seconds, int | float) and seconds > 0 else None


def require_usual_layout(root: Path) -> None:
    """Otherwise we would grade other folders, or fill another gradebook, than nbgrader's."""
    for name, usual in LAYOUT.items():
        if Path(given := str(configured(root, "CourseDirectory", name, usual))) != Path(usual):
            raise UserError(f"{CONFIG} sets {name} to {given!r}. Regression Lab works only with the usual {usual!r}.")
    if url := str(configured(root, "CourseDirectory", "db_url", "")):
        scheme, _, path = url.partition(":///")
        if scheme != "sqlite" or (root / path).resolve() != (root / "gradebook.db").resolve():
            raise UserError(f"{CONFIG} sets db_url. Regression Lab works only with gradebook.db in the course folder.")
