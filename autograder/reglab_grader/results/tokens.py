"""An answer as a run of tokens that a copier's usual changes leave alone, each with its place in the text."""

import builtins
import keyword
import re
from typing import NamedTuple

_CODE = re.compile(
    r"""(?P<remark>#.*|"{3}(?s:.*?)(?:"{3}|\Z)|'{3}(?s:.*?)(?:'{3}|\Z))"""
    r"""|(?P<string>[rbf]{0,2}(?:"[^"\n]*"|'[^'\n]*'))|(?P<name>[^\W\d]\w*)|\d[\w.]*|[-+*/@<>=!]+|\S"""
)
_NOT_A_VARIABLE = {*dir(builtins), *keyword.kwlist, "np", "pd"}
_STEM = 5  # letters


class Token(NamedTuple):
    text: str
    start: int
    end: int


def words(text: str) -> list[Token]:
    """The stems of the words that carry meaning."""
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    found = re.finditer(r"\\[A-Za-z]+|attachment:\S+|[^\W\d_]+|\d+(?:\.\d+)?", text)
    kept = (
        word
        for word in found
        if word[0].casefold() not in ENGLISH_STOP_WORDS and not re.match(r"\\|attachment:", word[0])
    )
    return [Token(word[0].casefold()[:_STEM], *word.span()) for word in kept]


def code(text: str) -> list[Token]:
    """Code with no comments, spacing or strings, and with one token for all the names that its writer chose."""
    tokens: list[Token] = []
    for found in (found for found in _CODE.finditer(text) if not found["remark"]):
        attribute = bool(tokens) and tokens[-1].text == "."
        chosen = found["name"] and not attribute and found[0] not in _NOT_A_VARIABLE
        tokens.append(Token("name" if chosen else "string" if found["string"] else found[0], *found.span()))
    return tokens
