"""LaTeX as MathML, which browsers set with no script, and the font that they need to set it well."""

import base64
import html
import io
import re
import string
import unicodedata
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path

from math_core import LatexError, LatexToMathML

LONGEST = 4000  # characters of one formula

_MACROS = {"mbox": r"\text{#1}", "hbox": r"\text{#1}", "small": "", "large": "", "Large": "", "nonumber": ""}
_CONVERTER = LatexToMathML(macros=_MACROS, allow_unreliable_rendering=True, ignore_unknown_commands=True)
# What Jupyter's MathJax accepts and the converter does not.
_RESPELT = [
    (r"\\\\\[\s*-?[\d.]+\s*[a-z]{2}\s*\]", r"\\\\"),
    (r"\\(begin|end)\{(?:split|eqnarray\*?|align\*?)\}", r"\\\1{aligned}"),
    (r"\\(begin|end)\{gather\*?\}", r"\\\1{gathered}"),
    (r"\\(?:begin|end)\{equation\*?\}", ""),
    (r"\\tag\*?\{([^{}]*)\}", r"\\qquad\\text{(\1)}"),
    (r"(?<!\\)%", r"\\%"),  # as a comment, it would hide the rest of an answer from its marker
]
# A page's characters are rounded up to these sets, so that a class's pages need few different fonts.
_ALWAYS = string.printable + "\xa0√−×⋅±≈≠≤≥→∞∑∂∇⊤′‖∣⟨⟩ˆ¯⇒⟹…⋯∈∼"
_SETS = ["αβγδεηθλμπρσϕφΔΣΦ", "".join(map(chr, range(0x1D400, 0x1D434))) + "𝟎𝟏"]  # Greek, and bold
_SLANTED = [*map(chr, range(0x1D434, 0x1D468)), *map(chr, range(0x1D6E2, 0x1D71C)), "ℎ"]


def mathml(latex: str, display: bool) -> str:
    """A formula that cannot be read is shown as it was typed."""
    respelt = re.sub(r"\\(?:text\w*|mbox)\{[^{}$]*\}", lambda text: re.sub(r"(?<!\\)([_&#])", r"\\\1", text[0]), latex)
    for pattern, replacement in _RESPELT:
        respelt = re.sub(pattern, replacement, respelt)
    try:
        if len(latex) <= LONGEST:
            return _CONVERTER.convert_with_local_state(respelt, displaystyle=display)
    except LatexError:
        pass
    return f"<code>${html.escape(latex)}$</code>"


def font_file() -> Path:
    """STIX Two Math, under the Open Font Licence. Without such a font, brackets do not stretch."""
    spec = find_spec("ziamath")
    assert spec and spec.origin
    return Path(spec.origin).parent / "fonts" / "STIXTwoMath-Regular.ttf"


def font_for(page: str) -> str:
    """A style that embeds as much of the font as the page's formulas use."""
    formulas = "".join(re.findall(r"(?s)<math\b.*?</math>", page))
    if not formulas:
        return ""
    used = set(html.unescape(re.sub(r"<[^>]*>", "", formulas)))
    return _embedded(frozenset(used.union(_ALWAYS, *(letters for letters in _SETS if used & set(letters)))))


@lru_cache(maxsize=64)
def _embedded(characters: frozenset[str]) -> str:
    from fontTools import subset
    from fontTools.ttLib import TTFont

    plain = {unicodedata.normalize("NFKC", character) for character in characters}
    # A browser slants a lone letter by exchanging it for another character.
    slanted = [letter for letter in _SLANTED if unicodedata.normalize("NFKC", letter) in plain]
    subsetter = subset.Subsetter(subset.Options(layout_features=["dtls", "flac"], hinting=False))
    subsetter.populate(text="".join([*characters, *slanted]))
    with TTFont(font_file(), recalcTimestamp=False) as font:
        subsetter.subset(font)
        font.flavor = "woff"
        font.save(packed := io.BytesIO())
    data = base64.b64encode(packed.getvalue()).decode()
    return f"<style>@font-face {{ font-family: Formulas; src: url(data:font/woff;base64,{data}); }}</style>\n"
