"""Which saved file is the running notebook. A kernel is not told, or is told a name that has since changed."""

import json
import os
import sys
from pathlib import Path
from typing import Any


def on_colab() -> bool:
    """Colab's kernel loads this module for itself."""
    return "google.colab" in sys.modules


def saved_file(released_as: str, namespace: dict[str, Any]) -> Path | None:
    """The notebook that this kernel has been running. On Colab it is never a file, though a copy of it may be."""
    if on_colab():
        return None
    told = Path(namespace.get("__vsc_ipynb_file__") or os.environ.get("JPY_SESSION_NAME", ""))
    named = next((path for path in (told, Path(told.name)) if path.suffix == ".ipynb" and path.is_file()), None)
    # After Save As, the kernel goes on with a file that is newer than the one that it was told of.
    since = named.stat().st_mtime if named else 0
    folders = {Path.cwd(), told.parent.absolute()}
    codes = {
        path: _code(path) for folder in folders for path in sorted(folder.glob("[!.]*.ipynb")) if _saved(path) > since
    }
    last_cell = f"check_saved({released_as})"
    copies = [
        path
        for path, cells in codes.items()
        if path.name == released_as or any(last_cell in cell.replace('"', "").replace("'", "") for cell in cells)
    ]
    history = [cell.strip() for cell in reversed(namespace.get("_ih", []))]

    def likelihood(path: Path) -> tuple[Any, ...]:
        """Of two copies, it is the one with the latest cell to have run that the other lacks."""
        cells = codes[path] if path in codes else _code(path)
        return [cell in cells for cell in history], path == named, _saved(path)

    return max([named, *copies] if named else copies, key=likelihood, default=None)


def _saved(path: Path) -> float:
    return path.stat().st_mtime if path.is_file() else 0


def _code(path: Path) -> set[str]:
    try:
        cells = json.loads(path.read_bytes())["cells"]
        return {"".join(cell["source"]).strip() for cell in cells if cell["cell_type"] == "code"}
    except (OSError, ValueError, LookupError, TypeError):
        return set()
