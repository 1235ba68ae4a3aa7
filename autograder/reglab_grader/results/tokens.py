"""An answer as a run of tokens that a copier's usual changes leave alone, each with its place in the text."""

import builtins
import keyword
import re
from typing import NamedTuple

from pygments.lexers import PythonLexer
from pygments.token import Comment, Name, String

_LEXER = PythonLexer()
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
    for start, kind, value in _LEXER.get_tokens_unprocessed(text):
        if not value.strip() or kind in Comment or kind in String.Doc:
            continue
        attribute = bool(tokens) and tokens[-1].text == "."
        chosen = kind in Name and not attribute and value not in _NOT_A_VARIABLE
        if not (kind in String and tokens and tokens[-1].text == "''"):
            tokens.append(Token("name" if chosen else "''" if kind in String else value, start, start + len(value)))
    return tokens
