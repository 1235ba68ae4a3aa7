"""The marking page and sheet. The page is a Jupyter Server extension, under this module's name."""

from typing import Any


def _jupyter_server_extension_points() -> list[dict[str, Any]]:
    return [{"module": "reglab_grader.marking.server"}]
