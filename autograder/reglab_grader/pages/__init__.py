"""Self-contained HTML pages. Every value is escaped, and the pages' own policy forbids scripts and requests."""

from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from reglab.checking.cards import markup

_environment = Environment(
    loader=FileSystemLoader(Path(__file__).parent),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_environment.filters["code"] = lambda text: Markup(markup(text))
_environment.filters["g"] = lambda number: f"{round(number, 2):g}"


def render(page: str, **values: Any) -> str:
    return _environment.get_template(f"{page}.html").render(**values)
