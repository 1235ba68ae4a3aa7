"""The released course as web pages that need no kernel, script or network."""

import io
import re
from typing import Any

from latex2mathml.converter import convert
from markdown_it import MarkdownIt
from markupsafe import Markup
from mdit_py_plugins.dollarmath import dollarmath_plugin
from PIL import Image
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from reglab.explorer import Explorer
from reglab.plotting import Picture
from reglab_grader.authoring.walkthrough import walk
from reglab_grader.cells import read_source, role, tags
from reglab_grader.course import Course
from reglab_grader.pages import render
from reglab_grader.questions.stages import stages

_PINNED_TAG = "nbval-check-output"


def _mathml(latex: str, options: dict[str, Any]) -> str:
    # The converter knows `align*` but not its nested twin.
    latex = re.sub(r"\{aligned\}", "{align*}", latex)
    return convert(latex, display="block" if options["display_mode"] else "inline")


_MARKDOWN = MarkdownIt("commonmark").enable("table").use(dollarmath_plugin, renderer=_mathml, double_inline=True)
_STYLES = "\n".join(
    f"@media (prefers-color-scheme: {scheme}) {{ {' '.join(HtmlFormatter(style=style).get_token_style_defs('pre'))} }}"
    for scheme, style in (("light", "friendly"), ("dark", "github-dark"))
)


def preview_page(course: Course, assignment: str) -> tuple[dict[str, bytes], dict[str, Any]]:
    """The page and its pictures by file name, and its entry in the index.

    All text comes from the released notebook. The solved one supplies only pictures, captions and pinned output.
    """
    notebooks = stages(course, assignment)
    shown = {id(cell): value for cell, value in walk(notebooks.solved)}
    files: dict[str, bytes] = {}
    blocks, cover = [], None
    pinned = {c.source: c.outputs for c in read_source(course.source(assignment)).cells if _PINNED_TAG in tags(c)}
    for solved, cell in zip(notebooks.solved.cells, notebooks.released.cells, strict=True):
        value, printed = shown.get(id(solved)), [output.get("text", "") for output in pinned.get(cell.source, [])]
        block: dict[str, Any] = {"role": role(cell), "printed": "".join(printed)}
        if cell.cell_type == "code":
            block["code"] = Markup(highlight(cell.source, PythonLexer(), HtmlFormatter(nowrap=True)))
        else:
            block["prose"] = Markup(_MARKDOWN.render(cell.source))
        if isinstance(value, Explorer | Picture):
            frame = value.frame() if isinstance(value, Explorer) else None
            name = f"pictures/{assignment}-{len(files) + 1}.png"
            files[name] = _small(frame.image if frame else value.png())  # type: ignore[union-attr]
            block |= {"picture": name, "alt": value.alt, "caption": frame.caption if frame else ""}
            if isinstance(value, Explorer):
                block["controls"] = "; ".join(control.label for control in value.controls.values())
                cover = cover or block
        blocks.append(block)
    heading = re.match(r"# (.*)", notebooks.released.cells[0].source)
    title = heading[1] if heading else assignment
    files[f"{assignment}.html"] = render("lesson", title=title, blocks=blocks, styles=Markup(_STYLES)).encode()
    counts = {
        "exercises": sum(b["role"] == "answer" for b in blocks),
        "explorers": sum("controls" in b for b in blocks),
    }
    return files, {"page": f"{assignment}.html", "title": title, "cover": cover, **counts}


def preview_index(entries: list[dict[str, Any]]) -> bytes:
    return render("contents", entries=entries).encode()


def _small(png: bytes) -> bytes:
    stream = io.BytesIO()
    Image.open(io.BytesIO(png)).quantize(128, Image.Quantize.FASTOCTREE).save(stream, "png", optimize=True)
    return stream.getvalue()
